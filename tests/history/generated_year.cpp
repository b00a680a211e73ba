#include "generated_year.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>

#include "core/host_list.h"
#include "core/text.h"
#include "store/incident_rows.h"
#include "store/run_rows.h"
#include "store/samples.h"

namespace hangsight::year {
namespace {

constexpr std::int32_t ranks_per_node = 8;
constexpr std::uint32_t runs_per_transaction = 20'000;
constexpr std::array mishap_kinds{Kind::deadlock,
                                  Kind::collective_mismatch,
                                  Kind::unmatched_message,
                                  Kind::early_exit,
                                  Kind::crash,
                                  Kind::straggler,
                                  Kind::frozen,
                                  Kind::node_lost};

// It uses the engine's own numbers, which are the same with every standard library.
class Cluster {
 public:
  Cluster(Db& db, const Shape& shape) : db_(db), shape_(shape), random_(shape.seed) {}

  void run_job(std::uint32_t number) {
    submit(number);
    write_run(db_, samples::run_of(job_));
    const auto bad = std::ranges::find(nodes_, bad_node);
    if (shape_.with_bad_node && bad != nodes_.end() && chance(1.0 / 6)) {
      const auto first_rank = static_cast<Rank>(bad - nodes_.begin()) * ranks_per_node;
      strike(Kind::frozen, first_rank + static_cast<Rank>(below(ranks_per_node)));
    } else if (program_ == "pinned" && chance(0.8)) {
      strike(Kind::crash, 0);
    } else if (program_ == "buggy" && chance(0.3)) {
      strike(Kind::deadlock, any_rank(), program_bug);
    } else if (program_ == "code0" && job_.program.mpi == new_mpi && chance(0.3)) {
      strike(Kind::stuck_in_mpi, any_rank(), mpi_bug);
    } else if (chance(shape_.mishaps)) {
      const Kind kind = mishap_kinds.at(below(mishap_kinds.size()));
      strike(kind, any_rank());
    }
  }

 private:
  std::uint32_t below(std::size_t end) { return static_cast<std::uint32_t>(random_() % end); }
  bool chance(double share) { return below(1'000'000) < share * 1'000'000; }
  Rank any_rank() { return static_cast<Rank>(below(job_.size)); }

  void choose_nodes() {
    nodes_.clear();
    if (program_ == "pinned") {
      nodes_.emplace_back(pinned_node);
      return;
    }
    if (chance(0.7)) nodes_.emplace_back(busy_node);
    for (const std::size_t wanted = 2 + below(3); nodes_.size() < wanted;) {
      const std::string node = fmt::format("n{:04}", 2 + below(shape_.nodes - 1));
      if (std::ranges::find(nodes_, node) == nodes_.end()) nodes_.push_back(node);
    }
  }

  void submit(std::uint32_t number) {
    program_ = chance(0.02)   ? "pinned"
               : chance(0.05) ? "buggy"
                              : fmt::format("code{}", below(shape_.programs));
    const std::uint32_t user = program_ == "pinned" ? 0 : below(shape_.users);
    choose_nodes();
    job_ = samples::incident(number);
    job_.detected = samples::new_year + WallTime::duration(365 * 24h) / shape_.runs * (number - 1);
    job_.ended = job_.detected + 2s;
    job_.job.uid = 2000 + user;
    job_.job.user = fmt::format("user{}", user);
    job_.job.name = fmt::format("{}-{}", program_, below(20));
    job_.job.account = fmt::format("account{}", user / 5);
    job_.job.partition = chance(0.8) ? "batch" : "long";
    job_.job.nodes = job_.nodes = fold_hosts(nodes_);
    job_.size = static_cast<std::int32_t>(nodes_.size()) * ranks_per_node;
    job_.program.executable = "/opt/bin/" + program_;
    job_.program.mpi = number > shape_.runs / 3 * 2 ? new_mpi : old_mpi;
  }

  void strike(Kind kind, Rank rank, std::string_view planted = {}) {
    const std::string place = fmt::format("{}_step{}", program_, planted.empty() ? below(4) : 0);
    const auto hash = static_cast<std::uint32_t>(stable_hash(place, stable_hash(name_of(kind))));
    const std::string& node = nodes_.at(rank / ranks_per_node);
    job_.finding = {.kind = kind,
                    .certainty = Certainty::confirmed,
                    .culprits = {rank},
                    .culprit_nodes = {node},
                    .summary = fmt::format("Rank {} on {} holds up the others.", rank, node),
                    .signature = planted.empty() ? fmt::format("{:08x}", hash) : std::string(planted)};
    job_.action = machine_may_be_at_fault(kind) ? Action::requeue : Action::cancel;
    job_.core_hours_lost = job_.size * 0.25;
    job_.core_hours_saved = job_.size * (1.0 + below(12));
    const Snapshot evidence{.size = job_.size,
                            .processes = {{.node = node, .rank = rank, .threads = {{.samples = {0}}}}},
                            .stacks = {{.frames = {{.function = "main"}, {.function = place}}}}};
    write_incident(db_, job_, &evidence);
  }

  Db& db_;
  Shape shape_;
  std::mt19937 random_;
  Incident job_;
  std::string program_;
  std::vector<std::string> nodes_;
};

}  // namespace

void generate(Store& store, const Shape& shape) {
  Cluster cluster(store.connection(), shape);
  for (std::uint32_t job = 1; job <= shape.runs;) {
    const std::uint32_t last = std::min(job + runs_per_transaction, shape.runs);
    samples::must(writing(store.connection(), [&] {
      while (job <= last) cluster.run_job(job++);
    }));
  }
}

}  // namespace hangsight::year
