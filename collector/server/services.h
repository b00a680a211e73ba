#pragma once

#include "core/controller.h"
#include "core/watch/state.h"
#include "server/agents.h"
#include "server/archive.h"

namespace hangsight {

// What the server's parts share.
struct Services {
  Loop& loop;
  Controller& controller;
  Watch watch;
  ClusterFacts cluster;
  Agents agents;
  Archive archive;
  Lane slurm;  // for the controller's calls
};

}  // namespace hangsight
