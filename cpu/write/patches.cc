// Patches are written in the order in which they lie in the output, so its memory is filled from
// front to back. A patch's short rows are first gathered into one run for each plane, which the
// write stage normalises in whole vectors.

#include "cpu/write/patches.h"

#include <cstring>

#include "cpu/simd/rows.h"

namespace twincv::internal::cpu {
namespace {

constexpr int32_t kGatheredBytes = 16;  // Rows are copied in pieces of this size.
static_assert(kGatheredPatchValues + kGatheredBytes <= RunBuffer::kValueBytes);
static_assert(kPatchSlackBytes >= kSlackBytes);

class PatchWriter {
 public:
  PatchWriter(const PatchCall& call, const PatchJob& job, Workspace& workspace)
      : writer_(call.writer),
        type_(call.source_type),
        job_(job),
        workspace_(workspace),
        rows_(workspace.simd, writer_, kReader, patch_, workspace.write) {}

  void Write(int32_t column, int32_t row) {
    const auto [width, height] = job_.first.size;
    const Rect part = {column * width, row * height,
                       Clamp(job_.source.size.width - column * width, 0, width),
                       Clamp(job_.source.size.height - row * height, 0, height)};
    const bool gathers = part.size() == job_.first.size && type_ == DataType::kU8 &&
                         job_.first.row_pitch == int64_t{width} * writer_.PixelBytes() &&
                         width * height * writer_.step <= kGatheredPatchValues;
    const SampledRow run = gathers ? Gather(part) : SampledRow();
    for (int32_t repeat = 0; repeat < job_.repeats; ++repeat) {
      patch_ = job_.PatchAt(column, row, repeat);
      gathers ? rows_.Write(run, 0, 0, width * height) : WriteRows(part);
    }
  }

 private:
  static constexpr Reader kReader =
      MakeReader(PixelFormat::kRgb, DataType::kU8, {}, PixelFormat::kRgb);

  SampledRow RowAt(int32_t x, int32_t y) const {
    SampledRow row = {type_, !writer_.planar, {}};
    for (int p = 0; p < writer_.Planes(); ++p)
      row.planes[p] = writer_.At(job_.source, BytesOf(type_), p, x, y);
    return row;
  }

  SampledRow Gather(const Rect& part) const {
    SampledRow run = RowAt(part.x, part.y);
    const int32_t row_bytes = part.width * writer_.step;
    const int64_t pitch = job_.source.row_pitch;
    for (int p = 0; p < writer_.Planes(); ++p) {
      uint8_t* to = workspace_.runs[p].bytes;
      const uint8_t* from = std::exchange(run.planes[p], to);
      for (int32_t y = 0; y < part.height; ++y, from += pitch, to += row_bytes) {
        for (int32_t i = 0; i < row_bytes; i += kGatheredBytes)
          std::memcpy(to + i, from + i, kGatheredBytes);
      }
    }
    return run;
  }

  void WriteRows(const Rect& part) {
    for (int32_t y = 0; y < patch_.size.height; ++y) {
      const int32_t sampled = y < part.height ? part.width : 0;
      if (sampled > 0) rows_.Write(RowAt(part.x, part.y + y), 0, y, sampled);
      rows_.Pad(sampled, y, patch_.size.width - sampled);
    }
  }

  const Writer& writer_;
  const DataType type_;
  const PatchJob& job_;
  Workspace& workspace_;
  Target patch_ = {};  // Where rows_ writes.
  RowWriter rows_;
};

}  // namespace

void WritePatchBand(const PatchCall& call, const PatchJob& job, int32_t begin, int32_t end,
                    Workspace& workspace) {
  PatchWriter writer(call, job, workspace);
  const int32_t block = job.block;
  const int32_t pixels = block * job.first.size.height;
  for (int32_t down = begin / pixels; down < end / pixels; ++down) {
    for (int32_t left = 0; left < job.grid.width; left += block) {
      for (int32_t i = 0; i < block * block; ++i)
        writer.Write(left + i % block, down * block + i / block);
    }
  }
}

void WriteMaskBand(const MaskJob& job, int32_t begin, int32_t end) {
  const int64_t pitch = int64_t{job.size.width} * job.value_bytes;
  const int32_t ones_end = Clamp(job.ones.height, begin, end);
  for (int32_t x = 0; begin < ones_end && x < job.size.width; ++x) job.Write(x, begin);
  const bool streams = pitch * job.size.height >= kStreamedMaskBytes;
  for (int32_t y = begin + 1; y < ones_end; ++y) {
    uint8_t* row = job.data + y * pitch;
    if (streams) {
      StreamBytes(job.data + begin * pitch, pitch, row);
    } else {
      std::memcpy(row, job.data + begin * pitch, pitch);
    }
  }
  if (streams) FinishStreaming();
  std::memset(job.data + ones_end * pitch, 0, (end - ones_end) * pitch);
}

}  // namespace twincv::internal::cpu
