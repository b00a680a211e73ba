#pragma once

#include "core/stack_tree.h"
#include "render/sheet.h"

namespace hangsight {

// A few branches, the culprits' first, with the frames of each run together.
void write_brief_tree(Sheet& sheet, const StackTree& tree);

// Every branch, with a line for each frame.
void write_whole_tree(Sheet& sheet, const StackTree& tree);

}  // namespace hangsight
