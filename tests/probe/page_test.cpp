// PageView on pages that the probe would never write.
#include "hangsight/abi/page.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <cstring>
#include <random>

#include "page/library.h"
#include "page/page_view.h"

namespace hangsight {
namespace {

Descriptor memory_file(std::size_t size, int seals) {
  Descriptor file(memfd_create("page", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  EXPECT_EQ(ftruncate(file.get(), static_cast<off_t>(size)), 0);
  EXPECT_EQ(fcntl(file.get(), F_ADD_SEALS, seals), 0);
  return file;
}

constexpr int size_seals = F_SEAL_SHRINK | F_SEAL_GROW;

class Page : public testing::Test {
 protected:
  void SetUp() override {
    void* memory = mmap(nullptr, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    ASSERT_NE(memory, MAP_FAILED);
    page = static_cast<abi::Page*>(memory);
    page->header.magic = abi::page_magic;
    page->header.version = abi::page_version;
  }
  void TearDown() override { munmap(page, sizeof *page); }

  Result<PageView> view() const { return PageView::open(Descriptor(dup(file.get()))); }

  Descriptor file = memory_file(sizeof(abi::Page), size_seals);
  abi::Page* page = nullptr;
};

TEST_F(Page, IsRefusedUnlessSealedWholeAndOfThisVersion) {
  EXPECT_TRUE(view());
  EXPECT_EQ(PageView::open(memory_file(sizeof *page, F_SEAL_GROW)).error(),
            "probe page: not a sealed memory file");
  EXPECT_TRUE(PageView::open(memory_file(4096, size_seals)).error().starts_with("probe page: 4096 bytes"));
  EXPECT_EQ(PageView::open(memory_file(sizeof *page, size_seals)).error(),
            "probe page: not written by the probe");
  page->header.version = 99;
  EXPECT_TRUE(view().error().starts_with("probe page: version 99"));
}

TEST_F(Page, CanBeReadFromBytes) {
  page->header.rank = 3;
  page->header.size = 8;
  const auto bytes = std::as_bytes(std::span(&page->header, 1));
  EXPECT_EQ(PageView::of_bytes(bytes).value().pulse().rank, 3);
  EXPECT_FALSE(PageView::of_bytes({}));
}

TEST_F(Page, GivesTheNewestCallsWithRepeatsFolded) {
  abi::Thread& thread = page->threads.rows[0];
  page->threads.used = 1;
  for (std::uint64_t i = 0; i < 3000; ++i) {
    thread.history[thread.head.returned++ % thread.history.size()] = {
        .call = abi::calls.find("Send"),
        .to = 1,
        .to_tag = static_cast<std::int32_t>(i / 10),
        .on = abi::world_id};
  }
  const std::vector<Operation> recent = view()->read(2).state.recent;
  ASSERT_EQ(recent.size(), 2);
  EXPECT_EQ(recent[0].to->tag, 298);
  EXPECT_EQ(recent[1].to->tag, 299);
  EXPECT_EQ(recent[0].repeats, 10);
}

// Mostly small numbers, which pass the reader's first checks far more often than noise does.
template <class Part>
void scribble(Part& part, std::mt19937& random, std::size_t most_bytes = 16384) {
  auto* bytes = reinterpret_cast<std::byte*>(&part);
  for (std::size_t at = 0; at + 4 <= std::min(sizeof part, most_bytes); at += 4) {
    const std::array<std::uint64_t, 8> choices{0, 0, 0, 1, 2, random() % 64, ~0ULL, random()};
    std::memcpy(bytes + at, &choices[random() % choices.size()], 4);
  }
}

void scribble_all(abi::Page& page, std::mt19937& random) {
  scribble(page, random);
  scribble(page.modules, random);
  scribble(page.sites, random);
  scribble(page.locks, random);
  scribble(page.groups, random);
  scribble(page.channels, random);
  scribble(page.requests, random);
  scribble(page.objects, random);
  scribble(page.threads, random);
  for (abi::Thread& thread : std::span(page.threads.rows).first(8)) {
    scribble(thread, random);
    thread.current().call %= abi::calls.size();
    if (random() % 2 == 0) thread.head.inside = thread.current().call + 1U;
  }
}

void expect_sound(const PageContents& contents) {
  const auto& [state, remains] = contents;
  EXPECT_LE(state.phase, Phase::finalized);
  EXPECT_LE(state.level, ThreadLevel::multiple);
  EXPECT_LE(state.recent.size(), 50);
  EXPECT_LE(state.ledger.freed, state.ledger.created);
  for (const ThreadCall& call : state.calls) EXPECT_TRUE(call.operation.call.starts_with("MPI_"));
  for (const Membership& object : state.objects) {
    EXPECT_TRUE(object.rank >= 0 && object.rank < object.size && object.kind <= ObjectKind::file);
  }
  for (const CreationSite& site : state.ledger.sites)
    EXPECT_TRUE(!site.stack || *site.stack < remains.stacks.size());
}

TEST_F(Page, WhateverIsScribbledReadsAsSomethingSound) {
  const PageView scribbled = view().value();
  std::size_t calls = 0;
  for (unsigned seed = 0; seed < 25; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    scribble_all(*page, random);
    const PageContents contents = scribbled.read(50);
    expect_sound(contents);
    EXPECT_LE(scribbled.origin().executable.size(), page->origin.executable.size());
    calls += contents.state.calls.size();
  }
  EXPECT_GT(calls, 0);
}

TEST(LibraryName, IsTheProductAndItsVersion) {
  EXPECT_EQ(page::library_name("Open MPI v4.1.4, package: Debian OpenMPI, ident: 4.1.4"), "Open MPI 4.1.4");
  EXPECT_EQ(page::library_name("MPICH Version:\t4.0.2\nMPICH Release date:"), "MPICH 4.0.2");
  EXPECT_EQ(page::library_name("Intel(R) MPI Library 2021.14 for Linux* OS\n"),
            "Intel(R) MPI Library 2021.14");
}

TEST(CommunicatorLimit, IsUnknownForOtherLibrariesAndOnceItHasBeenPassed) {
  EXPECT_EQ(page::communicator_limit("MPICH 4.0.2", 100), 2046);
  EXPECT_EQ(page::communicator_limit("MPICH 4.0.2", 3000), std::nullopt);
  EXPECT_EQ(page::communicator_limit("Intel(R) MPI Library 2021.14", 0), std::nullopt);
}

}  // namespace
}  // namespace hangsight
