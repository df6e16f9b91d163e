// What the horizontal passes over 16-bit and float values share. Each gives a lane to every output
// value, and they differ in how they fetch its taps.
//
// All windows of a strip get the same number of taps. So one table says where each window starts,
// and tap k is found by moving the row's pointer k pixels on.

#ifndef TWINCV_CPU_RESIZE_SEPARABLE_VALUE_WINDOWS_H_
#define TWINCV_CPU_RESIZE_SEPARABLE_VALUE_WINDOWS_H_

#include <cstdint>

#include "cpu/resize/separable/vertical.h"

namespace twincv::internal::cpu {

struct ValueWindows {
  static constexpr uint32_t kNoTap = UINT32_MAX;  // In place of a weight, where values are floats.
  static constexpr int32_t kListBytes = kStripValues * sizeof(float);  // Of 32 bits for each value.
  static constexpr int32_t kMaxWeightBytes = kMaxValueTaps * kListBytes;

  uint32_t NoWeight() const { return IsFloat(type) ? kNoTap : 0; }

  DataType type;  // Of the source's packed rows, or float32 for planes that RowReader has made.
  int32_t values;
  int32_t taps;
  int32_t tap_bytes;        // From one tap to the next.
  Reach span;               // The source columns that the taps cover.
  int32_t readable;         // The bytes of a row in which a first tap can be loaded.
  const uint32_t* weights;  // For each vector of values, a vector of floats for each tap.
};

// The bytes from one tap to the next, for this reader.
int32_t TapBytes(const Reader& reader);

// MaxTaps, but exact at the usual ratios where windows tile the source.
int32_t TightTaps(const Axis& axis);

// Whether ValueWindows serve the job, and whether they then beat transposing.
bool FitsValueWindows(const ResizeJob& job);
bool ValueWindowsAreFaster(const ResizeCase& which);

// The widest strip whose source fits the scratch.
int32_t MaxValueColumns(const ResizeJob& job);

// Pads the strip's windows to `taps`, which the source must have room for. `offsets` gets the byte
// offset of each value's first tap.
ValueWindows BuildValueWindows(const Strip& strip, int32_t taps, int32_t* offsets, Arena& arena);

// Whether a job's vertical windows have up to two taps, and its packed values need no write stage.
// Both passes can then be one loop, from two source rows to the output.
bool FitsOneLoop(const ResizeCase& which);

// Whether that beats a ring. One loop repeats the sums of a source row that two outputs share.
bool OneLoopIsFaster(const ResizeCase& which);

// Calls `blend(rows, ahead, weights, out)` for each output row of such a job's strip.
template <typename Blend>
void ForEachRowPair(const Strip& strip, const Blend& blend) {
  const ResizeJob& job = strip.job;
  const WindowTable& rows = strip.vertical;
  const uint32_t no_weight = IsFloat(job.reader.depth) ? ValueWindows::kNoTap : 0;
  for (int32_t y = 0; y < rows.count; ++y) {
    const Reach reach = rows.reaches[y];
    const uint8_t* const sources[2] = {job.source.Row(job.reader.components[0], reach.first),
                                       job.source.Row(job.reader.components[0], reach.end - 1)};
    const uint32_t* own = rows.weights + y * rows.stride;
    const uint32_t weights[2] = {own[0], reach.count() == 2 ? own[1] : no_weight};
    const int32_t ahead = rows.reaches[Min(y + 1, rows.count - 1)].end - reach.end;
    blend(sources, RowsAhead(job.source.pitches[0], ahead), weights,
          strip.writer.InPlace(job.reader.channels > 1, strip.columns.begin, strip.top + y,
                               job.reader.depth));
  }
}

// Gives a subclass the source's own rows if they are packed, or else converted planes of the span.
class ValuePass : public HorizontalPass {
 public:
  struct Scratch {
    RunBuffer rows[kRowsAtOnce];
    int32_t offsets[ValueWindows::kListBytes];  // For building tables.
  };

  ValuePass(const Strip& strip, const ValueWindows& windows);

  void Sum(const int32_t* source_rows, uint32_t* const* sums) final;

 protected:
  ~ValuePass() = default;

  // Takes kRowsAtOnce of each.
  virtual void SumRows(const uint8_t* const* rows, ptrdiff_t ahead, uint32_t* const* sums) = 0;

 private:
  const ResizeJob& job_;
  const Reach span_;
  const ptrdiff_t ahead_;
  RowReader reader_;
  Scratch& scratch_;
};

// Runs a strip with a kernel's table, which has ValueWindows as its base, and its loop.
template <typename Table>
void SumValueWindows(const Strip& strip, const Table& table,
                     void (*sum)(const Table&, const uint8_t* const*, ptrdiff_t,
                                 uint32_t* const*)) {
  class Pass final : public ValuePass {
   public:
    Pass(const Strip& of, const Table& windows, decltype(sum) loop)
        : ValuePass(of, windows), table_(windows), loop_(loop) {}

   private:
    void SumRows(const uint8_t* const* rows, ptrdiff_t ahead, uint32_t* const* sums) override {
      loop_(table_, rows, ahead, sums);
    }

    const Table& table_;
    const decltype(sum) loop_;
  } pass(strip, table, sum);
  SumVertically(strip, pass);
}

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_RESIZE_SEPARABLE_VALUE_WINDOWS_H_
