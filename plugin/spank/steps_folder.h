// The folder of step files.
#pragma once

#include <sys/uio.h>

#include <span>

#include "text.h"

namespace hangsight::spank {

// Returns its path; empty if it cannot be made, or if someone else could write to it.
Text make_steps_folder(const Text& run_dir);

// Renames into place. It does not flush, since the file means nothing after a reboot.
bool replace_file(const Text& folder, const Text& name, std::span<const iovec> contents);

// The agent removes the files that it has read. This removes what is left when no agent runs.
void sweep_steps_folder(const Text& folder);

}  // namespace hangsight::spank
