#include "capture/kernel/timer_sample.h"

#include <asm/perf_regs.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <atomic>

#include "capture/bounds.h"

namespace hangsight {
namespace {

constexpr std::size_t control_bytes = 4096;
constexpr std::size_t ring_bytes = std::size_t{64} << 10;
constexpr std::uint64_t nanoseconds_on_cpu = 20'000;

// rax to rip, and r8 to r15. A sample holds them in that order, which is not DWARF's.
constexpr std::uint64_t wanted_registers = ((1U << (PERF_REG_X86_IP + 1)) - 1) | (0xffU << PERF_REG_X86_R8);
constexpr std::array<std::size_t, 17> dwarf_numbers{0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15};

// Followed by `room` bytes of stack, and by how many of those are filled.
struct SampleHead {
  perf_event_header header;
  std::uint64_t abi;
  std::array<std::uint64_t, 17> registers;
  std::uint64_t room;
};
static_assert(sizeof(SampleHead) + capture_limits::stack_bytes + sizeof(std::uint64_t) < ring_bytes);

std::optional<StackCopy> parse_sample(std::string_view record) {
  const auto head = value_in<SampleHead>(record, 0);
  if (!head || head->abi == PERF_SAMPLE_REGS_ABI_NONE) return std::nullopt;
  StackCopy copy;
  for (std::size_t i = 0; i < dwarf_numbers.size(); ++i)
    copy.registers[dwarf_numbers[i]] = head->registers[i];
  copy.start = *copy.registers[stack_pointer_register];
  const auto filled = value_in<std::uint64_t>(record, sizeof(SampleHead) + head->room);
  copy.bytes = record.substr(sizeof(SampleHead), filled.value_or(0));
  return copy;
}

}  // namespace

void TimerSample::Unmap::operator()(char* buffer) const { munmap(buffer, control_bytes + ring_bytes); }

std::optional<TimerSample> TimerSample::request(Tid id) {
  perf_event_attr wish{};
  wish.size = sizeof(wish);
  wish.type = PERF_TYPE_SOFTWARE;
  wish.config = PERF_COUNT_SW_CPU_CLOCK;
  wish.sample_period = nanoseconds_on_cpu;
  wish.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  wish.sample_regs_user = wanted_registers;
  wish.sample_stack_user = capture_limits::stack_bytes;
  wish.wakeup_events = 1;
  wish.disabled = 1;

  TimerSample sample;
  sample.event_ =
      Descriptor(static_cast<int>(syscall(SYS_perf_event_open, &wish, id, -1, -1, PERF_FLAG_FD_CLOEXEC)));
  if (!sample.event_) return std::nullopt;
  // In a writable ring, a later sample cannot overwrite the first.
  void* buffer =
      mmap(nullptr, control_bytes + ring_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, sample.event_.get(), 0);
  if (buffer == MAP_FAILED) return std::nullopt;
  sample.buffer_.reset(static_cast<char*>(buffer));
  // The timer turns itself off after one sample.
  if (ioctl(sample.event_.get(), PERF_EVENT_IOC_REFRESH, 1) != 0) return std::nullopt;
  return sample;
}

std::optional<StackCopy> TimerSample::await(Duration patience) const {
  pollfd event{event_.get(), POLLIN, 0};
  poll(&event, 1, static_cast<int>(patience.count()));
  auto* control = reinterpret_cast<perf_event_mmap_page*>(buffer_.get());
  const std::size_t written = std::atomic_ref(control->data_head).load(std::memory_order_acquire);
  std::string_view records(buffer_.get() + control_bytes, std::min(written, ring_bytes));
  while (const auto header = value_in<perf_event_header>(records, 0)) {
    if (header->size == 0 || header->size > records.size()) break;
    if (header->type == PERF_RECORD_SAMPLE) return parse_sample(records.substr(0, header->size));
    records.remove_prefix(header->size);
  }
  return std::nullopt;
}

}  // namespace hangsight
