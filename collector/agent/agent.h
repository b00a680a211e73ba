// Watches the jobs of one node, and gives evidence when the server asks for it. It decides nothing.
#pragma once

#include "agent/census.h"
#include "agent/page_inbox.h"
#include "agent/spool.h"
#include "core/settings.h"
#include "wire/link.h"

namespace hangsight {

class Agent {
 public:
  struct Setup {
    std::string node;
    std::string socket;  // as in abi/handover.h
    std::string run_dir;
    std::string spool_dir;  // empty for none
    std::string helper;
    // Brings the steps up to date through update_step(), before a page is placed or a sample is taken.
    std::function<void()> refresh_steps = [] {};
    std::function<void(const std::string& key)> done_with_step = [](const std::string&) {};
  };

  static Result<std::unique_ptr<Agent>> start(Loop& loop, Setup setup, Settings settings);
  Agent(Loop& loop, Setup setup, Settings settings);

  void configure(Settings settings) { settings_ = std::move(settings); }
  LinkHandlers handlers();
  void update_step(const std::string& key, Step step);

  std::vector<ProcessId> processes() const;
  bool idle() const { return jobs_.empty(); }

 private:
  Duration interval() const;
  void beat_within(Duration delay);
  void beat();
  void sample();
  void take_page(const Delivery& delivery);
  void receive(const Message& message);
  void testify(const Summons& summons);
  void end_world(const WorldRef& ref);
  void release(const WorldRef& ref);
  void set_aside_if_unclaimed(const Census& census, const JobPulse& job, const WorldPulse& world);
  Census* find(JobRef key);

  Loop& loop_;
  Setup setup_;
  Settings settings_;
  Spool spool_;
  std::map<JobRef, Census> jobs_;
  std::map<WorldRef, Instant> ended_;  // and not yet released
  std::set<WorldRef> spooling_;
  std::unique_ptr<PageInbox> inbox_;
  LinkPtr link_;
  std::string last_trouble_;
  Instant sampled_;
  Duration promised_interval_{};
  std::optional<Instant> beat_due_;
  Subscription timer_;
  Lane captures_;
};

}  // namespace hangsight
