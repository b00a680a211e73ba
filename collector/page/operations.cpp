#include "page/operations.h"

#include "page/copies.h"

namespace hangsight::page {
namespace {

using abi::Role;

static_assert(static_cast<int>(abi::Pattern::abort) == static_cast<int>(Pattern::abort) &&
              static_cast<int>(abi::Pattern::all_of) == static_cast<int>(Pattern::all_of));

bool names_an_object(const abi::CallSpec& spec) {
  return spec.has(Role::communicator) || spec.has(Role::window) || spec.has(Role::file) ||
         spec.shape == abi::Shape::destroy;
}

void read_size(const abi::CallSpec& spec, const abi::Record& record, Operation& operation) {
  if (spec.has(Role::counts) && record.balanced != 0) operation.balance = record.count;
  if (!spec.has(Role::count) || (spec.numbered() && record.count == abi::unknown)) return;
  operation.count = record.count;
  std::int64_t bytes = 0;
  const bool sized =
      spec.has(Role::type) && (record.count == 0 || (record.count > 0 && record.type_size > 0));
  if (sized && !__builtin_mul_overflow(record.count, record.type_size, &bytes)) operation.bytes = bytes;
}

}  // namespace

const abi::CallSpec* spec_of(std::uint64_t call) {
  return call < abi::calls.size() ? &abi::calls[call] : nullptr;
}

std::string call_name(std::uint64_t call) {
  const abi::CallSpec* spec = spec_of(call);
  return spec != nullptr ? std::string("MPI_") + spec->name.data() : "";
}

void OperationReader::read_envelopes(const abi::CallSpec& spec, const abi::Record& record,
                                     Operation& operation) const {
  if (spec.has(Role::to) && record.to != constants_.proc_null) {
    operation.to = Envelope{.peer = record.to};
    if (spec.has(Role::to_tag)) operation.to->tag = record.to_tag;
  }
  if (spec.has(Role::from) && record.from != constants_.proc_null) {
    operation.from = Envelope{};
    if (record.from != constants_.any_source) operation.from->peer = record.from;
    if (record.from_tag != constants_.any_tag) operation.from->tag = record.from_tag;
  }
  if ((spec.has(Role::to) || spec.has(Role::from)) && !operation.to && !operation.from) {
    operation.pattern = Pattern::local;
  }
}

std::vector<Rank> OperationReader::group(std::uint32_t serial) const {
  if (serial == 0) return {};
  const abi::Group found = copied(page_.groups[serial % page_.groups.size()]);
  if (found.serial != serial || found.size > found.world_ranks.size()) return {};
  std::vector<Rank> ranks(found.world_ranks.begin(), found.world_ranks.begin() + found.size);
  const bool in_world = std::all_of(ranks.begin(), ranks.end(), [](Rank rank) { return rank >= 0; });
  return in_world ? ranks : std::vector<Rank>{};
}

std::optional<Operation> OperationReader::read_briefly(const abi::Record& record) const {
  const abi::CallSpec* spec = spec_of(record.call);
  if (spec == nullptr) return std::nullopt;
  Operation operation{.call = call_name(record.call),
                      .pattern = static_cast<Pattern>(spec->pattern),
                      .on = record.on,
                      .exclusive = record.exclusive != 0,
                      .repeats = std::max(record.repeats, record.repeats + 1)};
  if (record.on == unknown_object && names_an_object(*spec)) operation.handle = record.number;
  if (record.on != unknown_object && spec->numbered()) operation.number = record.number;
  if (spec->has(Role::root) && record.to >= 0) operation.root = record.to;
  read_envelopes(*spec, record, operation);
  read_size(*spec, record, operation);
  return operation;
}

std::optional<Operation> OperationReader::read(const abi::Record& record) const {
  std::optional<Operation> operation = read_briefly(record);
  if (operation) operation->group = group(record.group);
  return operation;
}

}  // namespace hangsight::page
