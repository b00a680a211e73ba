// The store, off the loop's thread. Writes happen one by one, and questions never hold them up.
#pragma once

#include <functional>

#include "core/settings.h"
#include "store/questions.h"
#include "wire/loop.h"

namespace hangsight {

class Archive {
 public:
  Archive(Loop& loop, std::string path, Store store);

  void save(Incident incident, std::shared_ptr<const Snapshot> evidence,
            std::function<void(Result<IncidentId>)> done);
  void add_run(Run run);
  void remember(std::string name, std::string value, std::function<void(Result<>)> done);
  void incidents_of(std::uint32_t job_number, std::function<void(Result<std::vector<Incident>>)> done);
  void ask(Viewer viewer, std::string topic, std::string body, std::function<void(Result<std::string>)> done);
  void prune(const Settings& settings);

  bool idle() const { return runs_.empty() && !writing_runs_; }
  // Of the last write; empty if that went well.
  const std::string& error() const { return error_; }

 private:
  template <class T>
  void write(std::function<Result<T>(Store&)> work, std::function<void(Result<T>)> done);
  void write_runs();

  std::string path_;
  Store store_;  // the writer's alone
  std::string error_;
  std::vector<Run> runs_;
  bool writing_runs_ = false;
  Lane writer_;
  Lane readers_;
};

}  // namespace hangsight
