#include "cpu/read/read.h"

#include <cstring>

#include "cpu/read/color.h"
#include "cpu/read/yuv.h"
#include "cpu/simd/rows.h"

namespace twincv::internal::cpu {
namespace {

bool IsYuv(const Reader& reader) {
  return reader.conversion != Conversion::kNone && reader.conversion != Conversion::kRgbToGray &&
         reader.conversion != Conversion::kBlendAlpha;
}

YuvLayout LayoutOf(const Component* yuv) {
  if (yuv[1].plane == 0) return yuv[0].offset == 0 ? YuvLayout::kYuyv : YuvLayout::kUyvy;
  if (yuv[1].plane != yuv[2].plane) return YuvLayout::kPlanar;
  return yuv[1].offset == 0 ? YuvLayout::kUv : YuvLayout::kVu;
}

}  // namespace

RowReader::RowReader(const Simd& simd, const Source& source, const Reader& reader,
                     ReadScratch& scratch)
    : simd_(simd),
      source_(source),
      reader_(reader),
      scratch_(scratch),
      type_(reader.depth == DataType::kU8 || reader.depth == DataType::kI32 ? reader.depth
                                                                            : DataType::kF32) {
  const int step = reader.components[0].step;
  if (!IsYuv(reader) && reader.inputs > 0 && step <= kMaxChannels) packed_step_ = step;
}

int RowReader::ValuesPerPixel() const {
  return Max<int>(Max<int>(packed_step_, reader_.inputs), 1);
}

const uint8_t* RowReader::Raw(Component component, int32_t y, int32_t first, int32_t count,
                              uint8_t* spare) const {
  const ptrdiff_t size = BytesOf(reader_.source_type);
  const uint8_t* values = source_.Row(component, y) + first * size;
  if (component.step > kMaxChannels) {  // One of a tensor's many channels.
    const uint8_t* next = source_.Row(component, y) + first * size * component.step;
    for (ptrdiff_t i = 0; i < count * size; i += size, next += size * component.step)
      std::memcpy(spare + i, next, size);
    return spare;
  }
  if ((first + count) * size + kSlackBytes <= source_.row_bytes[component.plane] &&
      reinterpret_cast<uintptr_t>(values) % size == 0) {
    return values;
  }
  std::memcpy(spare, values, count * size);
  return spare;
}

const uint8_t* RowReader::Values(Component component, int32_t y, int32_t first, int32_t count,
                                 uint8_t* spare) {
  if (reader_.source_type == type_) return Raw(component, y, first, count, spare);
  WidenRow(simd_, reader_.source_type, Raw(component, y, first, count, scratch_.raw[0].bytes),
           count, spare);
  return spare;
}

// Whole pairs of pixels are converted.
ReadRow RowReader::ReadYuv(int32_t x, int32_t y, int32_t count, uint8_t* const* planes) {
  const int32_t odd = x % 2;
  const Component* components = reader_.components;
  const uint8_t* rows[3] = {};
  for (int c = 0; c < reader_.inputs; ++c) {
    if (c > 0 && components[c].plane == components[c - 1].plane) continue;
    // Packed YUV is read by its chroma's extent, which covers the luma.
    Component whole = components[reader_.inputs == 3 && components[1].plane == 0 ? 1 : c];
    whole.offset = 0;
    const int32_t first = whole.Column(x - odd);
    // The conversion loads whole vectors of pixels, and no more.
    const bool in_row =
        reader_.source_type == DataType::kU8 &&
        whole.Column(x - odd + RoundUpToVector(count + odd)) <= source_.row_bytes[whole.plane];
    rows[c] = in_row ? source_.Row(whole, y) + first
                     : Raw(whole, y, first, whole.Column(x + count - 1) + whole.step - first,
                           scratch_.raw[c].bytes);
  }
  if (reader_.ConvertsYuvBytes() && components[1].shift_x == 1) {
    YuvRowToRgb(simd_, reader_, LayoutOf(components), rows, count + odd, planes,
                wanted_ != nullptr ? wanted_ : planes[0]);
  } else {
    ConvertRow(simd_, reader_, rows, true, count + odd, planes);
  }
  const ptrdiff_t skipped = odd * BytesOf(type_);
  return {type_, 1, {planes[0] + skipped, planes[1] + skipped, planes[2] + skipped}};
}

ReadRow RowReader::Read(int32_t x, int32_t y, int32_t count, bool may_pack, RunBuffer& buffer) {
  const ptrdiff_t plane_bytes = RoundUpToVector((count + 1) * BytesOf(type_));
  uint8_t* planes[kMaxChannels];
  for (int p = 0; p < kMaxChannels; ++p)
    planes[p] = buffer.bytes + (p < ValuesPerPixel() ? p * plane_bytes : 0);
  if (IsYuv(reader_)) return ReadYuv(x, y, count, planes);

  const Component* components = reader_.components;
  ReadRow row = {type_, 1, {}};
  if (packed_step_ > 1) {
    const bool packs = may_pack && reader_.conversion == Conversion::kNone;
    const uint8_t* pixels = Values(components[0], y, x * packed_step_, count * packed_step_,
                                   packs ? buffer.bytes : scratch_.widened.bytes);
    if (packs) return {type_, packed_step_, {pixels}};
    DeinterleaveRow(simd_, BytesOf(type_), packed_step_, pixels, count, planes);
    for (int c = 0; c < reader_.inputs; ++c) row.planes[c] = planes[components[c].offset];
  } else {
    for (int c = 0; c < reader_.inputs; ++c)
      row.planes[c] = Values(components[c], y, x, count, planes[c]);
  }
  if (reader_.conversion == Conversion::kNone) return row;
  ConvertRow(simd_, reader_, row.planes, false, count, planes);
  return {type_, 1, {planes[0], planes[1], planes[2]}};
}

}  // namespace twincv::internal::cpu
