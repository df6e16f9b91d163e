// Halves the width of one channel of 16-bit or float values, as for a pyramid or a depth map. Each
// window is the next two values with equal weights, so no table is needed, and both passes stay in
// registers.

#ifndef HWY_TARGET_INCLUDE
#include "cpu/resize/separable/value_windows.h"

namespace twincv::internal::cpu {
namespace {

struct Pairs {
  int32_t start;    // The byte of a row at which the first pair lies.
  int32_t values;   // At least a vector's.
  uint32_t weight;  // The bits of a float.
};

}  // namespace

}  // namespace twincv::internal::cpu

#define HWY_TARGET_INCLUDE "cpu/resize/halve_16_32bit.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/resize/separable/value_windows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

// A vector of sums, each of two adjoining values.
template <typename T>
HWY_INLINE hn::Vec<Floats> SumAdjoining(const uint8_t* values, hn::Vec<Floats> weight) {
  const Words d;
  const WordVector low = LoadAs(d, values);
  WordVector taps[2];
  if constexpr (sizeof(T) == 4) {
    const WordVector high = LoadAs(d, values + kBytes);
    taps[0] = hn::ConcatEven(d, high, low);
    taps[1] = hn::ConcatOdd(d, high, low);
  } else {
    constexpr bool kAtTop = std::is_same_v<T, int16_t>;
    taps[0] = kAtTop ? hn::ShiftLeft<16>(low) : hn::And(low, hn::Set(d, 0xFFFF));
    taps[1] = kAtTop ? low : hn::ShiftRight<16>(low);
  }
  return hn::Add(hn::Mul(FloatsFromLanes<T>(hn::BitCast(Ints(), taps[0])), weight),
                 hn::Mul(FloatsFromLanes<T>(hn::BitCast(Ints(), taps[1])), weight));
}

template <typename T>
void BlendPairs(Pairs pairs, const uint8_t* const* row_list, ptrdiff_t ahead,
                const uint32_t* weight_list, uint8_t* out) {
  constexpr ptrdiff_t kValueBytes = sizeof(T);
  const uint8_t* const rows[2] = {row_list[0] + pairs.start, row_list[1] + pairs.start};
  const auto across = hn::BitCast(Floats(), hn::Set(Words(), pairs.weight));
  const WordVector weights[2] = {hn::Set(Words(), weight_list[0]),
                                 hn::Set(Words(), weight_list[1])};
  for (ptrdiff_t next = 0; next < pairs.values; next += kFloats) {
    // The last vector overlaps the one before it.
    const ptrdiff_t offset = Min<ptrdiff_t>(next, pairs.values - kFloats) * kValueBytes;
    hn::Vec<Floats> sums[2];
    for (int r = 0; r < 2; ++r) {
      for (ptrdiff_t line = 0; line < 2 * kFloats * kValueBytes; line += kVectorBytes)
        PrefetchLine(rows[r] + 2 * offset + line, ahead);
      sums[r] = SumAdjoining<T>(rows[r] + 2 * offset, across);
    }
    PrefetchBeyond<1>(out + offset);
    StoreAs(BlendDown<T>(sums, weights), out + offset);
  }
}

void HalveRowPair(DataType type, Pairs pairs, const uint8_t* const* rows, ptrdiff_t ahead,
                  const uint32_t* weights, uint8_t* out) {
  VisitValueType(type, [&]<typename T>(T) { BlendPairs<T>(pairs, rows, ahead, weights, out); });
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {
namespace {

void RunStrip(const Strip& strip) {
  const WindowTable& windows = strip.horizontal;
  const DataType type = strip.job.reader.depth;
  const Pairs pairs = {windows.span().first * BytesOf(type), windows.count, windows.weights[0]};
  ForEachRowPair(strip, [&](auto... arguments) {
    TWINCV_DISPATCH(strip.workspace.simd, HalveRowPair)(type, pairs, arguments...);
  });
}

bool CanRun(const ResizeCase& which) {
  using enum Sampling;
  const Axis& columns = which.job.columns;
  return columns.step == 2 && IsOneOf<kLinear, kCoverage, kBox>(columns.sampling) &&
         2 * columns.resized_length <= columns.source_length &&
         columns.end - columns.begin >= kMaxLanes && which.job.reader.components[0].step == 1 &&
         FitsOneLoop(which);
}

// Strips are equally wide, so none is narrower than a vector.
void Run(const ResizeJob& job, RowWriter& writer, Workspace& workspace) {
  ForEachStrip({.run = RunStrip}, job, writer, workspace);
}

}  // namespace

extern const ResizeKernel kHalve16And32Bit = {.name = "cpu/resize/halve_16_32bit",
                                              .can_run = CanRun,
                                              .is_faster = OneLoopIsFaster,
                                              .reserve = ReserveSeparable<>,
                                              .run = Run};

}  // namespace twincv::internal::cpu
#endif
