// Locks and epochs on windows.
#pragma once

#include "call.h"

namespace hangsight::probe {

int lock_call(const Call& call);
int unlock_call(const Call& call);
int epoch_call(const Call& call);

}  // namespace hangsight::probe
