#include "choices.h"

#include <cinttypes>

#include "hangsight/abi/duration.h"

namespace hangsight::spank {
namespace {

std::int64_t seconds_of(std::optional<std::chrono::milliseconds> duration) {
  return duration ? std::chrono::floor<std::chrono::seconds>(*duration).count() : abi::not_chosen;
}

}  // namespace

std::int64_t parse_mode(std::string_view text) {
  const auto* found = std::find(abi::mode_names.begin(), abi::mode_names.end(), text);
  return found == abi::mode_names.end() ? abi::not_chosen : found - abi::mode_names.begin();
}

std::int64_t parse_timeout(std::string_view text) {
  const std::int64_t seconds = seconds_of(abi::parse_duration(text));
  return seconds == 0 ? abi::not_chosen : seconds;
}

std::int64_t parse_silence(std::string_view text) { return seconds_of(abi::parse_silence_limit(text)); }

Text choices_text(const abi::StepChoices& choices) {
  Text text;
  if (choices.mode != abi::not_chosen) text.append(abi::mode_names[static_cast<std::size_t>(choices.mode)]);
  for (const std::int64_t seconds : {choices.timeout_seconds, choices.silence_seconds}) {
    text.append(",");
    if (seconds != abi::not_chosen) text.add("%" PRId64 "s", seconds);
  }
  return text.append(choices.no_kill != 0 ? ",no-kill" : ",");
}

abi::StepChoices parse_choices(std::string_view text) {
  return {.mode = parse_mode(take_field(text, ",")),
          .timeout_seconds = parse_timeout(take_field(text, ",")),
          .silence_seconds = parse_silence(take_field(text, ",")),
          .no_kill = take_field(text, ",") == "no-kill" ? 1 : 0};
}

abi::StepChoices overridden(const abi::StepChoices& base, const abi::StepChoices& by) {
  const auto either = [](std::int64_t first, std::int64_t second) {
    return first == abi::not_chosen ? second : first;
  };
  return {.mode = either(by.mode, base.mode),
          .timeout_seconds = either(by.timeout_seconds, base.timeout_seconds),
          .silence_seconds = either(by.silence_seconds, base.silence_seconds),
          .no_kill = base.no_kill | by.no_kill};
}

}  // namespace hangsight::spank
