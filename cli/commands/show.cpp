#include "commands/show.h"

#include <fmt/core.h>

#include <fstream>

#include "os/files.h"
#include "render/graphs.h"
#include "render/page.h"
#include "render/report_json.h"
#include "render/terminal.h"
#include "store/questions.h"

namespace hangsight {
namespace {

Result<> check_ranks(const Incident& incident, const std::optional<RankSet>& chosen) {
  if (!chosen || incident.size <= 0 || chosen->first() < incident.size) return {};
  RankSet all;
  all.add(RankSet::Range{0, incident.size - 1});
  return failure(
      fmt::format("--ranks {}: incident {} has ranks {}", chosen->brief(), incident.id, all.text()));
}

// In place, as a shell's > would, so that the path may be a pipe or a device.
Result<> write_page(const std::string& path, const std::string& page) {
  if (path == "-") return print_text(page);
  std::ofstream file(path, std::ios::binary);
  file << page;
  file.close();
  if (!file) return failure(system_error_text("cannot write " + path));
  return {};
}

Result<> present(const Report& report, const ShowRequest& request) {
  switch (request.format) {
    case ShowFormat::json: return print_text(report_json(report));
    case ShowFormat::html: return write_page(request.page, report_page(report));
    case ShowFormat::folded: return print_text(folded_stacks(report.snapshot, request.depth.only));
    case ShowFormat::dot: return print_text(wait_graph_dot(report.incident));
    case ShowFormat::text: break;
  }
  return page_text(report_text(report, output_layout(), request.depth));
}

}  // namespace

Result<int> show(const Session& session, const ShowRequest& request) {
  const Result<Report> report = session.ask<Report>("show", ShowQuestion{request.id, request.job});
  if (!report) return failure(report.error());
  return check_ranks(report->incident, request.depth.only)
      .and_then([&] { return present(*report, request); })
      .map([] { return 0; });
}

}  // namespace hangsight
