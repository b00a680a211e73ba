#include "page_file.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <span>

#include "hangsight/abi/handover.h"
#include "mpi_library.h"
#include "requests.h"
#include "stacks.h"

namespace hangsight::probe {
namespace {

constinit std::atomic<bool> stopped = false;
constinit pid_t owner = 0;
constinit int descriptor = -1;
constinit struct stat identity{};

// Growing a file past this limit would raise SIGXFSZ.
bool file_limit_allows_page() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= sizeof(abi::Page);
}

// MPI_Init needs descriptors too, and must not find that we took its last.
bool descriptors_to_spare(int file) {
  constexpr rlim_t spare = 32;
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 && static_cast<rlim_t>(file) + spare < limit.rlim_cur;
}

int make_sealed_file() {
  if (!file_limit_allows_page()) return -1;
  const int first = memfd_create(abi::page_name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (first < 0) return -1;
  // Were a standard stream closed, what the program prints would land in the page.
  const int file = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(first);
  if (file < 0) return -1;
  if (descriptors_to_spare(file) && ftruncate(file, sizeof(abi::Page)) == 0 &&
      fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0 &&
      fstat(file, &identity) == 0) {
    return file;
  }
  close(file);
  return -1;
}

bool map_page() {
  descriptor = make_sealed_file();
  if (descriptor < 0) return false;
  void* memory = mmap(nullptr, sizeof(abi::Page), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (memory != MAP_FAILED) {
    tables = static_cast<Tables*>(reserve_memory(sizeof(Tables)));
    if (tables != nullptr) {
      madvise(memory, sizeof(abi::Page), MADV_DONTDUMP);
      madvise(memory, sizeof(abi::Page), MADV_NOHUGEPAGE);
      page = static_cast<abi::Page*>(memory);
      return true;
    }
    munmap(memory, sizeof(abi::Page));
  }
  close(descriptor);
  return false;
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::int32_t first_number(std::span<const char* const> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name))
      return static_cast<std::int32_t>(std::strtol(value, nullptr, 10));
  }
  return abi::unknown;
}

void describe_library(abi::Origin& origin) {
  std::array<char, 8192> version{};
  int length = 0;
  if (ask("PMPI_Get_library_version", version.data(), &length)) write_text(origin.library, version.data());
}

void describe_process() {
  abi::Origin& origin = page->origin;
  origin.pid = owner;
  origin.parent = getppid();
  if (readlink("/proc/self/exe", origin.executable.data(), origin.executable.size() - 1) < 0) {
    write_text(origin.executable, "");
  }
  describe_library(origin);
  write_text(origin.pmix_namespace, variable("PMIX_NAMESPACE"));
  write_text(origin.job, variable("SLURM_JOB_ID"));
  write_text(origin.step, variable("SLURM_STEP_ID"));
  page->header = {.magic = abi::page_magic,
                  .version = abi::page_version,
                  .rank = first_number(abi::rank_variables),
                  .size = first_number(abi::size_variables),
                  .main_thread = gettid(),
                  .constants = mpi.constants};
}

void send_descriptor(int connection) {
  char byte = 0;
  iovec data{.iov_base = &byte, .iov_len = 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof descriptor)> control{};
  msghdr message{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  cmsghdr* rights = CMSG_FIRSTHDR(&message);
  rights->cmsg_len = CMSG_LEN(sizeof descriptor);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
  sendmsg(connection, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
}

// If this fails, the agent still finds the page under /proc.
void hand_over() {
  const std::string_view path = variable(abi::socket_variable);
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof address.sun_path) return;
  std::copy(path.begin(), path.end(), address.sun_path);
  if (path.front() == '@') address.sun_path[0] = 0;
  const int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (connection < 0) return;
  const auto length = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + path.size());
  if (connect(connection, reinterpret_cast<const sockaddr*>(&address), length) == 0)
    send_descriptor(connection);
  close(connection);
}

// The child may be inside a wrapper, so the page is replaced rather than unmapped.
void leave_page_to_parent() {
  if (descriptor < 0) return;
  stop_watching();
  TableLock::release();
  [[maybe_unused]] void* blank = mmap(page, sizeof(abi::Page), PROT_READ | PROT_WRITE,
                                      MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  // The program may have closed our descriptor, and have its number for a file of its own.
  struct stat now{};
  if (fstat(descriptor, &now) == 0 && now.st_dev == identity.st_dev && now.st_ino == identity.st_ino) {
    close(descriptor);
  }
  descriptor = -1;
}

void note_exit() {
  if (owns_page()) page->header.called_exit = 1;
}

}  // namespace

void start_watching() {
  const TableLock lock;
  if (page != nullptr || stopped) return;
  if (!map_page()) return stop_watching();
  owner = getpid();
  describe_process();
  prepare_requests();
  save_modules();
  if (!prepare_threads() || pthread_atfork(nullptr, nullptr, leave_page_to_parent) != 0 ||
      std::atexit(note_exit) != 0) {
    close(descriptor);
    return stop_watching();
  }
  hand_over();
}

void stop_watching() {
  stopped = true;
  self.frame = ThisThread::unknown;
}

bool watching() { return page != nullptr && !stopped.load(std::memory_order_relaxed); }

bool owns_page() { return watching() && getpid() == owner; }

}  // namespace hangsight::probe
