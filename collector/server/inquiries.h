// Carries out a Look: asks Slurm about the job, summons the nodes, and diagnoses what they send.
#pragma once

#include "server/services.h"

namespace hangsight {

class Inquiries {
 public:
  using Done = std::function<void(Result<Verdict>)>;

  explicit Inquiries(Services& services) : services_(services), thinkers_(services.loop, 2) {}

  void open(Look look, std::int32_t samples, Done done);
  void take_testimony(const std::string& node, std::string body);
  void take_disconnection(const std::string& node);

 private:
  struct Inquiry {
    Look look;
    std::int32_t samples = 1;
    Done done;
    Verdict verdict;
    std::set<std::string> awaited;
    std::vector<Snapshot> parts;
    Subscription deadline;
  };

  void take_job(std::uint64_t serial, const Result<Job>& job);
  void summon(std::uint64_t serial);
  void give_up_on(std::uint64_t serial, const std::string& node);
  void conclude(std::uint64_t serial);
  void end(std::uint64_t serial, Result<Verdict> verdict);

  Services& services_;
  std::map<std::uint64_t, Inquiry> inquiries_;
  std::uint64_t last_serial_ = 0;
  Lane thinkers_;
};

}  // namespace hangsight
