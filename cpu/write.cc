#include "cpu/write.h"

#include <cstring>

namespace twincv::internal::cpu {

void RowWriter::WriteValues(int channel, const uint8_t* values, int32_t count, uint8_t* out) const {
  if (writer_.method == WriteMethod::kCopy) {
    std::memcpy(out, values, count);
  } else {
    kernels_.normalize(writer_, channel, values, count, out);
  }
}

void RowWriter::Write(const SampledRow& row, int32_t x, int32_t y, int32_t columns) {
  const uint8_t* channels[3] = {};
  if (!row.interleaved) {
    for (int c = 0; c < writer_.channels; ++c) {
      channels[c] = row.planes[reader_.output_channel_from[c]];
    }
  }
  if (!writer_.planar) {
    if (!row.interleaved) kernels_.interleave(channels, columns, scratch_.reordered);
    WriteValues(kAllChannels, row.interleaved ? row.planes[0] : scratch_.reordered,
                columns * writer_.channels, At(0, x, y));
    return;
  }
  if (row.interleaved) {
    uint8_t* planes[3];
    for (ptrdiff_t c = 0; c < 3; ++c)
      channels[c] = planes[c] = scratch_.reordered + c * kStripColumns;
    kernels_.deinterleave(row.planes[0], columns, planes);
  }
  for (int c = 0; c < writer_.channels; ++c) WriteValues(c, channels[c], columns, At(c, x, y));
}

void RowWriter::PreparePadding() {
  VisitOutputType(writer_.type, [&]<typename T>(T) {
    for (int c = 0; c < writer_.channels; ++c) {
      const T value = OutputValue<T>(writer_, c, writer_.fill[c]);
      uint8_t* pattern = scratch_.padding[writer_.planar ? c : 0];
      for (size_t i = writer_.planar ? 0 : c * sizeof(T); i < kPatternBytes;
           i += writer_.PixelBytes()) {
        std::memcpy(pattern + i, &value, sizeof(T));
      }
    }
  });
  padding_ready_ = true;
}

void RowWriter::Pad(int32_t x, int32_t y, int32_t columns) {
  if (columns <= 0) return;
  if (!padding_ready_) PreparePadding();
  for (int plane = 0; plane < writer_.Planes(); ++plane) {
    kernels_.fill(scratch_.padding[plane], columns * writer_.PixelBytes(), At(plane, x, y));
  }
}

}  // namespace twincv::internal::cpu
