#include "cpu/encode.h"

#include <cstring>

namespace twincv::internal::cpu {

void EncodeBand(const RowKernels& kernels, const Encoding& encoding, const EncodeJob& job,
                int32_t begin, int32_t end, Scratch& scratch) {
  const auto [luma, u, v] = encoding.components;
  const Component first = encoding.reader.components[0];
  const int32_t even_width = job.size.width / 2 * 2;
  RowReader reader(kernels, job.source, encoding.reader, scratch.read);
  uint8_t* const chroma[2] = {scratch.runs[2].bytes, scratch.runs[2].bytes + kStripColumns};
  for (int32_t y = begin + begin % 2; y < end; y += 2) {
    for (int32_t x = 0, count = 0; x < even_width; x += count) {
      count = reader.Piece(x, Min(kStripColumns, even_width - x));
      const uint8_t* planes[6];
      for (ptrdiff_t r = 0; r < 2; ++r) {
        const int32_t row = Min<int32_t>(y + r, job.size.height - 1);
        const ReadRow read = reader.Read(x, row, count, false, scratch.runs[r]);
        for (int c = 0; c < 3; ++c)
          planes[3 * r + c] = read.planes[encoding.reader.output_channel_from[c]];
        kernels.encode_luma(
            encoding.encoder.y, planes + 3 * r, count, job.TargetAt(luma, x, row),
            job.source.Row(first, Min(row + 2, job.size.height - 1)) + first.step * ptrdiff_t{x});
      }
      kernels.encode_chroma(encoding.encoder, encoding.chroma, planes, count / 2, chroma);
      if (u.plane != v.plane) {
        std::memcpy(job.TargetAt(u, x, y), chroma[0], count / 2);
        std::memcpy(job.TargetAt(v, x, y), chroma[1], count / 2);
        continue;
      }
      const uint8_t* const in_order[2] = {chroma[u.offset], chroma[v.offset]};
      kernels.interleave(1, 2, in_order, count / 2, scratch.runs[0].bytes);
      std::memcpy(job.TargetAt(u, x, y) - u.offset, scratch.runs[0].bytes, count);
    }
    if (even_width < job.size.width) EncodeBlock(encoding, job, even_width, y);
  }
}

}  // namespace twincv::internal::cpu
