// Feeds the detector with what happens, and carries out what it orders.
#pragma once

#include <memory>

#include "core/controller.h"
#include "core/settings.h"
#include "wire/link.h"

namespace hangsight {

class Server {
 public:
  struct Setup {
    Duration notice_time = 2s;
    Duration settling_time = 8s;
    bool resumes = true;  // the incidents that are open in the database
  };

  static Result<std::unique_ptr<Server>> start(Loop& loop, Controller& controller, const Settings& settings,
                                               Setup setup);
  virtual ~Server() = default;

  virtual LinkHandlers handlers() = 0;
  // Whether this user may speak for a node.
  virtual bool is_agent(std::uint32_t uid) const = 0;
  virtual void configure(Settings settings) = 0;
  // No job is known, and nothing is left to write.
  virtual bool idle() const = 0;
};

}  // namespace hangsight
