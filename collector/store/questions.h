// The CLI's questions about history. The server answers them, or the CLI itself when it is given a file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/store.h"
#include "store/value.h"

namespace hangsight {

// Who asks, as MUNGE or the file's permissions have established.
struct Viewer {
  std::uint32_t uid = 0;
  bool admin = false;
};

// `body` and the answer are encoded values, whose types follow from the topic.
Result<std::string> answer(Store& store, const Viewer& viewer, std::string_view topic, std::string_view body);

// Topic "show", answered by a Report: the incident with this id, or else the latest one of the job.
struct ShowQuestion {
  std::optional<IncidentId> id;
  std::string job;
};

inline constexpr std::uint32_t most_listed = 20'000;

// Topic "list". An incident must match one value of each list that is not empty.
struct ListQuestion {
  std::vector<std::string> jobs;  // "8123" stands for 8123_4 and 8123+1 too
  std::vector<std::string> signatures;
  std::vector<std::string> names;
  std::vector<std::string> functions;
  std::vector<std::string> nodes;
  std::vector<std::string> users;  // names or uids
  std::vector<std::string> programs;
  std::vector<std::string> accounts;
  std::vector<std::string> partitions;
  std::vector<std::string> kinds;
  std::vector<std::string> triggers;
  std::vector<std::string> states;
  std::vector<std::string> actions;
  std::vector<std::string> certainties;
  bool own = false;  // even for an admin
  // It was open at some moment between these.
  std::optional<WallTime> since;
  std::optional<WallTime> until;
  std::uint32_t limit = 100;
};

struct IncidentList {
  std::vector<Incident> incidents;  // newest first, with only the fields of the public JSON
  bool cut = false;
  bool own_only = false;
};

// Topic "nodes", for admins.
struct NodesQuestion {
  std::optional<WallTime> since;  // from the start of its day, in UTC
};

enum class Standing { suspect, thin, normal };
constexpr auto names(Standing) { return spelt("suspect", "thin", "normal"); }

struct NodeRecord {
  std::string node;
  std::int64_t runs = 0;
  std::int64_t blamed = 0;
  // The next four are of the incidents that a faulty node could have caused.
  std::int64_t plausible = 0;
  std::int64_t users = 0;
  std::int64_t programs = 0;
  std::optional<WallTime> last;
  double weight = 0;
  double expected = 0;  // the weight that as many runs earn on the other nodes
  double score = 0;     // the natural logarithm of the odds that the node is worse than the others
  Standing standing = Standing::normal;
};

struct NodeRanking {
  std::vector<NodeRecord> nodes;  // those that were ever blamed, most suspect first
};

// Topic "signatures".
struct SignaturesQuestion {
  std::vector<std::string> signatures;  // all, if empty
  std::uint32_t limit = 50;
};

// From the most specific to the least.
enum class Factor { rank, node, mpi, program };
constexpr auto names(Factor) { return spelt("rank", "node", "mpi", "program"); }

struct Fault {
  std::string signature;
  Kind kind = Kind::none;
  std::int64_t incidents = 0;
  std::int64_t users = 0;
  std::string program;  // the one that it strikes most
  WallTime first_seen;
  WallTime last_seen;
  IncidentId latest = 0;
  std::vector<Factor> factors;  // most specific first
  std::string evidence;         // "always rank 16, on 4 different nodes"
};

struct FaultList {
  std::vector<Fault> faults;  // most frequent first
  bool cut = false;
};

enum class Grouping { week, kind, action, user, account, partition, program, mpi };
constexpr auto names(Grouping) {
  return spelt("week", "kind", "action", "user", "account", "partition", "program", "mpi");
}

// Topic "summary", of the incidents that were detected between the two times.
struct SummaryQuestion {
  Grouping by = Grouping::week;
  std::optional<WallTime> since;
  std::optional<WallTime> until;
};

struct Total {
  std::string group;  // a week goes by the date of its Monday, in UTC
  std::int64_t incidents = 0;
  double core_hours_lost = 0;
  double core_hours_saved = 0;
};

struct Summary {
  std::vector<Total> groups;  // weeks in order; anything else with the most incidents first
  Total all;
  bool own_only = false;
};

// Topic "metrics", for admins. Its question is a NodesQuestion.
struct Metrics {
  std::vector<Total> kinds;
  std::vector<Total> actions;
  std::int64_t open = 0;
  std::int64_t runs = 0;
  std::int64_t database_bytes = 0;
  std::vector<NodeRecord> nodes;
};

// Topic "sql", for admins.
struct SqlQuestion {
  std::string query;
  Duration deadline = 10s;  // at most this default
};

struct SqlAnswer {
  std::vector<std::string> columns;
  std::vector<std::vector<SqlValue>> rows;
  bool cut = false;
};

}  // namespace hangsight
