#pragma once

#include <functional>
#include <string>
#include <vector>

#include "wire/link.h"

namespace hangsight {

// Returns whether the condition came to hold within a minute.
inline bool run_until(Loop& loop, const std::function<bool()>& condition) {
  bool held = false;
  const Subscription deadline = loop.after(60s, [&] { loop.stop(); });
  const Subscription check = loop.every(1ms, [&] {
    held = condition();
    if (held) loop.stop();
  });
  loop.run();
  return held;
}

// All that one end was told.
struct Recorder {
  std::vector<LinkPtr> links;
  std::vector<Message> messages;
  std::vector<std::string> closings;  // of links that had opened
  std::vector<std::string> failures;  // of dials, and of callers
  bool echoes = false;

  LinkHandlers handlers() {
    return {.opened = [this](const LinkPtr& link) { links.push_back(link); },
            .received =
                [this](const LinkPtr& link, Message message) {
                  if (echoes) link->send(message);
                  messages.push_back(std::move(message));
                },
            .closed = [this](const LinkPtr& link,
                             const std::string& reason) { (link ? closings : failures).push_back(reason); }};
  }
};

}  // namespace hangsight
