// A job can write anything on its pages, so what is read from them must not harm the diagnosis either.
// A page is megabytes of zeros, so the input is a list of scribbles on the pages of a small, sound world.
#include <fcntl.h>
#include <sys/mman.h>

#include <cstring>

#include "core/diagnose.h"
#include "fuzzer.h"
#include "hangsight/abi/page.h"
#include "page/page_view.h"

namespace hangsight {
namespace {

constexpr std::int32_t world_size = 3;

struct Scribble {
  std::uint8_t ranks;  // a bit for each
  std::uint8_t part;
  std::uint16_t word;
  std::int32_t value;
};

struct Part {
  std::size_t offset;
  std::size_t bytes;
};

constexpr std::size_t first_thread = offsetof(abi::Page, threads.rows);
constexpr std::size_t start_of_table = 1024;

constexpr auto parts = std::to_array<Part>({
    {offsetof(abi::Page, header), sizeof(abi::Header)},
    {offsetof(abi::Page, origin), sizeof(abi::Origin)},
    {offsetof(abi::Page, init_threads), sizeof(abi::Page::init_threads)},
    {offsetof(abi::Page, error), sizeof(abi::Error)},
    {offsetof(abi::Page, signal), sizeof(abi::Signal) + sizeof(std::uint64_t)},
    {offsetof(abi::Page, modules), start_of_table},
    {offsetof(abi::Page, sites), start_of_table},
    {offsetof(abi::Page, locks), 4 * sizeof(abi::Record)},
    {offsetof(abi::Page, groups) + sizeof(abi::Group), 32},
    {offsetof(abi::Page, channels), 4 * sizeof(abi::Channel)},
    {offsetof(abi::Page, requests), 4 * sizeof(abi::Request)},
    {offsetof(abi::Page, objects), start_of_table},
    {offsetof(abi::Page, threads), start_of_table},
    {first_thread, sizeof(abi::ThreadHead)},
    {first_thread + offsetof(abi::Thread, history), 4 * sizeof(abi::Record)},
    {first_thread + offsetof(abi::Thread, awaited), 32},
});

// Each rank waits for a message from the next one.
void fill_soundly(abi::Page& page, Rank rank) {
  page.header = {.magic = abi::page_magic,
                 .version = abi::page_version,
                 .phase = abi::Phase::running,
                 .rank = rank,
                 .size = world_size,
                 .main_thread = 1,
                 .constants = {.any_source = -1, .any_tag = -1, .proc_null = -2}};
  page.objects.used = page.requests.used = page.channels.used = page.locks.used = page.sites.used = 4;
  page.objects.rows[1] = {
      .id = abi::world_id, .size = world_size, .rank = rank, .state = abi::ObjectState::live};
  constexpr abi::CallId receive = abi::calls.find("Recv");
  const Rank next = (rank + 1) % world_size;
  page.threads.used = 1;
  page.threads.rows[0].head = {.tid = 1, .inside = receive + 1U};
  page.threads.rows[0].current() = {.call = receive, .to = next, .from = next, .on = abi::world_id};
}

Descriptor scribbled_page(Rank rank, std::string_view input) {
  Descriptor file(memfd_create("page", MFD_ALLOW_SEALING));
  require(ftruncate(file.get(), sizeof(abi::Page)) == 0, "there is room for a page");
  fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW);
  void* memory = mmap(nullptr, sizeof(abi::Page), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  fill_soundly(*static_cast<abi::Page*>(memory), rank);
  for (Scribble scribble{}; input.size() >= sizeof scribble; input.remove_prefix(sizeof scribble)) {
    std::memcpy(&scribble, input.data(), sizeof scribble);
    if ((scribble.ranks >> rank & 1) == 0) continue;
    const Part& part = parts[scribble.part % parts.size()];
    const std::size_t offset = part.offset + scribble.word * sizeof scribble.value % part.bytes;
    std::memcpy(static_cast<char*>(memory) + offset, &scribble.value, sizeof scribble.value);
  }
  munmap(memory, sizeof(abi::Page));
  return file;
}

void read_and_diagnose(std::string_view input) {
  constexpr std::size_t most_recent = 8;
  Snapshot snapshot{.timeout = 1min, .quiet = 1h, .size = world_size, .parallel = true};
  for (Rank rank = 0; rank < world_size; ++rank) {
    const auto view = PageView::open(scribbled_page(rank, input));
    require(view || !input.empty(), "a sound page can be read");
    if (!view) continue;
    require(view->origin().executable.size() <= sizeof(abi::Origin::executable),
            "a text ends with its field");
    require(view->pulse().rank.value_or(0) >= 0, "a rank is not negative");
    PageContents contents = view->read(most_recent);
    Process process{
        .node = "n1", .rank = rank, .threads = {Thread{.id = 1}}, .mpi = std::move(contents.state)};
    for_each_stack_id(process, [&](StackId id) {
      require(id < contents.remains.stacks.size(), "each stack that is named is there");
    });
    snapshot.stacks.resize(std::max(snapshot.stacks.size(), contents.remains.stacks.size()));
    snapshot.processes.push_back(std::move(process));
  }
  const RankSet culprits = diagnose(snapshot).culprits;
  require(culprits.empty() || (culprits.first() >= 0 && culprits.ranges().back().last < world_size),
          "culprits are ranks of the world");
}

}  // namespace
}  // namespace hangsight

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  hangsight::read_and_diagnose({data, size});
  return 0;
}
