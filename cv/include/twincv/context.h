// Where work runs.
#ifndef TWINCV_CONTEXT_H_
#define TWINCV_CONTEXT_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "twincv/hooks.h"
#include "twincv/status.h"
#include "twincv/types.h"

namespace twincv {

class Preprocess;

namespace internal {
struct ContextState;
}

enum class BackendKind : uint8_t { kReference, kCpu, kCuda };

const char* Name(BackendKind value);  // "reference", "cpu" or "cuda".

// The SIMD targets that both this build and this processor have, best first.
Span<const char* const> SimdTargets();

// Whether a GPU looks usable, or why not. Unlike Context::Cuda, this makes no CUDA context and,
// where NVML is installed, does not start CUDA, so a child that is forked afterwards can still use
// it. A GPU that is full, or taken by another process, passes.
Status ProbeCuda();
// Whether anything in this process has started CUDA. If so, a forked child cannot use it.
bool CudaHasStarted();
// The calling thread's current device. This starts CUDA.
Result<int> CurrentCudaDevice();

// Memory from Context::Allocate. Copies share it, and the last one frees it.
class Buffer {
 public:
  Buffer() = default;

  void* data() const { return data_.get(); }
  size_t size() const { return size_; }
  Memory memory() const { return memory_; }

 private:
  friend class Context;

  std::shared_ptr<void> data_;
  size_t size_ = 0;
  Memory memory_;
};

// A backend, with its scratch memory and cached tables. It serves one thread at a time.
//
// Making a context never fails outright: if the backend cannot be had, status() says why and every
// call on the context returns that error.
class Context {
 public:
  static constexpr int kCurrentDevice = -1;

  // CUDA if it is usable; otherwise the CPU, and fallback_reason() says why.
  static Context Best();
  // The best backend that reaches data in `memory`. `stream` is used if that is CUDA.
  static Context Best(Memory memory, CudaStream stream = nullptr);
  // Calls are queued on `stream`, which must belong to `device`. They never synchronise, and can be
  // captured in a graph.
  static Context Cuda(CudaStream stream = nullptr, int device = kCurrentDevice);
  // Runs on at most `threads` threads of the caller's TBB arena; 0 means all of them, or as many as
  // the process's CPU quota allows. `simd` is one of SimdTargets(); empty means the first. A build
  // without oneTBB has one thread, until SetThreadPool.
  static Context Cpu(int threads = 0, std::string_view simd = {});
  // Plain loops: slow, and the definition of every result.
  static Context Reference();

  Context();
  Context(Context&&) noexcept;
  Context& operator=(Context&&) noexcept;
  ~Context();

  Status status() const;
  BackendKind backend() const { return backend_; }
  Memory memory() const { return memory_; }  // Where views and tensors must live.
  const std::string& fallback_reason() const { return fallback_reason_; }
  std::string Description() const;  // Such as "cpu (avx2, 8 threads)".

  // The kernels that the last operation ran or queued, such as "cpu/resize/linear_u8". Each name is
  // a source file of twincv's, and may change with a release; the bytes never depend on it. The
  // span is valid until the next operation, and the names for ever.
  Span<const char* const> last_kernels() const;

  // Queues later calls on another stream of the same device. An error unless the backend is CUDA.
  Status SetStream(CudaStream stream);

  // NMS on the CPU can take minutes if very many boxes meet each other. Every thousand boxes it
  // calls `check` on the calling thread, and ends with kCancelled if that returns true. Null is no
  // check.
  Status SetCancelCheck(std::function<bool()> check);

  // The CPU backend then runs on these threads in place of oneTBB's, and on no more than Cpu() was
  // given. An error for CUDA. A pool without a function undoes it.
  Status SetThreadPool(ThreadPool pool);

  // Later calls take their scratch memory from it, so a GPU's context allocates none of its own. On
  // the CPU, each thread also keeps a fixed workspace. An allocator without functions undoes it.
  Status SetScratchAllocator(ScratchAllocator allocator);

  // Afterwards, running `plan` on up to `max_batch` images of up to `max_size` allocates nothing,
  // unless this is the reference.
  Status Reserve(const Preprocess& plan, int64_t max_batch, Size max_size);

  Result<Buffer> Allocate(size_t bytes);
  // Each side is in memory() or on the host. Follows all earlier calls, and returns once it is
  // done.
  Status Copy(void* destination, const void* source, size_t bytes);
  // Waits for all earlier calls.
  Status Synchronize();
  // Keeps `owner` until all earlier calls are done, without waiting; during a capture, for as long
  // as the graph or an instance of it lives. On CUDA another thread releases it, and its deleter
  // must not call CUDA.
  Status Hold(const std::shared_ptr<void>& owner);

 private:
  friend struct internal::ContextState;

  BackendKind backend_ = BackendKind::kReference;
  Memory memory_;
  Status failure_;
  std::string fallback_reason_;
  std::unique_ptr<internal::ContextState> state_;
};

}  // namespace twincv

#endif  // TWINCV_CONTEXT_H_
