#include "capture/kernel/traffic.h"

#include <arpa/inet.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>

#include <algorithm>

#include "capture/kernel/process_memory.h"
#include "core/text.h"

namespace hangsight {
namespace {

TcpSocket tcp_socket(const inet_diag_msg& socket, const tcp_info& info) {
  std::array<char, INET6_ADDRSTRLEN> peer{};
  inet_ntop(socket.idiag_family, socket.id.idiag_dst, peer.data(), peer.size());
  TcpSocket result{.peer = peer.data(),
                   .since_data_received = Duration(info.tcpi_last_data_recv),
                   .retransmissions = info.tcpi_retransmits};
  // A retransmission counts as data sent, and a duplicate or a keepalive as an acknowledgement.
  // So new data was acknowledged only if both are recent and nothing is being sent again.
  if (info.tcpi_retransmits == 0) {
    result.since_data_acknowledged = Duration(std::max(info.tcpi_last_data_sent, info.tcpi_last_ack_recv));
  }
  return result;
}

void add_socket(std::string_view message, TcpSockets& sockets) {
  const auto socket = value_in<inet_diag_msg>(message, NLMSG_HDRLEN);
  std::size_t offset = NLMSG_SPACE(sizeof(inet_diag_msg));
  while (const auto attribute = value_in<nlattr>(message, offset)) {
    const auto info = value_in<tcp_info>(message, offset + NLA_HDRLEN);
    if (attribute->nla_type == INET_DIAG_INFO && info)
      sockets[socket->idiag_inode] = tcp_socket(*socket, *info);
    offset += std::max<std::size_t>(NLA_ALIGN(attribute->nla_len), NLA_HDRLEN);
  }
}

bool list_sockets(std::uint8_t family, TcpSockets& sockets) {
  constexpr std::uint32_t idle_states = 1U << TCP_LISTEN | 1U << TCP_TIME_WAIT | 1U << TCP_CLOSE;
  const struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{{.nlmsg_len = sizeof(request),
             .nlmsg_type = SOCK_DIAG_BY_FAMILY,
             .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP},
            {.sdiag_family = family,
             .sdiag_protocol = IPPROTO_TCP,
             .idiag_ext = 1U << (INET_DIAG_INFO - 1),
             .idiag_states = ((1U << (TCP_CLOSING + 1)) - 1) & ~idle_states}};
  const Descriptor kernel(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  if (!kernel || send(kernel.get(), &request, sizeof(request), 0) < 0) return false;

  std::array<char, 32768> block;
  for (ssize_t got = 0; (got = recv(kernel.get(), block.data(), block.size(), 0)) > 0;) {
    const std::string_view messages(block.data(), static_cast<std::size_t>(got));
    std::size_t offset = 0;
    while (const auto header = value_in<nlmsghdr>(messages, offset)) {
      if (header->nlmsg_type == NLMSG_DONE) return value_in<int>(messages, offset + NLMSG_HDRLEN) == 0;
      if (header->nlmsg_type != SOCK_DIAG_BY_FAMILY) return false;
      add_socket(messages.substr(offset, header->nlmsg_len), sockets);
      offset += NLMSG_ALIGN(header->nlmsg_len);
    }
  }
  return false;
}

}  // namespace

Connections connections_among(const std::vector<std::string>& open_files) {
  constexpr std::string_view socket_prefix = "socket:[";
  Connections connections;
  for (const std::string_view path : open_files) {
    if (path.starts_with(socket_prefix)) {
      const std::string_view inode =
          path.substr(socket_prefix.size(), path.size() - socket_prefix.size() - 1);
      connections.sockets.push_back(number_in<std::uint64_t>(inode).value_or(0));
    }
    if (path.starts_with("/dev/infiniband/") || path.starts_with("/dev/hfi1")) connections.rdma = true;
    if (path.starts_with("/dev/cxi") || path.starts_with("/dev/kgni")) connections.other_fabric = true;
  }
  // Two descriptors can share a socket.
  std::ranges::sort(connections.sockets);
  connections.sockets.erase(std::unique(connections.sockets.begin(), connections.sockets.end()),
                            connections.sockets.end());
  return connections;
}

std::optional<TcpSockets> read_tcp_sockets() {
  TcpSockets sockets;
  if (!list_sockets(AF_INET, sockets)) return std::nullopt;
  list_sockets(AF_INET6, sockets);  // This fails where IPv6 is turned off.
  return sockets;
}

void add_traffic(const Connections& connections, const NetworkState& network, Duration timeout,
                 Process& process) {
  const bool sockets_hidden = !connections.sockets.empty() && (!network.tcp || connections.other_network);
  const bool fabric_may_move = connections.other_fabric || (connections.rdma && !network.rdma_still);
  process.traffic = sockets_hidden || fabric_may_move ? Traffic::unknown : Traffic::still;
  if (!network.tcp) return;

  const auto recent = [&](std::optional<Duration> age) { return age && *age < timeout; };
  for (const std::uint64_t inode : connections.sockets) {
    const auto found = network.tcp->find(inode);
    if (found == network.tcp->end()) continue;
    const TcpSocket& socket = found->second;
    if (recent(socket.since_data_received) || recent(socket.since_data_acknowledged)) {
      process.traffic = Traffic::moving;
    }
    process.retransmissions += socket.retransmissions;
    if (socket.retransmissions > 0) process.failing_peers.push_back(socket.peer);
  }
  auto& peers = process.failing_peers;
  std::ranges::sort(peers);
  peers.erase(std::unique(peers.begin(), peers.end()), peers.end());
}

}  // namespace hangsight
