// The socket on which ranks hand over their pages.
#pragma once

#include <functional>
#include <list>
#include <memory>

#include "page/page_view.h"
#include "wire/loop.h"

namespace hangsight {

struct Delivery {
  Pid pid = 0;  // these two are the kernel's word
  std::uint32_t uid = 0;
  PageView page;
};

class PageInbox {
 public:
  // `address` is as in abi/handover.h.
  static Result<std::unique_ptr<PageInbox>> open(Loop& loop, const std::string& address,
                                                 std::function<void(const Delivery&)> deliver);

  PageInbox(Loop& loop, Descriptor socket, std::function<void(const Delivery&)> deliver);

  // Takes all that is waiting.
  void drain();

 private:
  struct Caller {
    Descriptor socket;
    Subscription watch;
  };

  bool receive(int socket);

  Loop& loop_;
  Descriptor socket_;
  std::function<void(const Delivery&)> deliver_;
  Subscription watch_;
  std::list<Caller> callers_;  // that have connected and not yet sent
};

}  // namespace hangsight
