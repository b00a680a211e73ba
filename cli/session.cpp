#include "session.h"

#include <unistd.h>

#include "store/questions.h"

namespace hangsight {

Result<std::string> Session::ask_text(const std::string& topic, const std::string& body, Duration) const {
  if (database.empty()) return failure("give --database FILE");
  // Whoever may read the file may see all that is in it.
  return Store::open_to_read(database).and_then(
      [&](Store store) { return answer(store, Viewer{getuid(), true}, topic, body); });
}

}  // namespace hangsight
