// Lines for the admin, on standard error. This header keeps spdlog, which is slow to compile, to one file.
#pragma once

#include <fmt/core.h>

#include <string>

namespace hangsight {

enum class Severity { info, warning, error };

// Lines below `least` are dropped. Each line starts with `program`, or with the time if that is empty.
void start_log(Severity least, const std::string& program = "");

// Control characters, which a job may have put there, become '?'.
void log_line(Severity severity, std::string line);

template <class... Values>
void log_info(fmt::format_string<const Values&...> format, const Values&... values) {
  log_line(Severity::info, fmt::format(format, values...));
}

template <class... Values>
void log_warning(fmt::format_string<const Values&...> format, const Values&... values) {
  log_line(Severity::warning, fmt::format(format, values...));
}

template <class... Values>
void log_error(fmt::format_string<const Values&...> format, const Values&... values) {
  log_line(Severity::error, fmt::format(format, values...));
}

}  // namespace hangsight
