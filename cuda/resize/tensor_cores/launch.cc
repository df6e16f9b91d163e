#include "cuda/resize/tensor_cores/launch.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "cuda/resize/tensor_cores/weights.h"

namespace twincv::internal::cuda {
namespace {

constexpr int kThreads = kTensorWarps * kWarpSize;
constexpr int32_t kMaxBlocks = 1 << 30;

int32_t PieceBytes(const Writer& writer) { return kTensorWarps * kPieceValues * writer.step; }

// For a block's lines and weights, if a multiprocessor is to hold this many blocks.
int32_t SharedBytesFor(const Gpu& gpu, const Writer& writer, int blocks) {
  constexpr int32_t kSystemBytes = 1024;  // That CUDA keeps for each block.
  return ((gpu.shared_bytes + kSystemBytes) / blocks - kSystemBytes - kTensorStaticBytes -
          PieceBytes(writer)) &
         -16;
}

// About how many lines a job takes through its first pass, over all its columns of tiles. They are
// as wide as they can be up to a reduction of 3, and narrowest from 20.
double LinesOf(const ImageJob& job) {
  const double width = Clamp<double>(kMaxTensorTileWidth * 8 / (PassAxis(job, 0).step + 5),
                                     kBlockLines, kMaxTensorTileWidth);
  return std::ceil(PassOutputs(job, 0) / width) * PassOutputs(job, 1) *
         Max(PassAxis(job, 1).step, 1.0);
}

// Gives a block the share of a multiprocessor that lets the most run, each with at least `needed`.
TensorBudget BudgetFor(const Gpu& gpu, const Writer& writer, int limbs, int64_t needed,
                       double lines) {
  int blocks = kTensorBlocks;
  while (blocks > 1 && SharedBytesFor(gpu, writer, blocks) < needed) --blocks;
  return {limbs, SharedBytesFor(gpu, writer, blocks), lines / (gpu.multiprocessors * blocks)};
}

// Hands out aligned parts of a call's scratch. With no memory, it only counts.
class Carver {
 public:
  explicit Carver(void* memory = nullptr) : memory_(static_cast<uint8_t*>(memory)) {}

  template <typename T>
  T* Take(int64_t count) {
    T* part = memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + bytes_);
    bytes_ += DivideRoundingUp<size_t>(count * sizeof(T), kFragmentBytes) * kFragmentBytes;
    return part;
  }

  size_t bytes() const { return bytes_; }

 private:
  uint8_t* memory_;
  size_t bytes_ = 0;
};

// Each strip gets a warp of a weight kernel. In a large batch they share one, and a few strips with
// several steps get a block.
dim3 WeightBlocks(const Gpu& gpu, int32_t strips, int32_t steps, int32_t images) {
  const int32_t enough = DivideRoundingUp(gpu.multiprocessors * kTensorWeightBlocks, images);
  const int32_t blocks = steps > 2 && strips <= enough / 2
                             ? strips
                             : Min(DivideRoundingUp(strips, kTensorWarps), enough);
  return {static_cast<unsigned>(blocks), 1, static_cast<unsigned>(images)};
}

cudaError_t LaunchBlocks(Queue& queue, TensorLaunch& launch, const TensorBudget& budget,
                         int32_t blocks) {
  launch.piece_offset = budget.shared_bytes;
  return queue.Run({kTensorCoresU8.name, TensorFunction(budget.limbs), dim3(blocks), kThreads,
                    &launch, budget.shared_bytes + PieceBytes(launch.writer)});
}

// The jobs of a call that this kernel takes, from `begin` on, as far as one call's scratch reaches.
class ListPart {
 public:
  ListPart(const ResizeCall& call, const JobFilter& takes, int64_t begin, Queue& queue)
      : call_(call), takes_(takes), begin_(begin), queue_(queue) {
    int64_t shared[2] = {};  // With 2 limbs, and with 3.
    int limbs = 2;
    int64_t tables = 0;
    double lines = 0;
    for (end_ = begin; end_ < call.jobs.distinct(); ++end_) {
      const ResizeJob& job = call.jobs.list[end_];
      if (!takes(job)) continue;
      const TensorShape shape(job, job.reader.channels);
      tables += shape.TableBytes(3) + static_cast<int64_t>(sizeof(TensorPlan));
      lines += LinesOf(job);
      if (count_ > 0 && (tables > kTensorScratchBytes || lines * kBlockLines > kMaxBlocks)) break;
      ++count_;
      limbs = Max(limbs, LimbsOf(job));
      for (int i = 0; i < 2; ++i) shared[i] = Max(shared[i], shape.SharedBytes(2 + i));
    }
    const int64_t copies = call.jobs.strided ? call.jobs.count : 1;
    budget_ = BudgetFor(queue.gpu, call.writer, limbs, shared[limbs - 2],
                        lines * static_cast<double>(copies));
  }

  int64_t end() const { return end_; }

  cudaError_t Run() {
    if (count_ == 0) return cudaSuccess;
    Carver counter;
    ForEachPlan(counter, [&](const TensorPlan& plan) { tiles_ += plan.shape.tiles; });
    counter.Take<TensorPlan>(count_);
    counter.Take<int32_t>(tiles_);
    const auto run = [&](void* scratch) {
      return count_ <= kFewTensorPlans ? RunWith<kFewTensorPlans>(scratch, FewWeightsFunction())
                                       : RunWith<kManyTensorPlans>(scratch, ManyWeightsFunction());
    };
    return queue_.WithScratch(counter.bytes(), std::ref(run));
  }

 private:
  template <typename Visit>
  void ForEachPlan(Carver& scratch, const Visit& visit) const {
    int32_t first_tile = 0;
    for (int64_t i = begin_; i < end_; ++i) {
      const ResizeJob& job = call_.jobs.list[i];
      if (count_ < end_ - begin_ && !takes_(job)) continue;
      TensorShape shape(job, job.reader.channels);
      shape.Fit(job, budget_);
      visit(TensorPlan{job, shape, scratch.Take<uint8_t>(shape.TableBytes(budget_.limbs)),
                       first_tile});
      first_tile += shape.tiles;
    }
  }

  template <int kCapacity>
  cudaError_t RunWith(void* memory, const void* write_weights) const {
    Carver scratch(memory);
    ListedWeightLaunch<kCapacity> weights = {budget_.limbs,
                                             0,
                                             scratch.Take<TensorPlan>(count_),
                                             count_ > 1 ? scratch.Take<int32_t>(tiles_) : nullptr,
                                             {}};
    cudaError_t error = cudaSuccess;
    int32_t listed = 0;
    int32_t strips = 0;
    int32_t steps = 0;
    ForEachPlan(scratch, [&](const TensorPlan& plan) {
      weights.listed[listed++] = plan;
      strips = Max(strips, plan.shape.strips[0] + plan.shape.strips[1]);
      steps = Max(steps, Max(plan.shape.steps[0], plan.shape.steps[1]));
      if (listed < kCapacity && weights.first_plan + listed < count_) return;
      if (error == cudaSuccess)
        error = queue_.Run({kTensorCoresU8.name, write_weights,
                            WeightBlocks(queue_.gpu, strips, steps, listed), kThreads, &weights});
      weights.first_plan += std::exchange(listed, 0);
      strips = steps = 0;
    });

    const Jobs<ResizeJob>& jobs = call_.jobs;
    TensorLaunch launch = {call_.writer, 0, weights.plans,      weights.owners,    tiles_,
                           jobs.strided, 0, jobs.source_stride, jobs.target_stride};
    const int64_t copies = jobs.strided ? jobs.count : 1;
    for (int64_t images = 0; error == cudaSuccess && launch.first_image < copies;
         launch.first_image += images) {
      images = Min<int64_t>(copies - launch.first_image, kMaxBlocks / tiles_);
      error = LaunchBlocks(queue_, launch, budget_, static_cast<int32_t>(images * tiles_));
    }
    return error;
  }

  const ResizeCall& call_;
  const JobFilter& takes_;
  const int64_t begin_;
  Queue& queue_;
  int64_t end_;
  int32_t count_ = 0;
  int32_t tiles_ = 0;
  TensorBudget budget_ = {};
};

cudaError_t RunListed(const ResizeCall& call, const JobFilter& takes, Queue& queue) {
  for (int64_t begin = 0; begin < call.jobs.distinct();) {
    ListPart part(call, takes, begin, queue);
    if (const cudaError_t error = part.Run()) return error;
    begin = part.end();
  }
  return cudaSuccess;
}

// A stand-in for an image of an indirect batch that shrinks by `step`.
ImageJob JobAtStep(Interpolation interpolation, Size output, double step) {
  const auto axis = [&](int32_t length) {
    return Axis{step, 0, kMaxSide, length, 0, 0, length, SamplingOf(interpolation), 0};
  };
  ImageJob job = {};
  job.columns = axis(output.width);
  job.rows = axis(output.height);
  job.target.size = output;
  return job;
}

// Sizes are unknown here, so each image gets room for the steepest reduction that is likely.
cudaError_t RunIndirect(ResizeLaunch& resize, const IndirectSizes& sizes, Queue& queue,
                        const Leftovers& leftovers) {
  const Interpolation interpolation = resize.indirect.interpolation;
  const Size output = sizes.output;
  const double steepest =
      Clamp(Max(static_cast<double>(sizes.largest_source.width) / output.width,
                static_cast<double>(sizes.largest_source.height) / output.height),
            1.0, kMaxIndirectTensorStep);
  const TensorShape largest(JobAtStep(interpolation, output, steepest), resize.reader.channels);
  const ImageJob usual = JobAtStep(interpolation, output, Min(steepest, kUsualIndirectStep));
  IndirectPlanLaunch planner = {};
  const int limbs = Describe(interpolation).library == Library::kTorch ? 2 : 3;
  const TensorBudget budget = planner.budget =
      BudgetFor(queue.gpu, resize.writer, limbs, 0, LinesOf(usual) * sizes.images);
  TensorShape shape(usual, resize.reader.channels);
  shape.Fit(usual, budget);

  // Crops that travel in the parameters cannot be split into parts.
  const bool is_one_part = resize.job_source == ResizeLaunch::JobSource::kCrops &&
                           resize.crops.table.slots.shapes == nullptr;
  planner.table_bytes =
      Min(largest.TableBytes(budget.limbs),
          kTensorScratchBytes / (is_one_part ? sizes.images : 1) & -kFragmentBytes);
  const auto most =
      static_cast<int32_t>(Min<int64_t>(sizes.images, kTensorScratchBytes / planner.table_bytes));
  const auto carve = [&](Carver scratch) {
    planner.plans = scratch.Take<TensorPlan>(most);
    planner.done = scratch.Take<int32_t>(most);
    planner.tables = scratch.Take<uint8_t>(most * planner.table_bytes);
    return scratch.bytes();
  };
  const int32_t first_image = resize.grid.first_image;
  const auto run = [&](void* scratch) {
    carve(Carver(scratch));
    TensorLaunch launch = {resize.writer,
                           0,
                           planner.plans,
                           nullptr,
                           Min(shape.tiles, kMaxBlocks / most),
                           false,
                           0,
                           0,
                           0};
    cudaError_t error = cudaSuccess;
    for (int32_t first = 0; error == cudaSuccess && first < sizes.images; first += most) {
      const int32_t images = Min(sizes.images - first, most);
      resize.grid.first_image = first_image + first;
      resize.grid.first_row = 0;
      planner.resize = resize;
      error =
          queue.Run({kTensorCoresU8.name, IndirectPlanFunction(), dim3(1, 1, images), 1, &planner});
      PlannedWeightLaunch weights = {budget.limbs, planner.plans};
      const dim3 blocks = WeightBlocks(queue.gpu, shape.strips[0] + shape.strips[1], 1, images);
      if (error == cudaSuccess)
        error =
            queue.Run({kTensorCoresU8.name, PlannedWeightsFunction(), blocks, kThreads, &weights});
      if (error == cudaSuccess)
        error = LaunchBlocks(queue, launch, budget, images * launch.blocks_per_image);
      if (error == cudaSuccess) error = leftovers(planner.done, images);
    }
    resize.grid.first_image = first_image;
    return error;
  };
  return queue.WithScratch(carve(Carver()), std::ref(run));
}

void AppendFunctions(std::vector<const void*>& functions) {
  functions.insert(functions.end(),
                   {FewWeightsFunction(), ManyWeightsFunction(), IndirectPlanFunction(),
                    PlannedWeightsFunction(), TensorFunction(2), TensorFunction(3)});
}

}  // namespace

const BatchKernel kTensorBatches = {RunListed, RunIndirect, AppendFunctions};

bool FitsTensorCores(const ResizeCase& which) {
  const ResizeJob& job = which.job;
  if (!job.RoundsEachPass() || HasTorchTaps(job.columns.sampling) ||
      HasTorchTaps(job.rows.sampling))
    return false;
  if (which.indirect) return true;
  const TensorShape shape(job, job.reader.channels);
  return HasTensorOffsets(job) &&
         shape.SharedBytes(3) <= SharedBytesFor(which.gpu, which.writer, 1) &&
         shape.TableBytes(3) <= kTensorScratchBytes;
}

// short_filter_u8.cu is ahead on tiny calls, and where few taps enlarge or stay clear of the edges.
// A long list would take it many launches.
bool TensorCoresAreFaster(const ResizeCase& which) {
  const ResizeJob& job = which.job;
  if (which.indirect || job.rows_first || !job.reader.IsPacked() ||
      (!which.grid.strided && which.images > kJobsPerLaunch))
    return true;
  const Size size = job.target.size;
  const int32_t taps = which.MaxTaps();
  if (which.images * size.width * size.height < kMinTensorPixels) return taps > kMaxFilterTaps;
  const bool grows = job.columns.step <= 1 && job.rows.step <= 1;
  if (grows && !which.writer.planar) return taps > kMaxInterleavedShortTaps;
  return taps > kMaxShortTaps || !(grows || job.columns.origin < job.columns.begin);
}

size_t TensorScratchBytes(int64_t images, Size source, Size output) {
  // A strip has under 2 + 13 / 32 steps for each source pixel of its step, and a tile at least one
  // strip of each pass.
  const int64_t steps =
      (output.width + output.height) / 4 + (source.width + source.height) / 16 + 32;
  const int64_t tiles =
      int64_t{output.width / kBlockLines + 1} * (output.height / kStripOutputs + 4);
  const int64_t bytes = steps * 4 * kFragmentBytes + tiles * 4;
  return Min(images * bytes, 2 * kTensorScratchBytes);
}

}  // namespace twincv::internal::cuda
