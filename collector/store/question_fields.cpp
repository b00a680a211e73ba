// The fields of questions and answers. They cross the wire, so one may be added and never renamed.
#include "codec/fields.h"
#include "store/questions.h"

template <>
struct nlohmann::adl_serializer<hangsight::SqlValue> {
  static void to_json(json& json, const hangsight::SqlValue& value) {
    if (const auto* whole = std::get_if<std::int64_t>(&value)) json = *whole;
    if (const auto* real = std::get_if<double>(&value)) json = *real;
    if (const auto* text = std::get_if<std::string>(&value)) json = *text;
  }
  static void from_json(const json& json, hangsight::SqlValue& value) {
    if (json.is_number_integer()) value = json.get<std::int64_t>();
    if (json.is_number_float()) value = json.get<double>();
    if (json.is_string()) value = json.get<std::string>();
  }
};

namespace hangsight {

HANGSIGHT_FIELDS(ShowQuestion, id, job)
HANGSIGHT_FIELDS(Report, incident, snapshot, recurrence)
HANGSIGHT_FIELDS(ListQuestion, jobs, signatures, names, functions, nodes, users, programs, accounts,
                 partitions, kinds, triggers, states, actions, certainties, own, since, until, limit)
HANGSIGHT_FIELDS(IncidentList, incidents, cut, own_only)
HANGSIGHT_FIELDS(NodesQuestion, since)
HANGSIGHT_FIELDS(NodeRecord, node, runs, blamed, plausible, users, programs, last, weight, expected, score,
                 standing)
HANGSIGHT_FIELDS(NodeRanking, nodes)
HANGSIGHT_FIELDS(SignaturesQuestion, signatures, limit)
HANGSIGHT_FIELDS(Fault, signature, kind, incidents, users, program, first_seen, last_seen, latest, factors,
                 evidence)
HANGSIGHT_FIELDS(FaultList, faults, cut)
HANGSIGHT_FIELDS(SummaryQuestion, by, since, until)
HANGSIGHT_FIELDS(Total, group, incidents, core_hours_lost, core_hours_saved)
HANGSIGHT_FIELDS(Summary, groups, all, own_only)
HANGSIGHT_FIELDS(Metrics, kinds, actions, open, runs, database_bytes, nodes)
HANGSIGHT_FIELDS(SqlQuestion, query, deadline)
HANGSIGHT_FIELDS(SqlAnswer, columns, rows, cut)

HANGSIGHT_CODEC(ShowQuestion);
HANGSIGHT_CODEC(Report);
HANGSIGHT_CODEC(ListQuestion);
HANGSIGHT_CODEC(IncidentList);
HANGSIGHT_CODEC(NodesQuestion);
HANGSIGHT_CODEC(NodeRanking);
HANGSIGHT_CODEC(SignaturesQuestion);
HANGSIGHT_CODEC(FaultList);
HANGSIGHT_CODEC(SummaryQuestion);
HANGSIGHT_CODEC(Summary);
HANGSIGHT_CODEC(Metrics);
HANGSIGHT_CODEC(SqlQuestion);
HANGSIGHT_CODEC(SqlAnswer);

}  // namespace hangsight
