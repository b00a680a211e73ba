#pragma once

#include "session.h"

namespace hangsight {

Result<int> metrics_command(const Session& session);

}  // namespace hangsight
