#pragma once

namespace hangsight::probe {

// Saves the registers and stack at a fatal signal, and then lets the earlier disposition have it.
// A handler that the program installs afterwards replaces the probe's.
void watch_fatal_signals();

}  // namespace hangsight::probe
