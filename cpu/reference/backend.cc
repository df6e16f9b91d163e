#include "cpu/reference/backend.h"

#include "cpu/reference/detect.h"
#include "cpu/reference/resize.h"
#include "cpu/reference/resize_float64.h"
#include "cpu/reference/warp.h"

namespace twincv::internal::reference {
namespace {

class ReferenceBackend final : public HostBackend {
 public:
  std::string Description() const override { return "scalar, 1 thread"; }

  Status Reserve() override { return {}; }

  Status Resize(const ResizeCall& call) override {
    for (int64_t i = 0; i < call.jobs.count; ++i) ResizeImage(call.jobs[i], call.writer);
    return {};
  }

  Status ResizeInFloat64(const Jobs<Float64Job>& jobs) override {
    for (int64_t i = 0; i < jobs.count; ++i) ResizeImageInFloat64(jobs[i]);
    return {};
  }

  Status Warp(const WarpCall& call) override {
    for (int64_t i = 0; i < call.jobs.count; ++i) WarpImage(call.stages, call.jobs[i]);
    return {};
  }

  Status Detect(const DetectCall& call) override {
    for (int64_t i = 0; i < call.results.batch; ++i) DetectInImage(call, i);
    return {};
  }

  Status Encode(const EncodeCall& call) override {
    for (int64_t i = 0; i < call.jobs.count; ++i) {
      const EncodeJob job = call.jobs[i];
      for (int32_t y = 0; y < job.size.height; y += 2) {
        for (int32_t x = 0; x < job.size.width; x += 2) EncodeBlock(call.encoding, job, x, y);
      }
    }
    return {};
  }
};

}  // namespace

std::unique_ptr<Backend> Open() { return std::make_unique<ReferenceBackend>(); }

}  // namespace twincv::internal::reference
