// What a backend is given to cut resized images into patches, and to write masks.

#ifndef TWINCV_COMMON_JOBS_PATCHES_H_
#define TWINCV_COMMON_JOBS_PATCHES_H_

#include <cstdint>

#include "common/jobs/jobs.h"
#include "common/math/write.h"

namespace twincv::internal {

// A source's rows may be overread by this much.
inline constexpr int64_t kPatchSlackBytes = 512;
inline constexpr int32_t kMaxPatchHeight = 512;

// One image as a grid of patches. Each is written as a small image of its own.
struct PatchJob {
  // The patch at a column and a row of the grid. Patches come in square blocks, which follow one
  // another row by row, as do the patches inside a block.
  TWINCV_HD int64_t PlaceOf(int32_t column, int32_t row) const {
    return (int64_t{row / block} * grid.width + row % block) * block +
           column / block * block * block + column % block;
  }

  TWINCV_HD Target PatchAt(int32_t column, int32_t row, int32_t repeat) const {
    Target patch = first;
    patch.data += PlaceOf(column, row) * patch_pitch + repeat * repeat_pitch;
    return patch;
  }

  // Laid out as the writer lays out an image, with the call's source type. The part of the grid
  // that lies beyond its right or lower edge is padding.
  Target source;
  Target first;  // The first patch.
  Size grid;
  int32_t block;         // Divides both sides of the grid.
  int32_t repeats;       // Every patch is written this many times,
  int64_t repeat_pitch;  // so many bytes apart.
  int64_t patch_pitch;

  TWINCV_HD void Advance(int64_t source_bytes, int64_t target_bytes) {
    source.data += source_bytes;
    first.data += target_bytes;
  }
};

struct PatchCall {
  Writer writer;         // Of three channels.
  DataType source_type;  // kU8 or kF32.
  Jobs<PatchJob> jobs;   // Never strided.
};

// The definition, for the value at (x, y) of a patch.
TWINCV_HD_COLD void WritePatchValue(const Writer& writer, DataType source_type, const PatchJob& job,
                                    int32_t column, int32_t row, int channel, int32_t x,
                                    int32_t y) {
  const int32_t source_x = column * job.first.size.width + x;
  const int32_t source_y = row * job.first.size.height + y;
  const bool pads = source_x >= job.source.size.width || source_y >= job.source.size.height;
  for (int32_t repeat = 0; repeat < job.repeats; ++repeat) {
    const Target patch = job.PatchAt(column, row, repeat);
    if (pads) {
      StoreValue(writer, patch, channel, x, y, writer.padding[channel]);
      continue;
    }
    const uint8_t* from = writer.At(job.source, BytesOf(source_type), channel, source_x, source_y);
    WriteValue(writer, patch, channel, x, y,
               source_type == DataType::kU8 ? static_cast<float>(*from) : Load<float>(from));
  }
}

// Dense rows of unsigned integers: 1 in a rectangle at the top left, and 0 elsewhere.
struct MaskJob {
  TWINCV_HD void Write(int32_t x, int32_t y) const {
    const uint8_t value = x < ones.width && y < ones.height ? 1 : 0;
    const int64_t index = int64_t{y} * size.width + x;
    if (value_bytes == 1) data[index] = value;
    if (value_bytes == 2) reinterpret_cast<uint16_t*>(data)[index] = value;
    if (value_bytes == 4) reinterpret_cast<uint32_t*>(data)[index] = value;
    if (value_bytes == 8) reinterpret_cast<uint64_t*>(data)[index] = value;
  }

  uint8_t* data;  // Aligned for the values.
  Size size;
  Size ones;
  int32_t value_bytes;

  TWINCV_HD void Advance(int64_t /*source_bytes*/, int64_t target_bytes) { data += target_bytes; }
};

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_JOBS_PATCHES_H_
