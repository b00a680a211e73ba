// Real processes for the tests to capture.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/capture_order.h"

namespace hangsight {

inline constexpr const char* helper_path = STAGE_DIR "/lib/hangsight/hangsight-capture";
inline constexpr std::uint32_t nobody = 65534;

// The path of a program that was built from victims/.
std::string built(const std::string& name);

// Tries until the condition holds, for up to a minute.
bool eventually(const std::function<bool()>& condition);

// A private folder that other users may enter.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

  // Both return the new file's path.
  std::string write(const std::string& name, const std::string& contents, unsigned int mode = 0644) const;
  std::string copy(const std::string& program, unsigned int mode = 0755) const;

 private:
  std::string path_;
};

// A child process that is killed at the end of the test.
class Victim {
 public:
  explicit Victim(const std::vector<std::string>& command);
  Victim(const Victim&) = delete;
  Victim& operator=(const Victim&) = delete;
  ~Victim();

  Pid pid() const { return id_.pid; }
  CaptureTarget target() const { return {.id = id_}; }
  std::string name() const;
  char state() const;

  // Waits until so many threads are named "ready" and asleep in that system call, or in its restart.
  bool blocks_in(long call, std::size_t threads = 1, const std::string& named = "ready") const;

  // Waits until a runner has finished a round that began after this call.
  bool goes_on() const;

 private:
  ProcessId id_;
};

// The words before a command that make it run as the user nobody.
std::vector<std::string> as_nobody(std::vector<std::string> command);

// An order from this user for one sample, with a deadline that no loaded machine reaches.
CaptureOrder order_for(const std::vector<CaptureTarget>& targets);

Capture capture_of(const Victim& victim, std::int32_t samples = 1);

// Of the first process. These throw if there is none, which fails the test.
const Thread& main_thread(const Capture& result);
const Stack& main_stack(const Capture& result);

// Outermost first, as "main > solve > pause".
std::string functions_of(const Stack& stack);

}  // namespace hangsight
