#pragma once

#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>
#include <random>
#include <stdexcept>
#include <thread>

#include "os/clocks.h"
#include "os/descriptor.h"
#include "os/files.h"
#include "os/scratch_folder.h"
#include "os/spawn.h"
#include "wire/credential.h"

namespace hangsight {

// A real munged, with a key and a socket of its own.
class Munged {
 public:
  Munged() {
    std::random_device random;
    std::string key;
    while (key.size() < 128) key += static_cast<char>(random());
    if (const auto saved = replace_file(folder_ / "key", key); !saved)
      throw std::runtime_error(saved.error());
    const Descriptor log(open((folder_ / "log").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    // --force, because the folder is closed to other users.
    pid_ = spawn({MUNGED, "--foreground", "--force", "--group-update-time=-1", "--socket=" + socket(),
                  "--key-file=" + folder_ / "key", "--pid-file=" + folder_ / "pid",
                  "--seed-file=" + folder_ / "seed"},
                 {}, Streams{log.get(), log.get(), log.get()})
               .value();
    for (const Instant deadline = monotonic_now() + 60s;
         !wire::make_credential(socket(), wire::Role::client, "");) {
      if (monotonic_now() > deadline) throw std::runtime_error("munged: " + *read_file(folder_ / "log"));
      std::this_thread::sleep_for(5ms);
    }
  }
  Munged(const Munged&) = delete;
  ~Munged() {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  std::string socket() const { return folder_ / "socket"; }

  void freeze() const {
    kill(pid_, SIGSTOP);
    waitpid(pid_, nullptr, WUNTRACED);
  }
  void thaw() const { kill(pid_, SIGCONT); }

 private:
  ScratchFolder folder_;
  pid_t pid_ = 0;
};

}  // namespace hangsight
