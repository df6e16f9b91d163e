// Each thread's contexts. These functions are called with the GIL held.

#ifndef TWINCV_PYTHON_CONTEXTS_H_
#define TWINCV_PYTHON_CONTEXTS_H_

#include <twincv/twincv.h>

namespace twincv::python {

// Check its status(): a CUDA context may be unusable. `device` may be Context::kCurrentDevice.
Context& ContextFor(BackendKind backend, int device);

void SetThreads(int count);

// To be called in the child of a fork, where a pool that had started has lost its threads.
void AfterFork();

// The threads that a CPU context may have now. More than one count as a started pool.
int ClaimThreads();

}  // namespace twincv::python

#endif  // TWINCV_PYTHON_CONTEXTS_H_
