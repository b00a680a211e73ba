#include "server/archive.h"

#include <utility>

#include "os/clocks.h"
#include "os/log.h"

namespace hangsight {
namespace {

constexpr std::size_t reading_threads = 3;

}  // namespace

Archive::Archive(Loop& loop, std::string path, Store store)
    : path_(std::move(path)), store_(std::move(store)), writer_(loop, 1), readers_(loop, reading_threads) {}

template <class T>
void Archive::write(std::function<Result<T>(Store&)> work, std::function<void(Result<T>)> done) {
  writer_.run([this, work = std::move(work)] { return work(store_); },
              [this, done = std::move(done)](Result<T> result) {
                error_ = result ? "" : result.error();
                if (!result) log_error("cannot write the database, so no job is acted on: {}", error_);
                done(std::move(result));
              });
}

void Archive::save(Incident incident, std::shared_ptr<const Snapshot> evidence,
                   std::function<void(Result<IncidentId>)> done) {
  write<IncidentId>([incident = std::move(incident), evidence = std::move(evidence)](
                        Store& store) { return store.save(incident, evidence.get()); },
                    std::move(done));
}

void Archive::add_run(Run run) {
  runs_.push_back(std::move(run));
  write_runs();
}

// Those that end during one write share the next.
void Archive::write_runs() {
  if (writing_runs_ || runs_.empty()) return;
  writing_runs_ = true;
  write<void>([runs = std::exchange(runs_, {})](Store& store) { return store.add_runs(runs); },
              [this](const Result<>&) {
                writing_runs_ = false;
                write_runs();
              });
}

void Archive::remember(std::string name, std::string value, std::function<void(Result<>)> done) {
  write<void>([name = std::move(name),
               value = std::move(value)](Store& store) { return store.remember(name, value); },
              std::move(done));
}

void Archive::incidents_of(std::uint32_t job_number,
                           std::function<void(Result<std::vector<Incident>>)> done) {
  writer_.run([this, job_number] { return store_.incidents_of(job_number); }, std::move(done));
}

void Archive::ask(Viewer viewer, std::string topic, std::string body,
                  std::function<void(Result<std::string>)> done) {
  readers_.run(
      [this, viewer, topic = std::move(topic), body = std::move(body)] {
        return Store::open_to_read(path_).and_then(
            [&](Store store) { return answer(store, viewer, topic, body); });
      },
      std::move(done));
}

void Archive::prune(const Settings& settings) {
  if (!settings.keep_for && !settings.keep_bytes) return;
  const auto before = settings.keep_for ? std::optional(wall_now() - *settings.keep_for) : std::nullopt;
  write<std::size_t>(
      [before, bytes = settings.keep_bytes](Store& store) { return store.prune(before, bytes); },
      [](const Result<std::size_t>& dropped) {
        if (dropped.value_or(0) > 0) log_info("dropped {} old incidents", *dropped);
      });
}

}  // namespace hangsight
