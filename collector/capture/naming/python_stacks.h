// The Python frames of an interpreter, from py-spy.
#pragma once

#include <map>

#include "capture/kernel/process_copy.h"

namespace hangsight {

using PythonStacks = std::map<Tid, Stack>;

bool runs_python(const ProcessCopy& process);

// None, and no error, if py-spy is not in PATH.
Result<PythonStacks> python_stacks(Pid pid, Duration patience);

}  // namespace hangsight
