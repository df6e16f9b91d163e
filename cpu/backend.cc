#include "cpu/backend.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <array>
#include <atomic>
#include <vector>

#include "common/errors.h"
#include "common/float_mode.h"
#include "cpu/resize.h"
#include "cpu/row_kernels.h"
#include "cpu/tuning.h"

namespace twincv::internal::cpu {
namespace {

class CpuBackend final : public HostBackend {
 public:
  CpuBackend(int threads, const RowKernels& kernels) : threads_(threads), kernels_(kernels) {}

  std::string Description() const override {
    const int threads = MaxThreads();
    return Concat(kernels_.name, ", ", threads, threads == 1 ? " thread" : " threads");
  }

  Status Reserve() override {
    ReserveScratch(MaxThreads());
    ForEach(MaxThreads(), 0, [](int64_t, ResizeScratch&) {});  // Starts TBB.
    return {};
  }

  Status Resize(const ResizeCall& call) override {
    // Past a count that occupies any machine, the sum is of no interest.
    constexpr int64_t kPlenty = kPixelsPerThread << 16;
    int64_t pixels = 0;
    for (int64_t i = 0; i < call.count && pixels < kPlenty; ++i) {
      const Size size = call.jobs[call.strided ? 0 : i].target.size;
      pixels += int64_t{size.width} * size.height;
    }
    const int64_t useful = pixels / kPixelsPerThread;
    const int threads = useful < 2 ? 1 : static_cast<int>(Min<int64_t>(useful, MaxThreads()));
    const int64_t bands = threads == 1 ? 1 : BandsPerImage(call, pixels, threads);
    ReserveScratch(threads);
    ForEach(threads, call.count * bands, [&](int64_t item, ResizeScratch& scratch) {
      const ResizeJob job = JobAt(call, item / bands);
      const int64_t height = job.target.size.height;
      const int64_t band = item % bands;
      ResizeBand(kernels_, call, job, static_cast<int32_t>(height * band / bands),
                 static_cast<int32_t>(height * (band + 1) / bands), scratch);
    });
    return {};
  }

 private:
  int MaxThreads() const {
    if (threads_ == 1) return 1;
    const int arena = tbb::this_task_arena::max_concurrency();
    return threads_ == 0 ? arena : Min(threads_, arena);
  }

  // Enough that no band of the largest output exceeds its share of the call.
  static int64_t BandsPerImage(const ResizeCall& call, int64_t pixels, int threads) {
    int64_t largest = 0;
    for (int64_t i = 0; i < (call.strided ? 1 : call.count); ++i) {
      const Size size = call.jobs[i].target.size;
      largest = Max(largest, int64_t{size.width} * size.height);
    }
    const int64_t bands = int64_t{threads} * kBandsPerThread;
    return Min(DivideRoundingUp(largest * bands, pixels), bands);
  }

  void ReserveScratch(int threads) {
    while (std::ssize(scratch_) < threads) {
      scratch_.push_back(std::make_unique_for_overwrite<ResizeScratch>());
    }
  }

  // Scratch belongs to a task rather than to a thread, so nesting inside other parallel work is
  // safe.
  template <typename Function>
  void ForEach(int threads, int64_t items, const Function& function) {
    if (threads == 1) {
      for (int64_t item = 0; item < items; ++item) function(item, *scratch_[0]);
      return;
    }
    std::atomic<int64_t> next = 0;
    const auto work = [&](int task) {
      WithDefaultFloatMode([&] {
        for (int64_t item = next++; item < items; item = next++) function(item, *scratch_[task]);
      });
    };
    // Cancelling the caller's own tasks must not leave an output half written, and while waiting
    // this thread must not take one of them, which might use the same context.
    tbb::task_group_context group(tbb::task_group_context::isolated);
    tbb::this_task_arena::isolate(
        [&] { tbb::parallel_for(0, threads, work, tbb::simple_partitioner(), group); });
  }

  const int threads_;
  const RowKernels& kernels_;
  std::vector<std::unique_ptr<ResizeScratch>> scratch_;
};

}  // namespace

Span<const char* const> Targets() {
  const Span<const RowKernels* const> supported = SupportedRowKernels();
  static const auto kNames = [&] {
    std::array<const char*, kMaxTargets> names = {};
    for (size_t i = 0; i < supported.size(); ++i) names[i] = supported[i]->name;
    return names;
  }();
  return {kNames.data(), supported.size()};
}

std::unique_ptr<Backend> Open(int threads, size_t target) {
  return std::make_unique<CpuBackend>(threads, *SupportedRowKernels()[target]);
}

}  // namespace twincv::internal::cpu
