#include "lifecycle.h"

#include <dirent.h>

#include <algorithm>
#include <cstdlib>

#include "constructors.h"
#include "fatal_signals.h"
#include "groups.h"
#include "objects.h"
#include "operations.h"
#include "stacks.h"

namespace hangsight::probe {
namespace {

constexpr std::uint32_t thread_multiple = 3;

// What keeps MPI running.
constinit bool world_open = false;
constinit abi::Table<Word, 64> sessions{};

using ThreadList = abi::Table<std::int32_t, 1024>;

ThreadList list_threads() {
  ThreadList threads{};
  DIR* folder = opendir("/proc/self/task");
  if (folder == nullptr) return threads;
  while (const dirent* entry = readdir(folder)) {
    const auto tid = static_cast<std::int32_t>(std::strtol(entry->d_name, nullptr, 10));
    if (tid > 0 && threads.used < ThreadList::capacity) threads.rows[threads.used++] = tid;
  }
  closedir(folder);
  return threads;
}

void note_threads_since(const ThreadList& before) {
  if (before.used == 0 || before.used == ThreadList::capacity) return;
  const ThreadList after = list_threads();
  auto& started = page->init_threads;
  for (const std::int32_t tid : std::span(after.rows.data(), after.used)) {
    const bool is_new = std::find(before.rows.begin(), before.rows.end(), tid) == before.rows.end();
    if (is_new && started.used < started.rows.size()) started.rows[started.used++] = tid;
  }
}

std::uint32_t provided_thread_level() {
  int level = 0;
  if (!ask("PMPI_Query_thread", &level)) return thread_multiple;
  // The standard ABI has 0, 1024, 2048 and 4096.
  return std::min<std::uint32_t>(level >= 1024 ? level / 1024 : level, thread_multiple);
}

void note_thread_level(std::uint32_t level) {
  page->header.thread_level = std::max(page->header.thread_level, level);
  if (level == thread_multiple) share_tables();
}

void choose_world() { take_world_from(world_open || sessions.used == 0 ? 0 : sessions.rows[0]); }

void add_predefined_communicators() {
  const abi::Header& header = page->header;
  const TableLock lock;
  const abi::Object world{.id = abi::world_id, .size = header.size, .rank = header.rank};
  const abi::Object alone{.id = as_object_id(mixed(0, header.rank)), .size = 1};
  name_object(add_object(mpi.world, world, 0), "MPI_COMM_WORLD");
  name_object(add_object(mpi.self, alone, 0), "MPI_COMM_SELF");
}

void note_started(const Call& call) {
  const bool session = call.has(Role::handle);
  if (!session) world_open = true;
  if (session && sessions.used < sessions.rows.size())
    sessions.rows[sessions.used++] = call.handle_behind(Role::handle);
  choose_world();
  learn_handles();
  page->header.constants = mpi.constants;
  const GroupSummary world = summarise_world();
  page->header.rank = world.rank;
  page->header.size = world.size;
  // A session's level is in its info object. To assume the highest only makes a verdict more cautious.
  note_thread_level(session ? thread_multiple : provided_thread_level());
  if (!session) {
    add_predefined_communicators();
    adopt_parent_communicator();
  }
  learn_predefined_types();
  if (mpi.family == Family::open_mpi) watch_fatal_errors();
  // Only now: Open MPI installs its own handlers in MPI_Init, and only where it finds none.
  watch_fatal_signals();
  save_modules();
  keep_order();
  page->header.phase = abi::Phase::running;
}

void forget_session(Word session) {
  Word* first = sessions.rows.data();
  sessions.used = std::remove(first, first + sessions.used, session) - first;
}

}  // namespace

int init_call(const Call& call) {
  const ThreadList before = list_threads();
  // Open MPI's error handlers do not exist yet.
  if (mpi.family != Family::open_mpi) watch_fatal_errors();
  current_call() = {.call = call.id, .on = abi::world_id};
  if (const int code = run(call, {})) return code;
  note_threads_since(before);
  note_started(call);
  note_completion();
  return 0;
}

int finalize_call(const Call& call) {
  const bool session = call.has(Role::handle);
  const Word handle = session ? call.handle_behind(Role::handle) : 0;
  const bool last = sessions.used + (world_open ? 1 : 0) <= 1;
  if (last) page->header.phase = abi::Phase::finalizing;
  current_call() = {.call = call.id, .on = abi::world_id};
  if (const int code = run(call, {})) return code;
  if (session) {
    forget_session(handle);
  } else {
    world_open = false;
  }
  choose_world();
  note_completion();
  if (last) page->header.phase = abi::Phase::finalized;
  return 0;
}

}  // namespace hangsight::probe
