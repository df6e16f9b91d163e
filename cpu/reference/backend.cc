#include "cpu/reference/backend.h"

#include "cpu/reference/detect.h"
#include "cpu/reference/patches.h"
#include "cpu/reference/resize.h"
#include "cpu/reference/resize_float64.h"
#include "cpu/reference/restore.h"
#include "cpu/reference/rgb_to_yuv.h"
#include "cpu/reference/warp.h"

namespace twincv::internal::reference {
namespace {

constexpr char kResize[] = "cpu/reference/resize";
constexpr char kFloat64[] = "cpu/reference/resize_float64";
constexpr char kPatches[] = "cpu/reference/patches";
constexpr char kWarp[] = "cpu/reference/warp";
constexpr char kDetect[] = "cpu/reference/detect";
constexpr char kRestore[] = "cpu/reference/restore";
constexpr char kToYuv[] = "cpu/reference/rgb_to_yuv";

class ReferenceBackend final : public HostBackend {
 public:
  std::string Description() const override { return "scalar, 1 thread"; }

  std::vector<const char*> KernelNames() const override {
    return {kResize, kFloat64, kPatches, kWarp, kDetect, kRestore, kToYuv};
  }

  Status Reserve(const Reservation& /*most*/) override { return {}; }

  Status Resize(const ResizeCall& call) override {
    kernel_log_.Add(kResize);
    for (int64_t i = 0; i < call.jobs.count; ++i) ResizeImage(call.jobs[i], call.writer);
    return {};
  }

  Status ResizeInFloat64(const Jobs<Float64Job>& jobs) override {
    kernel_log_.Add(kFloat64);
    for (int64_t i = 0; i < jobs.count; ++i) ResizeImageInFloat64(jobs[i]);
    return {};
  }

  Status WritePatches(const PatchCall& call) override {
    kernel_log_.Add(kPatches);
    for (int64_t i = 0; i < call.jobs.count; ++i)
      WriteImagePatches(call.writer, call.source_type, call.jobs[i]);
    return {};
  }

  Status WriteMasks(const Jobs<MaskJob>& jobs) override {
    kernel_log_.Add(kPatches);
    for (int64_t i = 0; i < jobs.count; ++i) WriteMask(jobs[i]);
    return {};
  }

  Status Warp(const WarpCall& call) override {
    kernel_log_.Add(kWarp);
    for (int64_t i = 0; i < call.jobs.count; ++i) WarpImage(call.stages, call.jobs[i]);
    return {};
  }

  Status Detect(const DetectCall& call) override {
    kernel_log_.Add(kDetect);
    Cancellation cancellation(cancel_check_);
    for (int64_t i = 0; i < call.results.batch && !cancellation.requested(); ++i)
      DetectInImage(call, i, cancellation);
    return cancellation.status();
  }

  Status Restore(const Jobs<RestoreJob>& jobs) override {
    kernel_log_.Add(kRestore);
    for (int64_t i = 0; i < jobs.count; ++i) RestoreImage(jobs[i]);
    return {};
  }

  Status MakeMasks(Span<const InstanceJob> jobs) override {
    kernel_log_.Add(kRestore);
    for (const InstanceJob& job : jobs) MakeImageMasks(job);
    return {};
  }

  Status ConvertToYuv(const ToYuvCall& call) override {
    kernel_log_.Add(kToYuv);
    for (int64_t i = 0; i < call.jobs.count; ++i) ImageToYuv(call.stages, call.jobs[i]);
    return {};
  }
};

}  // namespace

std::unique_ptr<Backend> Open() { return std::make_unique<ReferenceBackend>(); }

}  // namespace twincv::internal::reference
