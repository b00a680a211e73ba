#include "render/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "os/files.h"

namespace hangsight {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80; }

// Besides the control characters, some break a line or reverse the text that follows them.
bool only_shows(char32_t code) {
  const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool steers = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  const bool no_character = (code >= 0xd800 && code < 0xe000) || code > 0x10ffff;
  return !control && !steers && !no_character;
}

// The bytes in the first character of `text`, or 0 if it is malformed or does more than show.
std::size_t harmless_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return only_shows(lead) ? 1 : 0;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (!continues_character(byte)) return 0;
    code = code << 6U | (static_cast<unsigned char>(byte) & 0x3fU);
  }
  constexpr std::array<char32_t, 5> least_of_length{0, 0, 0x80, 0x800, 0x10000};
  return code >= least_of_length.at(length) && only_shows(code) ? length : 0;
}

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::optional<winsize> window() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return std::nullopt;
  return size;
}

class IgnoredSignal {
 public:
  explicit IgnoredSignal(int number) : number_(number), before_(std::signal(number, SIG_IGN)) {}
  IgnoredSignal(const IgnoredSignal&) = delete;
  IgnoredSignal& operator=(const IgnoredSignal&) = delete;
  ~IgnoredSignal() { std::signal(number_, before_); }

 private:
  int number_;
  void (*before_)(int);
};

Result<> write_to(int descriptor, std::string_view text) {
  const IgnoredSignal closed_pipe(SIGPIPE);
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EPIPE) {
      break;
    } else if (errno != EINTR) {
      return failure(system_error_text("cannot write the output"));
    }
  }
  return {};
}

// False if there is no pager to run.
bool show_in_pager(std::string_view text) {
  const char* chosen = std::getenv("PAGER");
  if (chosen != nullptr && *chosen == '\0') return false;
  setenv("LESS", "FRX", 0);  // keep the colours, and leave the text on the screen
  // By convention PAGER is a shell command.
  FILE* pager =
      popen(chosen != nullptr ? chosen : "command -v less >/dev/null && exec less || exit 127", "w");
  if (pager == nullptr) return false;
  const IgnoredSignal interrupt(SIGINT);  // the pager's to handle
  const bool written = write_to(fileno(pager), text).has_value();
  constexpr int not_found = 127;
  const int status = pclose(pager);
  return written && !(WIFEXITED(status) && WEXITSTATUS(status) == not_found);
}

}  // namespace

std::string tame(std::string_view text) {
  std::string tamed;
  while (!text.empty()) {
    const std::size_t length = harmless_length(text);
    if (length > 0) {
      tamed += text.substr(0, length);
    } else {
      tamed += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return tamed;
}

std::size_t columns_of(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

std::string cut_to(std::string_view text, std::size_t columns) {
  if (columns_of(text) <= columns) return std::string(text);
  const std::size_t dots = std::min<std::size_t>(columns, 3);
  std::size_t end = 0;
  for (std::size_t kept = 0; kept < columns - dots; ++kept) {
    ++end;
    while (end < text.size() && continues_character(text[end])) ++end;
  }
  return std::string(text.substr(0, end)).append(dots, '.');
}

bool use_colour() {
  return isatty(STDOUT_FILENO) == 1 && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
}

std::optional<std::size_t> terminal_width() {
  const auto size = window();
  if (!size) return std::nullopt;
  return size->ws_col;
}

Result<> print_text(std::string_view text) {
  std::fflush(stdout);
  return write_to(STDOUT_FILENO, text);
}

Result<> page_text(std::string_view text) {
  const auto size = window();
  const bool too_long = size && std::ranges::count(text, '\n') >= size->ws_row;
  if (too_long && environment("TERM") != "dumb" && show_in_pager(text)) return {};
  return print_text(text);
}

std::string local_time_text(WallTime time) {
  const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
  std::tm local{};
  tzset();
  localtime_r(&seconds, &local);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%S", &local)};
}

}  // namespace hangsight
