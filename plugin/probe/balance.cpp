#include "balance.h"

#include <optional>

#include "datatypes.h"

namespace hangsight::probe {
namespace {

using Term = std::optional<std::uint64_t>;

// They differ, so that counts which are the wrong way round do not cancel.
constexpr std::uint64_t sender_weight(std::uint64_t rank) { return rank * 0x9e3779b97f4a7c16 + 1; }
constexpr std::uint64_t receiver_weight(std::uint64_t rank) { return rank * 0xbf58476d1ce4e5ba + 1; }

Term in_bytes(std::uint64_t count, Word type) {
  const std::int64_t size = type_size(type);
  return count == 0 || size != 0 ? Term(count * size) : std::nullopt;
}

// The weighted sum of an array of counts, in bytes, without the member `skipped`.
template <auto Weight>
Term weighted(const Call& call, Role counts, Role type, std::int32_t members,
              std::int32_t skipped = abi::unknown) {
  if (call.word(counts) == 0) return std::nullopt;
  const auto* wide = reinterpret_cast<const std::int64_t*>(call.word(counts));
  const auto* narrow = reinterpret_cast<const std::int32_t*>(call.word(counts));
  std::uint64_t sum = 0;
  for (std::int32_t member = 0; member < members; ++member) {
    if (member != skipped) sum += Weight(member) * (call.large ? wide[member] : narrow[member]);
  }
  return in_bytes(sum, call.handle(type));
}

// MPI_Gatherv and MPI_Scatterv. The root's own share goes nowhere, and may be in place.
Term rooted(const Call& call, const abi::Object& on) {
  if (call.integer(Role::root) != on.rank) {
    return in_bytes(sender_weight(on.rank) * call.count(Role::own_count), call.handle(Role::own_type));
  }
  const Term shares = weighted<sender_weight>(call, Role::counts, Role::counts_type, on.size, on.rank);
  return shares ? Term(-*shares) : std::nullopt;
}

Term all_to_all(const Call& call, const abi::Object& on) {
  const bool in_place = call.word(Role::send_buffer) == mpi.in_place;
  const Term sent = in_place ? weighted<receiver_weight>(call, Role::counts, Role::counts_type, on.size)
                             : weighted<receiver_weight>(call, Role::send_counts, Role::own_type, on.size);
  const Term expected = weighted<sender_weight>(call, Role::counts, Role::counts_type, on.size);
  if (!sent || !expected) return std::nullopt;
  return sender_weight(on.rank) * *sent - receiver_weight(on.rank) * *expected;
}

// MPI_Allgatherv and MPI_Reduce_scatter, where all pass the same array. Rank 0 offsets the others.
Term shared(const Call& call, const abi::Object& on) {
  const Term all = weighted<sender_weight>(call, Role::counts, Role::counts_type, on.size);
  return all && on.rank == 0 ? Term(*all * (1 - on.size)) : all;
}

Term balance_of(const Call& call, const abi::Object& communicator) {
  if (communicator.id == 0 || communicator.remote_size != 0) return std::nullopt;
  if (call.has(Role::root)) return rooted(call, communicator);
  return call.has(Role::send_counts) ? all_to_all(call, communicator) : shared(call, communicator);
}

}  // namespace

void describe_balance(abi::CallId id, bool large, Call::Arguments arguments, const abi::Object& communicator,
                      abi::Record& record) {
  const Term term = balance_of({abi::calls[id], id, large, arguments}, communicator);
  record.balanced = term ? 1 : 0;
  record.count = static_cast<std::int64_t>(term.value_or(0));
}

}  // namespace hangsight::probe
