#include "cpu/reference/resize.h"

#include <vector>

#include "common/math/taps.h"
#include "common/math/torch_float.h"
#include "common/math/window_sum.h"

namespace twincv::internal::reference {
namespace {

// Value is float, or int32_t for a source of that type.
template <typename Value>
void WritePixel(const ResizeJob& job, const Writer& writer, int32_t x, int32_t y,
                const PixelOf<Value>& pixel) {
  for (int c = 0; c < writer.channels; ++c) {
    const int from = job.reader.output_channel_from[c];
    WriteValue(
        writer, job.target, c, x, y,
        from == kOpaque ? static_cast<Value>(OpaqueValue(job.reader.depth)) : pixel.channel[from]);
  }
}

Pixel ReadInt32(const ResizeJob& job, int32_t x, int32_t y) {
  Pixel pixel = {};
  for (int c = 0; c < job.reader.inputs; ++c)
    pixel.channel[c] = job.source.At<int32_t>(job.reader.components[c], x, y);
  return pixel;
}

PixelOf<float> BlendTwoTaps(const ResizeJob& job, int32_t x, int32_t y) {
  const Taps columns = TapsAt(job.columns, Direction::kColumns, x);
  const Taps rows = TapsAt(job.rows, Direction::kRows, y);
  Pixel blended[2] = {};
  for (int i = 0; i < 2; ++i) {
    const auto left = ReadPixel(job.source, job.reader, columns.index[0], rows.index[i]);
    const auto right = ReadPixel(job.source, job.reader, columns.index[1], rows.index[i]);
    for (int c = 0; c < job.reader.channels; ++c) {
      blended[i].channel[c] = BlendColumns(static_cast<int32_t>(left.channel[c]),
                                           static_cast<int32_t>(right.channel[c]), columns);
    }
  }
  PixelOf<float> pixel = {};
  for (int c = 0; c < job.reader.channels; ++c) {
    pixel.channel[c] =
        static_cast<float>(BlendRows(blended[0].channel[c], blended[1].channel[c], rows));
  }
  return pixel;
}

// Sum is float or int64_t.
template <typename Sum>
struct Weights {
  Weights(const Axis& axis, int32_t output) {
    const Window window(axis, output);
    reach = window.reach();
    for (int32_t tap = 0; tap < reach.count(); ++tap) {
      list.push_back(
          window.Weight<std::conditional_t<std::is_integral_v<Sum>, int32_t, float>>(tap));
    }
  }

  Reach reach;
  std::vector<Sum> list;
};

// A column of the output at a time: across every source row that it needs, then down. With
// `rows_first` the two directions change places.
template <typename Sum>
void SumWindows(const ResizeJob& job, const Writer& writer) {
  const bool turned = job.rows_first;
  const Axis& across = turned ? job.rows : job.columns;
  const Axis& down = turned ? job.columns : job.rows;
  if (down.begin == down.end) return;
  std::vector<Weights<Sum>> windows;
  for (int32_t j = down.begin; j < down.end; ++j) windows.emplace_back(down, j);
  const Reach lines = {windows.front().reach.first, windows.back().reach.end};
  std::vector<PixelOf<Sum>> sums(lines.count());
  for (int32_t i = across.begin; i < across.end; ++i) {
    const Weights<Sum> window(across, i);
    for (int32_t line = lines.first; line < lines.end; ++line) {
      PixelOf<Sum>& pixel = sums[line - lines.first] =
          SumWindow(window.reach, window.list.data(), [&](int32_t index) {
            return ReadPixel(job.source, job.reader, turned ? line : index, turned ? index : line);
          });
      for (Sum& sum : pixel.channel) sum = FinishFirstPass(job, sum);
    }
    for (int32_t j = down.begin; j < down.end; ++j) {
      const Weights<Sum>& second = windows[j - down.begin];
      const PixelOf<Sum> total = SumWindow(second.reach, second.list.data(),
                                           [&](int32_t line) { return sums[line - lines.first]; });
      PixelOf<float> pixel = {};
      for (int c = 0; c < job.reader.channels; ++c) {
        pixel.channel[c] = FinishSecondPass(job, job.reader.depth, total.channel[c]);
      }
      WritePixel(job, writer, turned ? j : i, turned ? i : j, pixel);
    }
  }
}

}  // namespace

void ResizeImage(const ResizeJob& job, const Writer& writer) {
  for (int32_t y = 0; y < job.target.size.height; ++y) {
    for (int32_t x = 0; x < job.target.size.width; ++x) {
      const int32_t column = job.columns.SourceOf(x);
      const int32_t row = job.rows.SourceOf(y);
      if (!job.columns.Samples(x) || !job.rows.Samples(y)) {
        WritePadding(writer, job.target, x, y);
      } else if (job.reader.depth == DataType::kI32) {
        WritePixel(job, writer, x, y, ReadInt32(job, column, row));
      } else if (job.IsUnchanged()) {
        WritePixel(job, writer, x, y, ReadPixel(job.source, job.reader, column, row));
      } else if (job.arithmetic == Arithmetic::kTwoTaps) {
        WritePixel(job, writer, x, y, BlendTwoTaps(job, x, y));
      }
    }
  }
  if (job.IsUnchanged() || job.arithmetic == Arithmetic::kTwoTaps) return;
  if (job.arithmetic == Arithmetic::kTorchFloat) return ResizeAsTorch(job, writer);
  if (job.arithmetic == Arithmetic::kFloat) return SumWindows<float>(job, writer);
  SumWindows<int64_t>(job, writer);
}

}  // namespace twincv::internal::reference
