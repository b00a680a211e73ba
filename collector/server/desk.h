// Answers the CLI.
#pragma once

#include "core/watch/live.h"
#include "server/inquiries.h"

namespace hangsight {

class Desk {
 public:
  // The name under which the store remembers that actions are paused.
  static constexpr char pause_note[] = "paused";

  Desk(Services& services, Inquiries& inquiries)
      : services_(services), inquiries_(inquiries), directory_(services.loop, 2) {}

  void take(const LinkPtr& link, Message question);

 private:
  using Reply = std::function<void(Result<std::string>)>;

  void serve(const Viewer& viewer, Message question, const Reply& reply);
  ServerStatus status() const;
  WatchedWorlds watched(const Viewer& viewer) const;
  void set_paused(const Viewer& viewer, bool paused, const Reply& reply);
  Result<> snapshot(const Viewer& viewer, const SnapshotQuestion& question, const Reply& reply);

  Services& services_;
  Inquiries& inquiries_;
  std::map<std::uint32_t, int> questions_;      // that are being answered, by user
  std::map<std::uint32_t, Instant> snapshots_;  // each user's last
  Lane directory_;                              // looking a user's groups up may block
};

}  // namespace hangsight
