#include "commands/snapshot.h"

#include <fmt/core.h>
#include <unistd.h>

#include "commands/show.h"
#include "render/terminal.h"

namespace hangsight {

Result<int> snapshot(const Session& session, const SnapshotQuestion& question, bool json) {
  const bool on_terminal = isatty(STDERR_FILENO) != 0;
  if (on_terminal) fmt::print(stderr, "Capturing job {}...", tame(question.job));
  const auto stored = session.ask<SnapshotAnswer>(topic::snapshot, question, 2min);
  if (on_terminal) fmt::print(stderr, "\r\x1b[K");
  if (!stored) return failure(stored.error());
  return show(session, {.id = stored->id, .format = json ? ShowFormat::json : ShowFormat::text});
}

}  // namespace hangsight
