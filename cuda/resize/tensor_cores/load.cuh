// The read stage of tensor_cores_u8.cu: brings a rectangle of the source into shared memory, as a
// block of lines for each channel. Alignment, the view's edges and colour conversion end here.
//
// A thread takes 4x4 pixels: it loads whole words of four rows, and sorts their bytes into a word
// for each channel and row. The few columns whose words could reach outside the view are read a
// pixel at a time.

#ifndef TWINCV_CUDA_RESIZE_TENSOR_CORES_LOAD_CUH_
#define TWINCV_CUDA_RESIZE_TENSOR_CORES_LOAD_CUH_

#include <cstdint>

#include "cuda/convert/quad.cuh"
#include "cuda/device/instructions.cuh"
#include "cuda/device/shared_address.cuh"
#include "cuda/resize/tensor_cores/plan.h"

namespace twincv::internal::cuda {

// How a job's source is read.
struct SourceFormat {
  enum class Kind : uint8_t {
    kStep1,
    kStep2,
    kStep3,
    kStep4,
    kPlanar,
    kPackedYuv,
    kPairedYuv,
    kPlanarYuv,
    kMaskedPairedYuv,
    kMaskedPlanarYuv,
    kFullYuv,
    kStep3ToGray,
    kPlanarToGray,
    kOther
  };

  SourceFormat() = default;
  __device__ explicit SourceFormat(const ResizeJob& job) {
    using enum Kind;
    const Reader& reader = job.reader;
    const int step = reader.components[0].step;
    const bool planar =
        reader.inputs == 3 && reader.components[1].plane != reader.components[2].plane;
    if (reader.conversion == Conversion::kNone) {
      kind = planar      ? kPlanar
             : step == 1 ? kStep1
             : step == 2 ? kStep2
             : step == 3 ? kStep3
                         : kStep4;
    } else if (reader.conversion == Conversion::kYuvToRgb) {
      kind = planar ? kPlanarYuv : step == 1 ? kPairedYuv : kPackedYuv;
    } else if (reader.conversion == Conversion::kMaskedYuvToRgb) {
      kind = reader.components[1].shift_x == 0 ? kFullYuv
             : planar                          ? kMaskedPlanarYuv
             : step == 1                       ? kMaskedPairedYuv
                                               : kOther;
    } else {
      kind = reader.conversion != Conversion::kRgbToGray || step == 4 ? kOther
             : planar                                                 ? kPlanarToGray
                                                                      : kStep3ToGray;
    }
    // A word of planar chroma covers eight pixels, and may start halfway through one in memory.
    const bool has_half_words = kind == kPlanarYuv || kind == kMaskedPlanarYuv;
    uint32_t low_bits = has_half_words ? 1 : 0;
    for (int p = 0; p < 3; ++p)
      low_bits |= reinterpret_cast<uintptr_t>(job.source.planes[p]) | job.source.pitches[p];
    const int32_t margin = low_bits % 4 == 0 ? 0 : has_half_words ? 12 : 4;
    whole_words = {margin, kind == kOther ? 0 : (job.source.row_bytes[0] / step - margin) & -4};
  }

  Kind kind;
  Reach whole_words;  // The columns in which no word reaches outside the view.
};

// The source pixels of one block of lines, and where they go. One thread fills it in for all.
struct alignas(16) SourcePart {
  // `along` is the pixels of each line. Lines start at a multiple of 16 pixels, and so does `top`.
  __device__ void Set(const SourceFormat& format, Reach along, Reach lines, int32_t top) {
    const Reach block = {Max(top, lines.first), Min(top + kBlockLines, lines.end)};
    const int32_t start = along.first & -kLoadAlignment;
    columns = turned ? block : along;
    rows = turned ? along : block;
    origin = first_line - top / 4 * pitch - start;
    quads = {Max(columns.first & -4, format.whole_words.first),
             Min((columns.end + 3) & -4, format.whole_words.end)};
    if (quads.count() <= 0) quads = {0, 0};
    has_edges = quads.first > columns.first || quads.end < columns.end;
    across = quads.count() / 4;
    reciprocal = __frcp_rn(static_cast<float>(across));
    first_row = rows.first & -4;
    last_row = rows.end - 1;
    last_prefetched = turned ? last_row : lines.end - 1;
    count = rows.count() > 0 ? across * ((rows.end - first_row + 3) >> 2) : 0;
    taken = 0;
  }

  // Of the first plane's value.
  __device__ SharedAddress At(uint32_t x, uint32_t y) const {
    const uint32_t line = turned ? x : y;
    return origin + line % 4 * GroupBytes(pitch) + line / 4 * pitch + (turned ? y : x);
  }

  // The first of 32 squares of 4x4 pixels that no warp has taken yet. Every lane calls this.
  __device__ __forceinline__ uint32_t Take() {
    uint32_t first = 0;
    if (threadIdx.x % kWarpSize == 0) first = atomicInc(&taken, UINT32_MAX) * kWarpSize;
    return __shfl_sync(kAllLanes, first, 0);
  }

  Reach quads;  // The columns that are read four at a time.
  int32_t first_row;
  int32_t last_row;
  uint32_t across;  // Squares in a row,
  uint32_t count;   // and in all.
  float reciprocal;
  SharedAddress first_line;
  SharedAddress origin;  // Where the image's first pixel would go.
  int32_t pitch;
  int32_t last_prefetched;
  bool turned;  // Whether lines are the source's columns.
  bool has_edges;
  Reach columns;
  Reach rows;
  alignas(16) uint32_t
      taken;  // In warps. It lies apart, so that no vector load of the others races with it.
};

// The words under kWords * 4 bytes that may start anywhere.
template <int kWords>
struct UnalignedWords {
  __device__ __forceinline__ void Load(const uint8_t* bytes) {
    const auto address = reinterpret_cast<uintptr_t>(bytes);
    const auto* from = reinterpret_cast<const uint32_t*>(address & ~uintptr_t{3});
    shift = 8 * static_cast<uint32_t>(address);
#pragma unroll
    for (int w = 0; w < kWords; ++w) words[w] = __ldg(from + w);
    words[kWords] = address % 4 != 0 ? __ldg(from + kWords) : 0;
  }

  __device__ __forceinline__ uint32_t operator[](int w) const {
    return __funnelshift_r(words[w], words[w + 1], shift);
  }

  uint32_t words[kWords + 1];
  uint32_t shift;
};

// One plane of the source, for a thread.
struct SourcePlane {
  __device__ SourcePlane(const Source& source, int plane)
      : top(source.planes[plane]), pitch(static_cast<int32_t>(source.pitches[plane])) {}

  __device__ __forceinline__ const uint8_t* At(uint32_t byte, int32_t y) const {
    return RowAt(top + byte, y, pitch);
  }

  const uint8_t* top;
  int32_t pitch;
};

// Each of the next classes reads one kind of format. Load starts to read four pixels of a row, and
// Components gives a word for each of the reader's components. For YUV those are Y, and U V U V.

template <int kStep>
class PackedQuads {
 public:
  static constexpr int kComponents = kStep;
  using Loaded = UnalignedWords<kStep>;

  __device__ explicit PackedQuads(const ResizeJob& job)
      : plane_(job.source, 0), first_(job.reader.components[0].offset) {}

  __device__ __forceinline__ void Load(int32_t x, int32_t y, Loaded& row) const {
    row.Load(plane_.At(x * kStep, y));
  }
  __device__ __forceinline__ void Prefetch(int32_t x, int32_t y) const {
    PrefetchLine(plane_.At(x * kStep, y));
  }

  __device__ __forceinline__ void Components(const Loaded& row, uint32_t* out) const {
    if constexpr (kStep == 1) {
      out[0] = row[0];
    } else if constexpr (kStep == 2) {
      const uint32_t selector = first_ == 0 ? 0x6420 : 0x7531;
      out[0] = Permute(row[0], row[1], selector);
      out[1] = Permute(row[0], row[1], selector ^ 0x1111);
    } else if constexpr (kStep == 3) {
      const uint32_t words[3] = {row[0], row[1], row[2]};
      const bool is_rgb = first_ == 0;
      out[0] = Permute(Permute(words[0], words[1], is_rgb ? 0x0630 : 0x0052), words[2],
                       is_rgb ? 0x5210 : 0x7410);
      out[1] = Permute(Permute(words[0], words[1], 0x0741), words[2], 0x6210);
      out[2] = Permute(Permute(words[0], words[1], is_rgb ? 0x0052 : 0x0630), words[2],
                       is_rgb ? 0x7410 : 0x5210);
    } else {
#pragma unroll
      for (int w = 0; w < 4; ++w) out[w] = first_ == 0 ? row[w] : Permute(row[w], 0, 0x3012);
      TransposeBytes(out);
    }
  }

 private:
  SourcePlane plane_;
  int first_;  // The offset of the first component in a pixel.
};

class PlanarQuads {
 public:
  static constexpr int kComponents = 3;
  struct Loaded {
    UnalignedWords<1> planes[3];
  };

  __device__ explicit PlanarQuads(const ResizeJob& job)
      : planes_{{job.source, job.reader.components[0].plane},
                {job.source, 1},
                {job.source, job.reader.components[2].plane}} {}

  __device__ __forceinline__ void Load(int32_t x, int32_t y, Loaded& row) const {
#pragma unroll
    for (int c = 0; c < 3; ++c) row.planes[c].Load(planes_[c].At(x, y));
  }
  __device__ __forceinline__ void Prefetch(int32_t x, int32_t y) const {
#pragma unroll
    for (const SourcePlane& plane : planes_) PrefetchLine(plane.At(x, y));
  }
  __device__ __forceinline__ void Components(const Loaded& row, uint32_t* out) const {
#pragma unroll
    for (int c = 0; c < 3; ++c) out[c] = row.planes[c][0];
  }

 private:
  SourcePlane planes_[3];
};

// 4:2:0 with U and V in one plane, or that or 4:2:2 with them in two.
template <bool kPaired>
class SubsampledQuads {
 public:
  static constexpr int kComponents = 2;
  struct Loaded {
    UnalignedWords<1> luma;
    UnalignedWords<1> chroma[kPaired ? 1 : 2];
  };

  __device__ explicit SubsampledQuads(const ResizeJob& job)
      : luma_(job.source, 0),
        chroma_{{job.source, job.reader.components[1].plane},
                {job.source, job.reader.components[2].plane}},
        selector_(!kPaired                               ? 0x5140
                  : job.reader.components[1].offset == 0 ? 0x3210
                                                         : 0x2301),
        shift_y_(kPaired ? 1 : job.reader.components[1].shift_y) {}

  __device__ __forceinline__ void Load(int32_t x, int32_t y, Loaded& row) const {
    row.luma.Load(luma_.At(x, y));
#pragma unroll
    for (int c = 0; c < (kPaired ? 1 : 2); ++c)
      row.chroma[c].Load(chroma_[c].At(kPaired ? x : x >> 1, y >> shift_y_));
  }
  __device__ __forceinline__ void Prefetch(int32_t x, int32_t y) const {
    PrefetchLine(luma_.At(x, y));
    PrefetchLine(chroma_[y & 1].At(kPaired ? x : x >> 1, y >> shift_y_));
  }
  __device__ __forceinline__ void Components(const Loaded& row, uint32_t* out) const {
    out[0] = row.luma[0];
    out[1] = Permute(row.chroma[0][0], row.chroma[kPaired ? 0 : 1][0], selector_);
  }

 private:
  SourcePlane luma_;
  SourcePlane chroma_[2];
  uint32_t selector_;
  int shift_y_;
};

// Warps take squares as they come, so those that have had no second pass to do take more.
template <typename Quads, Conversion kConversion>
__device__ __forceinline__ void LoadQuads(const ResizeJob& job, SourcePart& shared_part,
                                          uint32_t first) {
  constexpr int kPlanes = kConversion == Conversion::kNone        ? Quads::kComponents
                          : kConversion == Conversion::kRgbToGray ? 1
                                                                  : 3;
  const Quads source(job);
  const int planes = kPlanes % 2 == 0 ? job.reader.channels : kPlanes;  // Alpha may be dropped.
  const SourcePart part = shared_part;
#pragma unroll 1
  do {
    const uint32_t index = Min(first + threadIdx.x % kWarpSize, part.count - 1);
    const auto down = static_cast<uint32_t>((static_cast<float>(index) + 0.5f) * part.reciprocal);
    const int32_t x = part.quads.first + 4 * (index - down * part.across);
    const int32_t y = part.first_row + 4 * down;
    typename Quads::Loaded loaded[4];
#pragma unroll
    for (int r = 0; r < 4; ++r) source.Load(x, r == 0 ? y : Min(y + r, part.last_row), loaded[r]);
    // Neighbouring threads share cache lines, so each prefetches a different row of the next block.
    source.Prefetch(x, Min<int32_t>(y + kBlockLines + index % 4, part.last_prefetched));
    const bool is_own = first + threadIdx.x % kWarpSize < part.count;
    first = shared_part.Take();
    uint32_t words[kPlanes][4];
#pragma unroll
    for (int r = 0; r < 4; ++r) {
      uint32_t components[Max(Quads::kComponents, 3)];
      source.Components(loaded[r], components);
      if constexpr (kConversion != Conversion::kNone) {
        const Quad converted =
            ConvertWords<kConversion, Quads::kComponents == 2>(job.reader.yuv, components);
#pragma unroll
        for (int p = 0; p < kPlanes; ++p) components[p] = converted.words[p];
      }
#pragma unroll
      for (int p = 0; p < kPlanes; ++p) words[p][r] = components[p];
    }
    const SharedAddress out = part.At(x & -4, y & -4);
    if (part.turned) {
#pragma unroll
      for (int p = 0; p < kPlanes; ++p) TransposeBytes(words[p]);
    }
#pragma unroll
    for (int i = 0; i < 4 * kPlanes; ++i) {
      if (is_own && i / 4 < planes)
        SharedAt<uint32_t>(out + i * GroupBytes(part.pitch)) = words[i / 4][i % 4];
    }
  } while (first < part.count);
}

// Takes the part's other columns, from the last warp down.
__device__ __forceinline__ void LoadPixels(const ResizeJob& job, const SourcePart& part) {
  const Reach quads = part.quads;
  const Reader& reader = job.reader;
  const int32_t before = Clamp(quads.first - part.columns.first, 0, part.columns.count());
  const int32_t after = Max(quads.end, part.columns.first + before);
  const uint32_t across = before + Max(part.columns.end - after, 0);
#pragma unroll 1
  for (uint32_t index = kTensorWarps * kWarpSize - 1 - threadIdx.x;
       index < across * part.rows.count(); index += kTensorWarps * kWarpSize) {
    const int32_t column = index % across;
    const int32_t x = column < before ? part.columns.first + column : after + column - before;
    const int32_t y = part.rows.first + index / across;
    Pixel pixel = {};
#pragma unroll
    for (int c = 0; c < kMaxChannels; ++c) {
      if (c >= reader.inputs) continue;
      pixel.channel[c] = reader.source_type == DataType::kU8
                             ? job.source.At<uint8_t>(reader.components[c], x, y)
                             : job.source.At<uint16_t>(reader.components[c], x, y);
    }
    pixel = Convert(reader.conversion, reader.yuv, pixel);
#pragma unroll
    for (int c = 0; c < kMaxChannels; ++c) {
      if (c < reader.channels)
        SharedAt<uint8_t>(part.At(x, y) + c * BlockBytes(part.pitch)) = pixel.channel[c];
    }
  }
}

// Every thread calls this.
__device__ __forceinline__ void LoadSource(const ResizeJob& job, const SourceFormat& format,
                                           SourcePart& part) {
  using enum SourceFormat::Kind;
  using enum Conversion;
  if (part.has_edges) LoadPixels(job, part);
  const uint32_t first = part.Take();
  if (first >= part.count) return;
  switch (format.kind) {
    case kStep1:
      LoadQuads<PackedQuads<1>, kNone>(job, part, first);
      break;
    case kStep2:
      LoadQuads<PackedQuads<2>, kNone>(job, part, first);
      break;
    case kStep3:
      LoadQuads<PackedQuads<3>, kNone>(job, part, first);
      break;
    case kStep4:
      LoadQuads<PackedQuads<4>, kNone>(job, part, first);
      break;
    case kPlanar:
      LoadQuads<PlanarQuads, kNone>(job, part, first);
      break;
    case kPackedYuv:
      LoadQuads<PackedQuads<2>, kYuvToRgb>(job, part, first);
      break;
    case kPairedYuv:
      LoadQuads<SubsampledQuads<true>, kYuvToRgb>(job, part, first);
      break;
    case kPlanarYuv:
      LoadQuads<SubsampledQuads<false>, kYuvToRgb>(job, part, first);
      break;
    case kMaskedPairedYuv:
      LoadQuads<SubsampledQuads<true>, kMaskedYuvToRgb>(job, part, first);
      break;
    case kMaskedPlanarYuv:
      LoadQuads<SubsampledQuads<false>, kMaskedYuvToRgb>(job, part, first);
      break;
    case kFullYuv:
      LoadQuads<PlanarQuads, kMaskedYuvToRgb>(job, part, first);
      break;
    case kStep3ToGray:
      LoadQuads<PackedQuads<3>, kRgbToGray>(job, part, first);
      break;
    case kPlanarToGray:
      LoadQuads<PlanarQuads, kRgbToGray>(job, part, first);
      break;
    case kOther:
      break;
  }
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_TENSOR_CORES_LOAD_CUH_
