// The page: what the probe writes and the agent reads. It is a sparse file, and each table is filled from
// its start, so only what is in use takes memory. Any change of layout needs a new page_version.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "hangsight/abi/calls.h"

namespace hangsight::abi {

inline constexpr std::uint64_t page_magic = 0x45474150'53474e48;
inline constexpr std::uint32_t page_version = 1;

inline constexpr std::uint64_t world_id = 1;
inline constexpr std::int32_t unknown = -1;  // a rank, size or count

// Ends at a NUL or at its end.
template <std::size_t Size>
using Text = std::array<char, Size>;

template <class Row, std::size_t Capacity>
struct Table {
  static constexpr std::size_t capacity = Capacity;
  std::uint64_t used;  // no row from here on holds anything
  std::array<Row, Capacity> rows;
};

// One call. Its row in `calls` says which fields have a meaning. Ranks and tags are as the program gave them.
struct alignas(16) Record {
  CallId call;
  std::uint8_t exclusive;
  std::uint8_t balanced;  // `count` holds the balance of a call that has Role::counts
  std::uint32_t group;    // a Group's serial, or 0
  std::int32_t to;        // or the root, which is unknown on an intercommunicator
  std::int32_t to_tag;
  std::int32_t from;
  std::int32_t from_tag;
  std::uint64_t on;      // an Object's id, or 0
  std::uint64_t number;  // of a collective; with no `on`, the handle of the object or of the one request
  std::int64_t count;
  std::int64_t type_size;  // 0 when it is not known
  std::uint64_t repeats;   // beyond the first
};

// Something that a thread has tested or probed since it last completed anything.
struct Poll {
  Record record;
  std::uint64_t position;  // in the thread's history
  std::uint64_t found;     // a probe that has succeeded
};

struct ThreadHead {
  std::int32_t tid;             // 0 once the thread has ended
  std::uint32_t first_awaited;  // above 0 inside a callback, since the outer call's requests come first
  std::uint32_t inside;         // the current call's id plus 1, or 0
  std::uint32_t polls;          // above the capacity when some did not fit
  std::uint64_t progress;
  std::uint64_t failed_polls;
  std::uint64_t returned;  // calls that have been put in the history
};

struct Thread {
  ThreadHead head;
  std::array<Poll, 32> polls;
  alignas(64) std::array<Record, 1024> history;
  std::array<std::uint64_t, 2048> awaited;  // the handles given to the last call that took an array

  // A call is described in the history's next place, and joins the history when `returned` rises.
  Record& current() { return history[head.returned % history.size()]; }
};

enum class RequestState : std::uint32_t { vacant, inactive, active };

struct Request {
  Record record;
  std::uint64_t handle;
  std::uint64_t serial;  // rises with each request that is made or started
  RequestState state;
  std::uint32_t sharers;  // further sends that were given the same handle, and have no row
};

enum class ObjectState : std::uint8_t { vacant, live, freed };
enum class ObjectKind : std::uint8_t { communicator, window, file };

struct Object {
  std::uint64_t id;
  std::uint64_t parent;
  std::uint64_t collectives;
  std::int32_t size;
  std::int32_t rank;
  std::int32_t remote_size;
  std::uint16_t made_by;  // a call's id plus 1, or 0
  std::uint8_t side;
  ObjectKind kind;
  ObjectState state;
  std::uint8_t miscounted;  // its channels are not exact
  Text<150> name;
};

struct Channel {
  std::uint64_t on;  // 0 when vacant
  std::int32_t peer;
  std::int32_t tag;
  std::uint64_t sent;
  std::uint64_t received;
};

struct Group {
  std::uint32_t serial;
  std::uint32_t size;
  std::array<std::int32_t, 254> world_ranks;
};

using Returns = Table<std::uint64_t, 24>;  // return addresses, innermost first

struct Site {
  std::uint64_t call;
  std::uint64_t created;
  std::uint64_t freed;
  std::uint64_t nulls;
  Returns stack;
};

struct Ledger {
  std::uint64_t created;
  std::uint64_t freed;
  std::uint64_t nulls;
  std::uint64_t peak;
  std::uint64_t unknown_frees;
};

// A failure stands until its thread completes another operation.
struct FailureMark {
  std::uint32_t set;
  std::uint32_t thread;  // a row of Page::threads; with any other value, no thread can outlive the failure
  std::uint64_t progress;
};

struct Error {
  Record record;
  Text<48> unwrapped_call;  // if the call has no row in `calls`; `record` is then empty
  Text<48> error_class;
  Text<1024> text;
  Returns stack;
};

struct Signal {
  std::int32_t number;
  std::int32_t tid;
  std::uint64_t address;
  std::uint64_t from_outside;
  std::array<std::uint64_t, 17> registers;  // in DWARF's order
  std::uint64_t memory_start;
};

struct Module {
  std::uint64_t bias;
  std::uint64_t start;
  std::uint64_t end;
  Text<488> path;
};

struct Origin {
  std::int32_t pid;
  std::int32_t parent;
  Text<1024> executable;
  Text<128> library;  // the start of MPI_Get_library_version's text
  Text<256> pmix_namespace;
  Text<32> job;
  Text<32> step;
};

// The values that differ between MPIs.
struct Constants {
  std::int32_t any_source;
  std::int32_t any_tag;
  std::int32_t proc_null;
  std::uint64_t request_null;
};

enum class Phase : std::uint32_t { initializing, running, finalizing, finalized };

struct Header {
  std::uint64_t magic;
  std::uint32_t version;
  Phase phase;
  std::int32_t rank;
  std::int32_t size;
  std::int32_t main_thread;
  std::uint32_t thread_level;  // from 0 for MPI_THREAD_SINGLE to 3
  std::uint32_t called_exit;
  std::uint32_t outside_peers;
  std::uint32_t unseen_threads;  // these four count what did not fit
  std::uint32_t unseen_requests;
  std::uint32_t unseen_objects;
  std::uint32_t unseen_locks;
  std::uint64_t unseen_progress;  // of the unseen threads
  Constants constants;
  Ledger ledger;
  FailureMark error;
  FailureMark signal;
};

// Row 0 of the requests, objects and channels stays vacant, and stands for "none".
struct Page {
  Header header;
  Origin origin;
  Table<std::int32_t, 128> init_threads;
  Error error;
  Signal signal;
  Table<std::uint64_t, 16384> signal_memory;
  Table<Module, 1024> modules;
  Table<Site, 512> sites;
  Table<Record, 256> locks;      // a row with no `on` is vacant
  std::array<Group, 64> groups;  // by serial, modulo their number
  Table<Channel, 16384> channels;
  Table<Request, 32768> requests;
  Table<Object, 66560> objects;  // above Open MPI's limit, so that the ledger is right up to it
  Table<Thread, 128> threads;
};

}  // namespace hangsight::abi
