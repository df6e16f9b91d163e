// What a backend is given to bring maps, labels or instances' masks back to frames. It is already
// validated. Rows are blended first, and those results then from top to bottom.

#ifndef TWINCV_COMMON_JOBS_RESTORE_H_
#define TWINCV_COMMON_JOBS_RESTORE_H_

#include <cmath>
#include <cstdint>

#include "common/jobs/jobs.h"
#include "common/math/head.h"
#include "common/math/restore.h"
#include "common/math/write.h"

namespace twincv::internal {

// One image's maps, aligned for their type, and their way back.
struct PlacedMaps {
  TWINCV_HD const uint8_t* Address(int32_t plane, int32_t x, int32_t y) const {
    return data + plane * plane_pitch + y * row_pitch + int64_t{x} * step;
  }
  TWINCV_HD float Value(int32_t plane, int32_t x, int32_t y) const {
    return LoadFloat(type, Address(plane, x, y));
  }
  TWINCV_HD bool Covers(int32_t x, int32_t y) const { return columns.Covers(x) && rows.Covers(y); }

  // The definition of an output. `value_at` takes a column and a row of the maps.
  template <typename ValueAt>
  TWINCV_HD float Sample(const RestoreTaps& column, const RestoreTaps& row,
                         const ValueAt& value_at) const {
    return row.Blend(taps, [&](int down) {
      return column.Blend(taps, [&](int across) {
        return value_at(columns.Pixel(column.first + across), rows.Pixel(row.first + down));
      });
    });
  }

  // The plane with the highest value. Ties go to the lower one, and NaN is never the highest.
  TWINCV_HD int32_t Label(const RestoreTaps& column, const RestoreTaps& row) const {
    float best = -INFINITY;
    int32_t label = 0;
    for (int32_t plane = 0; plane < planes; ++plane) {
      const float value =
          Sample(column, row, [&](int32_t x, int32_t y) { return Value(plane, x, y); });
      if (value > best) best = value, label = plane;
    }
    return label;
  }

  // The planes times their coefficients, summed from the first to the last.
  TWINCV_HD float Product(const float* coefficients, int32_t x, int32_t y) const {
    return VisitHeadType(type, [&]<typename T>(T) {
      const uint8_t* value = Address(0, x, y);
      float sum = 0;
      TWINCV_UNROLL
      for (int32_t plane = 0; plane < planes; ++plane)
        sum +=
            ToWork(*reinterpret_cast<const T*>(value + plane * plane_pitch)) * coefficients[plane];
      return sum;
    });
  }

  const uint8_t* data;
  int64_t plane_pitch;
  int64_t row_pitch;
  int32_t step;  // Bytes from a pixel to the next.
  int32_t planes;
  DataType type;
  int32_t taps;  // Along each axis. 1 where no pixel moves.
  RestoreAxis columns;
  RestoreAxis rows;
};

struct RestoreJob {
  // What a crop hides is NaN, or the label with all bits set.
  TWINCV_HD void StoreValue(int32_t x, int32_t y, float value) const {
    Store(Saturate<float>(maps.Covers(x, y) ? value : NAN), target.Row(0, y) + x * sizeof(float));
  }
  TWINCV_HD void StoreLabel(int32_t x, int32_t y, int32_t label) const {
    if (!maps.Covers(x, y)) label = -1;
    if (type == DataType::kU8) {
      target.Row(0, y)[x] = static_cast<uint8_t>(label);
    } else {
      Store(label, target.Row(0, y) + x * sizeof(int32_t));
    }
  }
  TWINCV_HD bool HasLabels() const { return type != DataType::kF32; }

  TWINCV_HD void Advance(int64_t source_bytes, int64_t target_bytes) {
    maps.data += source_bytes;
    target.data += target_bytes;
  }

  PlacedMaps maps;
  Target target;
  DataType type;  // kF32 for the values of one plane, and kU8 or kI32 for labels. One for a call.
};

// The masks of one image.
struct InstanceJob {
  TWINCV_HD int32_t Count() const { return Clamp(*count, 0, capacity); }
  TWINCV_HD Size FrameSize() const { return {maps.columns.outputs, maps.rows.outputs}; }
  TWINCV_HD const float* CoefficientsOf(int32_t entry) const {
    return coefficients + int64_t{entry} * maps.planes;
  }

  // The outputs with x1 <= x < x2 and y1 <= y < y2, as in Ultralytics.
  TWINCV_HD Rect RectOf(int32_t entry) const {
    const Box box = boxes[entry];
    const auto edge = [](float at, int32_t origin, int32_t length) {
      const float inside = std::ceil(at) - static_cast<float>(origin);
      return inside > 0 ? static_cast<int32_t>(Min(inside, static_cast<float>(length))) : 0;
    };
    const auto [width, height] = FrameSize();
    const int32_t x = edge(box.x1, left, width);
    const int32_t y = edge(box.y1, top, height);
    if (!(box.x1 < box.x2 && box.y1 < box.y2)) return {x, y, 0, 0};
    return {x, y, edge(box.x2, left, width) - x, edge(box.y2, top, height) - y};
  }

  // The outputs that a mask with this rectangle stores, and its bytes.
  TWINCV_HD Rect StoredOf(const Rect& rect) const {
    return form == MaskForm::kCropped ? rect : Rect{0, 0, FrameSize().width, FrameSize().height};
  }
  TWINCV_HD int64_t PitchOf(const Rect& rect) const {
    return form == MaskForm::kBits ? DivideRoundingUp(FrameSize().width, 8) : StoredOf(rect).width;
  }
  TWINCV_HD int64_t BytesOf(const Rect& rect) const {
    return PitchOf(rect) * StoredOf(rect).height;
  }

  // The byte of an output, in a mask that starts at `mask`.
  TWINCV_HD uint8_t* ByteOf(uint8_t* mask, const Rect& rect, int32_t x, int32_t y) const {
    const Rect stored = StoredOf(rect);
    return mask + (y - stored.y) * PitchOf(rect) + (form == MaskForm::kBits ? x / 8 : x - stored.x);
  }

  // Sets every `step`-th of `rects` from `first` on.
  TWINCV_HD void WriteRects(int32_t first = 0, int32_t step = 1) const {
    for (int32_t entry = first; rects != nullptr && entry < capacity; entry += step) {
      const Rect rect = entry < Count() ? RectOf(entry) : Rect{-left, -top, 0, 0};
      rects[entry] = {rect.x + left, rect.y + top, rect.width, rect.height};
    }
  }

  PlacedMaps maps;  // The prototypes.
  int32_t left;     // The first output, in the boxes' pixels.
  int32_t top;
  const int32_t* count;
  const Box* boxes;
  const float* coefficients;
  int32_t capacity;
  float threshold;
  MaskForm form;  // One for a call.
  uint8_t* data;
  int64_t room;  // In bytes. Masks are written up to the first that does not fit.
  Rect* rects;   // May be null.
};

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_JOBS_RESTORE_H_
