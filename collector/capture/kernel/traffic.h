// Whether data still reaches a process over the network.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/process.h"

namespace hangsight {

struct Connections {
  std::vector<std::uint64_t> sockets;  // by inode
  bool rdma = false;
  bool other_fabric = false;   // one whose counters we do not know
  bool other_network = false;  // a network namespace whose sockets we do not see
};

// From the targets of a process's descriptors.
Connections connections_among(const std::vector<std::string>& open_files);

struct TcpSocket {
  std::string peer;
  std::optional<Duration> since_data_received;
  std::optional<Duration> since_data_acknowledged;
  std::uint32_t retransmissions = 0;  // in a row, of the data that is now unacknowledged
};
using TcpSockets = std::unordered_map<std::uint64_t, TcpSocket>;  // by inode

struct NetworkState {
  std::optional<TcpSockets> tcp;  // none if the kernel would not say
  bool rdma_still = false;        // every port's counters were read, and none moved
};

std::optional<TcpSockets> read_tcp_sockets();

// Sets `traffic`, `retransmissions` and `failing_peers`.
void add_traffic(const Connections& connections, const NetworkState& network, Duration timeout,
                 Process& process);

}  // namespace hangsight
