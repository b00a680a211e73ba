// Communicators, windows and files, with their channels and locks.
#pragma once

#include "page/operations.h"

namespace hangsight::page {

struct ObjectGaps {
  bool objects = false;
  bool channels = false;
};

// Fills in `objects`, `channels` and `locks`. The calls must have been read: what they are on is kept first.
ObjectGaps read_objects(const abi::Page& page, const OperationReader& operations, MpiState& state);

}  // namespace hangsight::page
