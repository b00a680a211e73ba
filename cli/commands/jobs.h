#pragma once

#include "render/table.h"
#include "session.h"

namespace hangsight {

Result<int> jobs(const Session& session, const TableStyle& style);

}  // namespace hangsight
