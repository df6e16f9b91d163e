#include "cpu/write/write.h"

#include <cstring>

#include "cpu/simd/rows.h"
#include "cpu/write/store.h"

namespace twincv::internal::cpu {

const LaneNormalizers& RowWriter::Normalizers(int plane) {
  for (int p = 0; !normalizers_ready_ && p < writer_.Planes(); ++p) {
    LaneNormalizers& lanes = scratch_.normalizers[p];
    const auto set = [](LaneNormalizers::Scales& scales, int i, const Scale& scale) {
      scales.value[i] = scale.value;
      scales.high[i] = scale.high;
      scales.low[i] = scale.low;
    };
    for (int i = 0, c = p; i < 3 * simd_.lanes; ++i) {
      const auto& [before, mean, after] = writer_.normalizers[c];
      set(lanes.before, i, before);
      lanes.mean[i] = mean;
      set(lanes.after, i, after);
      if (!writer_.planar && ++c == writer_.channels) c = 0;
    }
  }
  normalizers_ready_ = true;
  return scratch_.normalizers[plane];
}

const uint8_t* RowWriter::Opaque(DataType type, int32_t columns) {
  uint8_t* row = scratch_.opaque.bytes;
  const float value = OpaqueValue(reader_.depth);
  for (; opaque_columns_ < columns; ++opaque_columns_) {
    if (type == DataType::kU8) row[opaque_columns_] = static_cast<uint8_t>(value);
    if (type != DataType::kU8) Store(value, row + opaque_columns_ * sizeof(float));
  }
  return row;
}

void RowWriter::LookUp(const uint8_t* floats, int plane, int32_t count, uint8_t* out) {
  if (!normalizers_ready_) {
    const int period = writer_.planar ? 1 : writer_.channels;
    for (int p = 0; p < writer_.Planes(); ++p) {
      for (int i = 0; i < LaneNormalizers::kValues; ++i)
        scratch_.table_starts[p][i] = (p + i % period) * kTableValues;
    }
  }
  normalizers_ready_ = true;
  WriteFromTable(simd_, writer_, scratch_.table_starts[plane], floats, count, out);
}

void RowWriter::WriteValues(DataType type, const uint8_t* values, int plane, int32_t x, int32_t y,
                            int32_t count, uint8_t* out) {
  const bool copies = type == DataType::kU8
                          ? writer_.method == WriteMethod::kCopy
                          : type == DataType::kI32 && writer_.type == type && !writer_.normalizes;
  if (copies) {
    std::memmove(out, values, static_cast<size_t>(count) * BytesOf(type));
    return;
  }
  if (type == DataType::kU8 && writer_.method == WriteMethod::kFma && IsFloat(writer_.type) &&
      (simd_.features & kFusedMultiplyAdd) != 0) {
    return WriteBytes(simd_, writer_, Normalizers(plane), values, count, out);
  }
  // In pieces that fit the scratch rows and keep the channels in step with the lanes.
  constexpr int32_t kPiece = 32 * LaneNormalizers::kValues;
  static_assert(kPiece * sizeof(float) <= RunBuffer::kValueBytes);
  for (ptrdiff_t first = 0; first < count; first += kPiece) {
    const auto piece = static_cast<int32_t>(Min<ptrdiff_t>(count - first, kPiece));
    const uint8_t* from = values + first * BytesOf(type);
    uint8_t* floats = scratch_.floats.bytes;
    if (type == DataType::kU8) WidenRow(simd_, type, from, piece, floats);
    // Only bfloat16 could tell a second rounding of an int32.
    const bool to_odd = !writer_.normalizes && writer_.type == DataType::kBF16;
    for (ptrdiff_t i = 0; type == DataType::kI32 && i < piece; ++i) {
      const double value = Load<int32_t>(from + 4 * i);
      Store(to_odd ? RoundToOdd(value) : static_cast<float>(value), floats + 4 * i);
    }
    if (writer_.table != nullptr) {
      LookUp(type == DataType::kF32 ? from : floats, plane, piece,
             out + first * BytesOf(writer_.type));
      continue;
    }
    uint8_t* means = writer_.means.data != nullptr ? scratch_.means.bytes : nullptr;
    if (means != nullptr) {
      std::memcpy(means,
                  writer_.At(writer_.means, sizeof(float), plane, x, y) + first * sizeof(float),
                  piece * sizeof(float));
    }
    WriteFloats(simd_, writer_, Normalizers(plane), type == DataType::kF32 ? from : floats, means,
                piece, out + first * BytesOf(writer_.type));
  }
}

void RowWriter::WriteInterleaved(const SampledRow& row, const uint8_t* const* channels, int32_t x,
                                 int32_t y, int32_t columns) {
  const int count = writer_.channels;
  const bool dense = writer_.step == count;
  const uint8_t* pixels = row.planes[0];
  if (!row.interleaved) {
    // Whole vectors of plain bytes go straight to the output.
    const bool plain = row.type == DataType::kU8 && writer_.method == WriteMethod::kCopy && dense;
    const int32_t whole = plain ? columns / kVectorBytes * kVectorBytes : 0;
    if (whole > 0) InterleaveRow(simd_, 1, count, channels, whole, At(0, x, y));
    x += whole;
    columns -= whole;
    const uint8_t* rest[kMaxChannels];
    for (int c = 0; c < count; ++c) rest[c] = channels[c] + whole;
    InterleaveRow(simd_, BytesOf(row.type), count, rest, columns, scratch_.reordered.bytes);
    pixels = scratch_.reordered.bytes;
  }
  WriteValues(row.type, pixels, 0, x, y, columns * count,
              dense ? At(0, x, y) : scratch_.spread.bytes);
  const size_t bytes = static_cast<size_t>(count) * BytesOf(writer_.type);
  for (int32_t i = 0; !dense && i < columns; ++i)
    std::memcpy(At(0, x + i, y), scratch_.spread.bytes + i * bytes, bytes);
}

bool RowWriter::Splits(const PixelLayout& layout) const {
  const int* offsets = layout.offsets;
  const bool each_once = (1 << offsets[0] | 1 << offsets[1] | 1 << offsets[2]) == 0b111;
  const bool values = layout.type == DataType::kU8
                          ? layout.step >= 3 && writer_.method == WriteMethod::kFma
                          : layout.step == 3 && layout.type == DataType::kF32 && each_once;
  return values && writer_.planar && writer_.channels == 3 && layout.channels == 3 &&
         IsFloat(writer_.type) && writer_.means.data == nullptr && writer_.table == nullptr &&
         (simd_.features & kFusedMultiplyAdd) != 0;
}

void RowWriter::Split(const PixelLayout& layout, const uint8_t* pixels, int32_t x, int32_t y,
                      int32_t columns) {
  uint8_t* const planes[3] = {At(0, x, y), At(1, x, y), At(2, x, y)};
  WriteSplit(simd_, writer_, &Normalizers(0), layout, pixels, columns, planes);
}

void RowWriter::Write(const SampledRow& row, int32_t x, int32_t y, int32_t columns) {
  if (const PixelLayout layout = PlainLayout(row.type, writer_.channels);
      row.interleaved && Splits(layout)) {
    return Split(layout, row.planes[0], x, y, columns);
  }
  const uint8_t* channels[kMaxChannels] = {row.planes[0]};
  for (int c = 0; !row.interleaved && c < writer_.channels; ++c) {
    const int from = reader_.output_channel_from[c];
    channels[c] = from == kOpaque ? Opaque(row.type, columns) : row.planes[from];
  }
  if (!writer_.planar) {
    return WriteInterleaved({row.type,
                             row.interleaved || writer_.channels == 1,
                             {row.interleaved ? row.planes[0] : channels[0]}},
                            channels, x, y, columns);
  }
  if (row.interleaved) {
    const ptrdiff_t plane_bytes = RoundUpToVector(columns * BytesOf(row.type));
    uint8_t* planes[kMaxChannels];
    for (int c = 0; c < writer_.channels; ++c)
      channels[c] = planes[c] = scratch_.reordered.bytes + c * plane_bytes;
    DeinterleaveRow(simd_, BytesOf(row.type), writer_.channels, row.planes[0], columns, planes);
  }
  for (int c = 0; c < writer_.channels; ++c)
    WriteValues(row.type, channels[c], c, x, y, columns, At(c, x, y));
}

void RowWriter::PreparePadding() {
  VisitType(writer_.type, [&]<typename T>(T) {
    for (int c = 0; c < writer_.channels; ++c) {
      const T value = Saturate<T>(writer_.padding[c]);
      uint8_t* pattern = scratch_.padding[writer_.planar ? c : 0];
      for (size_t i = writer_.planar ? 0 : c * sizeof(T); i < kPatternBytes;
           i += writer_.PixelBytes())
        Store(value, pattern + i);
    }
  });
  padding_ready_ = true;
}

void RowWriter::Pad(int32_t x, int32_t y, int32_t columns) {
  if (columns <= 0) return;
  if (!padding_ready_) PreparePadding();
  for (int plane = 0; plane < writer_.Planes(); ++plane) {
    FillRow(simd_, scratch_.padding[plane], columns * writer_.PixelBytes(), At(plane, x, y));
  }
}

}  // namespace twincv::internal::cpu
