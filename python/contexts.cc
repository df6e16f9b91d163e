#include "python/contexts.h"

#include <algorithm>
#include <map>
#include <utility>

#include "python/gil.h"

namespace twincv::python {
namespace {

int thread_limit = 0;
bool pool_started = false;
bool pool_lost = false;
bool cuda_started = false;
bool cuda_lost = false;

struct Entry {
  Context context;
  int threads = -1;
};

}  // namespace

int ClaimThreads() {
  const int threads = pool_lost ? 1 : thread_limit;
  pool_started |= threads != 1;
  return threads;
}

Context& ContextFor(BackendKind backend, int device) {
  thread_local std::map<std::pair<BackendKind, int>, Entry> entries;
  if (backend == BackendKind::kCuda && device == Context::kCurrentDevice) {
    if (const Result<int> current = CurrentCudaDevice(); current.ok()) device = *current;
  }
  Entry& entry = entries[{backend, backend == BackendKind::kCuda ? device : 0}];
  const int threads = backend == BackendKind::kCpu ? ClaimThreads() : 1;
  if (entry.threads != threads || !entry.context.status().ok()) {
    entry = {backend == BackendKind::kCuda  ? Context::Cuda(nullptr, device)
             : backend == BackendKind::kCpu ? Context::Cpu(threads)
                                            : Context::Reference(),
             threads};
    // A context that cannot be used says so when it is.
    static_cast<void>(entry.context.SetCancelCheck(IsInterrupted));
  }
  return entry.context;
}

std::vector<const char*>& LastKernels() {
  thread_local std::vector<const char*> names;
  return names;
}

void NoteKernel(const char* name) {
  std::vector<const char*>& names = LastKernels();
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
}

void NoteKernels(const Context& context) {
  for (const char* name : context.last_kernels()) NoteKernel(name);
}

void SetThreads(int count) { thread_limit = count; }

bool HasCuda() { return !cuda_lost && ProbeCuda().ok(); }

void BeforeFork() { cuda_started = cuda_started || CudaHasStarted(); }

void AfterFork() {
  pool_lost = pool_started;
  cuda_lost = cuda_started;
}

}  // namespace twincv::python
