// The configuration file, as values.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/job.h"

namespace hangsight {

// Applies to the jobs that match all of its non-empty lists. Later rules win.
struct SiteRule {
  std::vector<std::string> partitions;
  std::vector<std::string> qos;
  std::vector<std::string> accounts;
  std::vector<std::string> users;
  Choices sets;
  std::int32_t line = 0;
  bool operator==(const SiteRule&) const = default;
};

struct Brake {
  std::uint32_t actions = 0;
  Duration period{};
  bool operator==(const Brake&) const = default;
};

struct Settings {
  std::string server_host = "localhost";
  std::uint16_t server_port = 6830;
  std::string database = "/var/lib/hangsight/incidents.db";
  std::string spool_dir = "/var/spool/hangsight";  // %n is the node's name, here and in run_dir
  std::string run_dir = "/run/hangsight";
  std::string munge_socket;
  std::uint32_t server_uid = 0;
  std::optional<std::uint32_t> admin_gid;

  Duration timeout = 15min;
  Duration silence_limit{};  // zero is off
  Mode mode = Mode::automatic;
  std::uint32_t max_requeues = 2;
  std::vector<SiteRule> rules;

  // Bounds on what users may choose.
  Duration min_timeout = 1s;
  std::optional<Duration> max_timeout;
  std::vector<Mode> user_modes{Mode::off, Mode::report, Mode::automatic, Mode::requeue, Mode::cancel};

  std::optional<Brake> brake;
  std::optional<std::int32_t> warning_signal;
  Duration warning_wait = 1min;
  std::string hook;
  Duration hook_timeout = 30s;

  std::optional<Duration> keep_for;
  std::optional<std::uint64_t> keep_bytes;
  bool operator==(const Settings&) const = default;
};

}  // namespace hangsight
