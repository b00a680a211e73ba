#pragma once

#include <sys/prctl.h>

// Tells the test that this thread's next blocking call is the one to wait for.
inline void ready() {
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  prctl(PR_SET_NAME, "ready");
}
