#include "commands/period.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "core/names.h"
#include "core/spelling.h"
#include "core/text.h"
#include "render/terminal.h"

namespace hangsight {
namespace {

constexpr auto unit_names = spelt("seconds", "minutes", "hours", "days", "weeks");
constexpr std::array<std::chrono::seconds, 5> unit_lengths{1s, 1min, 1h, 24h, 7 * 24h};
constexpr std::chrono::seconds furthest = std::chrono::years(200);

constexpr auto day_words =
    spelt("now", "today", "midnight", "yesterday", "tomorrow", "noon", "fika", "teatime");
constexpr std::array hours_after_midnight{0, 0, 0, -24, 24, 12, 15, 16};

// For strptime. What a form leaves out is today's.
constexpr std::array forms{"%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H",       "%Y-%m-%d %H:%M:%S",
                           "%Y-%m-%d %H:%M",    "%Y-%m-%d",       "%m/%d/%y-%H:%M:%S", "%m/%d/%y-%H:%M",
                           "%m/%d-%H:%M:%S",    "%m/%d-%H:%M",    "%m/%d/%y",          "%m/%d",
                           "%m.%d.%y",          "%m.%d",          "%H:%M:%S",          "%H:%M",
                           "%I:%M:%S %p",       "%I:%M %p"};

std::tm midnight_of(WallTime now) {
  const std::time_t seconds = now.time_since_epoch() / 1s;
  std::tm local{};
  tzset();
  localtime_r(&seconds, &local);
  return {.tm_mday = local.tm_mday, .tm_mon = local.tm_mon, .tm_year = local.tm_year};
}

WallTime from_local(std::tm local) {
  local.tm_isdst = -1;
  return WallTime(std::chrono::seconds(std::mktime(&local)));
}

// `offset` is "-2days" or "+90".
Result<WallTime> relative_time(std::string_view offset, WallTime now) {
  const std::size_t unit_at = std::min(offset.find_first_not_of("0123456789", 1), offset.size());
  const auto count = number_in<std::uint32_t>(offset.substr(1, unit_at - 1));
  if (!count) return failure("did you mean something like 'now-2days'?");
  const std::string_view unit = offset.substr(unit_at);
  const auto* name = std::ranges::find_if(unit_names, [&](auto known) { return known.starts_with(unit); });
  if (name == unit_names.end()) {
    return failure(
        fmt::format("did you mean 'now{}{}'?", offset.substr(0, unit_at), nearest_word(unit, unit_names)));
  }
  const auto length = *count * unit_lengths.at(static_cast<std::size_t>(name - unit_names.begin()));
  if (length > furthest) return failure("it is more than 200 years away");
  return offset.front() == '-' ? now - length : now + length;
}

Result<WallTime> named_time(std::string_view word, WallTime now) {
  const auto* found = std::ranges::find(day_words, word);
  if (found == day_words.end())
    return failure(fmt::format("did you mean '{}'?", nearest_word(word, day_words)));
  if (word == "now") return now;
  std::tm local = midnight_of(now);
  local.tm_hour = hours_after_midnight.at(static_cast<std::size_t>(found - day_words.begin()));
  return from_local(local);
}

Result<WallTime> calendar_time(std::string text, WallTime now) {
  // MMDD and MMDDYY
  if (number_in<std::uint32_t>(text) && (text.size() == 4 || text.size() == 6)) {
    for (std::size_t at = text.size() - 2; at > 0; at -= 2) text.insert(at, "/");
  }
  // The form of our own JSON.
  const bool in_utc = text.ends_with('Z');
  if (in_utc) text.pop_back();
  for (const char* form : forms) {
    std::tm parts = midnight_of(now);
    const char* end = strptime(text.c_str(), form, &parts);
    if (end == nullptr || *end != '\0') continue;
    const auto date = std::chrono::year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday;
    if (!date.ok()) return failure("that month has no such day");
    if (date.year() < std::chrono::year(1970)) break;
    return in_utc ? WallTime(std::chrono::seconds(timegm(&parts))) : from_local(parts);
  }
  const std::size_t unit_at = text.find_first_not_of("0123456789");
  if (unit_at != std::string::npos && relative_time("-" + text, now)) {
    return failure(fmt::format("did you mean 'now-{}'?", text));
  }
  return failure("write it as 2026-12-01, 2026-12-01T08:30, 08:30, today or now-2days");
}

}  // namespace

Result<WallTime> parse_time(std::string_view text, WallTime now) {
  const std::string lower = lower_case(trimmed(text));
  const bool relative = lower.starts_with("now-") || lower.starts_with("now+");
  const bool word = !lower.empty() && lower.find_first_of("0123456789") == std::string::npos;
  Result<WallTime> time = relative ? relative_time(std::string_view(lower).substr(3), now)
                          : word   ? named_time(lower, now)
                                   : calendar_time(std::string(trimmed(text)), now);
  if (!time) return failure(fmt::format("'{}' is not a time: {}", text.substr(0, 80), time.error()));
  return time;
}

Result<Period> parse_period(const std::string& start, const std::string& end, WallTime now) {
  Period period;
  if (!start.empty()) {
    const auto time = parse_time(start, now);
    if (!time) return failure("-S: " + time.error());
    period.since = *time;
  }
  if (!end.empty()) {
    const auto time = parse_time(end, now);
    if (!time) return failure("-E: " + time.error());
    // Times are shown in whole seconds, so the last one counts in full.
    period.until = std::chrono::floor<std::chrono::seconds>(*time) + 1s - 1us;
  }
  if (period.since && period.until && *period.since > *period.until) {
    return failure(fmt::format("the period {} ends before it starts; swap -S and -E", period_text(period)));
  }
  return period;
}

std::string period_text(const Period& period) {
  const std::string since = period.since ? "from " + local_time_text(*period.since) : "";
  const std::string until = period.until ? "until " + local_time_text(*period.until) : "";
  return since + (period.since && period.until ? " " : "") + until;
}

}  // namespace hangsight
