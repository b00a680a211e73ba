#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/report.h"
#include "hangsight/result.h"

namespace hangsight {

// One connection to the database, for one thread at a time. A write that returns has been flushed to disk.
class Store {
 public:
  // Makes the file and its folder if they are missing, for the owner alone, and migrates an older schema.
  static Result<Store> open_to_write(const std::string& path);
  // Leaves no file behind, and needs no right to write.
  static Result<Store> open_to_read(const std::string& path);
  // An empty one that lasts as long as the object.
  static Result<Store> in_memory();

  // Adds the incident, or updates the one that has its key. Without `evidence`, what is stored stays.
  Result<IncidentId> save(const Incident& incident, const Snapshot* evidence);
  // A run that is already stored is left as it is.
  Result<> add_runs(const std::vector<Run>& runs);

  Result<std::vector<Incident>> open_incidents();
  // Of all of a job's runs, oldest first, after those of any earlier job that Slurm gave the same number.
  Result<std::vector<Incident>> incidents_of(std::uint32_t job_number);
  // When each of the actions since then was taken.
  Result<std::vector<WallTime>> actions_since(WallTime since);

  // Small facts that the server keeps across restarts.
  Result<std::optional<std::string>> recall(const std::string& name);
  Result<> remember(const std::string& name, const std::string& value);

  // Drops the oldest incidents that are not open, and old runs, until both limits hold. Returns how many.
  Result<std::size_t> prune(std::optional<WallTime> before, std::optional<std::uint64_t> most_bytes);

  struct Connection;
  Connection& connection() { return *connection_; }

 private:
  std::shared_ptr<Connection> connection_;
};

}  // namespace hangsight
