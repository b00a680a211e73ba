#include "render/phrases.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>

#include "core/diagnosis/describe.h"
#include "core/host_list.h"
#include "core/text.h"

namespace hangsight {
namespace {

std::string_view done_text(Action action) {
  return spelt("nothing was done", "the job was requeued", "the job was cancelled",
               "the hung step was cancelled")
      .at(static_cast<std::size_t>(action));
}

std::string_view to_do_text(Action action) {
  return spelt("do nothing", "requeue the job", "cancel the job", "cancel the hung step")
      .at(static_cast<std::size_t>(action));
}

std::string as_sentence(std::string text) {
  text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
  return text.ends_with('.') ? text : text + '.';
}

std::string deed_of(const Incident& incident) {
  const std::string why = incident.reason.empty() ? "" : ": " + incident.reason;
  if (incident.action != Action::none) return fmt::format("{}{}", done_text(incident.action), why);
  if (incident.state == IncidentState::recovered) return "the job recovered by itself";
  if (incident.state == IncidentState::open && incident.intended != Action::none) {
    return fmt::format("Hangsight is about to {}{}", to_do_text(incident.intended), why);
  }
  if (!why.empty()) return fmt::format("{}{}", done_text(Action::none), why);
  const bool watching = incident.state == IncidentState::open && incident.trigger != Trigger::manual;
  return watching ? "the job was left running" : "";
}

}  // namespace

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(static_cast<std::int64_t>(count)), noun, count == 1 ? "" : "s");
}

std::string brief_nodes(std::string_view nodes) {
  constexpr std::size_t most = 40;
  if (nodes.size() <= most) return std::string(nodes);
  const std::size_t comma = nodes.rfind(',', most);
  if (comma == std::string_view::npos) return shortened(nodes, most);
  const std::string_view kept = nodes.substr(0, comma);
  const bool in_brackets = std::ranges::count(kept, '[') > std::ranges::count(kept, ']');
  return fmt::format("{},...{}", kept, in_brackets ? "]" : "");
}

std::string title_of(const Incident& incident) {
  return incident.id > 0 ? fmt::format("Incident {}", incident.id) : "Snapshot";
}

std::string job_text(const Job& job) {
  std::vector<std::string> facts;
  if (!job.name.empty()) facts.push_back(shortened(job.name, 60));
  if (!job.user.empty()) facts.push_back(job.user);
  if (job.key.restart > 0) facts.push_back(fmt::format("restart {}", job.key.restart));
  return facts.empty() ? "job " + job.label : fmt::format("job {} ({})", job.label, fmt::join(facts, ", "));
}

std::string extent_of(const Incident& incident) {
  const std::string ranks = counted(static_cast<std::size_t>(std::max(incident.size, 0)), "rank");
  return incident.nodes.empty() ? ranks : fmt::format("{} on {}", ranks, brief_nodes(incident.nodes));
}

std::string_view fate_of(const Incident& incident) {
  switch (incident.action) {
    case Action::requeue: return "requeued";
    case Action::cancel: return "cancelled";
    case Action::cancel_step: return "step cancelled";
    case Action::none: break;
  }
  if (incident.trigger == Trigger::manual) return "captured";
  if (incident.trigger == Trigger::failure) return "failed";
  return incident.state == IncidentState::open ? "open since" : name_of(incident.state);
}

std::string verdict_of(const Finding& finding) {
  if (finding.kind == Kind::none) return "NO STALL";
  std::string kind(name_of(finding.kind));
  std::ranges::transform(kind, kind.begin(), [](unsigned char letter) { return std::toupper(letter); });
  return fmt::format("{}, {}", kind, name_of(finding.certainty));
}

std::string outcome_of(const Incident& incident) {
  std::vector<std::string> sentences;
  if (incident.trigger == Trigger::time_limit) sentences.emplace_back("Captured just before the time limit.");
  if (incident.trigger == Trigger::silence) sentences.emplace_back("The job passed its silence limit.");
  if (incident.quiet >= 1s && incident.finding.kind != Kind::none && incident.trigger != Trigger::failure) {
    sentences.push_back(fmt::format("No progress for {}.", clock_text(incident.quiet)));
  }
  if (std::string deed = deed_of(incident); !deed.empty()) sentences.push_back(as_sentence(std::move(deed)));
  if (incident.action == Action::none && incident.would_have != Action::none) {
    sentences.push_back(
        fmt::format("With --hangsight=auto, Hangsight would {}.", to_do_text(incident.would_have)));
  }
  if (incident.action != Action::none && incident.core_hours_saved >= 1.5) {
    sentences.push_back(
        fmt::format("That saved up to {} core-hours.", grouped(std::llround(incident.core_hours_saved))));
  }
  return fmt::to_string(fmt::join(sentences, " "));
}

std::string who_of(const Party& party) {
  const std::string ranks = (party.ranks.size() == 1 ? "rank " : "ranks ") + party.ranks.brief(4);
  return party.nodes.empty() ? ranks : fmt::format("{} on {}", ranks, brief_nodes(party.nodes));
}

std::string_view activity_text(Activity activity) {
  switch (activity) {
    case Activity::running: return "runs";
    case Activity::timed: return "sleeps on a timer";
    case Activity::futex: return "waits for a lock or a thread";
    case Activity::io: return "waits for I/O";
    case Activity::child: return "waits for a child";
    case Activity::endless: return "sleeps with no timeout";
    case Activity::disk: return "is held in the kernel";
    case Activity::stopped: return "is stopped";
    case Activity::debugged: return "is held by a debugger";
    case Activity::unknown: break;
  }
  return "could not be read";
}

std::string death_text(const Process& process) {
  const std::string_view memory = process.death->out_of_memory ? ", out of memory" : "";
  const std::optional<std::int32_t> status = process.death->status;
  if (process.mpi && process.mpi->fatal_signal) {
    return fmt::format("died of {}{}", signal_name(process.mpi->fatal_signal->number), memory);
  }
  if (!status) return fmt::format("ended{}", memory);
  if (WIFSIGNALED(*status)) return fmt::format("died of {}{}", signal_name(WTERMSIG(*status)), memory);
  return fmt::format("exited with status {}{}", WEXITSTATUS(*status), memory);
}

std::vector<std::string> gap_lines(const Snapshot& snapshot) {
  struct Sufferers {
    std::vector<Rank> ranks;
    std::vector<std::string> nodes;
  };
  std::map<std::string_view, Sufferers> by_reason;
  for (const Gap& gap : snapshot.gaps) {
    Sufferers& sufferers = by_reason[gap.reason];
    if (gap.rank) sufferers.ranks.push_back(*gap.rank);
    if (!gap.node.empty()) sufferers.nodes.push_back(gap.node);
  }
  std::vector<std::string> lines;
  for (const auto& [reason, sufferers] : by_reason) {
    const Party party{.ranks = RankSet::of(sufferers.ranks), .nodes = fold_hosts(sufferers.nodes)};
    const std::string who = party.ranks.empty() ? brief_nodes(party.nodes) : who_of(party);
    lines.push_back(who.empty() ? std::string(reason) : fmt::format("{}: {}", who, reason));
  }
  return lines;
}

std::vector<std::string> output_lines(const Snapshot& snapshot) {
  std::vector<std::string> lines;
  for (const std::string_view written : split(snapshot.output_tail, '\n')) {
    // A progress bar rewrites its line after each carriage return.
    const std::vector<std::string_view> versions = split(written, '\r');
    if (versions.empty() || trimmed(versions.back()).empty()) continue;
    std::ranges::replace(lines.emplace_back(versions.back()), '\t', ' ');
  }
  return lines;
}

}  // namespace hangsight
