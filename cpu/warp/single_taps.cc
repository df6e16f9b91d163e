#ifndef HWY_TARGET_INCLUDE
#include "cpu/warp/single_taps.h"

#include <limits>

#define HWY_TARGET_INCLUDE "cpu/warp/single_taps.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

// Split, lane by lane.
void SplitRun(const FloatPlane& positions, int taps, int32_t count, int32_t* pixels,
              float* fractions) {
  const Floats d;
  const auto farthest = hn::Set(d, kFarthest);
  for (int32_t i = 0; i < count; i += kFloats) {
    auto position = hn::Load(d, positions.at + i);
    position = hn::IfThenElse(hn::Gt(position, hn::Neg(farthest)), hn::Min(position, farthest),
                              hn::Neg(farthest));
    const auto pixel = taps == 1 ? hn::Round(position) : hn::Floor(position);
    hn::Store(hn::ConvertInRangeTo(Ints(), pixel), Ints(), pixels + i);
    hn::Store(hn::Sub(position, pixel), d, fractions + i);
  }
}

// BorderIndex, lane by lane. Indices stay below 2^23, so a quotient of floats is off by one at
// most. Where the border has a background, any index inside will do.
void FoldRun(Border border, int32_t length, const int32_t* pixels, int32_t tap, int32_t count,
             int32_t* indices) {
  const Ints d;
  const int32_t mirror = border == Border::kReflect ? 2 * length - 1 : 2 * length - 2;
  const int32_t cycle = border == Border::kWrap      ? length
                        : border == Border::kReflect ? 2 * length
                                                     : Max(mirror, 1);
  const auto period = hn::Set(d, cycle);
  const auto reciprocal = hn::Set(Floats(), 1 / static_cast<float>(cycle));
  const auto last = hn::Set(d, length - 1);
  for (int32_t i = 0; i < count; i += kFloats) {
    auto index = hn::Add(hn::Load(d, pixels + i), hn::Set(d, tap));
    if (border == Border::kReplicate || HasBackground(border)) {
      index = hn::Min(hn::Max(index, hn::Zero(d)), last);
    } else {
      const auto cycles =
          hn::ConvertInRangeTo(d, hn::Floor(hn::Mul(hn::ConvertTo(Floats(), index), reciprocal)));
      index = hn::Sub(index, hn::Mul(cycles, period));
      index = hn::Add(index, hn::IfThenElseZero(hn::Lt(index, hn::Zero(d)), period));
      index = hn::Sub(index, hn::IfThenZeroElse(hn::Lt(index, period), period));
      index = hn::IfThenElse(hn::Gt(index, last), hn::Sub(hn::Set(d, mirror), index), index);
    }
    hn::Store(index, d, indices + i);
  }
}

// The word that starts `byte` into each tap's pixel of a plane, for the taps in [begin, end). At a
// row's end it is loaded from further left, and shifted.
void FetchWord(const Source& source, Component plane, int32_t value_bytes, int32_t byte,
               const int32_t* columns, const int32_t* rows, int32_t begin, int32_t end,
               uint32_t* words) {
  const Ints d;
  const uint8_t* const data = source.planes[plane.plane];
  const auto pitch = hn::Set(d, static_cast<int32_t>(source.pitches[plane.plane]));
  const auto last = hn::Set(d, source.row_bytes[plane.plane] - 4);
  const auto step = hn::Set(d, plane.step * value_bytes);
  for (int32_t i = begin; i < end; i += kFloats) {
    const auto column = hn::ShiftRightSame(hn::Load(d, columns + i), plane.shift_x);
    const auto row = hn::ShiftRightSame(hn::Load(d, rows + i), plane.shift_y);
    hn::Store(
        hn::BitCast(Words(), hn::MulAdd(row, pitch,
                                        hn::Min(hn::MulAdd(column, step, hn::Set(d, byte)), last))),
        Words(), words + i);
  }
  // A loop of its own, so that many loads are in flight.
  for (int32_t i = begin; i < end; i += kFloats) {
#pragma GCC unroll 16
    for (int k = 0; k < kFloats; ++k)
      words[i + k] = Load<uint32_t>(data + static_cast<int32_t>(words[i + k]));
  }
  for (int32_t i = begin; i < end; i += kFloats) {
    const auto column = hn::ShiftRightSame(hn::Load(d, columns + i), plane.shift_x);
    const auto beyond =
        hn::Max(hn::Sub(hn::MulAdd(column, step, hn::Set(d, byte)), last), hn::Zero(d));
    hn::Store(hn::Shr(hn::Load(Words(), words + i), hn::BitCast(Words(), hn::ShiftLeft<3>(beyond))),
              Words(), words + i);
  }
}

// From components at these shifts in their words to a word of 8-bit channels.
template <Conversion kConversion, typename Value>
void ConvertLoop(YuvToRgbMatrix yuv, const int* shifts, int32_t begin, int32_t end,
                 const uint32_t* HWY_RESTRICT first, const uint32_t* HWY_RESTRICT second,
                 const uint32_t* HWY_RESTRICT third, uint32_t* HWY_RESTRICT out) {
  const int shift[3] = {shifts[0], shifts[1], shifts[2]};
  for (int32_t i = begin; i < end; ++i) {
    constexpr uint32_t kMask = std::numeric_limits<Value>::max();
    const Pixel pixel = Convert(kConversion, yuv,
                                {{static_cast<int32_t>(first[i] >> shift[0] & kMask),
                                  static_cast<int32_t>(second[i] >> shift[1] & kMask),
                                  static_cast<int32_t>(third[i] >> shift[2] & kMask)}});
    out[i] = pixel.channel[0] | pixel.channel[1] << 8 | pixel.channel[2] << 16;
  }
}

// One tap of a source that is not packed. Components that lie side by side share a load.
void FetchConverted(const Source& source, const Reader& reader, const int32_t* columns,
                    const int32_t* rows, const PointRun& run, SingleTapScratch& scratch,
                    uint32_t* out) {
  const int32_t size = BytesOf(reader.source_type);
  const uint32_t* words[3];
  int shifts[3];
  for (int c = 0; c < 3; ++c) {
    const Component own = reader.components[Min(c, reader.inputs - 1)];
    const Component before = reader.components[Max(c - 1, 0)];
    shifts[c] = 8 * size * own.offset;
    if (c > 0 && own.plane == before.plane && own.step == before.step) {
      words[c] = words[c - 1];
      continue;
    }
    words[c] = scratch.components[c].at;
    FetchWord(source, own, size, 0, columns, rows, run.begin, run.end, scratch.components[c].at);
  }
  using enum Conversion;
  (reader.conversion == kYuvToRgb         ? ConvertLoop<kYuvToRgb, uint8_t>
   : reader.conversion == kMaskedYuvToRgb ? ConvertLoop<kMaskedYuvToRgb, uint8_t>
   : reader.conversion == kRgbToGray      ? ConvertLoop<kRgbToGray, uint8_t>
   : reader.conversion == kTenBitsToRgb   ? ConvertLoop<kTenBitsToRgb, uint16_t>
   : reader.conversion == kTenBitsToGray
       ? ConvertLoop<kTenBitsToGray, uint16_t>
       : ConvertLoop<kNone, uint8_t>)(reader.yuv, shifts, run.begin, run.end, words[0], words[1],
                                      words[2], out);
}

void FetchTaps(const WarpCase& which, int words, RunScratch& runs, SingleTapScratch& scratch) {
  const WarpJob& job = which.job;
  const Reader& reader = which.stages.reader;
  PointRun& run = runs.run;
  for (int axis = 0; axis < 2; ++axis) {
    SplitRun(runs.positions[axis], run.taps, run.end, scratch.pixels.at, run.fractions[axis].at);
    for (int tap = 0; tap < run.taps; ++tap) {
      FoldRun(job.border, axis == 0 ? job.size.width : job.size.height, scratch.pixels.at,
              FirstTapOf(run.taps) + tap, run.end, scratch.indices[axis][tap].at);
    }
  }
  RunPlane<uint32_t>* plane = run.words;
  for (int row = 0; row < run.taps; ++row) {
    for (int word = 0; word < run.taps * words; ++word, ++plane) {
      const int32_t* columns = scratch.indices[0][word / words].at;
      const int32_t* rows = scratch.indices[1][row].at;
      if (reader.IsPacked()) {
        FetchWord(job.source, reader.components[0], BytesOf(reader.source_type), word % words * 4,
                  columns, rows, run.begin, run.end, plane->at);
      } else {
        FetchConverted(job.source, reader, columns, rows, run, scratch, plane->at);
      }
    }
  }
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {

PixelLayout FetchSingleTaps(const WarpCase& which, int32_t count, RunScratch& runs,
                            Workspace& workspace) {
  const Simd& simd = workspace.simd;
  const Reader& reader = which.stages.reader;
  PointRun& run = runs.run;
  if (!HasBackground(which.job.border)) {
    run.begin = run.edge_count = 0;
    run.end = DivideRoundingUp(count, simd.lanes) * simd.lanes;
    run.mixed = false;
  }
  PixelLayout layout =
      reader.IsPacked() ? PackedLayout(reader) : PlainLayout(DataType::kU8, reader.channels);
  const int words = WordsOf(layout, 1);
  TWINCV_DISPATCH(simd, FetchTaps)(which, words, runs, workspace.Get<SingleTapScratch>());
  layout.step = words * 4 / BytesOf(layout.type);
  return layout;
}

}  // namespace twincv::internal::cpu
#endif
