// Brings maps back to a frame in strips of columns, with a lane for each output.
//
// The horizontal pass turns a row of a map into a line as wide as the strip. When the map is
// enlarged, all taps of a vector's outputs lie in one vector of the map, and are permutes of it.
// The vertical pass blends up to four lines. Values and masks keep their lines from row to row.
// Labels take the few output rows that share their lines, and go through all planes for those, so
// no enlarged plane is ever stored.

#ifndef HWY_TARGET_INCLUDE
#include "cpu/restore/strips.h"

#include <algorithm>
#include <cstring>

#define HWY_TARGET_INCLUDE "cpu/restore/strips.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

using FloatVector = hn::Vec<Floats>;

// RestoreTaps::Blend. Both functions take a tap's number.
template <typename ValueOf, typename WeightOf>
HWY_INLINE FloatVector BlendLanes(int taps, const ValueOf& value_of, const WeightOf& weight_of) {
  FloatVector sum = hn::Mul(value_of(0), weight_of(0));
  if (taps > 1) sum = hn::Add(sum, hn::Mul(value_of(1), weight_of(1)));
  if (taps > 2) sum = hn::Add(sum, hn::Mul(value_of(2), weight_of(2)));
  if (taps > 3) sum = hn::Add(sum, hn::Mul(value_of(3), weight_of(3)));
  return sum;
}

// Widens `count` values. The row has `available` of them.
template <typename T>
void LoadRow(const uint8_t* values, ptrdiff_t step, ptrdiff_t count, ptrdiff_t available,
             float* floats) {
  ptrdiff_t i = 0;
  for (; step == sizeof(T) && i < count && i + kFloats <= available; i += kFloats)
    hn::Store(LoadFloats<T>(values + i * step), Floats(), floats + i);
  for (; i < count; ++i) floats[i] = ToWork(Load<T>(values + i * step));
}

// The vertical pass of one output row.
class RowBlend {
 public:
  HWY_INLINE RowBlend(int count, const RestoreTaps& taps, const RestoreScratch& scratch)
      : count_(count) {
    for (int t = 0; t < kMaxRestoreTaps; ++t) {
      lines_[t] = scratch.lines[(taps.first + t) % kMaxRestoreTaps];
      weights_[t] = hn::Set(Floats(), taps.weights[t]);
    }
  }

  HWY_INLINE FloatVector At(ptrdiff_t i) const {
    return BlendLanes(
        count_, [&](int t) HWY_ATTR { return hn::Load(Floats(), lines_[t] + i); },
        [&](int t) HWY_ATTR { return weights_[t]; });
  }

 private:
  FloatVector weights_[kMaxRestoreTaps];
  const float* lines_[kMaxRestoreTaps];
  int count_;
};

class MapStrip {
 public:
  // Takes the columns from `x` on: up to `end`, or else a multiple of 8 that is at most `most`.
  MapStrip(const PlacedMaps& maps, int32_t x, int32_t end, int32_t most, RestoreScratch& scratch)
      : maps_(maps),
        scratch_(scratch),
        load_(VisitHeadType(maps.type, []<typename T>(T) { return &LoadRow<T>; })),
        left_(maps.columns.TapsAt(x).first),
        width_(Min(end - x, most)) {
    const auto span_of = [&](int32_t columns) {
      return maps.columns.Pixel(maps.columns.TapsAt(x + columns - 1).first + maps.taps - 1) + 1 -
             left_;
    };
    while (width_ > 8 && span_of(width_) > kRestoreSpan) width_ = Max(width_ / 16 * 8, 8);
    span_ = span_of(width_);
    if (span_ > kRestoreSpan) span_ = 0;
    for (int32_t i = 0; i < DivideRoundingUp(width_, kFloats) * kFloats; ++i) {
      const RestoreTaps taps = maps.columns.TapsAt(x + Min(i, width_ - 1));
      if (i % kFloats == 0) scratch.starts[i / kFloats] = taps.first - left_;
      for (int t = 0; t < maps.taps; ++t) {
        scratch.indices[t][i] =
            maps.columns.Pixel(taps.first + t) - left_ - scratch.starts[i / kFloats];
        scratch.weights[t][i] = taps.weights[t];
        permutes_ = permutes_ && scratch.indices[t][i] < kFloats;
      }
    }
  }

  int32_t width() const { return width_; }

  // Makes the lines that an output row blends: of one plane, or with coefficients of the product of
  // all. With the same of those as before, it keeps the lines that it has.
  void MakeLines(const RestoreTaps& row, int32_t plane, const float* coefficients = nullptr) {
    const int32_t first = plane == plane_ ? Max(row.first, next_line_) : row.first;
    plane_ = plane;
    next_line_ = row.first + maps_.taps;
    for (int32_t line = first; line < next_line_; ++line) {
      const int32_t y = maps_.rows.Pixel(line);
      float* out = scratch_.lines[line % kMaxRestoreTaps];
      if (span_ == 0) {
        BlendFarColumns(plane, coefficients, y, out);
        continue;
      }
      coefficients != nullptr ? LoadProduct(coefficients, y) : LoadPlane(plane, y, scratch_.source);
      permutes_ ? BlendColumns<true>(out) : BlendColumns<false>(out);
    }
  }

 private:
  void LoadPlane(int32_t plane, int32_t y, float* floats) const {
    const uint8_t* values = maps_.Address(plane, left_, y);
    if (maps_.planes > 1) PrefetchLine(values, RowsAhead(maps_.plane_pitch, 2));
    load_(values, maps_.step, span_, maps_.columns.length - left_, floats);
  }

  void LoadProduct(const float* coefficients, int32_t y) const {
    const Floats d;
    for (int32_t plane = 0; plane < maps_.planes; ++plane) {
      LoadPlane(plane, y, scratch_.plane);
      const FloatVector coefficient = hn::Set(d, coefficients[plane]);
      for (int32_t i = 0; i < span_; i += kFloats) {
        const FloatVector sum = plane == 0 ? hn::Zero(d) : hn::Load(d, scratch_.source + i);
        hn::Store(hn::Add(sum, hn::Mul(hn::Load(d, scratch_.plane + i), coefficient)), d,
                  scratch_.source + i);
      }
    }
  }

  template <bool kPermutes>
  void BlendColumns(float* line) const {
    const RestoreScratch& scratch = scratch_;
    const int taps = maps_.taps;
    for (ptrdiff_t i = 0, width = width_; i < width; i += kFloats) {
      const float* source = scratch.source + scratch.starts[i / kFloats];
      const auto value_of = [&](int t) HWY_ATTR {
        const auto indices = hn::Load(Ints(), scratch.indices[t] + i);
        if constexpr (kPermutes) {
          return hn::TableLookupLanes(hn::LoadU(Floats(), source),
                                      hn::IndicesFromVec(Floats(), indices));
        } else {
          return hn::GatherIndex(Floats(), source, indices);
        }
      };
      const auto weight_of = [&](int t)
                                 HWY_ATTR { return hn::Load(Floats(), scratch.weights[t] + i); };
      hn::Store(BlendLanes(taps, value_of, weight_of), Floats(), line + i);
    }
  }

  // For a map that shrinks so far that the taps of 8 outputs are further apart than `source` is
  // long.
  void BlendFarColumns(int32_t plane, const float* coefficients, int32_t y, float* line) const {
    for (int32_t i = 0; i < width_; ++i) {
      RestoreTaps taps = {};
      for (int t = 0; t < maps_.taps; ++t) taps.weights[t] = scratch_.weights[t][i];
      line[i] = taps.Blend(maps_.taps, [&](int t) {
        const int32_t x = left_ + scratch_.starts[i / kFloats] + scratch_.indices[t][i];
        return coefficients != nullptr ? maps_.Product(coefficients, x, y)
                                       : maps_.Value(plane, x, y);
      });
    }
  }

  const PlacedMaps& maps_;
  RestoreScratch& scratch_;
  decltype(&LoadRow<float>) load_;
  int32_t left_;      // The first column of the maps that it reads,
  int32_t span_ = 0;  // and how many, or 0 for too many.
  int32_t width_;
  bool permutes_ = true;
  int32_t plane_ = -1;
  int32_t next_line_ = 0;
};

// Calls `function` with each of a strip's columns in one row that a crop hides.
template <typename Function>
void ForEachHidden(const PlacedMaps& maps, int32_t x, int32_t width, int32_t y,
                   const Function& function) {
  const int32_t begin = maps.rows.Covers(y) ? Clamp(maps.columns.begin, x, x + width) : x + width;
  for (int32_t i = x; i < begin; ++i) function(i);
  for (int32_t i = Max(maps.columns.end, begin); i < x + width; ++i) function(i);
}

void ValuesOfStrip(const RestoreJob& job, MapStrip& strip, int32_t x, int32_t begin, int32_t end,
                   RestoreScratch& scratch) {
  for (int32_t y = begin; y < end; ++y) {
    const RestoreTaps row = job.maps.rows.TapsAt(y);
    strip.MakeLines(row, 0);
    const RowBlend blend(job.maps.taps, row, scratch);
    uint8_t* out = job.target.Row(0, y) + x * sizeof(float);
    const ptrdiff_t ahead = RowsAhead(job.target.row_pitch, 1);
    for (int32_t i = 0, width = strip.width(); i < width; i += kFloats, out += kBytes) {
      PrefetchLine(out, ahead);
      StoreUpTo(SaturateLanes<float>(blend.At(i)), Bytes(), (width - i) * 4, out);
    }
    ForEachHidden(job.maps, x, strip.width(), y, [&](int32_t i) { job.StoreValue(i, y, 0); });
  }
}

void LabelsOfStrip(const RestoreJob& job, MapStrip& strip, int32_t x, int32_t begin, int32_t end,
                   RestoreScratch& scratch) {
  const Floats d;
  const PlacedMaps& maps = job.maps;
  const int32_t width = strip.width();
  for (int32_t y = begin, count = 0; y < end; y += count) {
    RestoreTaps rows[kLabelRows];
    for (count = 0; count < Min(end - y, kLabelRows); ++count) {
      rows[count] = maps.rows.TapsAt(y + count);
      if (rows[count].first != rows[0].first) break;
      std::fill_n(scratch.best[count], kLabelColumns, -INFINITY);
      std::fill_n(scratch.labels[count], kLabelColumns, 0);
    }
    for (int32_t plane = 0; plane < maps.planes; ++plane) {
      strip.MakeLines(rows[0], plane);
      for (int32_t r = 0; r < count; ++r) {
        const RowBlend blend(maps.taps, rows[r], scratch);
        float* const best = scratch.best[r];
        int32_t* const labels = scratch.labels[r];
        for (ptrdiff_t i = 0; i < width; i += kFloats) {
          const FloatVector value = blend.At(i);
          const FloatVector before = hn::Load(d, best + i);
          const auto wins = hn::Gt(value, before);
          hn::Store(hn::IfThenElse(wins, value, before), d, best + i);
          hn::Store(hn::IfThenElse(hn::RebindMask(Ints(), wins), hn::Set(Ints(), plane),
                                   hn::Load(Ints(), labels + i)),
                    Ints(), labels + i);
        }
      }
    }
    for (int32_t r = 0; r < count; ++r) {
      uint8_t* out = job.target.Row(0, y + r);
      if (job.type == DataType::kU8) {
        std::copy_n(scratch.labels[r], width, out + x);
      } else {
        std::memcpy(out + x * sizeof(int32_t), scratch.labels[r], width * sizeof(int32_t));
      }
      ForEachHidden(maps, x, width, y + r, [&](int32_t i) { job.StoreLabel(i, y + r, 0); });
    }
  }
}

void RestoreBand(const RestoreJob& job, int32_t begin, int32_t end, RestoreScratch& scratch) {
  for (int32_t x = 0; x < job.target.size.width;) {
    MapStrip strip(job.maps, x, job.target.size.width,
                   job.HasLabels() ? kLabelColumns : kRestoreColumns, scratch);
    (job.HasLabels() ? LabelsOfStrip : ValuesOfStrip)(job, strip, x, begin, end, scratch);
    x += strip.width();
  }
}

// Eight bytes of 0 or 1, with the first in the highest bit.
uint8_t PackBits(const uint8_t* bytes) {
  return static_cast<uint8_t>(Load<uint64_t>(bytes) * 0x8040201008040201 >> 56);
}

void MakeMask(const InstanceJob& job, int32_t entry, uint8_t* mask, RestoreScratch& scratch) {
  const PlacedMaps& maps = job.maps;
  const Rect rect = job.RectOf(entry);
  std::fill_n(mask, job.BytesOf(rect), 0);
  const int32_t left = Max(rect.x, maps.columns.begin);
  const int32_t right = Min(rect.x + rect.width, maps.columns.end);
  const bool packs = job.form == MaskForm::kBits;
  const FloatVector threshold = hn::Set(Floats(), job.threshold);
  const hn::Rebind<uint8_t, Floats> narrow;
  for (int32_t x = packs ? left / 8 * 8 : left; Max(x, left) < right;) {
    MapStrip strip(maps, x, right, kRestoreColumns, scratch);
    const int32_t width = strip.width();
    for (int32_t y = Max(rect.y, maps.rows.begin); y < Min(rect.y + rect.height, maps.rows.end);
         ++y) {
      const RestoreTaps row = maps.rows.TapsAt(y);
      strip.MakeLines(row, 0, job.CoefficientsOf(entry));
      const RowBlend blend(maps.taps, row, scratch);
      for (ptrdiff_t i = 0; i < width; i += kFloats) {
        const auto above = hn::RebindMask(Ints(), hn::Gt(blend.At(i), threshold));
        hn::StoreU(hn::DemoteTo(narrow, hn::IfThenElseZero(above, hn::Set(Ints(), 1))), narrow,
                   scratch.row + i);
      }
      uint8_t* out = job.ByteOf(mask, rect, x, y);
      if (packs) {
        std::fill_n(scratch.row, Max(left - x, 0), 0);
        std::fill_n(scratch.row + width, 8, 0);
        for (int32_t i = 0; i < width; i += 8) *out++ = PackBits(scratch.row + i);
      } else {
        std::memcpy(out, scratch.row, width);
      }
    }
    x += width;
  }
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {

void RestoreBand(const Simd& simd, const RestoreJob& job, int32_t begin, int32_t end,
                 RestoreScratch& scratch) {
  TWINCV_DISPATCH(simd, RestoreBand)(job, begin, end, scratch);
}

void MakeMask(const Simd& simd, const InstanceJob& job, int32_t entry, uint8_t* mask,
              RestoreScratch& scratch) {
  TWINCV_DISPATCH(simd, MakeMask)(job, entry, mask, scratch);
}

}  // namespace twincv::internal::cpu
#endif
