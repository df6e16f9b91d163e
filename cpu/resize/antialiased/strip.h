// Pillow's and PyTorch's filters on 8-bit values, from any format.
//
// Both passes multiply pairs of 16-bit taps by pairs of weights and add them into 32-bit lanes. For
// every lane to do useful work, the two taps must be neighbours in memory and the lanes must share
// their weights. So a group of source rows, one for each lane, goes through three layouts:
//
//   source rows  --transpose.cc-->  pairs of columns  --SumColumns-->  pairs of rows  --SumRows-->
//
//   pairs of columns   a vector for each channel and two pixels; a lane is a source row
//   pairs of rows      a row of words for each two source rows; a word is an output value
//
// Saturating four vectors of sums to bytes puts four rows of each value side by side, so the second
// layout needs no transposition. The kernels differ only in the instruction that multiplies.

#ifndef TWINCV_CPU_RESIZE_ANTIALIASED_STRIP_H_
#define TWINCV_CPU_RESIZE_ANTIALIASED_STRIP_H_

#include <cstdint>

#include "common/math/sampler.h"
#include "cpu/resize/kernels.h"

namespace twincv::internal::cpu {

// Pillow's weights exceed 16 bits. They are multiplied in two parts: these low bits, and the rest.
inline constexpr int kLowWeightBits = 11;

constexpr int WeightPartsOf(const Axis& axis) { return axis.weight_bits < kPillowBits ? 1 : 2; }

// The horizontal pass makes a multiple of this many output columns.
inline constexpr int kColumnsAtOnce = 4;

// Spreads the prefetches of the next group's rows over the horizontal pass of this one, so that
// memory and arithmetic are busy at the same time.
struct RowPrefetches {
  const uint8_t* const* row;  // Up to `end`, those that remain.
  const uint8_t* const* end;
  int32_t row_bytes;
  int32_t step_bytes;  // For each kColumnsAtOnce outputs.
  int32_t offset;
};

struct ColumnSums {
  const uint32_t* pairs;  // Pairs of columns, from first_pair on.
  int32_t first_pair;
  const int32_t* starts;    // For each output column, its first pair.
  const uint32_t* weights;  // For each output column, each of its terms, and each part.
  int32_t terms;            // Pairs in a window.
  int32_t columns;
  int channels;
  int parts;
  int shift;
  uint32_t* out;        // The first of the group's pairs of rows.
  int32_t pair_pitch;   // In words, from one pair of rows to the next,
  int32_t plane_pitch;  // and from one channel to the next. 0 interleaves the channels.
};

struct RowSums {
  const uint32_t* const* pairs;  // A pair of rows for each term.
  const uint32_t* weights;       // For each term, and each part.
  int32_t terms;
  int parts;
  int shift;
};

struct PairPasses {
  void (*sum_columns)(const ColumnSums&, RowPrefetches&);
  // Makes `count` bytes from the words at `first`.
  void (*sum_rows)(const RowSums&, int32_t first, int32_t count, uint8_t* out);
};

bool CanSumPairs(const ResizeCase& which);
void ReservePairs(Workspace& workspace);
void SumPairs(const PairPasses& passes, const ResizeJob& job, RowWriter& writer,
              Workspace& workspace);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_RESIZE_ANTIALIASED_STRIP_H_
