// Tells people, by the log, AdminComment, mail and the site's hook. Nothing waits for any of these.
#pragma once

#include "server/services.h"

namespace hangsight {

class Notices {
 public:
  explicit Notices(Services& services) : services_(services), hooks_(services.loop, 2) {}

  void tell(const Incident& incident);
  void warn(const order::WarnOfCrowding& warning);

 private:
  // Mail goes only to a job that asked for it.
  void send(const std::string& label, std::uint32_t uid, const std::string& line);
  void run_hook(std::string input);

  Services& services_;
  Lane hooks_;
  std::size_t hooks_waiting_ = 0;
};

}  // namespace hangsight
