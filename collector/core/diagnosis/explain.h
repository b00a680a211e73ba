// The parts of a finding that are made in the same way whichever rule has fired.
#pragma once

#include "core/diagnosis/rules.h"

namespace hangsight::diagnosis {

// What might still end the stall, whatever its cause.
Lines common_doubts(const Scene& scene, const Verdict& verdict);

std::vector<Party> parties_of(const Scene& scene, const Verdict& verdict);

// Messages that almost fit the open operations of the first few of these ranks.
Lines near_misses(const Scene& scene, const Indices& ranks);
// The lineage of the objects in the parties' calls.
Lines lineage_lines(const Scene& scene, const std::vector<Party>& parties);
// What the kernel says of the culprits and their nodes.
// The window locks that culprits hold.
Lines window_lock_lines(const Scene& scene, const Verdict& verdict);
Lines machine_lines(const Scene& scene, const Verdict& verdict);

std::string user_advice_for(Kind kind);
std::string crash_advice_for(int signal, bool from_outside);
std::string admin_advice_for(const Finding& finding);

std::string signature_of(const Scene& scene, const Verdict& verdict);
// The names of the program's functions on a stack, with recursion folded.
std::string function_path(const StackFacts& stack);

}  // namespace hangsight::diagnosis
