#include "core/diagnosis/describe.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace hangsight {
namespace {

constexpr std::size_t most_lineage_entries = 6;

std::string peer_text(const Envelope& envelope) {
  return envelope.peer ? std::to_string(*envelope.peer) : "MPI_ANY_SOURCE";
}

std::string tag_text(const Envelope& envelope) {
  return envelope.tag ? std::to_string(*envelope.tag) : "MPI_ANY_TAG";
}

std::vector<std::string> arguments_of(const Operation& operation) {
  std::vector<std::string> arguments;
  if (operation.pattern == Pattern::lock || operation.pattern == Pattern::one_sided) {
    if (operation.exclusive) arguments.emplace_back("exclusive");
    if (operation.to && operation.to->peer) arguments.push_back("target=" + peer_text(*operation.to));
    return arguments;
  }
  if (const auto& to = operation.to) {
    arguments.push_back(fmt::format("dest={}, tag={}", peer_text(*to), tag_text(*to)));
  }
  if (const auto& from = operation.from) {
    arguments.push_back(fmt::format("source={}, tag={}", peer_text(*from), tag_text(*from)));
  }
  if (!arguments.empty()) return arguments;
  if (operation.root) arguments.push_back(fmt::format("root={}", *operation.root));
  if (operation.count) arguments.push_back(fmt::format("count={}", *operation.count));
  if (!operation.group.empty()) arguments.push_back("group=" + RankSet::of(operation.group).brief(3));
  return arguments;
}

// "MPI_Comm_dup" gives "dup"; other constructors keep their names.
std::string_view verb_of(std::string_view constructor) {
  constexpr std::string_view prefix = "MPI_Comm_";
  return constructor.starts_with(prefix) ? constructor.substr(prefix.size()) : constructor;
}

}  // namespace

ObjectLabels::ObjectLabels(const Snapshot& snapshot) {
  std::size_t made = 0;
  for (const Process& process : snapshot.processes) {
    if (!process.mpi) continue;
    for (const Membership& object : process.mpi->objects) {
      const auto [found, fresh] = entries_.try_emplace(object.id, Entry{.object = &object});
      if (fresh && !object.made_by.empty()) found->second.number = ++made;
      found->second.members.add(process.rank);
    }
  }
}

std::string ObjectLabels::label(ObjectId id) const {
  if (id == world_object) return "MPI_COMM_WORLD";
  const auto found = entries_.find(id);
  if (id == unknown_object || found == entries_.end()) return "an unknown communicator";
  const Membership& object = *found->second.object;
  const std::size_t number = found->second.number;
  if (object.kind == ObjectKind::file && !object.name.empty()) return "file " + shortened(object.name);
  if (object.kind != ObjectKind::communicator) return fmt::format("{} #{}", name_of(object.kind), number);
  if (object.made_by.empty()) return object.name.empty() ? "MPI_COMM_SELF" : shortened(object.name, 40);
  return object.name.empty() ? fmt::format("#{}", number)
                             : fmt::format("#{} ({})", number, shortened(object.name, 40));
}

std::string ObjectLabels::origin_of(const Entry& entry) const {
  const Membership& object = *entry.object;
  std::string text = fmt::format("{} = {}", label(object.id), shortened(verb_of(object.made_by)));
  if (object.parent != unknown_object) text += " of " + label(object.parent);
  const auto parent = entries_.find(object.parent);
  const bool same_members = parent != entries_.end() && parent->second.members == entry.members;
  return same_members ? text : fmt::format("{} ({})", text, ranks_text(entry.members));
}

std::string ObjectLabels::lineage(const std::vector<ObjectId>& ids) const {
  std::vector<ObjectId> queue = ids;
  std::vector<ObjectId> told;
  std::vector<std::string> origins;
  for (std::size_t next = 0; next < queue.size() && told.size() < most_lineage_entries; ++next) {
    const auto found = entries_.find(queue[next]);
    if (found == entries_.end() || found->second.object->made_by.empty()) continue;
    if (std::ranges::find(told, found->first) != told.end()) continue;
    told.push_back(found->first);
    origins.push_back(origin_of(found->second));
    queue.push_back(found->second.object->parent);
  }
  return fmt::to_string(fmt::join(origins, ", "));
}

std::string describe(const Operation& operation, const ObjectLabels& labels) {
  std::string text = shortened(operation.call);
  if (const auto arguments = arguments_of(operation); !arguments.empty()) {
    text += fmt::format("({})", fmt::join(arguments, ", "));
  }
  if (operation.pattern == Pattern::init || operation.pattern == Pattern::finalize) return text;
  if (operation.number > 0) text += fmt::format(", number {}", operation.number);
  if (operation.on != unknown_object) return text + " on " + labels.label(operation.on);
  if (operation.handle != 0) text += fmt::format(" on unknown handle {:#x}", operation.handle);
  return text;
}

std::string describe(const ThreadCall& call, const ObjectLabels& labels) {
  constexpr std::size_t most_requests = 2;
  std::string text = (call.polling ? "polls " : "") + describe(call.operation, labels);
  const std::size_t shown = std::min(call.requests.size(), most_requests);
  for (std::size_t i = 0; i < shown; ++i)
    text += (i == 0 ? " for " : ", ") + describe(call.requests[i], labels);
  if (call.requests.size() > shown) text += fmt::format(" and {} more", call.requests.size() - shown);
  return text;
}

std::string ranks_text(const RankSet& ranks) {
  return (ranks.size() == 1 ? "rank " : "ranks ") + ranks.brief();
}

std::string signal_name(int number) {
  // Linux's numbers on x86-64 and aarch64.
  constexpr auto known =
      spelt("HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2", "PIPE",
            "ALRM", "TERM", "STKFLT", "CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU", "URG", "XCPU", "XFSZ",
            "VTALRM", "PROF", "WINCH", "IO", "PWR", "SYS");
  if (number < 1 || static_cast<std::size_t>(number) > known.size()) return fmt::format("signal {}", number);
  return fmt::format("SIG{}", known.at(static_cast<std::size_t>(number) - 1));
}

std::string listed(const std::vector<std::string>& items, std::size_t most) {
  const std::size_t shown = std::min(items.size(), most);
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) {
    if (i > 0) text += i + 1 == items.size() ? " and " : ", ";
    text += items[i];
  }
  return shown == items.size() ? text : fmt::format("{} and {} more", text, items.size() - shown);
}

std::string shortened(std::string_view text, std::size_t most) {
  std::size_t end = std::min(text.size(), most);
  // Never cut inside a UTF-8 sequence.
  while (end > 0 && end < text.size() && (static_cast<unsigned char>(text[end]) & 0xc0U) == 0x80U) --end;
  std::string line(text.substr(0, end));
  std::ranges::replace(line, '\n', ' ');
  return end == text.size() ? line : line + "...";
}

}  // namespace hangsight
