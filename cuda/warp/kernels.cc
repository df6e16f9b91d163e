#include "cuda/warp/kernels.h"

namespace twincv::internal::cuda {

extern const WarpKernel kSharedU8Warp, kGlobalU8Warp, kConvertedU8Warp, kPacked16And32BitWarp,
    kGeneralWarp;

namespace {

constexpr const WarpKernel* kTable[] = {
    &kSharedU8Warp, &kGlobalU8Warp, &kConvertedU8Warp, &kPacked16And32BitWarp, &kGeneralWarp,
};

}  // namespace

Span<const WarpKernel* const> WarpKernels() { return kTable; }

const WarpKernel& ChooseKernel(const KernelChooser& chooser, const WarpCase& which) {
  return chooser.Choose(kTable, which);
}

bool WarpCase::IsPacked() const {
  return stages.reader.IsPacked() && (step() == 1 ? stages.reader.channels == 1 : step() >= 3);
}

int WarpCase::SampledChannel(int output_channel) const {
  const int from = stages.reader.output_channel_from[output_channel];
  return IsPacked() ? stages.reader.components[from].offset : from;
}

void PrepareBytes(WarpLaunch& launch) {
  const WarpCase which = {launch.stages, {}};
  const Writer& writer = launch.stages.writer;
  for (int c = writer.channels - 1; c >= 0; --c) {
    launch.slots[which.SampledChannel(c)] = writer.planar ? c * kTileColumns : c;
    launch.background.channel[which.SampledChannel(c)] = writer.fill[c];
  }
  for (int k = writer.channels; k < kMaxChannels; ++k) launch.slots[k] = launch.slots[0];
}

void PrepareValues(WarpLaunch& launch) {
  const auto& [reader, interpolation, background, writer] = launch.stages;
  Writer planes = writer;
  planes.planar = true;
  const Target bits = {
      reinterpret_cast<uint8_t*>(launch.background.channel), 0, sizeof(int32_t), {}};
  for (int c = 0; c < writer.channels; ++c) {
    WriteValue(planes, bits, c, 0, 0,
               RoundToDepth(reader.depth, background.channel[reader.output_channel_from[c]]));
  }
}

Tiling PatchTiling(const WarpLaunch& launch, Size size, int32_t most_rows, int rows_at_once) {
  return {DivideRoundingUp(size.width, kTileColumns), kTileColumns, most_rows,
          rows_at_once * (kWarpSize >> launch.patch_bits), kWindowTilesPerMultiprocessor};
}

}  // namespace twincv::internal::cuda
