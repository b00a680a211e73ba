#include "task_report.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace hangsight::spank {

bool TaskReport::open() { return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends_.data()) == 0; }

void TaskReport::send(std::uint32_t number) const {
  if (is_open()) ::send(ends_[1], &number, sizeof number, MSG_DONTWAIT | MSG_NOSIGNAL);
}

void* TaskReport::receive(void* self) {
  const auto& report = *static_cast<TaskReport*>(self);
  std::uint32_t number = 0;
  if (TEMP_FAILURE_RETRY(recv(report.ends_[0], &number, sizeof number, 0)) == sizeof number) {
    report.on_number_(report.context_, number);
  }
  return nullptr;
}

void TaskReport::listen(Receiver on_number, void* context) {
  on_number_ = on_number;
  context_ = context;
  // The thread inherits the mask, and so takes none of slurmstepd's signals.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  if (pthread_t thread{}; pthread_create(&thread, nullptr, receive, this) == 0) listener_ = thread;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void TaskReport::close() {
  if (!is_open()) return;
  shutdown(ends_[0], SHUT_RD);  // what was sent can still be read
  if (listener_) pthread_join(*listener_, nullptr);
  listener_.reset();
  for (int& end : ends_) {
    ::close(end);
    end = -1;
  }
}

}  // namespace hangsight::spank
