// How the notice of a requeue reaches the top of the next run's output. The server gives it to every agent,
// since the job may start anywhere. Each leaves it in a file that only the job's user can read, and the
// plugin, once it is that user, copies it to the script's standard error.
#pragma once

#include <cstddef>

namespace hangsight::abi {

// Within RunDir. A file there is named JOB-RESTART, after the run that it is for.
inline constexpr char reminders_folder_name[] = "reminders";

inline constexpr std::size_t longest_reminder = 1024;

}  // namespace hangsight::abi
