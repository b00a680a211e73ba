#include "render/evidence_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.h"
#include "render/communicators.h"
#include "render/phrases.h"

namespace hangsight {
namespace {

using Lines = std::vector<std::string>;

void write_nothing(Sheet& sheet) { sheet.line({{"  none recorded", Ink::faint}}); }

std::string figure(std::uint64_t number) { return grouped(static_cast<std::int64_t>(number)); }

std::string file_text(const BlockedFile& file) {
  std::string text = file.path;
  if (file.descriptor) text += fmt::format(" (descriptor {})", *file.descriptor);
  if (!file.mount.empty()) text += " under " + file.mount;
  if (!file.lock_holder.empty()) text += ", locked by " + file.lock_holder;
  return text;
}

std::string thread_text(const Thread& thread) {
  std::string text = fmt::format("thread {} ({}) {}", thread.id, thread.name, activity_text(thread.activity));
  if (!thread.system_call.empty()) text += " in " + thread.system_call;
  if (thread.sleep_length) text += " for " + clock_text(*thread.sleep_length);
  if (thread.file) text += " on " + file_text(*thread.file);
  if (thread.awaited_thread) text += fmt::format(", behind thread {}", *thread.awaited_thread);
  if (!thread.wait_channel.empty()) text += ", wait channel " + thread.wait_channel;
  return text;
}

void add_mpi_lines(Lines& lines, const MpiState& mpi, const ObjectLabels& labels) {
  lines.push_back(
      fmt::format("{}, {}, thread level {}", mpi.library, name_of(mpi.phase), name_of(mpi.level)));
  for (const ThreadCall& call : mpi.calls) {
    lines.push_back(fmt::format("thread {}: {}", call.thread, describe(call, labels)));
  }
  if (const auto& error = mpi.error) {
    lines.push_back(fmt::format("{} failed with {}: {}", describe(error->operation, labels),
                                error->error_class, error->text));
  }
  if (const auto& fatal = mpi.fatal_signal) {
    const std::string cause =
        fatal->from_outside ? "from another process" : fmt::format("at address {:#x}", fatal->address);
    lines.push_back(fmt::format("thread {} got {} {}", fatal->thread, signal_name(fatal->number), cause));
  }
  if (!mpi.overflows.empty())
    lines.push_back(fmt::format("the probe had no room for all {}", listed(mpi.overflows, 5)));
}

Lines process_lines(const Process& process, const ObjectLabels& labels) {
  Lines lines;
  if (process.death) lines.push_back(death_text(process));
  if (process.mpi) add_mpi_lines(lines, *process.mpi, labels);
  for (const Thread& thread : process.threads) lines.push_back(thread_text(thread));
  if (process.tracer) lines.push_back(fmt::format("traced by pid {}", *process.tracer));
  if (!process.death) {
    const std::string mpi =
        process.mpi ? fmt::format("no MPI operation for {}, ", clock_text(process.mpi_quiet)) : "";
    lines.push_back(fmt::format("{}no output or file I/O for {}", mpi, clock_text(process.io_quiet)));
  }
  return lines;
}

Lines ledger_lines(const Ledger& ledger, const std::vector<Stack>& stacks) {
  std::string totals = fmt::format("{} live, peak {}", figure(ledger.live()), figure(ledger.peak));
  if (ledger.limit) totals += ", limit " + figure(*ledger.limit);
  totals += fmt::format("; {} made, {} freed, {} MPI_COMM_NULL", figure(ledger.created), figure(ledger.freed),
                        figure(ledger.nulls));
  if (ledger.unknown_frees > 0)
    totals += fmt::format(", {} of unknown handles", counted(ledger.unknown_frees, "free"));
  Lines lines{totals};
  for (const CreationSite& site : ledger.sites) {
    const std::string where = site.stack && *site.stack < stacks.size() ? where_in(stacks[*site.stack]) : "";
    lines.push_back(fmt::format("{}{}{}: {} made, {} freed, {} MPI_COMM_NULL", site.call,
                                where.empty() ? "" : " in ", where, figure(site.created), figure(site.freed),
                                figure(site.nulls)));
  }
  return lines;
}

Lines message_lines(const MpiState& mpi, const ObjectLabels& labels) {
  Lines lines;
  for (const ThreadCall& call : mpi.calls) {
    if (call.operation.to || call.operation.from) lines.push_back("in " + describe(call, labels));
  }
  for (const Operation& request : mpi.pending) {
    const std::string size =
        request.bytes ? ", " + counted(static_cast<std::size_t>(*request.bytes), "byte") : "";
    lines.push_back(fmt::format("pending {}{}", describe(request, labels), size));
  }
  for (const Operation& lock : mpi.locks) lines.push_back("holds " + describe(lock, labels));
  for (const Channel& channel : mpi.channels) {
    lines.push_back(fmt::format("peer {}, tag {} on {}: {} sent, {} received", channel.peer, channel.tag,
                                labels.label(channel.on), figure(channel.sent), figure(channel.received)));
  }
  return lines;
}

Lines call_lines(const MpiState& mpi, const ObjectLabels& labels) {
  Lines lines;
  for (const Operation& call : mpi.recent) {
    lines.push_back(describe(call, labels) +
                    (call.repeats > 1 ? fmt::format(", {}", counted(call.repeats, "time")) : ""));
  }
  for (const ThreadCall& call : mpi.calls) lines.push_back("now: " + describe(call, labels));
  return lines;
}

Lines node_lines(const NodeEvidence& node) {
  std::string facts =
      fmt::format("{} MiB of memory available, {} since boot", figure(node.available_memory_kb / 1024),
                  counted(node.oom_kills, "OOM kill"));
  if (node.memory_pressure) facts += fmt::format(", memory pressure {:.1f}%", *node.memory_pressure);
  if (node.io_pressure) facts += fmt::format(", I/O pressure {:.1f}%", *node.io_pressure);
  Lines lines{facts};
  for (const FabricPort& port : node.ports) {
    lines.push_back(fmt::format("port {} is {}, {}, with {} and {}", port.name, port.state,
                                port.moving ? "moving data" : "still", counted(port.errors, "error"),
                                counted(port.link_downs, "link drop")));
  }
  return lines;
}

void write_block(Sheet& sheet, const std::string& title, const Lines& lines) {
  sheet.line({{"  " + title, Ink::strong}});
  for (const std::string& line : lines) sheet.sentence({{line}}, 4);
}

}  // namespace

void Evidence::write_by_rank(Sheet& sheet, std::string_view title,
                             const std::function<Lines(const MpiState&)>& lines_of) const {
  std::map<Lines, RankSet> groups;
  std::vector<decltype(groups)::const_iterator> in_order;
  for (const Process& process : snapshot_.processes) {
    if (!process.mpi || !chosen(process)) continue;
    Lines lines = lines_of(*process.mpi);
    if (lines.empty()) continue;
    const auto [group, fresh] = groups.try_emplace(std::move(lines));
    group->second.add(process.rank);
    if (fresh) in_order.emplace_back(group);
  }
  sheet.heading(title);
  for (const auto& group : in_order) {
    write_block(sheet, (group->second.size() == 1 ? "rank " : "ranks ") + group->second.text(), group->first);
  }
  if (groups.empty()) write_nothing(sheet);
}

void Evidence::write_ranks(Sheet& sheet) const {
  sheet.heading("Ranks");
  for (const Process& process : snapshot_.processes) {
    if (!chosen(process)) continue;
    write_block(sheet,
                fmt::format("rank {} on {}, {} {}, {}", process.rank, process.node,
                            process.principal ? "pid" : "also pid", process.pid, process.executable),
                process_lines(process, labels_));
  }
  if (std::ranges::none_of(snapshot_.processes, [&](const Process& process) { return chosen(process); }))
    write_nothing(sheet);
}

void Evidence::write_communicators(Sheet& sheet) const {
  std::vector<Spans> rows{
      {{"NAME", Ink::faint}, {"RANKS", Ink::faint}, {"MADE BY", Ink::faint}, {"COLLECTIVES", Ink::faint}}};
  for (const SharedObject& object : shared_objects(snapshot_, labels_)) {
    if (only_ && !only_->overlaps(object.members)) continue;
    rows.push_back({{object.label},
                    {object.members.brief()},
                    {object.origin},
                    {object.collectives, object.uneven ? Ink::warning : Ink::plain}});
  }
  sheet.heading("Communicators, windows and files");
  if (rows.size() > 1) {
    sheet.table(rows);
  } else {
    write_nothing(sheet);
  }
  write_by_rank(sheet, "Communicator ledger",
                [&](const MpiState& mpi) { return ledger_lines(mpi.ledger, snapshot_.stacks); });
}

void Evidence::write_messages(Sheet& sheet) const {
  write_by_rank(sheet, "Messages", [&](const MpiState& mpi) { return message_lines(mpi, labels_); });
}

void Evidence::write_calls(Sheet& sheet) const {
  write_by_rank(sheet, "Recent calls, oldest first",
                [&](const MpiState& mpi) { return call_lines(mpi, labels_); });
}

void Evidence::write_nodes(Sheet& sheet) const {
  std::map<std::string, Lines> nodes;
  for (const NodeEvidence& node : snapshot_.nodes) nodes[node.node] = node_lines(node);
  std::set<std::string> wanted;
  for (const Process& process : snapshot_.processes) {
    if (!chosen(process)) continue;
    wanted.insert(process.node);
    if (process.retransmissions == 0) continue;
    nodes[process.node].push_back(fmt::format("rank {} has {} to {}", process.rank,
                                              counted(process.retransmissions, "TCP retransmission"),
                                              listed(process.failing_peers)));
  }
  for (const LostNode& lost : snapshot_.lost) {
    if (only_ && only_->overlaps(lost.ranks)) wanted.insert(lost.node);
    nodes[lost.node].push_back(
        fmt::format("{}, with {}", lost.down ? "is down" : "is not responding", ranks_text(lost.ranks)));
  }
  if (only_) std::erase_if(nodes, [&](const auto& node) { return !wanted.contains(node.first); });
  sheet.heading("Nodes");
  for (const auto& [name, lines] : nodes) write_block(sheet, name, lines);
  if (nodes.empty()) write_nothing(sheet);
}

void Evidence::write_output(Sheet& sheet) const {
  const Lines lines = output_lines(snapshot_);
  sheet.heading("Output");
  for (const std::string& line : lines) sheet.line({{"  | ", Ink::faint}, {line}});
  if (lines.empty()) write_nothing(sheet);
}

}  // namespace hangsight
