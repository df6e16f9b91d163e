#ifndef HWY_TARGET_INCLUDE
#include "cpu/convert/rgb_to_yuv.h"

#include <cstring>

#include "cpu/simd/rows.h"

#define HWY_TARGET_INCLUDE "cpu/convert/rgb_to_yuv.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/simd/fixed_point-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

void LumaRow(const YuvRow& luma, const uint8_t* const* planes, int32_t count, uint8_t* out,
             const uint8_t* wanted) {
  WeighRow<kYuvBits>(luma.weights, luma.bias, planes, count, out, wanted);
}

// Takes two rows of planes of R, G and B, and counts pairs of pixels.
void ChromaRow(const RgbToYuvMatrix& matrix, ChromaSampling sampling, const uint8_t* const* planes,
               int32_t count, uint8_t* const* chroma) {
  const Ints d;
  const YuvRow rows[2] = {matrix.u, matrix.v};
  for (ptrdiff_t i = 0; i < count; i += kFloats) {
    IntVector sums[3];
    for (int c = 0; c < 3; ++c) {
      const auto upper = LoadInts<uint16_t>(planes[c] + 2 * i);
      const auto lower = LoadInts<uint16_t>(planes[3 + c] + 2 * i);
      const auto left = hn::And(upper, hn::Set(d, 0xFF));
      sums[c] = sampling == ChromaSampling::kTopLeft
                    ? hn::ShiftLeft<2>(left)
                    : hn::Add(hn::Add(left, hn::ShiftRight<8>(upper)),
                              hn::Add(hn::And(lower, hn::Set(d, 0xFF)), hn::ShiftRight<8>(lower)));
    }
    for (int c = 0; c < 2; ++c) {
      const auto sum = Weigh(sums[0], sums[1], sums[2], rows[c].weights, rows[c].bias << 2);
      StoreAs(hn::DemoteTo(hn::Rebind<uint8_t, Ints>(), hn::ShiftRight<kYuvBits + 2>(sum)),
              chroma[c] + i);
    }
  }
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {

void BandToYuv(const ToYuvStages& stages, const ToYuvJob& job, int32_t begin, int32_t end,
               Workspace& workspace) {
  const Simd& simd = workspace.simd;
  const auto [luma, u, v] = stages.components;
  const Component first = stages.reader.components[0];
  const int32_t even_width = job.size.width / 2 * 2;
  RowReader reader(simd, job.source, stages.reader, workspace.read);
  uint8_t* const chroma[2] = {workspace.runs[2].bytes, workspace.runs[2].bytes + kStripColumns};
  for (int32_t y = begin + begin % 2; y < end; y += 2) {
    for (int32_t x = 0, count = 0; x < even_width; x += count) {
      count = reader.Piece(x, Min(kStripColumns, even_width - x));
      const uint8_t* planes[6];
      for (ptrdiff_t r = 0; r < 2; ++r) {
        const int32_t row = Min<int32_t>(y + r, job.size.height - 1);
        const ReadRow read = reader.Read(x, row, count, false, workspace.runs[r]);
        for (int c = 0; c < 3; ++c)
          planes[3 * r + c] = read.planes[stages.reader.output_channel_from[c]];
        TWINCV_DISPATCH(simd, LumaRow)(
            stages.matrix.y, planes + 3 * r, count, job.TargetAt(luma, x, row),
            job.source.Row(first, Min(row + 2, job.size.height - 1)) + first.step * ptrdiff_t{x});
      }
      TWINCV_DISPATCH(simd, ChromaRow)(stages.matrix, stages.chroma, planes, count / 2, chroma);
      if (u.plane != v.plane) {
        std::memcpy(job.TargetAt(u, x, y), chroma[0], count / 2);
        std::memcpy(job.TargetAt(v, x, y), chroma[1], count / 2);
        continue;
      }
      const uint8_t* const in_order[2] = {chroma[u.offset], chroma[v.offset]};
      InterleaveRow(simd, 1, 2, in_order, count / 2, workspace.runs[0].bytes);
      std::memcpy(job.TargetAt(u, x, y) - u.offset, workspace.runs[0].bytes, count);
    }
    if (even_width < job.size.width) BlockToYuv(stages, job, even_width, y);
  }
}

}  // namespace twincv::internal::cpu
#endif
