// Records for the tests of the store and of the history.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include "core/report.h"
#include "hangsight/result.h"

namespace hangsight::samples {

inline constexpr std::uint32_t ada = 1001;
inline constexpr std::uint32_t ben = 1002;
// A Thursday, at 00:00 UTC.
inline constexpr WallTime new_year = std::chrono::sys_days(std::chrono::year(2026) / 1 / 1);

// Ada's cancelled deadlock on n[01-02], detected `job` hours into the year. Nearly every field is set.
Incident incident(std::uint32_t job);
Snapshot snapshot();
Run run_of(const Incident& incident);

// Fails the test, with the error, unless there is a value.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error());
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

template <class T>
std::string error_of(const Result<T>& result) {
  return result ? "no error" : result.error();
}

inline bool has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

}  // namespace hangsight::samples

#define EXPECT_HAS(text, part) EXPECT_PRED2(hangsight::samples::has, text, part)
#define EXPECT_LACKS(text, part) EXPECT_PRED2(std::not_fn(hangsight::samples::has), text, part)
