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
#include "common/jobs/resize.h"
#include "common/jobs/resize_float64.h"
#include "common/jobs/rgb_to_yuv.h"
#include "common/kernel_table.h"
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

// Serves one thread at a time and validates nothing. Methods may throw; the API catches.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual Memory memory() const = 0;
  // What runs the work, such as "avx2, 8 threads".
  virtual std::string Description() const = 0;

  // Every kernel that this machine can run.
  virtual std::vector<const char*> KernelNames() const = 0;
  KernelChooser& chooser() { return chooser_; }
  KernelLog& kernel_log() { return kernel_log_; }
  std::function<bool()>& cancel_check() { return cancel_check_; }

  // After this, no such resize allocates, nor any warp or conversion, unless this is the reference.
  virtual Status Reserve(const Reservation& most) = 0;
  virtual Status Resize(const ResizeCall& call) = 0;
  virtual Status ResizeInFloat64(const Jobs<Float64Job>& jobs) = 0;
  virtual Status ConvertToYuv(const ToYuvCall& call) = 0;
  virtual Status Warp(const WarpCall& call) = 0;
  virtual Status Crop(const CropCall& call) = 0;
  virtual Status Detect(const DetectCall& call) = 0;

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
};

// A backend whose calls finish before they return.
class HostBackend : public Backend {
 public:
  Memory memory() const final { return Memory::Host(); }

  // By way of Resize or Warp.
  Status Crop(const CropCall& call) final;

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
