#include "probe/mpi_run.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <stdexcept>
#include <thread>

#include "hangsight/abi/handover.h"
#include "os/clocks.h"
#include "os/files.h"
#include "os/spawn.h"

namespace hangsight {
namespace {

constexpr Duration patience = 120s;

Descriptor listen_at(const std::string& abstract_name) {
  Descriptor listener(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t length = abstract_name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
  if (bind(listener.get(), reinterpret_cast<sockaddr*>(&address), size) != 0 ||
      listen(listener.get(), 64) != 0) {
    throw std::runtime_error(system_error_text(abstract_name));
  }
  return listener;
}

Descriptor receive_descriptor(const Descriptor& connection) {
  char byte = 0;
  iovec data{&byte, 1};
  int number = -1;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof number)> control{};
  msghdr message{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  if (recvmsg(connection.get(), &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) == 1) {
    std::memcpy(&number, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof number);
  }
  return Descriptor(number);
}

Descriptor open_for_writing(const std::string& path) {
  return Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
}

}  // namespace

std::string probe_preload() { return std::string(STAGE_DIR "/lib/hangsight/") + abi::probe_preload; }

std::string test_program(const std::string& name) { return BINARY_DIR "/programs/" + name; }

MpiRun::MpiRun(const std::vector<std::string>& command, const std::vector<std::string>& environment) {
  static int runs = 0;
  const std::string socket_name =
      "hangsight-probe-test-" + std::to_string(getpid()) + "-" + std::to_string(++runs);
  listener_ = listen_at(socket_name);
  std::vector<std::string> variables{"OMPI_ALLOW_RUN_AS_ROOT=1",
                                     "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                                     "OMPI_MCA_rmaps_base_oversubscribe=1",
                                     "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
                                     "OMPI_MCA_hwloc_base_binding_policy=none",
                                     "OMPI_MCA_mpi_yield_when_idle=1",
                                     "OMPI_MCA_ess_singleton_isolated=1",
                                     "OMPI_MCA_pml=ob1",
                                     "OMPI_MCA_btl=self,vader",
                                     "OMPI_MCA_btl_vader_single_copy_mechanism=none",
                                     "OMPI_MCA_btl_vader_backing_directory=" + folder_.path(),
                                     "OMPI_MCA_osc=sm",
                                     "UCX_TLS=self,posix",
                                     "TMPDIR=" + folder_.path(),
                                     "DATA_FILE=" + folder_.path() + "/field.dat"};
  const auto add_unless_given = [&](const std::string& name, const std::string& value) {
    const auto sets_it = [&](const std::string& variable) { return variable.starts_with(name); };
    if (std::none_of(environment.begin(), environment.end(), sets_it))
      variables.push_back(name + "=" + value);
  };
  add_unless_given("LD_PRELOAD", probe_preload());
  add_unless_given(abi::socket_variable, "@" + socket_name);
  variables.insert(variables.end(), environment.begin(), environment.end());

  const Descriptor input(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Descriptor out = open_for_writing(folder_.path() + "/output");
  const Descriptor err = open_for_writing(folder_.path() + "/errors");
  const Result<pid_t> child = spawn(command, variables, Streams{input.get(), out.get(), err.get()});
  if (!child) throw std::runtime_error(child.error());
  child_ = *child;
}

MpiRun::~MpiRun() {
  if (ended()) return;
  // Ranks have process groups of their own, and a launcher that is killed may leave them spinning.
  take_pages();
  for (const PageView& page : pages_) {
    if (!page.pulse().called_exit) kill(page.origin().pid, SIGKILL);
  }
  kill(-child_, SIGKILL);
  waitpid(child_, nullptr, 0);
}

void MpiRun::take_pages() {
  while (Descriptor connection{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
    connections_.push_back(std::move(connection));
  }
  for (const Descriptor& connection : connections_) {
    if (Descriptor page = receive_descriptor(connection))
      pages_.push_back(PageView::open(std::move(page)).value());
  }
  std::sort(pages_.begin(), pages_.end(),
            [](const PageView& a, const PageView& b) { return a.pulse().rank < b.pulse().rank; });
}

bool MpiRun::ended() {
  int status = 0;
  if (!status_ && waitpid(child_, &status, WNOHANG) == child_) status_ = status;
  return status_.has_value();
}

bool MpiRun::wait_until(std::size_t ranks, const std::function<bool()>& condition) {
  for (const Instant deadline = monotonic_now() + patience; monotonic_now() < deadline;) {
    const bool over = ended();
    take_pages();
    if (pages_.size() >= ranks && condition()) return true;
    if (over) return false;
    std::this_thread::sleep_for(5ms);
  }
  return false;
}

int MpiRun::finish() {
  wait_until(0, [] { return false; });
  if (!status_) throw std::runtime_error("the program did not end: " + errors());
  return *status_;
}

std::string MpiRun::output() const { return read_file(folder_.path() + "/output").value(); }

std::string MpiRun::errors() const { return read_file(folder_.path() + "/errors").value(); }

}  // namespace hangsight
