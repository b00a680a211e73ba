#include "agent/spool.h"

#include <fmt/core.h>
#include <unistd.h>

#include "codec/codec.h"
#include "core/text.h"
#include "os/files.h"
#include "os/log.h"

namespace hangsight {
namespace {

constexpr std::string_view extension = ".json";

Result<Bequest> load(const std::string& path) {
  auto bequest = read_file(path, Spool::most_entry_bytes).and_then(decode<Bequest>);
  if (bequest && bequest->job.worlds.size() != 1) return failure("it does not hold one world");
  return bequest;
}

WorldRef ref_of(const JobPulse& job) { return {job.key, job.worlds.front().id}; }

}  // namespace

Spool::Spool(std::string folder) : folder_(std::move(folder)) {
  for (const std::string& name : list_folder(folder_)) {
    if (!name.ends_with(extension)) continue;
    const std::string path = folder_ + '/' += name;
    if (auto bequest = load(path)) {
      entries_[ref_of(bequest->job)] = bequest->job;
    } else {
      log_warning("{}: left in the spool, unread: {}", path, bequest.error());
    }
  }
}

// A world's id is partly the job's choice, so it stays out of the path.
std::string Spool::path_of(const WorldRef& ref) const {
  return fmt::format("{}/{}-{}-{}-{:016x}{}", folder_, ref.job.uid, ref.job.number, ref.job.restart,
                     stable_hash(ref.world), extension);
}

Result<> Spool::add(const Bequest& bequest) {
  if (entries_.size() >= most_entries)
    return failure(fmt::format("the spool holds its limit of {} worlds", most_entries));
  const std::string text = encode(bequest);
  if (text.size() > most_entry_bytes)
    return failure(fmt::format("it is over the limit of {} bytes", most_entry_bytes));
  const WorldRef ref = ref_of(bequest.job);
  return replace_file(path_of(ref), text).map([&] { entries_[ref] = bequest.job; });
}

Result<Snapshot> Spool::read(const WorldRef& ref) const {
  return load(path_of(ref)).map([](Bequest bequest) { return std::move(bequest.part); });
}

void Spool::remove(const WorldRef& ref) {
  if (entries_.erase(ref) > 0) unlink(path_of(ref).c_str());
}

}  // namespace hangsight
