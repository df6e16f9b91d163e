// The work for one batch of a processor, as steps that know sizes but no addresses.

#ifndef TWINCV_CV_PROCESSORS_PROGRAM_H_
#define TWINCV_CV_PROCESSORS_PROGRAM_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "common/jobs/patches.h"
#include "cv/context_state.h"
#include "cv/processors/values.h"
#include "twincv/processor.h"

namespace twincv::internal {

struct ProcessorState {
  static const ProcessorState* Of(const Processor& processor);  // Null if it is empty.

  const ProcessorRow* row;
  ProcessorOptions options;  // With its pipeline.
  Settings settings;
  std::shared_ptr<const Settings> initial;  // Before Processor::With.
  std::vector<std::string> ignored;
  // By default, then where plain pixels become floats, and then any with the "high_res_"
  // statistics.
  std::vector<Values> values;
};

inline constexpr int32_t kNone = -1;

// An RGB image in scratch memory, which one step writes and later ones read.
struct KeptImage {
  Target LaidOutAt(uint8_t* data) const {
    const int64_t row_pitch =
        DivideRoundingUp<int64_t>(int64_t{size.width} * (planar ? 1 : 3), 16) * 16 * BytesOf(type);
    return {data, row_pitch, planar ? row_pitch * size.height : 0, size};
  }
  int64_t Bytes() const { return LaidOutAt(nullptr).row_pitch * size.height * (planar ? 3 : 1); }

  int32_t image;  // That it was made from.
  int32_t level;  // How many other kept images lie between the two.
  Size size;
  DataType type;
  bool planar;
};

// A place in a feature's memory.
struct Place {
  int32_t feature;
  int64_t offset;  // In bytes.
};

struct Stage {
  Writer writer;
  PixelFormat channels;
  Interpolation interpolation;
};

struct ResizeStep {
  int32_t image;
  int32_t source;  // A kept image, or kNone for the image itself.
  int32_t kept;    // What it writes, or kNone for dense planes of `size` at `place`.
  int32_t stage;
  Placement placement;
  Place place;
  Size size;
};

struct PatchStep {
  int32_t image;
  int32_t source;  // A kept image.
  int32_t stage;
  Place place;
  PatchJob job;  // Without its source and its address.
};

struct MaskStep {
  Place place;
  MaskJob job;
};

struct Program {
  std::shared_ptr<const ProcessorState> processor;
  std::vector<Size> sizes;
  DataType type;  // Of the images.
  std::vector<Feature> features;
  std::vector<Stage> stages;
  std::vector<KeptImage> kept;
  std::vector<ResizeStep> resizes;  // These two are in the order of their images.
  std::vector<PatchStep> patches;
  std::vector<MaskStep> masks;
};

// With a `host`, images may also be in its memory.
Status RunProgram(const Program& program, ContextState& state, Backend* host,
                  const ImageBatch& images, Span<void* const> outputs);

}  // namespace twincv::internal

#endif  // TWINCV_CV_PROCESSORS_PROGRAM_H_
