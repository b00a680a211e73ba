// Tests and probes. What a thread polls in vain is kept as a set, so that polling flushes no history.
#pragma once

#include "call.h"

namespace hangsight::probe {

// The current call found nothing.
[[gnu::noinline]] void note_failed_poll();

// The same, for a call that was given an array of requests.
[[gnu::noinline]] void note_failed_poll(const Word* handles, std::size_t count);

int probe_call(const Call& call);
int peek_call(const Call& call);

}  // namespace hangsight::probe
