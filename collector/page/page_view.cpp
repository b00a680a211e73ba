#include "page/page_view.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "os/files.h"
#include "page/copies.h"
#include "page/library.h"
#include "page/objects.h"
#include "page/remains.h"
#include "page/threads.h"

namespace hangsight {
namespace {

using page::copied;
using page::copied_text;

const abi::Page& page_at(const std::shared_ptr<const void>& mapping) {
  return *static_cast<const abi::Page*>(mapping.get());
}

std::string library_of(const abi::Page& shared) {
  return page::library_name(copied_text(shared.origin.library));
}

Ledger ledger_of(const abi::Ledger& ledger, std::string_view library) {
  return {.created = ledger.created,
          .freed = std::min(ledger.freed, ledger.created),
          .nulls = ledger.nulls,
          .peak = ledger.peak,
          .unknown_frees = ledger.unknown_frees,
          .limit = page::communicator_limit(library, ledger.peak)};
}

// A file that could shrink, or that is made of huge pages, could answer a read with SIGBUS.
Result<> check_file(int file) {
  constexpr int needed = F_SEAL_SHRINK | F_SEAL_GROW;
  const int seals = fcntl(file, F_GET_SEALS);
  struct statfs system{};
  if (seals < 0 || (seals & needed) != needed || fstatfs(file, &system) != 0 ||
      system.f_type != TMPFS_MAGIC) {
    return failure("probe page: not a sealed memory file");
  }
  struct stat status{};
  if (fstat(file, &status) != 0) return failure(system_error_text("probe page"));
  if (status.st_size != sizeof(abi::Page)) {
    return failure(fmt::format("probe page: {} bytes in place of {}; the probe is from another release",
                               status.st_size, sizeof(abi::Page)));
  }
  return {};
}

}  // namespace

Result<PageView> PageView::adopt(void* mapping) {
  if (mapping == MAP_FAILED) return failure(system_error_text("probe page"));
  PageView view;
  view.mapping_ = std::shared_ptr<void>(mapping, [](void* memory) { munmap(memory, sizeof(abi::Page)); });
  const abi::Header header = copied(page_at(view.mapping_).header);
  if (header.magic != abi::page_magic) return failure("probe page: not written by the probe");
  if (header.version != abi::page_version) {
    return failure(fmt::format("probe page: version {} in place of {}; the probe is from another release",
                               header.version, abi::page_version));
  }
  return view;
}

Result<PageView> PageView::open(Descriptor page) {
  if (auto sound = check_file(page.get()); !sound) return failure(sound.error());
  return adopt(mmap(nullptr, sizeof(abi::Page), PROT_READ, MAP_SHARED, page.get(), 0));
}

Result<PageView> PageView::of_bytes(std::span<const std::byte> bytes) {
  if (bytes.size() > sizeof(abi::Page)) return failure("probe page: too long");
  void* memory = mmap(nullptr, sizeof(abi::Page), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory != MAP_FAILED) std::copy(bytes.begin(), bytes.end(), static_cast<std::byte*>(memory));
  return adopt(memory);
}

PageOrigin PageView::origin() const {
  const abi::Page& shared = page_at(mapping_);
  return {.pid = copied(shared.origin.pid),
          .parent = copied(shared.origin.parent),
          .executable = copied_text(shared.origin.executable),
          .library = library_of(shared),
          .pmix_namespace = copied_text(shared.origin.pmix_namespace),
          .job = copied_text(shared.origin.job),
          .step = copied_text(shared.origin.step)};
}

PagePulse PageView::pulse() const {
  const abi::Page& shared = page_at(mapping_);
  const abi::Header header = copied(shared.header);
  const Ledger ledger = ledger_of(header.ledger, library_of(shared));
  PagePulse pulse{
      .phase = header.phase <= abi::Phase::finalized ? static_cast<Phase>(header.phase) : Phase::running,
      .progress = header.unseen_progress,
      .live_communicators = ledger.live(),
      .communicator_limit = ledger.limit,
      .called_exit = header.called_exit != 0,
      .failing = page::stands(shared, header.error) || page::stands(shared, header.signal)};
  if (header.size > 0) pulse.size = header.size;
  if (header.rank >= 0 && (!pulse.size || header.rank < header.size)) pulse.rank = header.rank;
  for (std::size_t row = 0, rows = page::rows_used(shared.threads); row < rows; ++row) {
    const abi::ThreadHead head = copied(shared.threads.rows[row].head);
    pulse.progress += head.progress;
    pulse.polls += head.failed_polls;
    pulse.blocked = pulse.blocked || page::is_blocked(head);
  }
  return pulse;
}

PageContents PageView::read(std::size_t most_recent) const {
  const abi::Page& shared = page_at(mapping_);
  const abi::Header header = copied(shared.header);
  const PagePulse now = pulse();
  PageContents contents;
  MpiState& state = contents.state;
  state.library = library_of(shared);
  state.phase = now.phase;
  state.level = static_cast<ThreadLevel>(std::min(header.thread_level, std::uint32_t{3}));
  state.main_thread = header.main_thread;
  state.init_threads = page::copied_rows(shared.init_threads);
  state.progress = now.progress;
  state.ledger = ledger_of(header.ledger, state.library);
  state.called_exit = now.called_exit;
  state.outside_peers = header.outside_peers != 0;

  const page::OperationReader operations(shared, header.constants);
  const bool all_requests = page::read_calls(shared, operations, most_recent, state);
  const page::ObjectGaps gaps = page::read_objects(shared, operations, state);
  page::read_remains(shared, header, operations, contents);

  if (header.unseen_threads != 0) state.overflows.emplace_back("threads");
  if (header.unseen_requests != 0 || !all_requests) state.overflows.emplace_back("requests");
  if (header.unseen_objects != 0 || gaps.objects) state.overflows.emplace_back("objects");
  if (gaps.channels) state.overflows.emplace_back("channels");
  if (header.unseen_locks != 0) state.overflows.emplace_back("locks");
  return contents;
}

}  // namespace hangsight
