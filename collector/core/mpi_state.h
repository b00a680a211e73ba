// What the probe knows of one rank, in terms that are the same for every MPI.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/names.h"
#include "core/rank_set.h"
#include "core/stack.h"

namespace hangsight {

using Tid = std::int32_t;

// Names a communicator, window or file. All of its members arrive at the same id without a message.
using ObjectId = std::uint64_t;
inline constexpr ObjectId unknown_object = 0;
inline constexpr ObjectId world_object = 1;

// Whom an operation needs in order to complete.
enum class Pattern {
  local,        // nobody in particular, as in MPI_Bsend, MPI_Buffer_detach or a message for MPI_PROC_NULL
  message,      // `to` must receive, `from` must send, or both
  probe,        // `from` must send; nothing is consumed
  collective,   // every member of `on` must reach `number`
  neighbours,   // numbered as a collective, but only the topology's neighbours must arrive
  constructor,  // a collective on `on` that makes a communicator, window or file
  subgroup,     // a constructor that not just the members of `on` join, as MPI_Comm_create_group
  all_of,       // all of ThreadCall::requests
  any_of,       // one of ThreadCall::requests
  lock,         // the window lock at `to` must be free
  epoch,        // post, start, complete and wait on a window: the ranks in `group`
  one_sided,    // a flush, an unlock or a transfer on a window
  file,         // MPI-IO by one rank alone
  outside,      // a process outside the world: accept, connect, spawn
  init,
  finalize,
  abort,
};
constexpr auto names(Pattern) {
  return spelt("local", "message", "probe", "collective", "neighbours", "constructor", "subgroup", "all-of",
               "any-of", "lock", "epoch", "one-sided", "file", "outside", "init", "finalize", "abort");
}

struct Envelope {
  std::optional<std::int32_t> peer;  // a rank of `on` (its remote group, if any); none for MPI_ANY_SOURCE
  std::optional<std::int32_t> tag;   // none for MPI_ANY_TAG
  auto operator<=>(const Envelope&) const = default;
};

struct Operation {
  std::string call;  // "MPI_Recv"; a large-count form has the plain name
  Pattern pattern = Pattern::local;
  ObjectId on = unknown_object;
  std::optional<Envelope> to;
  std::optional<Envelope> from;
  std::uint64_t number = 0;          // of a collective, from 1 on each object
  std::optional<std::int32_t> root;  // a rank of `on`; none on an intercommunicator
  std::optional<std::int64_t> count;
  // A message's size. In a collective it is set only if every member must arrive at the same figure.
  std::optional<std::int64_t> bytes;
  // Where counts differ by member (MPI_Alltoallv), these add up to 0 over all members if the counts agree.
  std::optional<std::uint64_t> balance;
  std::vector<Rank> group;   // of an epoch or a subgroup, in world ranks, where it is known
  bool exclusive = false;    // of a lock; one with no peer is on every member
  std::uint64_t handle = 0;  // as the program passed it, when `on` is unknown
  std::uint64_t repeats = 1;
  auto operator<=>(const Operation&) const = default;
};

// The blocking call that a thread is in, or a test or probe that it has repeated without success
// since it last completed anything.
struct ThreadCall {
  Tid thread = 0;
  Operation operation;
  // The active requests that a wait or test was given. Some may be complete, which MPI does not yet say.
  std::vector<Operation> requests;
  bool unknown_requests = false;  // it was also given some that the probe never saw
  bool polling = false;
  bool operator==(const ThreadCall&) const = default;
};

enum class ObjectKind { communicator, window, file };
constexpr auto names(ObjectKind) { return spelt("communicator", "window", "file"); }

// One rank's view of a communicator, window or file.
struct Membership {
  ObjectId id = unknown_object;
  ObjectKind kind = ObjectKind::communicator;
  ObjectId parent = unknown_object;
  std::string made_by;  // "MPI_Comm_dup"; empty for MPI_COMM_WORLD and MPI_COMM_SELF
  std::string name;     // a communicator's, or a file's path
  std::int32_t size = 0;
  std::int32_t rank = 0;
  std::int32_t remote_size = 0;   // above 0 for an intercommunicator
  std::int32_t side = 0;          // which group of an intercommunicator: 0 or 1
  std::uint64_t collectives = 0;  // how many this rank has entered
  bool freed = false;             // kept for lineage, or because it was freed of late
  bool operator==(const Membership&) const = default;
};

// The messages between this rank and one peer with one tag. A send counts from its start, and a receive
// from when the program learns that it is complete. Channels of freed objects may be dropped.
struct Channel {
  ObjectId on = unknown_object;
  std::int32_t peer = 0;
  std::int32_t tag = 0;
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
  bool operator==(const Channel&) const = default;
};

struct CreationSite {
  std::string call;
  std::optional<StackId> stack;
  std::uint64_t created = 0;
  std::uint64_t freed = 0;
  std::uint64_t nulls = 0;  // calls that returned MPI_COMM_NULL
  bool operator==(const CreationSite&) const = default;
};

struct Ledger {
  std::uint64_t created = 0;
  std::uint64_t freed = 0;
  std::uint64_t nulls = 0;
  std::uint64_t peak = 0;
  std::uint64_t unknown_frees = 0;
  std::optional<std::uint64_t> limit;  // of live communicators in this MPI
  std::vector<CreationSite> sites;
  std::uint64_t live() const { return created - freed; }
  bool operator==(const Ledger&) const = default;
};

struct MpiError {
  Operation operation;
  std::string error_class;  // "MPI_ERR_COMM"
  std::string text;
  std::optional<StackId> stack;
  bool survived = false;  // the rank has completed another operation since
  bool operator==(const MpiError&) const = default;
};

struct FatalSignal {
  std::int32_t number = 0;
  Tid thread = 0;
  std::uint64_t address = 0;
  bool from_outside = false;  // another process sent it
  std::optional<StackId> stack;
  bool operator==(const FatalSignal&) const = default;
};

enum class Phase { initializing, running, finalizing, finalized };
constexpr auto names(Phase) { return spelt("initializing", "running", "finalizing", "finalized"); }

enum class ThreadLevel { single, funneled, serialized, multiple };
constexpr auto names(ThreadLevel) { return spelt("single", "funneled", "serialized", "multiple"); }

struct MpiState {
  std::string library;  // "Open MPI 4.1.4"
  Phase phase = Phase::running;
  ThreadLevel level = ThreadLevel::single;
  Tid main_thread = 0;            // the one that called MPI_Init
  std::vector<Tid> init_threads;  // started inside MPI_Init
  std::uint64_t progress = 0;     // rises with each completed operation
  std::vector<ThreadCall> calls;
  // Active requests, oldest first, with those that a call waits for; not the blocking calls themselves.
  std::vector<Operation> pending;
  std::vector<Operation> recent;  // calls that have returned, oldest first
  std::vector<Operation> locks;   // window locks that are held
  std::vector<Membership> objects;
  std::vector<Channel> channels;
  Ledger ledger;
  std::optional<MpiError> error;
  std::optional<FatalSignal> fatal_signal;
  bool called_exit = false;  // exit(), or a return from main
  bool outside_peers = false;
  std::vector<std::string> overflows;  // "threads", "requests", "objects", "channels" or "locks"
  bool operator==(const MpiState&) const = default;
};

}  // namespace hangsight
