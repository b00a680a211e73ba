#include "os/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>

namespace hangsight {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  return instance;
}

spdlog::level::level_enum level_of(Severity severity) {
  if (severity == Severity::info) return spdlog::level::info;
  return severity == Severity::warning ? spdlog::level::warn : spdlog::level::err;
}

}  // namespace

void start_log(Severity least, const std::string& program) {
  logger().set_level(level_of(least));
  logger().set_pattern(program.empty() ? "%Y-%m-%dT%T.%e %l: %v" : program + ": %v");
}

void log_line(Severity severity, std::string line) {
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, '?');
  logger().log(level_of(severity), line);
}

}  // namespace hangsight
