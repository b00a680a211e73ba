// Readers for each kind of value. An error completes the words "expected ...".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/settings.h"
#include "hangsight/result.h"

namespace hangsight::config {

struct HostAndPort {
  std::string host;
  std::optional<std::uint16_t> port;
};

Result<HostAndPort> read_address(std::string_view text);
Result<std::string> read_path(std::string_view text);
Result<std::string> read_optional_path(std::string_view text);
Result<std::uint32_t> read_count(std::string_view text);
Result<std::uint32_t> read_user(std::string_view text);
Result<std::uint32_t> read_group(std::string_view text);
Result<Duration> read_duration(std::string_view text);
Result<Duration> read_silence_limit(std::string_view text);
Result<Mode> read_action(std::string_view text);
Result<Mode> read_mode(std::string_view text);  // an action, or off
Result<std::vector<Mode>> read_modes(std::string_view text);
Result<std::vector<std::string>> read_names(std::string_view text);
Result<Brake> read_brake(std::string_view text);
Result<std::int32_t> read_signal(std::string_view text);
Result<std::uint64_t> read_size(std::string_view text);

}  // namespace hangsight::config
