// What each thread is in or polls for, the requests that are active, and the calls that have returned.
#pragma once

#include "page/operations.h"

namespace hangsight::page {

// Fills in `calls`, `pending` and `recent`. False if there were more requests than are worth showing.
bool read_calls(const abi::Page& page, const OperationReader& operations, std::size_t most_recent,
                MpiState& state);

bool is_blocked(const abi::ThreadHead& head);

}  // namespace hangsight::page
