#include "twincv/context.h"

#include <algorithm>
#include <cstdint>

#include "cpu/backend.h"
#include "cpu/reference/backend.h"
#include "cuda/backend.h"
#include "cv/context_state.h"
#include "cv/internal.h"
#include "cv/validate.h"
#include "twincv/preprocess.h"

namespace twincv {

using internal::ContextState;
using internal::Invalid;

template <typename Open>
Context ContextState::Make(BackendKind kind, const Open& open) {
  Context context;
  context.backend_ = kind;
  context.failure_ = Guard([&]() -> Status {
    Result<std::unique_ptr<Backend>> backend = open();
    TWINCV_RETURN_IF_ERROR(backend.status());
    context.state_ = std::make_unique<ContextState>();
    context.state_->backend = *std::move(backend);
    context.memory_ = context.state_->backend->memory();
    return {};
  });
  return context;
}

internal::Backend& internal::BackendOf(Context& context) {
  return ContextState::BackendOf(context);
}

Context internal::ContextWith(BackendKind kind, std::unique_ptr<Backend> backend) {
  return ContextState::Make(kind, [&] { return std::move(backend); });
}

const char* Name(BackendKind value) {
  switch (value) {
    case BackendKind::kReference:
      return "reference";
    case BackendKind::kCpu:
      return "cpu";
    case BackendKind::kCuda:
      return "cuda";
  }
  return "invalid";
}

Span<const char* const> SimdTargets() { return internal::cpu::Targets(); }

Status ProbeCuda() { return internal::Guard(internal::cuda::Probe); }
bool CudaHasStarted() { return internal::cuda::HasStarted(); }
Result<int> CurrentCudaDevice() { return internal::Guard(internal::cuda::CurrentDevice); }

Context::Context() = default;
Context::Context(Context&&) noexcept = default;
Context& Context::operator=(Context&&) noexcept = default;
Context::~Context() = default;

Context Context::Best() {
  Context cuda = Cuda();
  if (cuda.state_ != nullptr) return cuda;
  Context cpu = Cpu();
  // The reason is lost only if there is no memory to hold it.
  static_cast<void>(internal::Guard([&] {
    cpu.fallback_reason_ = cuda.failure_.message();
    return Status();
  }));
  return cpu;
}

Context Context::Best(Memory memory, CudaStream stream) {
  return memory.space == MemorySpace::kCuda ? Cuda(stream, memory.device) : Cpu();
}

Context Context::Cuda(CudaStream stream, int device) {
  return ContextState::Make(BackendKind::kCuda,
                            [&] { return internal::cuda::Open(stream, device); });
}

Context Context::Cpu(int threads, std::string_view simd) {
  return ContextState::Make(BackendKind::kCpu, [&]() -> Result<std::unique_ptr<internal::Backend>> {
    if (threads < 0) return Invalid("threads is ", threads, "; expected 0 (all) or more");
    const Result<size_t> target =
        simd.empty() ? Result<size_t>(0) : internal::FindName("SIMD target", simd, SimdTargets());
    TWINCV_RETURN_IF_ERROR(target.status());
    return internal::cpu::Open(threads, *target);
  });
}

Context Context::Reference() {
  return ContextState::Make(BackendKind::kReference, internal::reference::Open);
}

Status Context::status() const {
  return internal::Guard([&] {
    if (state_ != nullptr || !failure_.ok()) return failure_;
    return Invalid("the context is empty; expected one from Best, Cuda, Cpu or Reference");
  });
}

std::string Context::Description() const {
  return *internal::Guard([&]() -> Result<std::string> {
    const std::string detail = state_ ? state_->backend->Description() : status().message();
    return internal::Concat(backend_, " (", detail, ")");
  });
}

Span<const char* const> Context::last_kernels() const {
  return state_ != nullptr ? state_->backend->kernel_log().names() : Span<const char* const>();
}

Status Context::SetStream(CudaStream stream) {
  return ContextState::Use(*this, [&](ContextState& state) {
    if (backend_ != BackendKind::kCuda) {
      return Invalid("the context's backend is ", backend_, "; only cuda takes a stream");
    }
    static_cast<internal::cuda::StreamBackend&>(*state.backend).SetStream(stream);
    return Status();
  });
}

Status Context::SetCancelCheck(std::function<bool()> check) {
  return ContextState::Use(*this, [&](ContextState& state) {
    state.backend->cancel_check() = std::move(check);
    return Status();
  });
}

Status Context::SetThreadPool(ThreadPool pool) {
  return ContextState::Use(*this, [&](ContextState& state) {
    if (backend_ == BackendKind::kCuda)
      return Invalid("the context's backend is cuda; only one on the host takes a thread pool");
    if (pool.threads < 1 || pool.threads > kMaxPoolThreads)
      return Invalid("threads is ", pool.threads, "; expected 1 to ", kMaxPoolThreads);
    state.backend->thread_pool() = std::move(pool);
    return Status();
  });
}

Status Context::SetScratchAllocator(ScratchAllocator allocator) {
  return ContextState::Use(*this, [&](ContextState& state) {
    if (!allocator.allocate != !allocator.release)
      return Invalid("the allocator has one function; expected both allocate and release");
    state.backend->scratch_allocator() = std::move(allocator);
    return Status();
  });
}

Status Context::Reserve(const Preprocess& plan, int64_t max_batch, Size max_size) {
  return ContextState::Use(*this, [&](ContextState& state) {
    TWINCV_RETURN_IF_ERROR(plan.Check());
    TWINCV_RETURN_IF_ERROR(internal::CheckCount("max_batch", max_batch));
    TWINCV_RETURN_IF_ERROR(internal::CheckSize({"max_size"}, max_size));
    state.jobs.reserve(max_batch);
    state.yuv_jobs.reserve(max_batch);
    state.warp_jobs.reserve(max_batch);
    state.regions.reserve(8 * max_batch);  // Three planes in, three out, and two of a map.
    // A fit that keeps the aspect ratio can give either side its longest output.
    ImageView largest;
    largest.size = max_size;
    const Size output = plan.OutputShape(largest)->size;
    const int32_t side = std::max(output.width, output.height);
    return state.backend->Reserve({plan.options().interpolation, max_batch, max_size,
                                   plan.fixed_size().value_or(Size{side, side})});
  });
}

Result<Buffer> Context::Allocate(size_t bytes) {
  return ContextState::Use(*this, [&](ContextState& state) -> Result<Buffer> {
    if (bytes > INT64_MAX) return Invalid("bytes is ", bytes, "; expected less than 2^63");
    Buffer buffer;
    buffer.memory_ = memory_;
    if (bytes == 0) return buffer;
    Result<std::shared_ptr<void>> data = state.backend->Allocate(bytes);
    TWINCV_RETURN_IF_ERROR(data.status());
    buffer.data_ = *std::move(data);
    buffer.size_ = bytes;
    return buffer;
  });
}

Status Context::Copy(void* destination, const void* source, size_t bytes) {
  return ContextState::Use(*this, [&](ContextState& state) {
    if (bytes == 0) return Status();
    if (destination == nullptr || source == nullptr) {
      return Invalid(source == nullptr ? "source" : "destination", " is null; expected ", bytes,
                     " bytes");
    }
    return state.backend->Copy(destination, source, bytes);
  });
}

Status Context::Synchronize() {
  return ContextState::Use(*this, [](ContextState& state) { return state.backend->Synchronize(); });
}

Status Context::Hold(const std::shared_ptr<void>& owner) {
  return ContextState::Use(*this, [&](ContextState& state) { return state.backend->Hold(owner); });
}

}  // namespace twincv
