#include "capture/kernel/node_evidence.h"

#include <fmt/core.h>

#include <algorithm>

#include "capture/kernel/proc_text.h"
#include "core/text.h"
#include "os/files.h"

namespace hangsight {
namespace {

constexpr auto error_counters =
    spelt("symbol_error", "port_rcv_errors", "port_rcv_remote_physical_errors", "port_xmit_discards",
          "link_error_recovery", "local_link_integrity_errors", "excessive_buffer_overrun_errors");

std::optional<std::uint64_t> counter(const std::string& port_folder, std::string_view name) {
  return number_in<std::uint64_t>(trimmed(text_in(fmt::format("{}/counters/{}", port_folder, name))));
}

PortReading read_port(const std::string& folder, std::string name) {
  const std::string state = text_in(folder + "/state");  // "4: ACTIVE"
  PortReading reading{.port = {.name = std::move(name),
                               .state = std::string(trimmed(state.substr(state.find(':') + 1))),
                               .link_downs = counter(folder, "link_downed").value_or(0)}};
  for (const std::string_view errors : error_counters)
    reading.port.errors += counter(folder, errors).value_or(0);
  const auto sent = counter(folder, "port_xmit_data");
  const auto received = counter(folder, "port_rcv_data");
  // Counters of 32 bits stay at their highest value once they reach it.
  if (sent && received && sent != UINT32_MAX && received != UINT32_MAX) reading.data = *sent + *received;
  return reading;
}

std::optional<std::uint64_t> data_of(const std::vector<PortReading>& readings, const std::string& port) {
  const auto found =
      std::ranges::find_if(readings, [&](const auto& reading) { return reading.port.name == port; });
  return found != readings.end() ? found->data : std::nullopt;
}

// "full avg10=1.50 avg60=0.40 ..."
std::optional<double> pressure_in(const std::string& path) {
  const std::string text = text_in(path);
  const std::string_view value = value_after(text, "full avg10=");
  double percent = 0;
  if (std::from_chars(value.data(), value.data() + value.size(), percent).ec != std::errc{})
    return std::nullopt;
  return percent;
}

}  // namespace

std::vector<PortReading> read_ports(const std::string& root) {
  const std::string devices = root + "/sys/class/infiniband";
  std::vector<PortReading> readings;
  for (const std::string& device : list_folder(devices)) {
    const std::string ports = fmt::format("{}/{}/ports/", devices, device);
    for (const std::string& number : list_folder(ports)) {
      readings.push_back(read_port(ports + number, fmt::format("{}/{}", device, number)));
    }
  }
  std::ranges::sort(readings, {}, [](const PortReading& reading) { return reading.port.name; });
  return readings;
}

bool ports_still(const std::vector<PortReading>& before, const std::vector<PortReading>& after) {
  return !after.empty() && std::ranges::all_of(after, [&](const PortReading& now) {
    return now.port.state == "DOWN" || (now.data && now.data == data_of(before, now.port.name));
  });
}

NodeEvidence node_evidence(const std::string& root, const std::vector<PortReading>& before,
                           const std::vector<PortReading>& after) {
  NodeEvidence node{
      .memory_pressure = pressure_in(root + "/proc/pressure/memory"),
      .io_pressure = pressure_in(root + "/proc/pressure/io"),
      .available_memory_kb = number_after(text_in(root + "/proc/meminfo"), "MemAvailable:").value_or(0),
      .oom_kills = number_after(text_in(root + "/proc/vmstat"), "oom_kill ").value_or(0)};
  for (const PortReading& now : after) {
    const auto earlier = data_of(before, now.port.name);
    node.ports.push_back(now.port);
    node.ports.back().moving = earlier && now.data && earlier != now.data;
  }
  return node;
}

}  // namespace hangsight
