// The state of the machine. `root` is what stands before /proc and /sys: empty but in tests.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/snapshot.h"

namespace hangsight {

struct PortReading {
  FabricPort port;
  std::optional<std::uint64_t> data;  // sent and received; none if the port does not count it
};

std::vector<PortReading> read_ports(const std::string& root);

// Whether the two readings prove that no port moved any data between them.
bool ports_still(const std::vector<PortReading>& before, const std::vector<PortReading>& after);

NodeEvidence node_evidence(const std::string& root, const std::vector<PortReading>& before,
                           const std::vector<PortReading>& after);

}  // namespace hangsight
