#include "agent/exit_status.h"

#include <fmt/core.h>
#include <sys/ioctl.h>

#include <array>

#include "core/text.h"
#include "os/files.h"

namespace hangsight {
namespace {

std::optional<std::int32_t> status_of_zombie(const ProcessId& id) {
  const std::string text = read_file(fmt::format("/proc/{}/stat", id.pid)).value_or("");
  const auto fields = split(trimmed(std::string_view(text).substr(text.rfind(')') + 1)), ' ');
  // The fields after the name start at number 3.
  constexpr std::size_t threads = 20 - 3;
  constexpr std::size_t start_ticks = 22 - 3;
  constexpr std::size_t exit_code = 52 - 3;
  if (fields.size() <= exit_code || fields[0] != "Z" || fields[threads] != "1" ||
      number_in<std::uint64_t>(fields[start_ticks]) != id.start_ticks) {
    return std::nullopt;
  }
  return number_in<std::int32_t>(fields[exit_code]);
}

// PIDFD_GET_INFO, which older kernel headers lack.
std::optional<std::int32_t> status_of_reaped(int pidfd) {
  constexpr std::uint64_t exit_info = 1U << 3U;
  struct Info {
    std::uint64_t mask = exit_info;
    std::array<std::uint32_t, 13> ids{};
    std::int32_t exit_code = 0;
  } info;
  if (ioctl(pidfd, _IOWR(0xFF, 11, Info), &info) != 0 || (info.mask & exit_info) == 0) return std::nullopt;
  return info.exit_code;
}

}  // namespace

std::optional<std::int32_t> exit_status_of(const ProcessId& id, int pidfd) {
  const auto status = status_of_zombie(id);
  return status ? status : status_of_reaped(pidfd);
}

}  // namespace hangsight
