#include "cuda/resize/tensor_cores/weights.h"

#include <cstdint>

#include "cuda/resize/indirect.cuh"

namespace twincv::internal::cuda {
namespace {

static_assert(sizeof(ListedWeightLaunch<kManyTensorPlans>) <= 32764,
              "The most that a launch takes.");

// Writes column `n` of a strip's matrices. kLanes lanes share it, and take its taps in turn.
template <int kLanes>
__device__ __forceinline__ void WriteColumn(const Axis& axis, bool is_empty, int32_t strip, int n,
                                            int steps, int limbs, uint8_t* fragments,
                                            Reach* strip_reach) {
  const int lane = threadIdx.x % kLanes;
  uint8_t* column = fragments + n * kStepPixels;
  for (int i = lane; i < 2 * steps * limbs; i += kLanes)
    reinterpret_cast<uint4*>(column + i / 2 * kFragmentBytes)[i % 2] = {};
  const bool is_last = lane == 0 && n == kStripOutputs - 1;
  if (is_empty) {
    if (is_last) *strip_reach = {};
    return;
  }
  __syncwarp();
  // Padding takes the nearest window, so that reaches never fall from one strip to the next.
  const bool copies = axis.sampling == Sampling::kUnchanged;
  const auto filter_of = [&](int output) {
    const int32_t resized =
        Clamp(strip * kStripOutputs + output, axis.begin, axis.end - 1) - axis.origin;
    PlacedFilter filter(axis, resized);
    if (copies) filter.reach = {resized, resized + 1};
    return filter;
  };
  // The columns are in this order so that a thread's two results lie 4 outputs apart.
  const PlacedFilter filter = filter_of(n % 2 * 4 + n / 2);
  const Reach reach = filter.reach;
  const int32_t first = axis.source_begin + filter_of(0).reach.first;
  if (is_last) *strip_reach = {first, axis.source_begin + reach.end};

  const auto value_at = [&](int32_t index) {
    return copies ? 1 : FilterValue(axis.sampling, filter.centre, filter.narrowing, index);
  };
  double total = 0;
  for (int32_t tap = 0, taps = MaxTaps(axis); tap < taps; tap += kLanes) {
    const int32_t index = reach.first + tap + lane;
    const double value = index < reach.end ? value_at(index) : 0;
#pragma unroll
    for (int i = 0; i < kLanes; ++i) total += __shfl_sync(kAllLanes, value, i, kLanes);
  }
  for (int32_t index = reach.first + lane; index < reach.end; index += kLanes) {
    const int32_t weight =
        RoundFilterWeight(value_at(index) / FilterDivisor(total), axis.weight_bits);
    const uint32_t pixel = axis.source_begin + index - (first & -kLoadAlignment);
    // A lane of the matrix instruction holds pixels 4t to 4t + 3 of a step, and then those 16 on.
    uint8_t* byte = column + pixel / kStepPixels * limbs * kFragmentBytes + pixel % 16 / 4 * 8 +
                    pixel % kStepPixels / 16 * 4 + pixel % 4;
    for (int limb = 0; limb < limbs; ++limb)
      byte[limb * kFragmentBytes] = weight >> 8 * (limbs - 1 - limb);
  }
}

// A warp takes a strip or, where the grid has a block for each, one column.
__device__ void WriteTable(const TensorPlan& plan, int limbs) {
  static_assert(kTensorWarps == kStripOutputs);
  const ResizeJob& job = plan.job;
  const TensorShape& shape = plan.shape;
  const bool is_empty = job.columns.begin == job.columns.end || job.rows.begin == job.rows.end;
  const int32_t strips = shape.strips[0] + shape.strips[1];
  const auto write = [&]<int kLanes>(int32_t index) {
    const int pass = index < shape.strips[0] ? 0 : 1;
    const int32_t strip = index - pass * shape.strips[0];
    const Axis axis = PassAxis(job, pass);
    WriteColumn<kLanes>(
        axis, is_empty, strip, threadIdx.x / kLanes % kStripOutputs, shape.steps[pass], limbs,
        plan.table + shape.PassOffset(pass, limbs) + int64_t{strip} * shape.StripBytes(pass, limbs),
        reinterpret_cast<Reach*>(plan.table + shape.PassOffset(2, limbs)) + index);
  };
  if (static_cast<int32_t>(gridDim.x) >= strips) {
    if (static_cast<int32_t>(blockIdx.x) < strips) write.operator()<kWarpSize>(blockIdx.x);
    return;
  }
  for (int32_t index = blockIdx.x * kTensorWarps + threadIdx.x / kWarpSize; index < strips;
       index += gridDim.x * kTensorWarps)
    write.operator()<kWarpSize / kStripOutputs>(index);
}

template <int kCapacity>
__global__ void __launch_bounds__(kTensorWarps* kWarpSize)
    WriteListedWeights(const __grid_constant__ ListedWeightLaunch<kCapacity> launch) {
  const TensorPlan& plan = launch.listed[blockIdx.z];
  const int32_t index = launch.first_plan + blockIdx.z;
  if (blockIdx.x == gridDim.x - 1) {
    CopyPlan(plan, launch.plans[index]);
    for (int32_t tile = threadIdx.x; launch.owners != nullptr && tile < plan.shape.tiles;
         tile += blockDim.x)
      launch.owners[plan.first_tile + tile] = index;
  }
  WriteTable(plan, launch.limbs);
}

__global__ void __launch_bounds__(1)
    PlanIndirect(const __grid_constant__ IndirectPlanLaunch launch) {
  TensorPlan plan = {};
  LowerIndirect(launch.resize, &plan.job);
  plan.job.reader = launch.resize.reader;
  plan.table = launch.tables + blockIdx.z * launch.table_bytes;
  bool done = plan.job.arithmetic == Arithmetic::kSkipped;
  if (!done) {
    TensorShape shape(plan.job, plan.job.reader.channels);
    done = HasTensorOffsets(plan.job) &&
           shape.SharedBytes(launch.budget.limbs) <= launch.budget.shared_bytes &&
           shape.TableBytes(launch.budget.limbs) <= launch.table_bytes;
    if (done) shape.Fit(plan.job, launch.budget);
    if (done) plan.shape = shape;
  }
  launch.done[blockIdx.z] = done;
  // CopyPlan also reads the padding between members, which an assignment need not write. The
  // barrier keeps the compiler from dropping these zeros.
  memset(static_cast<void*>(&launch.plans[blockIdx.z]), 0, sizeof(TensorPlan));
  __syncthreads();
  launch.plans[blockIdx.z] = plan;
}

__global__ void __launch_bounds__(kTensorWarps* kWarpSize)
    WritePlannedWeights(const __grid_constant__ PlannedWeightLaunch launch) {
#pragma nv_diag_suppress static_var_with_dynamic_init  // It is written before it is read.
  __shared__ TensorPlan plan;
  CopyPlan(launch.plans[blockIdx.z], plan);
  __syncthreads();
  WriteTable(plan, launch.limbs);
}

}  // namespace

const void* FewWeightsFunction() {
  return reinterpret_cast<const void*>(WriteListedWeights<kFewTensorPlans>);
}
const void* ManyWeightsFunction() {
  return reinterpret_cast<const void*>(WriteListedWeights<kManyTensorPlans>);
}
const void* IndirectPlanFunction() { return reinterpret_cast<const void*>(PlanIndirect); }
const void* PlannedWeightsFunction() { return reinterpret_cast<const void*>(WritePlannedWeights); }

}  // namespace twincv::internal::cuda
