#include "codec/fields.h"

namespace hangsight {

HANGSIGHT_FIELDS(LoadedModule, path, bias, start, end)
HANGSIGHT_FIELDS(SavedStack, returns, registers, memory_start, memory)
HANGSIGHT_FIELDS(Remains, executable, modules, stacks)
HANGSIGHT_FIELDS(CaptureTarget, id, alive, remains)
HANGSIGHT_FIELDS(CaptureOrder, uid, gid, targets, samples, sample_gap, timeout, deadline, output_path)
HANGSIGHT_FIELDS(CapturedProcess, process, remains, gaps)
HANGSIGHT_FIELDS(Capture, processes, stacks, node, output_tail, gaps)

HANGSIGHT_CODEC(CaptureOrder);
HANGSIGHT_CODEC(Capture);

}  // namespace hangsight
