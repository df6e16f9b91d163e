#include "cpu/backend.h"

#include <array>
#include <atomic>
#include <cmath>
#include <utility>
#include <vector>

#include "common/errors.h"
#include "common/float_mode.h"
#include "cpu/band_queue.h"
#include "cpu/convert/rgb_to_yuv.h"
#include "cpu/detect/nms.h"
#include "cpu/resize/float64.h"
#include "cpu/resize/kernels.h"
#include "cpu/restore/strips.h"
#include "cpu/threads/threads.h"
#include "cpu/tuning.h"
#include "cpu/warp/kernels.h"
#include "cpu/write/patches.h"

namespace twincv::internal::cpu {
namespace {

Size SizeOf(const ResizeJob& job) { return job.target.size; }
Size SizeOf(const WarpJob& job) { return job.target.size; }
Size SizeOf(const Float64Job& job) { return job.target.size; }
Size SizeOf(const RestoreJob& job) { return job.target.size; }
Size SizeOf(const ToYuvJob& job) { return job.size; }
Size SizeOf(const MaskJob& job) { return job.size; }
Size SizeOf(const PatchJob& job) {
  return {job.grid.width * job.first.size.width, job.grid.height * job.first.size.height};
}

// A job's cost, in output pixels of the cheapest resize. Windows also pass over all of their
// source.
template <typename Job>
double WorkOf(const Job& job) {
  double pixels = static_cast<double>(SizeOf(job).width) * SizeOf(job).height;
  if constexpr (std::is_same_v<Job, ResizeJob>) {
    if (job.arithmetic != Arithmetic::kTwoTaps) pixels *= 1 + job.columns.step * job.rows.step / 2;
  }
  if constexpr (std::is_same_v<Job, Float64Job>) pixels *= 1 + job.columns.step * job.rows.step;
  if constexpr (std::is_same_v<Job, RestoreJob>) pixels *= (3.0 + job.maps.planes) / 8;
  return std::is_same_v<Job, WarpJob> ? 4 * pixels : pixels;
}

template <typename Function>
void ForEachTable(const Function& function) {
  function(ResizeKernels());
  function(WarpKernels());
  function(CandidateKernels());
}

class CpuBackend final : public HostBackend {
 public:
  CpuBackend(int threads, const Simd& simd) : threads_(threads), simd_(simd) {
    chooser_.features = simd.features;
  }

  std::string Description() const override {
    const int threads = MaxThreads();
    return Concat(simd_.name, ", ", threads, threads == 1 ? " thread" : " threads");
  }

  std::vector<const char*> KernelNames() const override {
    std::vector<const char*> names = {kFloat64Name, kRgbToYuvName, kPatchesName, kNmsName,
                                      kRestoreName};
    ForEachTable([&](const auto& table) { chooser_.AppendNames(table, names); });
    return names;
  }

  Status Reserve(const Reservation& /*most*/) override {
    ReserveWorkspaces(MaxThreads());
    OnThreads(MaxThreads(), [](Workspace&) {});  // Starts the threads.
    return {};
  }

  Status Resize(const ResizeCall& call) override {
    const auto choose = [&](const ResizeJob& job) -> const ResizeKernel& {
      return ChooseKernel(chooser_, ResizeCase{job, call.writer, simd_});
    };
    for (int64_t i = 0; i < call.jobs.distinct(); ++i)
      kernel_log_.Add(choose(call.jobs.list[i]).name);
    return InBands(call.jobs,
                   [&](const ResizeJob& job, int32_t begin, int32_t end, Workspace& workspace) {
                     ResizeBand(choose(job), call.writer, job, begin, end, workspace);
                   });
  }

  Status ResizeInFloat64(const Jobs<Float64Job>& jobs) override {
    kernel_log_.Add(kFloat64Name);
    return InBands(jobs,
                   [](const Float64Job& job, int32_t begin, int32_t end, Workspace& workspace) {
                     ResizeBandInFloat64(job, begin, end, workspace.Get<Float64Scratch>());
                   });
  }

  Status ConvertToYuv(const ToYuvCall& call) override {
    kernel_log_.Add(kRgbToYuvName);
    return InBands(call.jobs,
                   [&](const ToYuvJob& job, int32_t begin, int32_t end, Workspace& workspace) {
                     BandToYuv(call.stages, job, begin, end, workspace);
                   });
  }

  Status WritePatches(const PatchCall& call) override {
    kernel_log_.Add(kPatchesName);
    return InBands(call.jobs,
                   [&](const PatchJob& job, int32_t begin, int32_t end, Workspace& workspace) {
                     WritePatchBand(call, job, begin, end, workspace);
                   });
  }

  Status WriteMasks(const Jobs<MaskJob>& jobs) override {
    kernel_log_.Add(kPatchesName);
    return InBands(jobs, [](const MaskJob& job, int32_t begin, int32_t end, Workspace& /*unused*/) {
      WriteMaskBand(job, begin, end);
    });
  }

  Status Warp(const WarpCall& call) override {
    for (int64_t i = 0; i < call.jobs.distinct(); ++i)
      kernel_log_.Add(ChooseKernel(chooser_, WarpCase{call.stages, call.jobs.list[i]}).name);
    return InBands(call.jobs,
                   [&](const WarpJob& job, int32_t begin, int32_t end, Workspace& workspace) {
                     const WarpCase which = {call.stages, job};
                     WarpBand(ChooseKernel(chooser_, which), which, begin, end, workspace);
                   });
  }

  Status Detect(const DetectCall& call) override {
    const CandidateKernel& candidates = ChooseKernel(chooser_, CandidateCase{call.head, simd_});
    kernel_log_.Add(candidates.name);
    kernel_log_.Add(kNmsName);
    const int64_t batch = call.results.batch;
    const int64_t useful =
        Min(batch, batch * call.head.rows * call.head.classes / kPixelsPerThread +
                       batch * call.head.rows / kFirstSorted);
    const int threads = useful < 2 ? 1 : static_cast<int>(Min<int64_t>(useful, MaxThreads()));
    ReserveWorkspaces(threads);
    for (int i = 0; i < threads; ++i) workspaces_[i]->Get<DetectScratch>().Reserve(call);
    BandQueue queue(batch, 1, threads);
    Cancellation cancellation(cancel_check_);
    OnThreads(threads, [&](Workspace& workspace) {
      for (std::optional<Band> band; !cancellation.requested() && (band = queue.Take());)
        DetectInImage(candidates, call, band->image, cancellation, workspace);
    });
    return cancellation.status();
  }

  Status Restore(const Jobs<RestoreJob>& jobs) override {
    kernel_log_.Add(kRestoreName);
    return InBands(jobs,
                   [&](const RestoreJob& job, int32_t begin, int32_t end, Workspace& workspace) {
                     RestoreBand(simd_, job, begin, end, workspace.Get<RestoreScratch>());
                   });
  }

  Status MakeMasks(Span<const InstanceJob> jobs) override {
    kernel_log_.Add(kRestoreName);
    int64_t masks = 0;
    for (const InstanceJob& job : jobs) {
      job.WriteRects();
      masks += job.room > 0 ? job.Count() : 0;
    }
    const auto threads = static_cast<int>(Clamp<int64_t>(masks / 2, 1, MaxThreads()));
    ReserveWorkspaces(threads);
    std::atomic<int64_t> next = 0;
    // Every thread adds up the bytes of all masks, and makes those whose numbers it draws.
    OnThreads(threads, [&](Workspace& workspace) {
      int64_t number = 0;
      int64_t drawn = next++;
      for (const InstanceJob& job : jobs) {
        for (int64_t entry = 0, used = 0; entry < job.Count(); ++entry) {
          uint8_t* mask = job.data + used;
          used += job.BytesOf(job.RectOf(static_cast<int32_t>(entry)));
          if (used > job.room) break;
          if (number++ != drawn) continue;
          MakeMask(simd_, job, static_cast<int32_t>(entry), mask, workspace.Get<RestoreScratch>());
          drawn = next++;
        }
      }
    });
    return {};
  }

  void ForEachIndex(int64_t count, const std::function<void(int64_t)>& function) override {
    std::atomic<int64_t> next = 0;
    InTasks(static_cast<int>(Clamp<int64_t>(count, 1, MaxThreads())), [&](int /*task*/) {
      for (int64_t index = next++; index < count; index = next++) function(index);
    });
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
    ReserveWorkspaces(threads);
    OnThreads(threads, [&](Workspace& workspace) {
      int64_t image = -1;
      while (const std::optional<Band> band = queue.Take()) {
        if (std::exchange(image, band->image) != band->image) ++workspace.image_serial;
        const Job job = jobs[image];
        function(job, band->Begin(SizeOf(job).height), band->End(SizeOf(job).height), workspace);
      }
    });
    return {};
  }

  int MaxThreads() const {
    if (threads_ == 1) return 1;
    const int all = thread_pool_.parallel_for ? thread_pool_.threads : CountOwnThreads(threads_);
    return threads_ == 0 ? all : Min(threads_, all);
  }

  void ReserveWorkspaces(int threads) {
    while (std::ssize(workspaces_) < threads) {
      auto workspace = std::make_unique<Workspace>(simd_);
      ForEachTable([&](const auto& table) {
        for (const auto* kernel : table) kernel->reserve(*workspace);
      });
      workspace->Get<RestoreScratch>();
      workspaces_.push_back(std::move(workspace));
    }
  }

  // A workspace belongs to a task rather than to a thread, so nesting inside other parallel work is
  // safe.
  template <typename Function>
  void OnThreads(int threads, const Function& function) {
    InTasks(threads, [&](int task) { function(*workspaces_[task]); });
  }

  template <typename Function>
  void InTasks(int threads, const Function& function) {
    if (threads == 1) return function(0);
    const auto work = [&](int task) { WithDefaultFloatMode([&] { function(task); }); };
    if (thread_pool_.parallel_for) return RunOnPool(thread_pool_, threads, std::ref(work));
    RunOnOwnThreads(threads_, threads, std::ref(work));
  }

  const int threads_;
  const Simd& simd_;
  std::vector<std::unique_ptr<Workspace>> workspaces_;
};

}  // namespace

Span<const char* const> Targets() {
  const Span<const Simd> supported = SupportedTargets();
  static const auto kNames = [&] {
    std::array<const char*, kMaxTargets> names = {};
    for (size_t i = 0; i < supported.size(); ++i) names[i] = supported[i].name;
    return names;
  }();
  return {kNames.data(), supported.size()};
}

std::unique_ptr<Backend> Open(int threads, size_t target) {
  return std::make_unique<CpuBackend>(threads, SupportedTargets()[target]);
}

}  // namespace twincv::internal::cpu
