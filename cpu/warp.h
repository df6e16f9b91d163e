// Warps a band of one image's rows on one thread.

#ifndef TWINCV_CPU_WARP_H_
#define TWINCV_CPU_WARP_H_

#include <cstdint>

#include "common/warp.h"
#include "cpu/locate.h"
#include "cpu/read.h"
#include "cpu/write.h"

namespace twincv::internal::cpu {

struct WarpScratch {
  LocateScratch locate;
  FloatPlane positions[2];
  FloatPlane background[kMaxChannels];
  FloatPlane sampled[kMaxChannels];
  FloatPlane edges[kMaxChannels];
  PointRun run;
  RunBuffer read;
  alignas(kVectorBytes) uint8_t staged[kStagedBytes + size_t{2} * kSlackBytes];
};

// Output rows in [begin, end).
void WarpBand(const RowKernels& kernels, const WarpStages& stages, const WarpJob& job,
              int32_t begin, int32_t end, ReadScratch& read, WriteScratch& write,
              WarpScratch& scratch);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_WARP_H_
