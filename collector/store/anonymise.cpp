#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "core/host_list.h"
#include "core/text.h"
#include "store/copies.h"
#include "store/incident_rows.h"

namespace hangsight {
namespace {

bool is_name_byte(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '-' || byte == '_';
}

// Rewrites the paths and the names of nodes in any text, each in the same way wherever it stands.
class Scrubber {
 public:
  explicit Scrubber(const Report& report) {
    for (const std::string& node : hosts_in(report.incident.nodes)) learn(node);
    for (const std::string& node : hosts_in(report.incident.job.nodes)) learn(node);
    for (const Process& process : report.snapshot.processes) learn(process.node);
    for (const LostNode& lost : report.snapshot.lost) learn(lost.node);
  }

  template <class... Text>
  void operator()(Text&... texts) const {
    (scrub(texts), ...);
  }

 private:
  void learn(const std::string& node) {
    aliases_.try_emplace(node, fmt::format("node{}", aliases_.size() + 1));
  }

  void scrub(std::vector<std::string>& texts) const {
    for (std::string& text : texts) scrub(text);
  }
  void scrub(std::string& text) const { text = with_aliases(without_folders(text)); }

  static std::string without_folders(std::string_view text) {
    std::string kept;
    for (std::size_t slash = text.find('/'); slash != std::string_view::npos; slash = text.find('/')) {
      const std::size_t start = text.find_last_of(" (\"'=", slash) + 1;
      const std::size_t end = text.find_first_of(" ,;\"')", slash);
      const std::string_view word = text.substr(start, end - start);
      kept.append(text.substr(0, start)).append(word == "I/O" ? word : base_name(word));
      text.remove_prefix(start + word.size());
    }
    return kept.append(text);
  }

  // The length of the word at the front, which may be a node's name with ranges in brackets.
  static std::size_t word_length(std::string_view text) {
    std::size_t length = 0;
    while (length < text.size()) {
      const bool inner_dot =
          text[length] == '.' && length + 1 < text.size() && is_name_byte(text[length + 1]);
      const bool ranges =
          length > 0 && text[length] == '[' && text.find(']', length) != std::string_view::npos;
      if (!is_name_byte(text[length]) && !inner_dot && !ranges) break;
      length = ranges ? text.find(']', length) + 1 : length + 1;
    }
    return length;
  }

  std::string with_aliases(std::string_view text) const {
    std::string kept;
    while (!text.empty()) {
      const std::string word(text.substr(0, std::max<std::size_t>(word_length(text), 1)));
      text.remove_prefix(word.size());
      std::vector<std::string> renamed;
      for (const std::string& name : hosts_in(word)) {
        if (const auto alias = aliases_.find(name); alias != aliases_.end()) renamed.push_back(alias->second);
      }
      kept += renamed.empty() ? word : fold_hosts(renamed);
    }
    return kept;
  }

  std::map<std::string, std::string> aliases_;
};

// A field that holds one path, which may have blanks in it.
void cut_path(std::string& path) { path = std::string(base_name(path)); }

// Collects the whole paths that the report's sentences may quote, as it cuts them.
struct Paths {
  std::map<std::string, std::string, std::greater<>> replacements;

  void replace(std::string& field, std::string by) {
    if (field.find('/') != std::string::npos) replacements[field] = by;
    field = std::move(by);
  }
  void cut(std::string& path) { replace(path, std::string(base_name(path))); }
  void apply(std::string& text) const {
    for (const auto& [whole, rest] : replacements) {
      for (auto at = text.find(whole); at != std::string::npos; at = text.find(whole, at + rest.size())) {
        text.replace(at, whole.size(), rest);
      }
    }
  }
};

void anonymise(Process& process, const Scrubber& scrub, Paths& paths) {
  scrub(process.node);
  paths.cut(process.executable);
  paths.cut(process.mpi_module);
  for (std::string& peer : process.failing_peers)
    paths.replacements[std::exchange(peer, "a peer")] = "a peer";
  for (Thread& thread : process.threads) {
    if (!thread.file) continue;
    paths.cut(thread.file->path);
    paths.replace(thread.file->mount, "");
  }
  if (!process.mpi) return;
  for (Membership& object : process.mpi->objects) paths.cut(object.name);
  if (process.mpi->error) scrub(process.mpi->error->text);
}

}  // namespace

Report anonymised(Report report) {
  const Scrubber scrub(report);
  Paths paths;
  Snapshot& snapshot = report.snapshot;
  snapshot.output_tail.clear();
  for (Process& process : snapshot.processes) anonymise(process, scrub, paths);
  for (Stack& stack : snapshot.stacks) {
    for (Frame& frame : stack.frames) {
      cut_path(frame.file);
      cut_path(frame.module);
    }
  }
  Incident& incident = report.incident;
  paths.cut(incident.program.executable);
  const Job job = std::exchange(incident.job, {});
  incident.job = {.key = job.key,
                  .label = job.label,
                  .state = job.state,
                  .nodes = job.nodes,
                  .cpus = job.cpus,
                  .started = job.started,
                  .ends = job.ends};
  incident.key = "exported";
  Finding& finding = incident.finding;
  const auto reword = [&](std::string& text) {
    paths.apply(text);
    scrub(text);
  };
  scrub(incident.nodes, incident.job.nodes, incident.world, finding.culprit_nodes);
  for (std::string* text :
       {&finding.summary, &finding.user_advice, &finding.admin_advice, &incident.reason}) {
    reword(*text);
  }
  for (auto* lines : {&finding.details, &finding.doubts, &snapshot.ways_out, &snapshot.remarks}) {
    std::ranges::for_each(*lines, reword);
  }
  for (Party& party : finding.parties) {
    for (std::string* text : {&party.nodes, &party.doing, &party.where}) reword(*text);
  }
  for (Gap& gap : snapshot.gaps) {
    scrub(gap.node);
    reword(gap.reason);
  }
  for (NodeEvidence& node : snapshot.nodes) scrub(node.node);
  for (LostNode& lost : snapshot.lost) scrub(lost.node);
  report.recurrence.clear();
  return report;
}

}  // namespace hangsight
