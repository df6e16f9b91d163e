// A stand-in for a GPU, so that what crosses to one is tested on every machine.

#ifndef TWINCV_TESTS_SUPPORT_PRETEND_GPU_H_
#define TWINCV_TESTS_SUPPORT_PRETEND_GPU_H_

#include <memory>
#include <string>
#include <vector>

#include "cv/internal.h"

namespace twincv::test {

// The CPU backend, which claims a GPU's memory and counts what is sent to it.
class PretendGpu final : public internal::Backend {
 public:
  static Context Open() {
    return internal::ContextWith(BackendKind::kCuda, std::make_unique<PretendGpu>());
  }
  static PretendGpu& Of(Context& context) {
    return static_cast<PretendGpu&>(internal::BackendOf(context));
  }

  int64_t sent_bytes = 0;
  int64_t copies = 0;

  Memory memory() const override { return Memory::Cuda(); }
  std::string Description() const override { return "pretend"; }
  std::vector<const char*> KernelNames() const override { return {}; }
  Status Reserve(const internal::Reservation& most) override { return cpu_.Reserve(most); }
  Status Resize(const internal::ResizeCall& call) override { return cpu_.Resize(call); }
  Status ResizeInFloat64(const internal::Jobs<internal::Float64Job>& jobs) override {
    return cpu_.ResizeInFloat64(jobs);
  }
  Status ConvertToYuv(const internal::ToYuvCall& call) override { return cpu_.ConvertToYuv(call); }
  Status WritePatches(const internal::PatchCall& call) override { return cpu_.WritePatches(call); }
  Status WriteMasks(const internal::Jobs<internal::MaskJob>& jobs) override {
    return cpu_.WriteMasks(jobs);
  }
  Status Warp(const internal::WarpCall& call) override { return cpu_.Warp(call); }
  Status Crop(const internal::CropCall& call) override { return cpu_.Crop(call); }
  Status Detect(const internal::DetectCall& call) override { return cpu_.Detect(call); }
  Status Restore(const internal::Jobs<internal::RestoreJob>& jobs) override {
    return cpu_.Restore(jobs);
  }
  Status MakeMasks(Span<const internal::InstanceJob> jobs) override { return cpu_.MakeMasks(jobs); }
  Status FitMatrices(const internal::FitCall& call) override { return cpu_.FitMatrices(call); }
  Status ConvertJpegPlanes(Span<const internal::JpegJob> jobs) override {
    return cpu_.ConvertJpegPlanes(jobs);
  }
  Status WithScratch(size_t bytes, const internal::MemoryUser& use) override {
    return cpu_.WithScratch(bytes, use);
  }
  Status WithStaging(const internal::MemoryUser& use) override { return cpu_.WithStaging(use); }
  Status QueueCopy(const internal::StagedRows& rows) override {
    sent_bytes += rows.rows * rows.row_bytes;
    ++copies;
    return cpu_.QueueCopy(rows);
  }
  Result<std::shared_ptr<void>> Allocate(size_t bytes) override { return cpu_.Allocate(bytes); }
  Status Copy(void* destination, const void* source, size_t bytes) override {
    return cpu_.Copy(destination, source, bytes);
  }
  Status Synchronize() override { return {}; }
  Status Hold(const std::shared_ptr<void>& /*owner*/) override { return {}; }

 private:
  Context context_ = Context::Cpu();
  internal::Backend& cpu_ = internal::BackendOf(context_);
};

}  // namespace twincv::test

#endif  // TWINCV_TESTS_SUPPORT_PRETEND_GPU_H_
