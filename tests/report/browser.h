#pragma once

#include <unistd.h>

#include "os/command.h"
#include "os/scratch_folder.h"

namespace hangsight {

// Loads the folder's page.html, and prints what the browser made of it.
inline Command browser(const ScratchFolder& folder) {
  Command command{
      .arguments = {"chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                    "--disable-background-networking", "--disable-component-update", "--disable-sync",
                    "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND",
                    "--user-data-dir=" + (folder / "profile"), "--dump-dom",
                    "file://" + (folder / "page.html")},
      .environment = {"HOME=" + folder.path()},
      .deadline = 5min};
  if (geteuid() == 0)
    command.arguments.emplace_back("--no-sandbox");  // it refuses to start as root otherwise
  return command;
}

}  // namespace hangsight
