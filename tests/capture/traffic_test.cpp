// Whether data moves, and the state of the node.
#include "capture/kernel/traffic.h"

#include <gmock/gmock.h>
#include <linux/filter.h>
#include <netinet/in.h>
#include <sys/stat.h>

#include <filesystem>

#include "capture/kernel/node_evidence.h"
#include "os/descriptor.h"
#include "victim.h"

namespace hangsight {
namespace {

class Tcp : public testing::Test {
 protected:
  void SetUp() override {
    if (!read_tcp_sockets()) GTEST_SKIP() << "this kernel has no sock_diag for TCP";
    const Descriptor listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof(address);
    ASSERT_EQ(bind(listener.get(), generic, size), 0);
    ASSERT_EQ(listen(listener.get(), 1), 0);
    ASSERT_EQ(getsockname(listener.get(), generic, &size), 0);
    ASSERT_EQ(connect(sender_.get(), generic, size), 0);
    receiver_ = Descriptor(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
  }

  void send_a_byte() const { ASSERT_EQ(send(sender_.get(), "x", 1, 0), 1); }

  static Process owner_of(const Descriptor& socket, Duration timeout) {
    struct stat status{};
    fstat(socket.get(), &status);
    Process process;
    add_traffic(connections_among({"socket:[" + std::to_string(status.st_ino) + "]"}),
                {.tcp = read_tcp_sockets()}, timeout, process);
    return process;
  }

  Descriptor sender_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  Descriptor receiver_;
};

TEST_F(Tcp, FallsStillAndMovesAgainAtBothEnds) {
  for (const Descriptor* end : {&sender_, &receiver_}) {
    EXPECT_TRUE(eventually([&] { return owner_of(*end, 200ms).traffic == Traffic::still; }));
    EXPECT_TRUE(eventually([&] { return send_a_byte(), owner_of(*end, 200ms).traffic == Traffic::moving; }));
  }
}

TEST_F(Tcp, RetransmissionIsNoMovementAndNamesThePeer) {
  sock_filter drop = BPF_STMT(BPF_RET | BPF_K, 0);
  const sock_fprog filter{1, &drop};
  ASSERT_EQ(setsockopt(receiver_.get(), SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter)), 0);
  send_a_byte();
  Process sender;
  ASSERT_TRUE(eventually([&] { return (sender = owner_of(sender_, 100ms)).retransmissions > 0; }));
  EXPECT_EQ(sender.traffic, Traffic::still);
  EXPECT_THAT(sender.failing_peers, testing::ElementsAre("127.0.0.1"));
}

TEST(Traffic, IsUnknownWhereItCannotBeSeen) {
  const auto with = [](const std::string& open_file, const NetworkState& network) {
    Process process;
    add_traffic(connections_among({open_file}), network, 1min, process);
    return process.traffic;
  };
  EXPECT_EQ(with("/dev/null", {}), Traffic::still);
  EXPECT_EQ(with("socket:[5]", {}), Traffic::unknown);
  EXPECT_EQ(with("socket:[5]", {.tcp = TcpSockets{}}), Traffic::still);
  EXPECT_EQ(with("/dev/infiniband/uverbs0", {}), Traffic::unknown);
  EXPECT_EQ(with("/dev/infiniband/uverbs0", {.rdma_still = true}), Traffic::still);
  EXPECT_EQ(with("/dev/cxi0", {.rdma_still = true}), Traffic::unknown);
}

TEST(Traffic, ThroughMemoryShowsAsCopying) {
  for (const auto& [mode, traffic] :
       {std::pair("copy", Traffic::moving), std::pair("spin", Traffic::still)}) {
    const Victim victim({built("runner"), mode});
    ASSERT_TRUE(eventually([&] { return victim.name() == "ready"; }));
    const auto is_as_expected = [&, expected = traffic] {
      return capture_of(victim, 3).processes[0].process.traffic == expected;
    };
    EXPECT_TRUE(eventually(is_as_expected)) << mode;
  }
}

class NodeTree : public testing::Test {
 protected:
  void put(const std::string& path, const std::string& line) const {
    std::filesystem::create_directories(std::filesystem::path(root_ / path).parent_path());
    root_.write(path, line + "\n");
  }

  void put_port(const std::string& device, const std::string& state, std::uint64_t received) const {
    const std::string port = "sys/class/infiniband/" + device + "/ports/1/";
    put(port + "state", state);
    put(port + "counters/port_rcv_data", std::to_string(received));
    put(port + "counters/port_xmit_data", "70");
    put(port + "counters/symbol_error", "3");
    put(port + "counters/port_rcv_errors", "4");
    put(port + "counters/link_downed", "2");
  }

  std::vector<PortReading> ports() const { return read_ports(root_.path()); }

  Folder root_;
};

TEST_F(NodeTree, GivesPressureMemoryAndKills) {
  EXPECT_EQ(node_evidence(root_.path(), {}, {}), NodeEvidence{});
  put("proc/pressure/memory", "some avg10=40.00 avg60=1.00\nfull avg10=12.50 avg60=0.50");
  put("proc/meminfo", "MemFree:   5 kB\nMemAvailable:   2048 kB");
  put("proc/vmstat", "pgfault 9\noom_kill 3");
  EXPECT_EQ(node_evidence(root_.path(), {}, {}),
            (NodeEvidence{.memory_pressure = 12.5, .available_memory_kb = 2048, .oom_kills = 3}));
}

TEST_F(NodeTree, ShowsWhichPortMoves) {
  put_port("mlx5_0", "4: ACTIVE", 100);
  put_port("mlx5_1", "1: DOWN", 100);
  const auto before = ports();
  EXPECT_TRUE(ports_still(before, ports()));
  put_port("mlx5_0", "4: ACTIVE", 101);
  EXPECT_FALSE(ports_still(before, ports()));
  EXPECT_THAT(node_evidence(root_.path(), before, ports()).ports,
              testing::ElementsAre(FabricPort{"mlx5_0/1", "ACTIVE", 7, 2, true},
                                   FabricPort{"mlx5_1/1", "DOWN", 7, 2, false}));
}

TEST_F(NodeTree, ProvesNoStillnessWithoutWorkingCounters) {
  EXPECT_FALSE(ports_still(ports(), ports()));
  put_port("mlx4_0", "4: ACTIVE", UINT32_MAX);
  EXPECT_FALSE(ports_still(ports(), ports()));
}

}  // namespace
}  // namespace hangsight
