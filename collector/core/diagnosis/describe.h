// Words for calls, objects and ranks, shared by findings and reports so that both use the same labels.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/diagnosis/frames.h"
#include "core/snapshot.h"

namespace hangsight {

// Short names for a snapshot's communicators, windows and files. They depend on the snapshot alone,
// which must outlive them.
class ObjectLabels {
 public:
  explicit ObjectLabels(const Snapshot& snapshot);

  // "MPI_COMM_WORLD", "#4", "#4 (solver)", "window #5" or "file field.dat".
  std::string label(ObjectId id) const;
  // "#4 = dup of #3, #3 = split of MPI_COMM_WORLD (ranks 0-1)": how the objects and their ancestors were
  // made, cut after a few. Empty when there is nothing to explain.
  std::string lineage(const std::vector<ObjectId>& ids) const;

 private:
  struct Entry {
    const Membership* object = nullptr;
    std::size_t number = 0;
    RankSet members;
  };
  std::string origin_of(const Entry& entry) const;

  std::unordered_map<ObjectId, Entry> entries_;
};

// "MPI_Recv(source=1, tag=77) on #4" or "MPI_Bcast(root=0, count=100), number 18 on MPI_COMM_WORLD".
std::string describe(const Operation& operation, const ObjectLabels& labels);
// The same, with the first few requests of a wait or a test.
std::string describe(const ThreadCall& call, const ObjectLabels& labels);

// "rank 3" or "ranks 0-2,5".
std::string ranks_text(const RankSet& ranks);
// "SIGSEGV".
std::string signal_name(int number);
// "a", "a and b", "a, b and c", or "a, b and 5 more".
std::string listed(const std::vector<std::string>& items, std::size_t most = 3);
// Text from a job, cut to a length that suits a line.
std::string shortened(std::string_view text, std::size_t most = 120);

}  // namespace hangsight
