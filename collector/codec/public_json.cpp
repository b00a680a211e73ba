#include "codec/public_json.h"

#include <array>
#include <ctime>

#include "codec/json.h"
#include "core/host_list.h"
#include "core/text.h"

namespace hangsight {
namespace {

struct ToJson {
  Json operator()(std::monostate) const { return nullptr; }
  Json operator()(WallTime time) const { return utc_text(time); }
  Json operator()(const auto& value) const { return value; }
};

Json object_of(const PublicRow& row) {
  Json object = Json::object();
  for (const auto& [name, value] : row) object[name] = std::visit(ToJson{}, value);
  return object;
}

template <Named E>
std::string spelling(E value) {
  return std::string(name_of(value));
}

}  // namespace

PublicRow public_row(const Incident& incident) {
  const Job& job = incident.job;
  const Finding& finding = incident.finding;
  return {
      {"id", incident.id},
      {"job", job.label},
      {"restart", std::int64_t{job.key.restart}},
      {"name", job.name},
      {"user", job.user},
      {"uid", std::int64_t{job.uid}},
      {"account", job.account},
      {"partition", job.partition},
      {"qos", job.qos},
      {"nodes", incident.nodes},
      {"ranks", std::int64_t{incident.size}},
      {"program", std::string(base_name(incident.program.executable))},
      {"executable", incident.program.executable},
      {"mpi", incident.program.mpi},
      {"detected", incident.detected},
      {"ended", incident.ended ? PublicField::Value(*incident.ended) : std::monostate{}},
      {"quiet_seconds", std::int64_t{incident.quiet / 1s}},
      {"trigger", spelling(incident.trigger)},
      {"kind", spelling(finding.kind)},
      {"certainty", spelling(finding.certainty)},
      {"culprit_ranks", finding.culprits.text()},
      {"culprit_nodes", fold_hosts(finding.culprit_nodes)},
      {"action", spelling(incident.action)},
      {"would_have", spelling(incident.would_have)},
      {"reason", incident.reason},
      {"state", spelling(incident.state)},
      {"signature", finding.signature},
      {"core_hours_lost", incident.core_hours_lost},
      {"core_hours_saved", incident.core_hours_saved},
      {"summary", finding.summary},
  };
}

Json public_json(const Incident& incident) {
  Json object = object_of(public_row(incident));
  object["schema"] = public_schema;
  return object;
}

std::string public_text(const Incident& incident) { return json_text(public_json(incident)); }

std::string public_text(const std::string& name, const std::vector<PublicRow>& rows,
                        const PublicRow& beside) {
  Json document = object_of(beside);
  document["schema"] = public_schema;
  Json& list = document[name] = Json::array();
  for (const PublicRow& row : rows) list.push_back(object_of(row));
  return json_text(document, 2);
}

std::string public_text(const PublicRow& row) {
  Json document = object_of(row);
  document["schema"] = public_schema;
  return json_text(document, 2);
}

std::string utc_text(WallTime time) {
  const std::time_t seconds = time.time_since_epoch() / 1s;
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", &parts)};
}

}  // namespace hangsight
