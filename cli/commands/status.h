#pragma once

#include "session.h"

namespace hangsight {

// `topic` is status, pause or resume. Each prints the server's state afterwards.
Result<int> status(const Session& session, const std::string& topic, bool json);

}  // namespace hangsight
