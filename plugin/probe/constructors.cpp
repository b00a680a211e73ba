#include "constructors.h"

#include <algorithm>

#include "groups.h"
#include "ledger.h"
#include "objects.h"
#include "requests.h"
#include "stacks.h"

namespace hangsight::probe {
namespace {

// Siblings from one constructor differ in their first member. Unrelated groups need a closer look.
constexpr std::int32_t sibling_samples = 1;
constexpr std::int32_t subgroup_samples = 64;

// Fills in the sizes and our place, and returns a hash on which both sides of an intercommunicator agree.
std::uint64_t survey(Word communicator, std::int32_t samples, abi::Object& object) {
  const GroupSummary local = summarise_local_group(communicator, samples);
  int inter = 0;
  ask("PMPI_Comm_test_inter", communicator, &inter);
  const GroupSummary remote = inter != 0 ? summarise_remote_group(communicator, samples) : GroupSummary{};
  object.size = local.size;
  object.rank = local.rank;
  object.remote_size = remote.size;
  object.side = inter != 0 && local.leader > remote.leader ? 1 : 0;
  return mixed(std::min(local.hash, remote.hash), std::max(local.hash, remote.hash));
}

// With no parent that they all share, members agree only on how often they have met like this.
std::uint64_t id_by_occurrence(std::uint64_t members) {
  auto& occurrences = tables->occurrences;
  Slot slot = occurrences.find(members);
  if (slot == 0) slot = occurrences.insert(members);
  if (slot == 0) ++page->header.unseen_objects;
  return mixed(members, ++occurrences[slot]);
}

// Enters a constructor's result in the ledger and the table.
void add_communicator(const Call& call, Word handle, const abi::Object& object, Slot parent) {
  const abi::Returns stack = calling_stack();
  const TableLock lock;
  const Slot site = creation_site(call.id, stack);
  if (handle == mpi.communicator_null) return count_null(site);
  count_created(site);
  tables->objects[add_object(handle, object, parent)].site = site;
}

void add_constructed(const Call& call, Slot parent) {
  const Word handle = call.handle_behind(Role::new_communicator);
  const bool whole_parent = parent != 0 && call.spec.numbered();
  abi::Object object{.parent = page->objects.rows[parent].id,
                     .made_by = static_cast<std::uint16_t>(call.id + 1)};
  const std::uint64_t members =
      handle != mpi.communicator_null
          ? survey(handle, whole_parent ? sibling_samples : subgroup_samples, object)
          : 0;
  {
    const TableLock lock;
    if (whole_parent) {
      object.id = as_object_id(mixed(copy_of(parent, call.id).id, members));
    } else {
      // Threads may make the same group at once, under different tags.
      const std::int32_t tag = call.has(Role::group_tag) ? call.integer(Role::group_tag) : 0;
      object.id = as_object_id(id_by_occurrence(mixed(members, tag)));
    }
  }
  add_communicator(call, handle, object, parent);
}

void add_window_or_file(const Call& call, abi::Object object, Slot parent) {
  const bool file = call.has(Role::new_file);
  object.kind = file ? abi::ObjectKind::file : abi::ObjectKind::window;
  const TableLock lock;
  const Slot slot = add_object(call.handle_behind(file ? Role::new_file : Role::new_window), object, parent);
  if (file && slot != 0) name_object(slot, reinterpret_cast<const char*>(call.word(Role::text)));
}

}  // namespace

int construct_call(const Call& call) {
  if (call.spec.pattern == abi::Pattern::outside) page->header.outside_peers = 1;
  const std::uint32_t group = call.has(Role::group) ? publish_group(call.handle(Role::group)) : 0;
  const Subject subject = begin_operation(call);
  current_call().group = group;
  if (const int code = run(call, subject)) return code;
  add_constructed(call, subject.object);
  save_modules();
  note_completion();
  return 0;
}

int duplicate_call(const Call& call) {
  const Subject subject = begin_operation(call);
  abi::Object object;
  {
    // Counted before the call, which may fail on some members only, as MPI_File_open can.
    const TableLock lock;
    object = copy_of(subject.object, call.id);
  }
  if (const int code = run(call, subject)) return code;
  if (subject.object == 0) {
    // The parent came from a call that the probe does not know, so the members cannot agree on an id.
    ++page->header.unseen_objects;
  } else if (call.has(Role::new_communicator)) {
    add_communicator(call, call.handle_behind(Role::new_communicator), object, subject.object);
    save_modules();
  } else {
    add_window_or_file(call, object, subject.object);
  }
  note_return();
  if (call.has(Role::request)) {
    const TableLock lock;
    add_request(call, subject.object, abi::RequestState::active);
  } else {
    note_progress();
  }
  return 0;
}

int destroy_call(const Call& call) {
  const Subject subject = begin_operation(call);
  if (const int code = run(call, subject)) return code;
  note_completion();
  const TableLock lock;
  if (call.has(Role::old_communicator)) {
    if (subject.object == 0) ++page->header.ledger.unknown_frees;
    if (page->objects.rows[subject.object].made_by != 0) count_freed(tables->objects[subject.object].site);
  }
  free_object(subject.object);
  return 0;
}

void adopt_parent_communicator() {
  Word handle = 0;
  if (!ask("PMPI_Comm_get_parent", &handle) || handle == mpi.communicator_null) return;
  page->header.outside_peers = 1;
  abi::Object object{};
  object.id = as_object_id(survey(handle, sibling_samples, object));
  const TableLock lock;
  name_object(add_object(handle, object, 0), "MPI_COMM_PARENT");
}

}  // namespace hangsight::probe
