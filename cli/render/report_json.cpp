#include "render/report_json.h"

#include "codec/json.h"
#include "codec/public_json.h"
#include "core/stack_tree.h"

namespace hangsight {
namespace {

Json parties_json(const std::vector<Party>& parties) {
  Json list = Json::array();
  for (const Party& party : parties) {
    list.push_back({{"ranks", party.ranks.text()},
                    {"nodes", party.nodes},
                    {"doing", party.doing},
                    {"where", party.where},
                    {"culprit", party.culprit},
                    {"waits_for", party.waits_for}});
  }
  return list;
}

// Flat, since readers of JSON limit its depth, and without the root.
Json tree_json(const StackTree& tree) {
  Json list = Json::array();
  for (std::size_t i = 1; i < tree.size(); ++i) {
    const StackNode& node = tree[i];
    list.push_back({{"parent", node.parent == 0 ? Json() : Json(node.parent - 1)},
                    {"role", node.place.role},
                    {"name", node.place.name},
                    {"file", node.place.file},
                    {"lines", node.lines},
                    {"ranks", node.ranks.text()},
                    {"changing", node.changing}});
  }
  return list;
}

}  // namespace

std::string report_json(const Report& report) {
  const Finding& finding = report.incident.finding;
  Json json = public_json(report.incident);
  json["parties"] = parties_json(finding.parties);
  json["details"] = finding.details;
  json["doubts"] = finding.doubts;
  json["user_advice"] = finding.user_advice;
  json["admin_advice"] = finding.admin_advice;
  json["recurrence"] = report.recurrence;
  json["stack_tree"] = tree_json(folded_tree(report.snapshot, finding.culprits));
  json["evidence"] = report.snapshot;
  return json_text(json, 2) + '\n';
}

}  // namespace hangsight
