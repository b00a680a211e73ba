#include "session.h"

#include <unistd.h>

#include "config/config.h"
#include "core/watch/live.h"
#include "store/questions.h"
#include "wire/network.h"

namespace hangsight {
namespace {

#ifdef HANGSIGHT_SLURM
Result<std::string> ask_server(const Settings& settings, const Message& question, Duration deadline) {
  auto reply = exchange(server_address(settings), question, deadline);
  if (!reply) return failure(reply.error());
  if (reply->topic != topic::answer) return failure(reply->body);
  return std::move(reply->body);
}
#else
Result<std::string> ask_server(const Settings&, const Message&, Duration) {
  return failure("this hangsight was built without Slurm, so it has no server; give --database FILE");
}
#endif

}  // namespace

Result<std::string> Session::ask_text(const std::string& topic, const std::string& body,
                                      Duration deadline) const {
  if (database.empty()) {
    return load_settings(config).and_then(
        [&](const Settings& settings) { return ask_server(settings, {topic, body}, deadline); });
  }
  if (topic::is_live(topic))
    return failure("'" + topic + "' is about the running server, so it takes no --database");
  // Whoever may read the file may see all that is in it.
  return Store::open_to_read(database).and_then(
      [&](Store store) { return answer(store, Viewer{getuid(), true}, topic, body); });
}

}  // namespace hangsight
