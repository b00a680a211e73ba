#include "commands/export.h"

#include <fmt/core.h>

#include "render/terminal.h"
#include "store/copies.h"
#include "store/questions.h"

namespace hangsight {

Result<int> export_command(const Session& session, const ExportOptions& options) {
  const std::string path =
      options.output.empty() ? fmt::format("incident-{}.db", options.id) : options.output;
  return session.ask<Report>("show", ShowQuestion{.id = options.id})
      .and_then([&](const Report& report) {
        return export_report(options.anonymous ? anonymised(report) : report, path);
      })
      .and_then([&] {
        return print_text(fmt::format("Wrote {0}. To read it: hangsight show {1} --database {0}\n",
                                      tame(path), options.id));
      })
      .map([] { return 0; });
}

}  // namespace hangsight
