// What the separable resizes share. They take any filter as a table of windows, and differ only in
// their horizontal pass.
//
// The output is made in strips of columns. In a strip, the horizontal pass takes groups of source
// rows to rows of 32-bit sums in a ring, and the vertical pass takes windows of the ring to the
// output:
//
//   source rows --horizontal_*.cc--> ring of sums --vertical.cc--> RowWriter

#ifndef TWINCV_CPU_RESIZE_SEPARABLE_STRIPS_H_
#define TWINCV_CPU_RESIZE_SEPARABLE_STRIPS_H_

#include <cstdint>

#include "cpu/resize/kernels.h"
#include "cpu/resize/separable/weights.h"

namespace twincv::internal::cpu {

// What the 32-bit lanes of a pass hold.
enum class SumType : uint8_t {
  kFloat,
  kInt,
  kNarrowInt,  // With both factors of each product inside 16 bits.
};

inline SumType SumTypeOf(const ResizeJob& job, const Axis& axis, bool values_are_bytes) {
  if (job.arithmetic == Arithmetic::kFloat) return SumType::kFloat;
  // PyTorch's weights fit 16 bits by design, and OpenCV's have 11.
  return values_are_bytes && axis.weight_bits < kPillowBits ? SumType::kNarrowInt : SumType::kInt;
}

inline bool HasWindows(const ResizeJob& job) {
  return !job.IsUnchanged() && job.arithmetic != Arithmetic::kTwoTaps &&
         job.arithmetic != Arithmetic::kTorchFloat;
}

// A horizontal pass that does not transpose takes this many rows, which share the loads of its
// table.
inline constexpr int kRowsAtOnce = 4;

struct Strip {
  // For `ahead`: the bytes from a group of kRowsAtOnce source rows to the next. Windows may skip
  // rows.
  ptrdiff_t NextGroup() const;

  const ResizeJob& job;
  Axis columns;  // With begin and end narrowed to the strip.
  int32_t top;   // The output row of the first vertical window.
  const WindowTable& horizontal;
  const WindowTable& vertical;
  RowWriter& writer;
  Workspace& workspace;
  const void* argument;
};

// Sums across the windows of one strip. A row of sums holds pixels in the output's channel order,
// or else a plane for each of the reader's channels.
class HorizontalPass {
 public:
  HorizontalPass(const Strip& strip, bool interleaves, int group)
      : planes(interleaves ? 1 : strip.job.reader.channels),
        plane_values(strip.horizontal.count * (interleaves ? strip.job.reader.channels : 1)),
        plane_pitch(RoundUpToVector(plane_values + 3)),
        rows_at_once(group) {}

  // Takes rows_at_once indices of source rows, and as many rows of sums.
  virtual void Sum(const int32_t* source_rows, uint32_t* const* sums) = 0;

  const int planes;
  const int32_t plane_values;
  const int32_t plane_pitch;
  const int rows_at_once;

 protected:
  ~HorizontalPass() = default;
};

struct StripKernel {
  void (*run)(const Strip&);
  bool transposes = false;  // If so, its groups of rows are large, and its strips narrow.
  int32_t max_columns = kStripValues;  // Any further limit on a strip's width.
  const void* argument = nullptr;      // For `run`.
};

// Runs the kernel on each strip of a job that HasWindows.
void ForEachStrip(const StripKernel& kernel, const ResizeJob& job, RowWriter& writer,
                  Workspace& workspace);

// Makes the scratch of ForEachStrip and SumVertically.
void ReserveStrips(Workspace& workspace);

// A row's `reserve`, for a separable kernel with scratch of its own.
template <typename... Scratch>
void ReserveSeparable(Workspace& workspace) {
  ReserveStrips(workspace);
  Reserve<Scratch...>(workspace);
}

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_RESIZE_SEPARABLE_STRIPS_H_
