// Each thread's contexts. These functions are called with the GIL held.

#ifndef TWINCV_PYTHON_CONTEXTS_H_
#define TWINCV_PYTHON_CONTEXTS_H_

#include <twincv/twincv.h>

#include <vector>

namespace twincv::python {

// Check its status(): a CUDA context may be unusable. `device` may be Context::kCurrentDevice.
Context& ContextFor(BackendKind backend, int device);

// The kernels of this thread's last call. NoteKernels adds those of the context's last operation,
// and needs no GIL.
std::vector<const char*>& LastKernels();
void NoteKernel(const char* name);
void NoteKernels(const Context& context);

void SetThreads(int count);

bool HasCuda();

// To be called around a fork, in the parent and then in the child. The child has lost the threads
// of a pool that had started, and CUDA if that had.
void BeforeFork();
void AfterFork();

// The threads that a CPU context may have now. More than one count as a started pool.
int ClaimThreads();

}  // namespace twincv::python

#endif  // TWINCV_PYTHON_CONTEXTS_H_
