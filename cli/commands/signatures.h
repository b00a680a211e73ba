#pragma once

#include <optional>
#include <string>
#include <vector>

#include "render/table.h"
#include "session.h"

namespace hangsight {

struct SignaturesOptions {
  std::vector<std::string> signatures;
  std::optional<std::uint32_t> limit;
  TableStyle style;
};

Result<int> signatures_command(const Session& session, const SignaturesOptions& options);

}  // namespace hangsight
