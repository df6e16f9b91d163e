#include "cpu/backend.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "common/errors.h"
#include "common/float_mode.h"
#include "cpu/band_queue.h"
#include "cpu/encode.h"
#include "cpu/quota.h"
#include "cpu/resize.h"
#include "cpu/row_kernels.h"
#include "cpu/tuning.h"

namespace twincv::internal::cpu {
namespace {

Size SizeOf(const ResizeJob& job) { return job.target.size; }
Size SizeOf(const WarpJob& job) { return job.target.size; }
Size SizeOf(const Float64Job& job) { return job.target.size; }
Size SizeOf(const EncodeJob& job) { return job.size; }

// In output pixels of the cheapest kind. Windows also pass over all of their source.
template <typename Job>
double WorkOf(const Job& job) {
  double pixels = static_cast<double>(SizeOf(job).width) * SizeOf(job).height;
  if constexpr (std::is_same_v<Job, ResizeJob>) {
    if (job.arithmetic != Arithmetic::kTwoTaps) pixels *= 1 + job.columns.step * job.rows.step / 2;
  }
  if constexpr (std::is_same_v<Job, Float64Job>) pixels *= 1 + job.columns.step * job.rows.step;
  return std::is_same_v<Job, WarpJob> ? 4 * pixels : pixels;
}

// oneTBB sizes its default arena by the affinity mask. Under a CPU quota, the threads beyond it
// would use up the quota and be throttled in the middle of a call.
struct QuotaArena {
  const int threads = ReadCpuQuota();
  tbb::task_arena arena{Max(threads, 1)};
};

// Never destroyed, since other threads may be in a call when the process exits.
QuotaArena& GetQuotaArena() {
  static auto* const quota = new QuotaArena;
  return *quota;
}

class CpuBackend final : public HostBackend {
 public:
  CpuBackend(int threads, const RowKernels& kernels) : threads_(threads), kernels_(kernels) {}

  std::string Description() const override {
    const int threads = MaxThreads();
    return Concat(kernels_.name, ", ", threads, threads == 1 ? " thread" : " threads");
  }

  Status Reserve() override {
    ReserveScratch(MaxThreads());
    OnThreads(MaxThreads(), [](Scratch&) {});  // Starts TBB.
    return {};
  }

  Status Resize(const ResizeCall& call) override {
    return InBands(call.jobs,
                   [&](const ResizeJob& job, int32_t begin, int32_t end, Scratch& scratch) {
                     ResizeBand(kernels_, call.writer, job, begin, end, scratch);
                   });
  }

  Status ResizeInFloat64(const Jobs<Float64Job>& jobs) override {
    return InBands(jobs, [](const Float64Job& job, int32_t begin, int32_t end, Scratch& scratch) {
      ResizeBandInFloat64(job, begin, end, scratch.float64);
    });
  }

  Status Encode(const EncodeCall& call) override {
    return InBands(call.jobs,
                   [&](const EncodeJob& job, int32_t begin, int32_t end, Scratch& scratch) {
                     EncodeBand(kernels_, call.encoding, job, begin, end, scratch);
                   });
  }

  Status Warp(const WarpCall& call) override {
    return InBands(call.jobs, [&](const WarpJob& job, int32_t begin, int32_t end,
                                  Scratch& scratch) {
      WarpBand(kernels_, call.stages, job, begin, end, scratch.read, scratch.write, scratch.warp);
    });
  }

  Status Detect(const DetectCall& call) override {
    const int64_t batch = call.results.batch;
    const int64_t useful =
        Min(batch, batch * call.head.rows * call.head.classes / kPixelsPerThread +
                       batch * call.head.rows / kFirstSorted);
    const int threads = useful < 2 ? 1 : static_cast<int>(Min<int64_t>(useful, MaxThreads()));
    ReserveScratch(threads);
    for (int i = 0; i < threads; ++i) scratch_[i]->detect.Reserve(call);
    BandQueue queue(batch, 1, threads);
    OnThreads(threads, [&](Scratch& scratch) {
      while (const std::optional<Band> band = queue.Take())
        DetectInImage(kernels_, call, band->image, scratch.detect);
    });
    return {};
  }

 private:
  // Splits each image into enough slices of rows that none exceeds its share of the call.
  template <typename Job, typename Function>
  Status InBands(const Jobs<Job>& jobs, const Function& function) {
    double total = 0;
    double largest = 0;
    for (int64_t i = 0; i < jobs.distinct(); ++i) {
      total += WorkOf(jobs.list[i]);
      largest = Max(largest, WorkOf(jobs.list[i]));
    }
    if (jobs.strided) total *= static_cast<double>(jobs.count);
    const double useful = total / kPixelsPerThread;
    const int threads = useful < 2 ? 1 : static_cast<int>(Min<double>(useful, MaxThreads()));
    const double slice = Max<double>(total / (threads * kSlicesPerThread), kPixelsPerSlice);
    const double slices = threads == 1 ? 1 : largest / slice;
    BandQueue queue(jobs.count, static_cast<int64_t>(std::ceil(slices)), threads);
    ReserveScratch(threads);
    OnThreads(threads, [&](Scratch& scratch) {
      int64_t image = -1;
      while (const std::optional<Band> band = queue.Take()) {
        if (std::exchange(image, band->image) != band->image) scratch.ForgetImage();
        const Job job = jobs[image];
        function(job, band->Begin(SizeOf(job).height), band->End(SizeOf(job).height), scratch);
      }
    });
    return {};
  }

  bool FollowsQuota() const {
    return threads_ == 0 && quota_.threads > 0 &&
           quota_.threads < tbb::this_task_arena::max_concurrency();
  }

  int MaxThreads() const {
    if (threads_ == 1) return 1;
    if (FollowsQuota()) return quota_.threads;
    const int arena = tbb::this_task_arena::max_concurrency();
    return threads_ == 0 ? arena : Min(threads_, arena);
  }

  void ReserveScratch(int threads) {
    while (std::ssize(scratch_) < threads) {
      scratch_.push_back(std::make_unique_for_overwrite<Scratch>());
    }
  }

  // Scratch belongs to a task rather than to a thread, so nesting inside other parallel work is
  // safe.
  template <typename Function>
  void OnThreads(int threads, const Function& function) {
    if (threads == 1) return function(*scratch_[0]);
    const auto work = [&](int task) { WithDefaultFloatMode([&] { function(*scratch_[task]); }); };
    // Cancelling the caller's own tasks must not leave an output half written, and while waiting
    // this thread must not take one of them, which might use the same context.
    tbb::task_group_context group(tbb::task_group_context::isolated);
    const auto run = [&] {
      tbb::this_task_arena::isolate(
          [&] { tbb::parallel_for(0, threads, work, tbb::simple_partitioner(), group); });
    };
    FollowsQuota() ? quota_.arena.execute(run) : run();
  }

  const int threads_;
  QuotaArena& quota_ = GetQuotaArena();
  const RowKernels& kernels_;
  std::vector<std::unique_ptr<Scratch>> scratch_;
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
