// What the API asks of a backend.
#ifndef TWINCV_COMMON_BACKEND_H_
#define TWINCV_COMMON_BACKEND_H_

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <new>
#include <string>
#include <vector>

#include "common/jobs/crop.h"
#include "common/jobs/detect.h"
#include "common/jobs/fit.h"
#include "common/jobs/jpeg_planes.h"
#include "common/jobs/patches.h"
#include "common/jobs/resize.h"
#include "common/jobs/resize_float64.h"
#include "common/jobs/restore.h"
#include "common/jobs/rgb_to_yuv.h"
#include "common/kernel_table.h"
#include "twincv/hooks.h"
#include "twincv/status.h"
#include "twincv/types.h"

namespace twincv::internal {

// The largest resize that a context is to be ready for.
struct Reservation {
  Interpolation interpolation;
  int64_t images;
  Size source;
  Size output;
};

// Rows of bytes on their way from staging memory, where they are dense, to the backend's.
struct StagedRows {
  const uint8_t* source;
  uint8_t* destination;
  int64_t pitch;  // Of the destination. At least row_bytes.
  int64_t row_bytes;
  int64_t rows;
};

inline constexpr int64_t kStagingBytes = int64_t{4} << 20;

using MemoryUser = std::function<Status(uint8_t* memory)>;

// Serves one thread at a time and validates nothing. Methods may throw; the API catches.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual Memory memory() const = 0;
  virtual CUstream_st* stream() const { return nullptr; }
  // What runs the work, such as "avx2, 8 threads".
  virtual std::string Description() const = 0;

  // Every kernel that this machine can run.
  virtual std::vector<const char*> KernelNames() const = 0;
  KernelChooser& chooser() { return chooser_; }
  KernelLog& kernel_log() { return kernel_log_; }
  std::function<bool()>& cancel_check() { return cancel_check_; }
  // These two are the host program's, or have no functions.
  ThreadPool& thread_pool() { return thread_pool_; }
  ScratchAllocator& scratch_allocator() { return scratch_allocator_; }

  // After this, no such resize allocates, nor any warp or conversion, unless this is the reference.
  virtual Status Reserve(const Reservation& most) = 0;
  virtual Status Resize(const ResizeCall& call) = 0;
  virtual Status ResizeInFloat64(const Jobs<Float64Job>& jobs) = 0;
  virtual Status ConvertToYuv(const ToYuvCall& call) = 0;
  virtual Status WritePatches(const PatchCall& call) = 0;
  virtual Status WriteMasks(const Jobs<MaskJob>& jobs) = 0;
  virtual Status Warp(const WarpCall& call) = 0;
  virtual Status Crop(const CropCall& call) = 0;
  virtual Status Detect(const DetectCall& call) = 0;
  virtual Status Restore(const Jobs<RestoreJob>& jobs) = 0;  // Never strided.
  virtual Status MakeMasks(Span<const InstanceJob> jobs) = 0;
  virtual Status FitMatrices(const FitCall& call) = 0;
  virtual Status ConvertJpegPlanes(Span<const JpegJob> jobs) = 0;

  // An error while a graph is being captured, whose replays would not read the host's data again.
  virtual Status RefuseCapture() const { return {}; }
  // Lends `use` the backend's memory, for the work that it queues. A GPU is the thread's current
  // one meanwhile.
  virtual Status WithScratch(size_t bytes, const MemoryUser& use) = 0;
  // Lends `use` kStagingBytes on the host, to fill and to give to QueueCopy.
  virtual Status WithStaging(const MemoryUser& use) = 0;
  virtual Status QueueCopy(const StagedRows& rows) = 0;
  // Calls `function` with each index below `count`, on the backend's threads.
  virtual void ForEachIndex(int64_t count, const std::function<void(int64_t)>& function) {
    for (int64_t i = 0; i < count; ++i) function(i);
  }

  // The result frees itself, and may outlive the backend. `bytes` is not 0.
  virtual Result<std::shared_ptr<void>> Allocate(size_t bytes) = 0;
  // Either side may be host memory. Follows all earlier work, and returns once it is done.
  virtual Status Copy(void* destination, const void* source, size_t bytes) = 0;
  virtual Status Synchronize() = 0;
  // Keeps `owner` until all earlier work is done.
  virtual Status Hold(const std::shared_ptr<void>& owner) = 0;

 protected:
  KernelChooser chooser_;
  KernelLog kernel_log_;
  std::function<bool()> cancel_check_;
  ThreadPool thread_pool_;
  ScratchAllocator scratch_allocator_;
};

// A backend whose calls finish before they return.
class HostBackend : public Backend {
 public:
  Memory memory() const final { return Memory::Host(); }

  // By way of Resize or Warp.
  Status Crop(const CropCall& call) final;
  Status FitMatrices(const FitCall& call) final;

  Status WithScratch(size_t bytes, const MemoryUser& use) final;

  // These are the definitions of what a GPU does, for tests. No call on the host needs them.
  Status ConvertJpegPlanes(Span<const JpegJob> jobs) final;
  Status WithStaging(const MemoryUser& use) final { return WithScratch(kStagingBytes, use); }
  Status QueueCopy(const StagedRows& rows) final;

  Result<std::shared_ptr<void>> Allocate(size_t bytes) final {
    static constexpr std::align_val_t kCacheLine{64};
    return std::shared_ptr<void>(operator new(bytes, kCacheLine),
                                 [](void* data) { operator delete(data, kCacheLine); });
  }

  Status Copy(void* destination, const void* source, size_t bytes) final {
    std::memmove(destination, source, bytes);
    return {};
  }

  Status Synchronize() final { return {}; }
  Status Hold(const std::shared_ptr<void>& /*owner*/) final { return {}; }

 private:
  static constexpr int kCropsAtOnce = 256;

  ResizeJob resizes_[kCropsAtOnce];
  WarpJob warps_[kCropsAtOnce];
};

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_BACKEND_H_
