#include "waiting.h"

#include <alloca.h>
#include <sys/epoll.h>

#include "ready.h"

void wait_past_variable_array(int size) {
  auto* events = static_cast<epoll_event*>(alloca(size * sizeof(epoll_event)));
  ready();
  epoll_wait(epoll_create1(0), events, size, -1);
}
