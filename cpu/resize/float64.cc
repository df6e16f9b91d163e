#include "cpu/resize/float64.h"

#include "cpu/tuning.h"

namespace twincv::internal::cpu {
namespace {

// An image, or the part of one from row `top` on.
struct Rows {
  Target target;
  int32_t top = 0;

  uint8_t* operator[](int32_t y) const { return target.Row(0, y - top); }
};

template <typename T>
void HorizontalPass(const Float64Windows& windows, const Rows& from, const Rows& to, Reach rows) {
  constexpr int kAtOnce = 8;
  const double empty = EmptyFloat64Sum(windows.axis);
  for (int32_t top = rows.first; top < rows.end; top += kAtOnce) {
    // The last row is repeated to fill a group.
    const uint8_t* in[kAtOnce];
    uint8_t* out[kAtOnce];
    for (int r = 0; r < kAtOnce; ++r) {
      in[r] = from[Min(top + r, rows.end - 1)];
      out[r] = to[Min(top + r, rows.end - 1)];
    }
    for (size_t x = 0; x < windows.reaches.size(); ++x) {
      const Reach reach = windows.reaches[x];
      const double* weight = &windows.weights[x * windows.stride];
      double sums[kAtOnce];
      for (double& sum : sums) sum = empty;
      for (int32_t index = reach.first; index < reach.end; ++index, ++weight) {
        for (int r = 0; r < kAtOnce; ++r) sums[r] += Load<T>(in[r] + index * sizeof(T)) * *weight;
      }
      for (int r = 0; r < kAtOnce; ++r) Store(RoundFloat64Sum<T>(sums[r]), out[r] + x * sizeof(T));
    }
  }
}

template <typename T>
void VerticalPass(const Float64Windows& windows, const Rows& from, const Rows& to,
                  std::vector<double>& sums) {
  const size_t width = to.target.size.width;
  for (int32_t i = 0; i < std::ssize(windows.reaches); ++i) {
    sums.assign(width, EmptyFloat64Sum(windows.axis));
    double* __restrict values = sums.data();
    const Reach reach = windows.reaches[i];
    for (int32_t tap = 0; tap < reach.count(); ++tap) {
      const double weight = windows.weights[i * windows.stride + tap];
      const uint8_t* row = from[reach.first + tap];
      for (size_t x = 0; x < width; ++x) values[x] += Load<T>(row + x * sizeof(T)) * weight;
    }
    uint8_t* out = to[windows.axis.begin + i];
    for (size_t x = 0; x < width; ++x) Store(RoundFloat64Sum<T>(values[x]), out + x * sizeof(T));
  }
}

}  // namespace

void Float64Windows::Build(const Axis& of) {
  if (of == axis) return;
  axis = {};  // Until the tables are whole: an allocation may fail.
  stride = MaxTaps(of);
  reaches.resize(of.end - of.begin);
  weights.resize(reaches.size() * stride);
  for (int32_t i = 0; i < of.end - of.begin; ++i) {
    const Window window(of, of.begin + i);
    reaches[i] = window.reach();
    for (int32_t tap = 0; tap < reaches[i].count(); ++tap)
      weights[i * stride + tap] = Float64Weight(of, window, tap);
  }
  axis = of;
}

void ResizeBandInFloat64(const Float64Job& job, int32_t begin, int32_t end,
                         Float64Scratch& scratch) {
  scratch.columns.Build(job.columns);
  for (int32_t top = begin; top < end; top += kFloat64Rows) {
    const Reach outputs = {top, Min(top + kFloat64Rows, end)};
    scratch.rows.Build(job.rows.Within(outputs.first, outputs.end));
    const Reach lines =
        job.rows_first ? outputs
                       : Reach{scratch.rows.reaches.front().first, scratch.rows.reaches.back().end};
    const Size size = {(job.rows_first ? job.source : job.target).size.width, lines.count()};
    const int64_t pitch = int64_t{size.width} * BytesOf(job.type);
    scratch.between_passes.resize(Max<size_t>(pitch * size.height, scratch.between_passes.size()));
    const Rows between = {{scratch.between_passes.data(), pitch, 0, size}, lines.first};
    VisitFloat64JobType(job.type, [&]<typename T>(T) {
      if (job.rows_first) {
        VerticalPass<T>(scratch.rows, {job.source}, between, scratch.sums);
        HorizontalPass<T>(scratch.columns, between, {job.target}, lines);
      } else {
        HorizontalPass<T>(scratch.columns, {job.source}, between, lines);
        VerticalPass<T>(scratch.rows, between, {job.target}, scratch.sums);
      }
    });
  }
}

}  // namespace twincv::internal::cpu
