// What a thread waits for, from one look at it.
#pragma once

#include <map>

#include "capture/kernel/process_memory.h"
#include "capture/kernel/thread_look.h"

namespace hangsight {

// A process's threads, by the ids that it knows them by: those differ from ours in a container.
using InnerIds = std::map<Tid, Tid>;

Activity activity_of(Tid id, const ThreadLook& look);

// All of a Thread but its stacks.
Thread describe_thread(Pid pid, Tid id, const ThreadLook& look, const ProcessMemory& memory,
                       const InnerIds& threads);

// Whether a thread that is off the CPU could tell no difference if it were stopped and let go.
bool may_stop_unnoticed(Tid id, const ThreadLook& look);

}  // namespace hangsight
