// The parts of the page that come with a stack: creation sites, the error and the fatal signal.
#pragma once

#include "page/operations.h"
#include "page/page_view.h"

namespace hangsight::page {

// Whether a failure is recorded, and its thread has completed nothing since.
bool stands(const abi::Page& page, const abi::FailureMark& mark);

// Fills in the ledger's sites, `error` and `fatal_signal`, and all of the remains.
void read_remains(const abi::Page& page, const abi::Header& header, const OperationReader& operations,
                  PageContents& contents);

}  // namespace hangsight::page
