// One world, with the pulses of its nodes joined.
#pragma once

#include "core/policy.h"
#include "core/watch/state.h"

namespace hangsight {

bool is_silent(const Watch& watch, const std::string& node, Instant now);

struct WorldView {
  const WorldPulse* lead = nullptr;  // the part that holds the lowest rank
  std::int32_t size = 0;
  RankSet ranks;
  RankSet live;
  std::vector<std::string> nodes;
  std::vector<std::string> heard;
  std::vector<std::string> silent;  // of those where it had not ended
  std::vector<LostNode> lost;
  std::vector<const Lull*> lulls;
  std::optional<Duration> quiet;  // none while every rank is stopped
  Duration longest_wait{};
  std::int32_t probed = 0;
  bool computes = false;
  bool progressed = false;
  bool troubled = false;
  bool ended = false;  // on every node that is heard, and there is one

  // Since the last progress, or since the rank that has waited longest began to. A world that computes, and
  // has no rank that could be spinning in MPI unseen, is stalled only if a rank waits.
  Duration stalled_for() const {
    if (!quiet) return {};
    return computes && (size <= 1 || probed == size) ? longest_wait : std::max(*quiet, longest_wait);
  }
  RankSet still_for(Duration length) const;
};

WorldView view_of(const Watch& watch, const WorldState& world, Instant now);

// Until Slurm has described the job, the site's rules cannot apply.
Policy policy_of(const Watch& watch, const JobWatchState& job, const WorldView& view);

// Whether the job has a live world other than that of its script.
bool has_live_step(const JobWatchState& job);

// The world that stands for the whole job: one with an incident, else a step, else the script.
const std::string& main_world(const JobWatchState& job);

// How long the job has written nothing, if the agents of all of its nodes can vouch for that.
Duration unwritten_for(const Watch& watch, const JobWatchState& job, Instant now);

}  // namespace hangsight
