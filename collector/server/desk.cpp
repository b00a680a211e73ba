#include "server/desk.h"

#include <unistd.h>

#include "codec/codec.h"
#include "core/host_list.h"
#include "core/text.h"
#include "core/watch/incident_life.h"
#include "os/clocks.h"
#include "os/installation.h"
#include "os/log.h"
#include "os/users.h"

namespace hangsight {
namespace {

constexpr int most_questions_at_once = 16;
constexpr Duration snapshot_spacing = 5s;
// Someone who asks for a snapshot wants to hear of a wait that is still far short of the timeout.
constexpr Duration snapshot_timeout = 10s;

bool may_see(const Viewer& viewer, JobRef job) { return viewer.admin || viewer.uid == job.uid; }

}  // namespace

void Desk::take(const LinkPtr& link, Message question) {
  const std::uint32_t uid = link->peer_uid();
  if (questions_[uid] == most_questions_at_once)
    return link->send({topic::error, "too many questions at once; try again"});
  ++questions_[uid];
  const Reply reply = [this, link, uid](Result<std::string> answer) {
    if (--questions_[uid] == 0) questions_.erase(uid);
    link->send(answer ? Message{topic::answer, *std::move(answer)} : Message{topic::error, answer.error()});
  };
  const bool by_uid = uid == 0 || uid == getuid() || uid == services_.cluster.slurm_uid;
  directory_.run(
      [=, group = services_.watch.settings.admin_gid] {
        return by_uid || (group && is_in_group(uid, *group));
      },
      [=, this, question = std::move(question)](bool admin) mutable {
        serve({uid, admin}, std::move(question), reply);
      });
}

void Desk::serve(const Viewer& viewer, Message question, const Reply& reply) {
  const std::string& asked = question.topic;
  if (asked == topic::status) return reply(encode(status()));
  if (asked == topic::jobs) return reply(encode(watched(viewer)));
  if (asked == topic::pause || asked == topic::resume)
    return set_paused(viewer, asked == topic::pause, reply);
  if (asked != topic::snapshot) return services_.archive.ask(viewer, asked, std::move(question.body), reply);
  const auto begun = decode<SnapshotQuestion>(question.body).and_then([&](const auto& what) {
    return snapshot(viewer, what, reply);
  });
  if (!begun) reply(failure(begun.error()));
}

ServerStatus Desk::status() const {
  const Watch& watch = services_.watch;
  ServerStatus status{
      .version = std::string(version()), .paused = watch.paused, .database_error = services_.archive.error()};
  std::vector<std::string> heard;
  std::vector<std::string> silent;
  const Instant now = monotonic_now();
  for (const auto& [name, node] : watch.nodes) (is_silent(watch, name, now) ? silent : heard).push_back(name);
  status.agents = fold_hosts(heard);
  status.silent_agents = fold_hosts(silent);
  for (const auto& [key, job] : watch.jobs) {
    status.jobs += job.worlds.empty() ? 0 : 1;
    for (const auto& [id, world] : job.worlds) status.open_incidents += has_open_incident(world) ? 1 : 0;
  }
  return status;
}

WatchedWorlds Desk::watched(const Viewer& viewer) const {
  WatchedWorlds all;
  const Instant now = monotonic_now();
  for (const auto& [key, job] : services_.watch.jobs) {
    if (!may_see(viewer, key)) continue;
    for (const auto& [id, world] : job.worlds) {
      const WorldView view = view_of(services_.watch, world, now);
      if (view.ended || (view.lead->script && has_live_step(job))) continue;
      WatchedWorld row{view.lead->label,       key.uid,  id, view.lead->program.executable,
                       fold_hosts(view.nodes), view.size};
      row.probed = view.probed;
      row.quiet = view.quiet;
      row.policy = policy_of(services_.watch, job, view);
      if (has_open_incident(world) && world.incident->id > 0) row.incident = world.incident->id;
      all.worlds.push_back(std::move(row));
    }
  }
  return all;
}

void Desk::set_paused(const Viewer& viewer, bool paused, const Reply& reply) {
  if (!viewer.admin) return reply(failure("only an admin may pause or resume actions"));
  services_.watch.paused = paused;
  log_warning("actions are {} by uid {}", paused ? "paused" : "resumed", viewer.uid);
  services_.archive.remember(pause_note, paused ? "yes" : "", [=, this](const Result<>& stored) {
    reply(stored.map([&] { return encode(status()); }).map_error([](const std::string& error) {
      return "done, but a restart of the server would undo it: " + error;
    }));
  });
}

Result<> Desk::snapshot(const Viewer& viewer, const SnapshotQuestion& question, const Reply& reply) {
  Watch& watch = services_.watch;
  const auto found = std::find_if(watch.jobs.rbegin(), watch.jobs.rend(), [&](const auto& entry) {
    const auto& [key, job] = entry;
    const bool named = job.label == question.job || number_in<std::uint32_t>(question.job) == key.number;
    return named && may_see(viewer, key) && !job.worlds.empty();
  });
  if (found == watch.jobs.rend()) {
    return failure(
        fmt::format("job {:.40} is not a running job {}that is watched; 'hangsight jobs' lists those",
                    question.job, viewer.admin ? "" : "of yours "));
  }
  const Instant now = monotonic_now();
  std::erase_if(snapshots_, [&](const auto& last) { return now - last.second >= snapshot_spacing; });
  if (!viewer.admin && !snapshots_.try_emplace(viewer.uid, now).second) {
    return failure(
        fmt::format("you may take one snapshot in {} s; try again in a moment", snapshot_spacing / 1s));
  }
  JobWatchState& job = found->second;
  const std::string& world = main_world(job);
  const Scene scene{watch, {found->first, world}, job, job.worlds.at(world), now};
  Look look = plan_look(scene, Purpose::stall);
  look.frame.timeout = std::min(look.frame.timeout, snapshot_timeout);
  inquiries_.open(std::move(look), std::clamp(question.samples, 1, most_samples),
                  [=, this, blank = blank_incident(scene, Trigger::manual)](const Result<Verdict>& verdict) {
                    if (!verdict) return reply(failure(verdict.error()));
                    if (!verdict->evidence)
                      return reply(failure("Slurm says that the job is another user's"));
                    services_.archive.save(
                        manual_incident(blank, *verdict), verdict->evidence,
                        [=](const Result<IncidentId>& id) {
                          reply(id.map([](IncidentId saved) { return encode(SnapshotAnswer{saved}); }));
                        });
                  });
  return {};
}

}  // namespace hangsight
