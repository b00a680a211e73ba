// Times merging, diagnosing and storing one generated world.
// Usage: scale_benchmark FILE SHAPE RANKS
#include <sys/resource.h>

#include <utility>

#include "core/diagnose.h"
#include "core/text.h"
#include "core/watch/assemble.h"
#include "generated_world.h"
#include "os/clocks.h"
#include "store/store.h"

int main(int argc, char** argv) {
  using namespace hangsight;
  constexpr Rank ranks_per_node = 128;
  const auto shape = argc == 4 ? named<Shape>(argv[2]) : std::nullopt;
  const auto size = argc == 4 ? number_in<Rank>(argv[3]) : std::nullopt;
  auto store =
      shape && size ? Store::open_to_write(argv[1]) : failure("usage: scale_benchmark FILE SHAPE RANKS");
  if (!store) return fmt::print(stderr, "{}\n", store.error()), 2;

  std::vector<Snapshot> parts;
  for (Rank first = 0; first < *size; first += ranks_per_node) {
    parts.push_back(generated_part(*shape, fmt::format("n{}", parts.size()), first,
                                   std::min(first + ranks_per_node, *size), *size));
  }
  Instant mark = monotonic_now();
  const auto lap = [&] {
    return static_cast<double>((monotonic_now() - std::exchange(mark, monotonic_now())).count()) / 1000;
  };
  const Snapshot whole = assemble({.frame = {.timeout = 15min, .quiet = 1h, .size = *size, .parallel = true}},
                                  {}, std::move(parts));
  const double merging = lap();
  const Incident incident{.key = argv[2], .job = {.label = "1"}, .size = *size, .finding = diagnose(whole)};
  const double diagnosing = lap();
  const auto id = store->save(incident, &whole);
  const double storing = lap();
  if (!id) return fmt::print(stderr, "{}\n", id.error()), 1;

  rusage used{};
  getrusage(RUSAGE_SELF, &used);
  fmt::print("{:>9} ranks, {:<9}: merge {:.2f} s, diagnose {:.2f} s, store {:.2f} s; {} MB; {} {}\n",
             grouped(*size), argv[2], merging, diagnosing, storing, used.ru_maxrss / 1024,
             name_of(incident.finding.certainty), name_of(incident.finding.kind));
}
