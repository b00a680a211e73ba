#include "config/values.h"

#include <grp.h>
#include <pwd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <csignal>

#include "config/syntax.h"
#include "core/text.h"
#include "hangsight/abi/duration.h"

namespace hangsight::config {
namespace {

struct NamedSignal {
  std::string_view name;
  int number;
};

constexpr std::array<NamedSignal, 10> signal_names{{
    {"HUP", SIGHUP},
    {"INT", SIGINT},
    {"QUIT", SIGQUIT},
    {"ABRT", SIGABRT},
    {"USR1", SIGUSR1},
    {"USR2", SIGUSR2},
    {"ALRM", SIGALRM},
    {"TERM", SIGTERM},
    {"URG", SIGURG},
    {"XCPU", SIGXCPU},
}};

bool is_host(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           punctuation.find(letter) != std::string_view::npos;
  });
}

// A number stands for itself, so that a name which only some hosts know need not be used.
template <class Entry>
std::optional<std::uint32_t> id_of(std::string_view text, std::uint32_t Entry::* id,
                                   int (*look_up)(const char*, Entry*, char*, std::size_t, Entry**)) {
  if (const auto number = number_in<std::uint32_t>(text)) return number;
  Entry entry{};
  Entry* found = nullptr;
  std::string buffer(4096, '\0');
  while (look_up(std::string(text).c_str(), &entry, buffer.data(), buffer.size(), &found) == ERANGE) {
    buffer.resize(buffer.size() * 4);
  }
  if (found == nullptr) return std::nullopt;
  return entry.*id;
}

}  // namespace

Result<HostAndPort> read_address(std::string_view text) {
  const auto wrong =
      failure("HOST or HOST:PORT, with a port from 1 to 65535 and an IPv6 address in brackets");
  HostAndPort address;
  const std::size_t colon = text.rfind(':');
  if (colon != std::string_view::npos && !text.ends_with(']')) {
    address.port = number_in<std::uint16_t>(text.substr(colon + 1));
    if (address.port.value_or(0) == 0) return wrong;
    text = text.substr(0, colon);
  }
  const bool bracketed = text.starts_with('[') && text.ends_with(']');
  address.host = bracketed ? text.substr(1, text.size() - 2) : text;
  if (!is_host(address.host, bracketed ? ":.%" : "-._")) return wrong;
  return address;
}

// The daemons and the CLI read one file from different folders, so a relative path has no one meaning.
Result<std::string> read_path(std::string_view text) {
  if (!text.starts_with('/')) return failure("a path that starts with /");
  return std::string(text);
}

Result<std::string> read_optional_path(std::string_view text) {
  return text.empty() ? std::string() : read_path(text);
}

Result<std::uint32_t> read_count(std::string_view text) {
  if (const auto count = number_in<std::uint32_t>(text)) return *count;
  return failure("a whole number from 0 to 4294967295");
}

Result<std::uint32_t> read_user(std::string_view text) {
  if (const auto uid = id_of(text, &passwd::pw_uid, getpwnam_r)) return *uid;
  return failure("a user that this host knows, or a uid");
}

Result<std::uint32_t> read_group(std::string_view text) {
  if (const auto gid = id_of(text, &group::gr_gid, getgrnam_r)) return *gid;
  return failure("a group that this host knows, or a gid");
}

Result<Duration> read_duration(std::string_view text) {
  const auto duration = abi::parse_duration(text);
  if (!duration) return failure(std::string("a time: ") + abi::duration_forms);
  if (*duration == 0s) return failure("a time of at least 1s");
  return *duration;
}

Result<Duration> read_silence_limit(std::string_view text) {
  if (const auto limit = abi::parse_silence_limit(text)) return *limit;
  return failure(std::string("off, or a time: ") + abi::duration_forms);
}

Result<Mode> read_mode(std::string_view text) {
  for (const std::string_view name : names(Mode{})) {
    if (same_word(name, text)) return *named<Mode>(name);
  }
  return failure("off, report, auto, requeue or cancel");
}

Result<Mode> read_action(std::string_view text) {
  if (const auto mode = read_mode(text); mode && *mode != Mode::off) return *mode;
  return failure("report, auto, requeue or cancel");
}

Result<std::vector<Mode>> read_modes(std::string_view text) {
  std::vector<Mode> modes;
  if (same_word(text, "none")) return modes;
  const auto wrong = failure("none, or some of off, report, auto, requeue and cancel, with commas between");
  for (const std::string_view word : split(text, ',')) {
    const auto mode = read_mode(trimmed(word));
    if (!mode) return wrong;
    modes.push_back(*mode);
  }
  if (modes.empty()) return wrong;
  return modes;
}

// An empty list would match every job, and a name with = in it has swallowed the next key.
Result<std::vector<std::string>> read_names(std::string_view text) {
  const auto wrong = failure("one or more names, with commas between");
  std::vector<std::string> list;
  for (const std::string_view part : split(text, ',')) {
    const std::string_view name = trimmed(part);
    if (name.empty() || name.find_first_of("=*\"' \t") != std::string_view::npos) return wrong;
    list.emplace_back(name);
  }
  if (list.empty()) return wrong;
  return list;
}

Result<Brake> read_brake(std::string_view text) {
  if (const std::size_t slash = text.find('/'); slash != std::string_view::npos) {
    const auto actions = read_count(text.substr(0, slash));
    const auto period = read_duration(text.substr(slash + 1));
    if (actions && *actions > 0 && period) return Brake{*actions, *period};
  }
  return failure("COUNT/TIME with both above zero (as in 20/10m)");
}

Result<std::int32_t> read_signal(std::string_view text) {
  if (const auto number = number_in<std::int32_t>(text); number && *number > 0 && *number < NSIG) {
    return *number;
  }
  if (same_word(text.substr(0, 3), "SIG")) text.remove_prefix(3);
  std::string allowed;
  for (const auto& [name, number] : signal_names) {
    if (same_word(name, text)) return number;
    allowed.append(name).append(", ");
  }
  return failure(allowed + "or a signal's number");
}

Result<std::uint64_t> read_size(std::string_view text) {
  constexpr std::array<std::string_view, 4> units{"K", "M", "G", "T"};
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::uint64_t count = number_in<std::uint64_t>(text.substr(0, digits)).value_or(0);
  std::uint64_t scale = 1;
  for (const std::string_view unit : units) {
    scale *= 1024;
    if (same_word(text.substr(digits), unit) && count > 0 && count <= INT64_MAX / scale) return count * scale;
  }
  return failure("a whole number above zero with K, M, G or T (as in 10G)");
}

}  // namespace hangsight::config
