#include "agent/agent.h"

#include <algorithm>
#include <csignal>
#include <utility>

#include "agent/pulse.h"
#include "agent/reminders.h"
#include "agent/witness.h"
#include "codec/codec.h"
#include "core/watch/live.h"
#include "os/clocks.h"
#include "os/log.h"

namespace hangsight {
namespace {

constexpr int samples_per_timeout = 6;
constexpr Duration shortest_interval = 100ms;
constexpr Duration longest_interval = 10s;
// News of a start or a death goes out soon, and that of one launch goes together.
constexpr Duration news_delay = 50ms;
constexpr Duration ending_interval = 500ms;
// A server that is up has done with an ended world well within this.
constexpr Duration claim_time = 1min;
constexpr std::size_t capture_threads = 4;
constexpr std::int32_t spooled_samples = 1;

bool may_have_silence_limit(const Settings& settings, const Census& census) {
  const auto sets_one = [](const Choices& choices) { return choices.silence > Duration{}; };
  return settings.silence_limit > Duration{} ||
         std::ranges::any_of(settings.rules, sets_one, &SiteRule::sets) ||
         std::ranges::any_of(census.steps(),
                             [&](const auto& entry) { return sets_one(entry.second.step.choices); });
}

}  // namespace

Result<std::unique_ptr<Agent>> Agent::start(Loop& loop, Setup setup, Settings settings) {
  auto agent = std::make_unique<Agent>(loop, std::move(setup), std::move(settings));
  auto inbox = PageInbox::open(loop, agent->setup_.socket, std::bind_front(&Agent::take_page, agent.get()));
  if (!inbox) return failure(inbox.error());
  agent->inbox_ = *std::move(inbox);
  agent->beat_within(Duration{});
  return agent;
}

Agent::Agent(Loop& loop, Setup setup, Settings settings)
    : loop_(loop),
      setup_(std::move(setup)),
      settings_(std::move(settings)),
      spool_(setup_.spool_dir),
      sampled_(monotonic_now()),
      captures_(loop, capture_threads) {}

LinkHandlers Agent::handlers() {
  return {.opened =
              [this](const LinkPtr& link) {
                log_info("connected to the server");
                link_ = link;
                last_trouble_.clear();
                beat_within(Duration{});
              },
          .received = [this](const LinkPtr&, const Message& message) { receive(message); },
          .closed =
              [this](const LinkPtr&, const std::string& reason) {
                if (std::exchange(last_trouble_, reason) != reason) log_warning("{}; trying again", reason);
                link_.reset();
              }};
}

Census* Agent::find(JobRef key) {
  const auto found = jobs_.find(key);
  return found != jobs_.end() ? &found->second : nullptr;
}

void Agent::update_step(const std::string& key, Step step) {
  const auto entry =
      jobs_.try_emplace(job_ref(step.job, step.uid), loop_, [this] { beat_within(news_delay); }).first;
  entry->second.update_step(key, std::move(step));
  beat_within(news_delay);
}

void Agent::take_page(const Delivery& delivery) {
  setup_.refresh_steps();
  beat_within(news_delay);
  for (const auto adopt : {&Census::adopt_rank, &Census::adopt_dead_rank}) {
    for (auto& [key, census] : jobs_) {
      if (key.uid == delivery.uid && (census.*adopt)(delivery.pid, delivery.page)) return;
    }
    if (read_stat(delivery.pid)) return;
  }
}

Duration Agent::interval() const {
  Duration interval = ended_.empty() || !link_ ? longest_interval : ending_interval;
  for (const auto& [key, census] : jobs_) {
    for (const auto& [name, watched] : census.steps()) {
      interval = std::min(interval, shortest_patience(settings_, watched.step.choices) / samples_per_timeout);
    }
    if (census.had_death_since(wall_now() - 2s)) interval = std::min(interval, ending_interval);
  }
  return std::max(interval, shortest_interval);
}

void Agent::beat_within(Duration delay) {
  const Instant due = monotonic_now() + delay;
  if (beat_due_ && *beat_due_ <= due) return;
  beat_due_ = due;
  timer_ = loop_.after(delay, [this] { beat(); });
}

void Agent::sample() {
  setup_.refresh_steps();
  // A page that is still in the socket may be all that is left of a rank whose step has ended.
  inbox_->drain();
  const Instant now = monotonic_now();
  // What happened while the agent itself was held up is unknown. The job may have been suspended.
  const Duration elapsed = std::min(now - std::exchange(sampled_, now), 2 * promised_interval_);
  for (auto job = jobs_.begin(); job != jobs_.end();) {
    Census& census = job->second;
    census.sample(elapsed, may_have_silence_limit(settings_, census));
    for (const std::string& key : census.forget([](const Member&) { return false; }))
      setup_.done_with_step(key);
    job = census.steps().empty() ? jobs_.erase(job) : std::next(job);
  }
}

void Agent::beat() {
  sample();
  Heartbeat heartbeat{.node = setup_.node};
  std::map<WorldRef, Instant> ended;
  for (const auto& [key, census] : jobs_) {
    const JobPulse& job = heartbeat.jobs.emplace_back(pulse_of(census, wall_now()));
    for (const WorldPulse& world : job.worlds) {
      const WorldRef ref{job.key, world.id};
      if (!world.ended) continue;
      ended[ref] = ended_.try_emplace(ref, sampled_).first->second;
      set_aside_if_unclaimed(census, job, world);
    }
  }
  ended_ = std::move(ended);
  for (const auto& [ref, spooled] : spool_.entries()) {
    const auto job = std::ranges::find(heartbeat.jobs, ref.job, &JobPulse::key);
    if (job == heartbeat.jobs.end()) {
      heartbeat.jobs.push_back(spooled);
    } else {
      job->worlds.push_back(spooled.worlds.front());
    }
  }
  heartbeat.interval = promised_interval_ = interval();
  if (link_) link_->send({topic::heartbeat, encode(heartbeat)});
  beat_due_.reset();
  if (!heartbeat.jobs.empty()) beat_within(heartbeat.interval);
}

// Frees an ended world's pages when no server has claimed it, and keeps the evidence of a failure on disk.
void Agent::set_aside_if_unclaimed(const Census& census, const JobPulse& job, const WorldPulse& world) {
  const WorldRef ref{job.key, world.id};
  const bool overdue = sampled_ - ended_.at(ref) >= claim_time;
  const bool worth_keeping = world.troubled && !setup_.spool_dir.empty();
  if (!(overdue || (worth_keeping && !link_)) || !spooling_.insert(ref).second) return;
  Bequest bequest{.job = {.key = job.key, .ways_out = job.ways_out, .worlds = {world}}};
  const Witness witness(census, {.ref = ref, .samples = spooled_samples}, setup_.node);
  captures_.run([=, helper = setup_.helper] { return worth_keeping ? witness.testify(helper) : Snapshot{}; },
                [=, this](Snapshot part) mutable {
                  if (spooling_.erase(ref) == 0) return;
                  release(ref);
                  bequest.part = std::move(part);
                  if (const auto added = worth_keeping ? spool_.add(bequest) : Result<>(); !added) {
                    log_error("job {}: its evidence is lost: {}", world.label, added.error());
                  }
                });
}

void Agent::receive(const Message& message) {
  Result<> understood;
  if (message.topic == topic::summons) {
    understood = decode<Summons>(message.body).map([this](const Summons& summons) { testify(summons); });
  } else if (message.topic == topic::release) {
    understood = decode<WorldRef>(message.body).map([this](const WorldRef& ref) { release(ref); });
  } else if (message.topic == topic::end_world) {
    understood = decode<WorldRef>(message.body).map([this](const WorldRef& ref) { end_world(ref); });
  } else if (message.topic == topic::reminder) {
    understood = decode<Reminder>(message.body).and_then(std::bind_front(leave_reminder, setup_.run_dir));
  }
  if (!understood) log_warning("cannot follow the server's '{}': {}", message.topic, understood.error());
}

void Agent::testify(const Summons& summons) {
  const auto reply = [link = link_, serial = summons.serial](Snapshot part) {
    link->send({topic::testimony, encode(Testimony{serial, std::move(part)})});
  };
  if (spool_.entries().contains(summons.ref)) return reply(spool_.read(summons.ref).value_or(Snapshot{}));
  const Census* census = find(summons.ref.job);
  if (census == nullptr) return reply({});
  captures_.run([witness = Witness(*census, summons, setup_.node),
                 helper = setup_.helper] { return witness.testify(helper); },
                reply);
}

// For a world that is no step of its own. Its mpirun exits when it sees the ranks die.
void Agent::end_world(const WorldRef& ref) {
  const Census* census = find(ref.job);
  if (census == nullptr) return;
  for (const auto& [id, member] : census->members()) {
    if (member.placement && member.placement->world == ref.world) signal_process(id, SIGKILL);
  }
}

void Agent::release(const WorldRef& ref) {
  spool_.remove(ref);
  spooling_.erase(ref);
  Census* census = find(ref.job);
  if (census == nullptr || !ended_.contains(ref)) return;
  for (auto& [key, watched] : census->steps()) watched.released |= watched.step.id == ref.world;
  const auto is_of_world = [&](const Member& member) { return world_of(*census, member) == ref.world; };
  for (const std::string& key : census->forget(is_of_world)) setup_.done_with_step(key);
  std::erase_if(jobs_, [](const auto& job) { return job.second.steps().empty(); });
  beat_within(news_delay);
}

std::vector<ProcessId> Agent::processes() const {
  std::vector<ProcessId> all;
  for (const auto& [key, census] : jobs_) {
    for (const auto& [id, member] : census.members()) all.push_back(id);
  }
  return all;
}

}  // namespace hangsight
