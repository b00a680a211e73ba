// The one table of MPI calls. It makes the probe's wrappers and gives the collector their names.
// A row also stands for the call's PMPI_, MPIX_ and large-count (_c) forms.
//
// A page names a call by its place here, and jobs outlive an upgrade: add rows only at the very end.
#pragma once

#include "hangsight/abi/call_spec.h"

namespace hangsight::abi {

using CallId = std::uint16_t;

class CallTable {
 public:
  constexpr CallTable() {
    add_lifecycle();
    add_messages();
    add_completions();
    add_collectives();
    add_communicators();
    add_windows();
    add_files();
    add_bookkeeping();
  }

  constexpr std::size_t size() const { return size_; }
  constexpr const CallSpec& operator[](std::size_t id) const { return rows_[id]; }

  // size() if there is no such call.
  constexpr CallId find(std::string_view name) const {
    CallId id = 0;
    while (id < size_ && name != rows_[id].name.data()) ++id;
    return id;
  }

 private:
  using Text = std::string_view;

  constexpr void add(Text name, Text signature, Shape shape, Pattern pattern = Pattern::local) {
    rows_[size_++] = CallSpec({name}, {signature}, shape, pattern);
  }

  // MPI_Name, MPI_Iname and MPI_Name_init, from what they share and what the first and last add to that.
  constexpr void add_forms(Text name, Text shared, Text blocking, Text persistent, Pattern pattern) {
    const char lower = static_cast<char>(name[0] - 'A' + 'a');
    rows_[size_++] = CallSpec({name}, {shared, blocking}, Shape::blocking, pattern);
    rows_[size_++] =
        CallSpec({"I", Text(&lower, 1), name.substr(1)}, {shared, "q"}, Shape::starting, pattern);
    rows_[size_++] = CallSpec({name, "_init"}, {shared, persistent}, Shape::persistent, pattern);
  }

  constexpr void add_collective(Text name, Text signature, Pattern pattern = Pattern::collective) {
    add_forms(name, signature, "", ".q", pattern);
  }

  constexpr void add_lifecycle() {
    add("Init", "..", Shape::init, Pattern::init);
    add("Init_thread", "....", Shape::init, Pattern::init);
    add("Session_init", "..H", Shape::init, Pattern::init);
    add("Finalize", "", Shape::finalize, Pattern::finalize);
    add("Session_finalize", "H", Shape::finalize, Pattern::finalize);
    add("Abort", "C.", Shape::blocking, Pattern::abort);
  }

  constexpr void add_messages() {
    for (const Text name : {"Send", "Ssend", "Rsend"}) add_forms(name, ".ntdgC", "", "q", Pattern::message);
    add_forms("Bsend", ".ntdgC", "", "q", Pattern::local);
    add_forms("Recv", ".ntshC", "S", "q", Pattern::message);
    add("Sendrecv", ".ntdg...shCS", Shape::blocking, Pattern::message);
    add("Sendrecv_replace", ".ntdgshCS", Shape::blocking, Pattern::message);
    add("Isendrecv", ".ntdg...shCq", Shape::starting, Pattern::message);
    add("Isendrecv_replace", ".ntdgshCq", Shape::starting, Pattern::message);
    add("Psend_init", "....dgC.q", Shape::partitioned, Pattern::message);
    add("Precv_init", "....shC.q", Shape::partitioned, Pattern::message);
    add("Probe", "shCS", Shape::probe, Pattern::probe);
    add("Iprobe", "shCxS", Shape::probe, Pattern::probe);
    add("Mprobe", "shCmS", Shape::probe, Pattern::probe);
    add("Improbe", "shCxmS", Shape::probe, Pattern::probe);
    add("Mrecv", ".nt..", Shape::blocking);
    add("Imrecv", ".nt.q", Shape::starting);
    add("Buffer_detach", "..", Shape::blocking);
    add("Buffer_flush", "", Shape::blocking);
    add("Comm_detach_buffer", "C..", Shape::blocking);
    add("Comm_flush_buffer", "C", Shape::blocking);
    add("Session_detach_buffer", "...", Shape::blocking);
    add("Session_flush_buffer", ".", Shape::blocking);
  }

  constexpr void add_completions() {
    add("Start", "q", Shape::start);
    add("Startall", "kq", Shape::start);
    add("Wait", "qS", Shape::wait, Pattern::all_of);
    add("Waitall", "kqS", Shape::wait, Pattern::all_of);
    add("Waitany", "kqiS", Shape::wait, Pattern::any_of);
    add("Waitsome", "kquiS", Shape::wait, Pattern::any_of);
    add("Test", "qxS", Shape::test, Pattern::all_of);
    add("Testall", "kqxS", Shape::test, Pattern::all_of);
    add("Testany", "kqixS", Shape::test, Pattern::any_of);
    add("Testsome", "kquiS", Shape::test, Pattern::any_of);
    add("Request_get_status", "Qx.", Shape::peek, Pattern::all_of);
    add("Parrived", "Q.x", Shape::peek, Pattern::all_of);
    add("Cancel", "q", Shape::cancel);
    add("Request_free", "q", Shape::free_request);
  }

  // A count and type are marked only where every member's product must be the same.
  constexpr void add_collectives() {
    add_collective("Barrier", "C");
    add_collective("Bcast", ".ntrC");
    add_collective("Reduce", "..nt.rC");
    for (const Text name : {"Allreduce", "Scan", "Exscan", "Reduce_scatter_block"}) {
      add_collective(name, "..nt.C");
    }
    add_collective("Reduce_scatter", "..az.C");
    add_collective("Gather", ".nt.NTrC");
    add_collective("Scatter", ".NT.ntrC");
    add_collective("Gatherv", ".yY.a.zrC");
    add_collective("Scatterv", ".a.z.yYrC");
    add_collective("Allgather", "....ntC");
    add_collective("Alltoall", "....ntC");
    add_collective("Allgatherv", "....a.zC");
    add_collective("Alltoallv", "bB.Y.a.zC");
    add_collective("Alltoallw", "........C");
    add_collective("Neighbor_allgather", "....n.C", Pattern::neighbours);
    add_collective("Neighbor_alltoall", "....n.C", Pattern::neighbours);
    add_collective("Neighbor_allgatherv", ".......C", Pattern::neighbours);
    add_collective("Neighbor_alltoallv", "........C", Pattern::neighbours);
    add_collective("Neighbor_alltoallw", "........C", Pattern::neighbours);
    add("Comm_agree", "C.", Shape::blocking, Pattern::collective);
  }

  constexpr void add_communicators() {
    add("Comm_dup", "Co", Shape::duplicate, Pattern::constructor);
    add("Comm_dup_with_info", "C.o", Shape::duplicate, Pattern::constructor);
    add("Comm_idup", "Coq", Shape::duplicate, Pattern::constructor);
    add("Comm_idup_with_info", "C.oq", Shape::duplicate, Pattern::constructor);
    add("Comm_create", "C.o", Shape::construct, Pattern::constructor);
    add("Comm_split", "C..o", Shape::construct, Pattern::constructor);
    add("Comm_split_type", "C...o", Shape::construct, Pattern::constructor);
    add("Cart_create", "C....o", Shape::construct, Pattern::constructor);
    add("Cart_sub", "C.o", Shape::construct, Pattern::constructor);
    add("Graph_create", "C....o", Shape::construct, Pattern::constructor);
    add("Dist_graph_create", "C.......o", Shape::construct, Pattern::constructor);
    add("Dist_graph_create_adjacent", "C........o", Shape::construct, Pattern::constructor);
    add("Intercomm_merge", "C.o", Shape::construct, Pattern::constructor);
    add("Comm_create_group", "CGjo", Shape::construct, Pattern::subgroup);
    add("Comm_create_from_group", "G...o", Shape::construct, Pattern::subgroup);
    add("Comm_shrink", "Co", Shape::construct, Pattern::subgroup);
    add("Intercomm_create", "C...jo", Shape::construct, Pattern::subgroup);
    add("Intercomm_create_from_groups", ".......o", Shape::construct, Pattern::subgroup);
    add("Comm_accept", "...Co", Shape::construct, Pattern::outside);
    add("Comm_connect", "...Co", Shape::construct, Pattern::outside);
    add("Comm_spawn", ".....Co.", Shape::construct, Pattern::outside);
    add("Comm_spawn_multiple", "......Co.", Shape::construct, Pattern::outside);
    add("Comm_join", ".o", Shape::construct, Pattern::outside);
    add("Lookup_name", "...", Shape::blocking, Pattern::outside);
    add("Comm_set_info", "C.", Shape::blocking);
    add("Comm_free", "c", Shape::destroy, Pattern::collective);
    add("Comm_disconnect", "c", Shape::destroy, Pattern::collective);
  }

  constexpr void add_windows() {
    add("Win_create", "....Cv", Shape::duplicate, Pattern::constructor);
    add("Win_allocate", "...C.v", Shape::duplicate, Pattern::constructor);
    add("Win_allocate_shared", "...C.v", Shape::duplicate, Pattern::constructor);
    add("Win_create_dynamic", ".Cv", Shape::duplicate, Pattern::constructor);
    add("Win_free", "w", Shape::destroy, Pattern::collective);
    add("Win_fence", ".W", Shape::blocking, Pattern::collective);
    add("Win_set_info", "W.", Shape::blocking, Pattern::collective);
    add("Win_lock", "ld.W", Shape::lock, Pattern::lock);
    add("Win_lock_all", ".W", Shape::lock, Pattern::lock);
    add("Win_unlock", "dW", Shape::unlock, Pattern::one_sided);
    add("Win_unlock_all", "W", Shape::unlock, Pattern::one_sided);
    add("Win_flush", "dW", Shape::blocking, Pattern::one_sided);
    add("Win_flush_local", "dW", Shape::blocking, Pattern::one_sided);
    add("Win_flush_all", "W", Shape::blocking, Pattern::one_sided);
    add("Win_flush_local_all", "W", Shape::blocking, Pattern::one_sided);
    add("Win_start", "G.W", Shape::open_access, Pattern::epoch);
    add("Win_complete", "W", Shape::close_access, Pattern::epoch);
    add("Win_post", "G.W", Shape::open_exposure, Pattern::epoch);
    add("Win_wait", "W", Shape::close_exposure, Pattern::epoch);
    add("Win_test", "Wx", Shape::close_exposure, Pattern::epoch);
    // A transfer may wait for its target's lock, or for an epoch to open.
    add("Put", ".ntd...W", Shape::blocking, Pattern::one_sided);
    add("Get", ".ntd...W", Shape::blocking, Pattern::one_sided);
    add("Accumulate", ".ntd....W", Shape::blocking, Pattern::one_sided);
    add("Get_accumulate", "....ntd....W", Shape::blocking, Pattern::one_sided);
    add("Fetch_and_op", "...d..W", Shape::blocking, Pattern::one_sided);
    add("Compare_and_swap", "....d.W", Shape::blocking, Pattern::one_sided);
    add("Rput", ".ntd...Wq", Shape::starting, Pattern::one_sided);
    add("Rget", ".ntd...Wq", Shape::starting, Pattern::one_sided);
    add("Raccumulate", ".ntd....Wq", Shape::starting, Pattern::one_sided);
    add("Rget_accumulate", "....ntd....Wq", Shape::starting, Pattern::one_sided);
  }

  constexpr void add_transfer(Text before, Text verb, Text after, Text signature, Pattern pattern) {
    const Shape shape = signature.back() == 'q' ? Shape::starting : Shape::blocking;
    rows_[size_++] = CallSpec({before, verb, after}, {signature}, shape, pattern);
  }

  constexpr void add_files() {
    add("File_open", "Cp..e", Shape::duplicate, Pattern::constructor);
    add("File_close", "f", Shape::destroy, Pattern::collective);
    add("File_sync", "F", Shape::blocking, Pattern::collective);
    add("File_set_view", "F.....", Shape::blocking, Pattern::collective);
    add("File_seek_shared", "F..", Shape::blocking, Pattern::collective);
    for (const Text name : {"File_set_size", "File_preallocate", "File_set_info", "File_set_atomicity"}) {
      add(name, "F.", Shape::blocking, Pattern::collective);
    }
    add("File_delete", "..", Shape::blocking, Pattern::file);
    add("File_seek", "F..", Shape::blocking, Pattern::file);
    add("File_get_size", "F.", Shape::blocking, Pattern::file);
    add("File_get_position_shared", "F.", Shape::blocking, Pattern::file);
    for (const Text verb : {"read", "write"}) {
      add_transfer("File_", verb, "", "F.nt.", Pattern::file);
      add_transfer("File_", verb, "_shared", "F.nt.", Pattern::file);
      add_transfer("File_", verb, "_at", "F..nt.", Pattern::file);
      add_transfer("File_i", verb, "", "F.ntq", Pattern::file);
      add_transfer("File_i", verb, "_shared", "F.ntq", Pattern::file);
      add_transfer("File_i", verb, "_at", "F..ntq", Pattern::file);
      add_transfer("File_", verb, "_all", "F.n..", Pattern::collective);
      add_transfer("File_", verb, "_ordered", "F.n..", Pattern::collective);
      add_transfer("File_", verb, "_at_all", "F..n..", Pattern::collective);
      add_transfer("File_i", verb, "_all", "F.n.q", Pattern::collective);
      add_transfer("File_i", verb, "_at_all", "F..n.q", Pattern::collective);
      add_transfer("File_", verb, "_all_begin", "F.n.", Pattern::collective);
      add_transfer("File_", verb, "_ordered_begin", "F.n.", Pattern::collective);
      add_transfer("File_", verb, "_at_all_begin", "F..n.", Pattern::collective);
      for (const Text end : {"_all_end", "_ordered_end", "_at_all_end"}) {
        add_transfer("File_", verb, end, "F..", Pattern::file);
      }
    }
  }

  constexpr void add_bookkeeping() {
    add("Comm_set_name", "Cp", Shape::set_name);
    add("Win_set_name", "Wp", Shape::set_name);
    add("Type_commit", "H", Shape::add_type);
    add("Type_free", "H", Shape::drop_type);
    for (const Text name : {"Comm_group", "Comm_remote_group", "Win_get_group", "File_get_group"}) {
      add(name, ".H", Shape::add_group);
    }
    for (const Text name : {"Group_incl", "Group_excl", "Group_range_incl", "Group_range_excl"}) {
      add(name, "...H", Shape::add_group);
    }
    for (const Text name :
         {"Group_union", "Group_intersection", "Group_difference", "Group_from_session_pset"}) {
      add(name, "..H", Shape::add_group);
    }
    add("Group_free", "H", Shape::drop_group);
  }

  std::array<CallSpec, 272> rows_{};
  std::size_t size_ = 0;
};

inline constexpr CallTable calls;

}  // namespace hangsight::abi
