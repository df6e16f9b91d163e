#ifndef HWY_TARGET_INCLUDE
#include "cpu/warp/sample.h"

#include <bit>
#include <cmath>

#define HWY_TARGET_INCLUDE "cpu/warp/sample.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

using FloatVector = hn::Vec<Floats>;

// Highway's MulAdd rounds twice on targets without the instruction.
HWY_INLINE FloatVector Fma(FloatVector a, FloatVector b, FloatVector c) {
  if constexpr (HWY_NATIVE_FMA) return hn::MulAdd(a, b, c);
  float lanes[3][kFloats];
  hn::StoreU(a, Floats(), lanes[0]);
  hn::StoreU(b, Floats(), lanes[1]);
  hn::StoreU(c, Floats(), lanes[2]);
  for (int i = 0; i < kFloats; ++i) lanes[0][i] = std::fma(lanes[0][i], lanes[1][i], lanes[2][i]);
  return hn::LoadU(Floats(), lanes[0]);
}

// False for NaN.
HWY_INLINE hn::Mask<Floats> IsWithin(FloatVector value, FloatVector lowest, FloatVector highest) {
  return hn::And(hn::Ge(value, lowest), hn::Le(value, highest));
}

template <bool kNearest>
void PlaceLoop(const PackedPixels& pixels, Size size, bool has_background,
               const FloatPlane* positions, int32_t count, PointRun& run) {
  const Floats d;
  const Ints di;
  // Bounds on a position's pixel, from those on its first tap.
  const int32_t lead = -FirstTapOf(run.taps);
  const auto left = hn::Set(d, static_cast<float>(pixels.firsts.x + lead));
  const auto top = hn::Set(d, static_cast<float>(pixels.firsts.y + lead));
  const auto right = hn::Add(left, hn::Set(d, static_cast<float>(pixels.firsts.width - 1)));
  const auto bottom = hn::Add(top, hn::Set(d, static_cast<float>(pixels.firsts.height - 1)));
  const auto before = hn::Set(d, static_cast<float>(lead + 1 - run.taps));
  const auto last_column = hn::Set(d, static_cast<float>(lead + size.width - 1));
  const auto last_row = hn::Set(d, static_cast<float>(lead + size.height - 1));
  const auto pixel_bytes = hn::Set(d, static_cast<float>(pixels.layout.PixelBytes()));
  const auto pitch = hn::Set(di, pixels.pitch);
  int32_t begin = -1;
  int32_t end = 0;
  int32_t whole = 0;
  run.edge_count = 0;
  for (int32_t i = 0; i < count; i += kFloats) {
    __builtin_prefetch(run.map_ahead[0] + ptrdiff_t{4} * i, 0, 2);
    const auto x = hn::Load(d, positions[0].at + i);
    const auto y = hn::Load(d, positions[1].at + i);
    const auto column = kNearest ? hn::Round(x) : hn::Floor(x);
    const auto row = kNearest ? hn::Round(y) : hn::Floor(y);
    const auto inside = hn::And(IsWithin(column, left, right), IsWithin(row, top, bottom));
    if constexpr (!kNearest) {
      hn::Store(hn::IfThenElseZero(inside, hn::Sub(x, column)), d, run.fractions[0].at + i);
      hn::Store(hn::IfThenElseZero(inside, hn::Sub(y, row)), d, run.fractions[1].at + i);
    }
    const auto across = hn::ConvertInRangeTo(
        di, hn::IfThenElseZero(inside, hn::Mul(hn::Sub(column, left), pixel_bytes)));
    const auto down = hn::ConvertInRangeTo(di, hn::IfThenElseZero(inside, hn::Sub(row, top)));
    hn::Store(hn::MulAdd(down, pitch, across), di, run.offsets.at + i);
    hn::Store(hn::BitCast(di, hn::VecFromMask(d, inside)), di, run.inside.at + i);
    if (!hn::AllFalse(d, inside)) {
      if (begin < 0) begin = i;
      end = i + kFloats;
    }
    if (HWY_LIKELY(hn::AllTrue(d, inside))) {
      whole += kFloats;
      continue;
    }
    auto edge = hn::AndNot(inside, hn::FirstN(d, Min(count - i, kFloats)));
    if (has_background)
      edge = hn::And(
          edge, hn::And(IsWithin(column, before, last_column), IsWithin(row, before, last_row)));
    for (uint64_t bits = hn::BitsFromMask(d, edge); bits != 0; bits &= bits - 1)
      run.edges[run.edge_count++] = i + std::countr_zero(bits);
  }
  run.begin = Max(begin, 0);
  run.end = end;
  run.mixed = whole < end - run.begin;
}

void PlaceWindows(const PackedPixels& pixels, Size size, Border border, const FloatPlane* positions,
                  int32_t count, PointRun& run) {
  (run.taps == 1 ? PlaceLoop<true> : PlaceLoop<false>)(pixels, size, HasBackground(border),
                                                       positions, count, run);
}

// A block from every fourth pixel's window.
template <class D>
HWY_INLINE hn::Vec<D> LoadWindowBlocks(D d, const uint8_t* data, const int32_t* offsets) {
  constexpr size_t kPixels = hn::MaxLanes(D());
  if constexpr (kPixels == 4) {
    return LoadAs(d, data + offsets[0]);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, LoadWindowBlocks(half, data, offsets + kPixels / 2),
                       LoadWindowBlocks(half, data, offsets));
  }
}

// Keeps kWords words of the block at `data`, and of that in the next row if there are two.
template <int kWords, int kRows>
void FetchBlocks(const uint8_t* data, ptrdiff_t pitch, const PointRun& run, ptrdiff_t row_words,
                 RunPlane<uint32_t>* planes) {
  const hn::RebindToUnsigned<Floats> d;
  const int32_t* offsets = run.offsets.at;
  for (ptrdiff_t i = run.begin, end = run.end; i < end; i += kFloats) {
    for (int k = 0; k < kFloats; k += 8)
      __builtin_prefetch(data + offsets[i + k] + run.source_ahead, 0, 2);
    hn::Vec<decltype(d)> v[kRows][4];
    for (int k = 0; k < 4; ++k) {
      for (int r = 0; r < kRows; ++r)
        v[r][k] = LoadWindowBlocks(d, data + r * pitch, offsets + i + k);
    }
    for (int r = 0; r < kRows; ++r) {
      TransposeBlocks(v[r]);
      for (int w = 0; w < kWords; ++w) hn::Store(v[r][w], d, planes[r * row_words + w].at + i);
    }
  }
}

template <int kRows>
void FetchRows(const uint8_t* data, ptrdiff_t pitch, const PointRun& run, int words,
               RunPlane<uint32_t>* planes) {
  if (words == 1) {
    for (ptrdiff_t i = run.begin, end = run.end; i < end; i += kFloats) {
      __builtin_prefetch(data + run.offsets.at[i] + run.source_ahead, 0, 2);
#pragma GCC unroll 16
      for (int k = 0; k < kFloats; ++k) {
        const uint8_t* window = data + run.offsets.at[i + k];
        for (int r = 0; r < kRows; ++r) planes[r].at[i + k] = Load<uint32_t>(window + r * pitch);
      }
    }
    return;
  }
  for (ptrdiff_t w = 0; w < words; w += 4) {
    (words - w <= 2   ? words - w == 1 ? FetchBlocks<1, kRows> : FetchBlocks<2, kRows>
     : words - w == 3 ? FetchBlocks<3, kRows>
                      : FetchBlocks<4, kRows>)(data + 4 * w, pitch, run, words, planes + w);
  }
}

void FetchWindows(const PackedPixels& pixels, PointRun& run) {
  const int words = WordsOf(pixels.layout, run.taps);
  if (run.taps == 1) return FetchRows<1>(pixels.data, 0, run, words, run.words);
  for (ptrdiff_t r = 0; r < run.taps; r += 2)
    FetchRows<2>(pixels.data + r * pixels.pitch, pixels.pitch, run, words, run.words + r * words);
}

template <typename F>
void WeighLoop(const float* HWY_RESTRICT fractions, int32_t begin, int32_t end,
               FloatPlane* HWY_RESTRICT planes) {
  for (ptrdiff_t i = begin; i < end; ++i) {
    float weights[F::kTaps];
    F::Weights(fractions[i], weights);
    for (int tap = 0; tap < F::kTaps; ++tap) planes[tap].at[i] = weights[tap];
  }
}

// Takes one value out of each lane's word.
template <typename T>
class ValueInWord {
 public:
  ValueInWord() = default;
  // Of the value with this index in a row. A signed one goes to the top, to be shifted down.
  HWY_INLINE explicit ValueInWord(int index) {
    const uint32_t byte = index * sizeof(T) % 4;
    const uint32_t pattern = sizeof(T) == 1               ? 0x80808000 + byte
                             : std::is_same_v<T, int16_t> ? 0x01008080 + byte * 0x01010000
                                                          : 0x80800100 + byte * 0x0101;
    const auto lane = hn::And(hn::ShiftLeft<2>(hn::Iota(Ints(), 0)), hn::Set(Ints(), 15));
    shuffle_ = hn::MulAdd(lane, hn::Set(Ints(), 0x01010101),
                          hn::Set(Ints(), static_cast<int32_t>(pattern)));
  }

  HWY_INLINE FloatVector operator()(const uint32_t* words) const {
    const auto word = hn::Load(Ints(), reinterpret_cast<const int32_t*>(words));
    if constexpr (sizeof(T) == 4) return hn::BitCast(Floats(), word);
    return FloatsFromLanes<T>(hn::BitCast(
        Ints(),
        hn::TableLookupBytesOr0(hn::BitCast(Bytes(), word), hn::BitCast(Bytes(), shuffle_))));
  }

 private:
  hn::Vec<Ints> shuffle_;
};

// PointFilter's Blend, or for integers its BlendFinite.
template <typename T, int kTaps>
HWY_INLINE FloatVector BlendLanes(const PointRun& run, int axis, ptrdiff_t i,
                                  const FloatVector* values) {
  const Floats d;
  if constexpr (kTaps == 1) {
    return values[0];
  } else {
    const auto t = hn::Load(d, run.fractions[axis].at + i);
    FloatVector sum;
    if constexpr (kTaps == 2) {
      sum = Fma(t, hn::Sub(values[1], values[0]), values[0]);
    } else {
      sum = hn::Mul(hn::Load(d, run.weights[axis][0].at + i), values[0]);
      for (int k = 1; k < kTaps; ++k)
        sum = Fma(hn::Load(d, run.weights[axis][k].at + i), values[k], sum);
    }
    return TypeTraits<T>::kIsFloat
               ? hn::IfThenElse(hn::Eq(t, hn::Zero(d)), values[-FirstTapOf(kTaps)], sum)
               : sum;
  }
}

// A blend of bytes is far from the ends of int32, so its conversion needs no check.
template <bool kToBytes>
HWY_INLINE void StoreBlended(FloatVector values, ptrdiff_t i, FloatPlane& plane) {
  if constexpr (kToBytes) {
    const auto rounded = hn::ConvertInRangeTo(Ints(), hn::Round(values));
    StoreAs(hn::DemoteTo(hn::Rebind<uint8_t, Floats>(), rounded),
            reinterpret_cast<uint8_t*>(plane.at) + i);
  } else {
    hn::Store(values, Floats(), plane.at + i);
  }
}

template <typename T, int kTaps, bool kToBytes>
void BlendChannel(const PixelLayout& layout, int channel, const PointRun& run,
                  const FloatPlane& background, int32_t count, FloatPlane& plane) {
  const Floats d;
  ValueInWord<T> value[kTaps];
  const RunPlane<uint32_t>* words[kTaps];
  for (int k = 0; k < kTaps; ++k) {
    const int index = k * layout.step + layout.offsets[channel];
    value[k] = ValueInWord<T>(index);
    words[k] = run.words + index * sizeof(T) / 4;
  }
  const ptrdiff_t row_words = WordsOf(layout, kTaps);
  const bool mixed = run.mixed;
  ptrdiff_t i = 0;
  for (; i < run.begin; i += kFloats)
    StoreBlended<kToBytes>(hn::Load(d, background.at + i), i, plane);
  for (const ptrdiff_t end = run.end; i < end; i += kFloats) {
    if (channel == 0) __builtin_prefetch(run.map_ahead[1] + 4 * i, 0, 2);
    FloatVector rows[kTaps];
#pragma GCC unroll 4
    for (int r = 0; r < kTaps; ++r) {
      FloatVector taps[kTaps];
      for (int k = 0; k < kTaps; ++k) taps[k] = value[k](words[k][r * row_words].at + i);
      rows[r] = BlendLanes<T, kTaps>(run, 0, i, taps);
    }
    FloatVector result = BlendLanes<T, kTaps>(run, 1, i, rows);
    if (mixed)
      result = hn::IfVecThenElse(hn::BitCast(d, hn::Load(Ints(), run.inside.at + i)), result,
                                 hn::Load(d, background.at + i));
    StoreBlended<kToBytes>(result, i, plane);
  }
  for (; i < count; i += kFloats) StoreBlended<kToBytes>(hn::Load(d, background.at + i), i, plane);
}

void BlendWindows(const PixelLayout& layout, PointRun& run, const FloatPlane* background,
                  int32_t count, bool to_bytes, FloatPlane* planes) {
  for (int axis = 0; run.taps > 2 && axis < 2; ++axis) {
    using enum Interpolation;
    (run.interpolation == kLanczos4 ? WeighLoop<FloatLanczos4>
     : run.interpolation == kCubic  ? WeighLoop<Filter<kCubic>>
                                    : WeighLoop<Filter<kCatmullRom>>)(run.fractions[axis].at,
                                                                     run.begin, run.end,
                                                                     run.weights[axis]);
  }
  const auto blend = VisitTaps(run.taps, [&](auto taps) {
    using enum DataType;
    return layout.type == kU8    ? BlendChannel<uint8_t, taps, true>
           : to_bytes            ? BlendChannel<float, taps, true>
           : layout.type == kU16 ? BlendChannel<uint16_t, taps, false>
           : layout.type == kI16 ? BlendChannel<int16_t, taps, false>
           : layout.type == kF16 ? BlendChannel<Float16, taps, false>
                                 : BlendChannel<float, taps, false>;
  });
  for (int c = 0; c < layout.channels; ++c) blend(layout, c, run, background[c], count, planes[c]);
}

template <typename T>
void RoundLoop(int32_t count, FloatPlane& plane) {
  for (int32_t i = 0; i < count; i += kFloats) {
    uint8_t rounded[kFloats * sizeof(T)];
    StoreAs(SaturateLanes<T>(hn::Load(Floats(), plane.at + i)), rounded);
    hn::Store(LoadFloats<T>(rounded), Floats(), plane.at + i);
  }
}

void RoundPlane(DataType depth, int32_t count, FloatPlane& plane) {
  (depth == DataType::kU16   ? RoundLoop<uint16_t>
   : depth == DataType::kI16 ? RoundLoop<int16_t>
                             : RoundLoop<Float16>)(count, plane);
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {

void PlaceWindows(const Simd& simd, const PackedPixels& pixels, Size size, Border border,
                  const FloatPlane* positions, int32_t count, PointRun& run) {
  TWINCV_DISPATCH(simd, PlaceWindows)(pixels, size, border, positions, count, run);
}

void FetchWindows(const Simd& simd, const PackedPixels& pixels, PointRun& run) {
  TWINCV_DISPATCH(simd, FetchWindows)(pixels, run);
}

void BlendWindows(const Simd& simd, const PixelLayout& layout, PointRun& run,
                  const FloatPlane* background, int32_t count, bool to_bytes, FloatPlane* planes) {
  TWINCV_DISPATCH(simd, BlendWindows)(layout, run, background, count, to_bytes, planes);
}

void RoundPlane(const Simd& simd, DataType depth, int32_t count, FloatPlane& plane) {
  TWINCV_DISPATCH(simd, RoundPlane)(depth, count, plane);
}

}  // namespace twincv::internal::cpu
#endif
