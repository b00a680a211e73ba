// MPI errors: those that a call returns, and those that MPI ends the process for.
#pragma once

namespace hangsight::probe {

// Whether MPI refused the call for its arguments, and so did nothing.
bool is_argument_error(int code);

// For the thread's current call.
void note_returned_error(int code);

// Under the default error handler a failing call never returns. This gets the probe onto the way out.
void watch_fatal_errors();

}  // namespace hangsight::probe
