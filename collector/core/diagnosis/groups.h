// Joins the ranks' own views of each communicator, window and file into its list of members.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "core/diagnosis/world.h"

namespace hangsight::diagnosis {

struct Seat {
  Index index = 0;
  const Membership* view = nullptr;
};

class Groups {
 public:
  explicit Groups(const World& world);

  // The members that we can see, by rising index.
  const std::vector<Seat>& seats(ObjectId id) const;
  bool all_seen(ObjectId id) const;
  // Null if the rank does not list the object.
  const Membership* view(Index index, ObjectId id) const;
  // The number that the rank's peers on the object know it by.
  std::optional<std::int32_t> own_rank(Index index, ObjectId id) const;
  // Whom the rank means by `peer` on the object, if we can see that process.
  std::optional<Index> peer(Index index, ObjectId id, std::int32_t peer) const;

 private:
  struct Group {
    std::vector<Seat> by_index;
    std::vector<Seat> by_place;  // by side, then by rank in the group
  };

  const World* world_;
  std::unordered_map<ObjectId, Group> groups_;
};

inline bool is_solitary(const Membership& view) { return view.size <= 1 && view.remote_size <= 0; }

// The side of the object that holds the rank's peers.
inline bool peers_side(const Membership& view) { return (view.side != 0) != (view.remote_size > 0); }

inline bool is_numbered(const Operation& operation) {
  const Pattern pattern = operation.pattern;
  return operation.number > 0 && operation.on != unknown_object &&
         (pattern == Pattern::collective || pattern == Pattern::neighbours ||
          pattern == Pattern::constructor);
}

// What a call is really for: its requests, or else itself.
std::span<const Operation> operations_of(const ThreadCall& call);

}  // namespace hangsight::diagnosis
