#include "cv/validate.h"

#include <algorithm>
#include <array>

#include "common/image_check.h"
#include "common/pixel_format.h"

namespace twincv::internal {
namespace {

// A region as addresses, with positive pitches in rising order. Unused levels come last.
struct Footprint {
  __int128 begin;
  __int128 end;
  int64_t row_bytes;
  int levels;
  std::array<Region::Level, 3> level;

  __int128 bytes() const { return end - begin; }
};

Footprint FootprintOf(const Region& region) {
  const __int128 start = reinterpret_cast<uintptr_t>(region.data);
  Footprint footprint = {start, start + region.row_bytes, region.row_bytes, 0, {}};
  for (const auto& [count, pitch] : region.levels) {
    if (count <= 1) continue;
    (pitch < 0 ? footprint.begin : footprint.end) += __int128{count - 1} * pitch;
    int i = footprint.levels++;
    const auto magnitude = static_cast<int64_t>(Min<uint64_t>(Magnitude(pitch), INT64_MAX));
    for (; i > 0 && footprint.level[i - 1].pitch > magnitude; --i) {
      footprint.level[i] = footprint.level[i - 1];
    }
    footprint.level[i] = {count, magnitude};
  }
  return footprint;
}

// How much of each `period` the footprint takes up, from its first byte.
__int128 WidthModulo(const Footprint& footprint, int64_t period) {
  __int128 width = footprint.row_bytes;
  for (int i = 0; i < footprint.levels; ++i) {
    const auto [count, pitch] = footprint.level[i];
    if (pitch % period != 0) width += __int128{count - 1} * pitch;
  }
  return width;
}

// Whether the two keep to different parts of one of a's pitches.
bool Interleave(const Footprint& a, const Footprint& b) {
  return std::any_of(a.level.begin(), a.level.begin() + a.levels, [&](Region::Level level) {
    if (level.pitch == 0) return false;
    const __int128 distance = Modulo<__int128>(b.begin - a.begin, level.pitch);
    return WidthModulo(a, level.pitch) <= distance &&
           distance + WidthModulo(b, level.pitch) <= level.pitch;
  });
}

Status TooManyBytes(Argument argument) {
  return Invalid(argument, " spans 2^63 bytes or more; expected smaller sizes or pitches");
}

}  // namespace

Status CheckCount(const char* name, int64_t count) {
  if (count >= 0 && count <= kMaxBatch) return {};
  return Invalid(name, " counts ", count, " images; expected 0 to ", kMaxBatch);
}

Status CheckSize(Argument argument, Size size) {
  if (IsValidSize(size)) return {};
  return Invalid(argument, " is ", size, "; expected sides from 1 to ", kMaxSide);
}

Status CheckMemory(Argument argument, Memory given, Memory expected) {
  if (given == expected) return {};
  return Invalid(argument, " is ", given, "; expected the context's, which is ", expected);
}

Status CheckEncoding(Argument argument, YuvEncoding encoding) {
  TWINCV_RETURN_IF_ERROR(CheckEnum(argument.Field(".yuv.matrix"), encoding.matrix));
  TWINCV_RETURN_IF_ERROR(CheckEnum(argument.Field(".yuv.range"), encoding.range));
  return CheckEnum(argument.Field(".yuv.converter"), encoding.converter);
}

Status CheckView(Argument argument, const ImageView& image, Memory memory) {
  using Kind = ImageProblem::Kind;
  const auto [kind, plane] = CheckImage(image, memory);
  switch (kind) {
    case Kind::kNone:
      break;
    case Kind::kSize:
      return CheckSize(argument.Field(".size"), image.size);
    case Kind::kFormat:
      return CheckEnum(argument.Field(".format"), image.format);
    case Kind::kType:
      return Invalid(argument, ".type is ", image.type, "; expected ",
                     HasTenBits(image.format) ? "uint16"
                     : CanHold(image.format, DataType::kF32)
                         ? "uint8, uint16, int16, float16 or float32"
                         : "uint8",
                     " for ", image.format);
    case Kind::kEncoding:
      return CheckEncoding(argument, image.yuv);
    case Kind::kMemory:
      return CheckMemory(argument.Field(".memory"), image.memory, memory);
    case Kind::kNullPlane:
      return Invalid(argument, ".planes[", plane, "].data is null; ", image.format,
                     " needs that plane");
    case Kind::kShortPitch:
      return Invalid(argument, ".planes[", plane, "].pitch is ", image.planes[plane].pitch,
                     "; expected at least a row's ", RegionOf(image, plane).row_bytes,
                     " bytes, of either sign");
    case Kind::kOverflow:
      return TooManyBytes(argument);
  }
  return {};
}

Region RegionOf(const ImageView& image, int plane, int64_t count, int64_t image_pitch) {
  const auto [row_bytes, rows] = ExtentOf(Describe(image.format), plane, image.size, image.type);
  const auto [data, pitch] = image.planes[plane];
  return {data, row_bytes, {{rows, pitch}, {count, image_pitch}, {}}};
}

Status CheckInput(Argument argument, const Region& region) {
  return FootprintOf(region).bytes() > INT64_MAX ? TooManyBytes(argument) : Status();
}

Status CheckOutput(Argument argument, const Region& region) {
  const Footprint footprint = FootprintOf(region);
  if (footprint.bytes() > INT64_MAX) return TooManyBytes(argument);
  int64_t inner_bytes = footprint.row_bytes;
  for (int i = 0; i < footprint.levels; ++i) {
    const auto [count, pitch] = footprint.level[i];
    if (pitch < inner_bytes) {
      return Invalid(argument, " overlaps itself: it has a pitch of ", pitch,
                     " bytes; expected at least ", inner_bytes);
    }
    inner_bytes += (count - 1) * pitch;
  }
  return {};
}

Status CheckApart(Argument input_name, const Region& input, Argument output_name,
                  const Region& output) {
  const Footprint a = FootprintOf(input);
  const Footprint b = FootprintOf(output);
  if (a.end <= b.begin || b.end <= a.begin || Interleave(a, b) || Interleave(b, a)) return {};
  return Invalid(output_name, " overlaps ", input_name, "; expected separate memory");
}

Status CheckAllApart(std::span<ViewRegion> regions) {
  constexpr size_t kNeighbours = 64;
  for (ViewRegion& each : regions) {
    const Footprint footprint = FootprintOf(each.region);
    each.begin = static_cast<uintptr_t>(footprint.begin);
    each.end = static_cast<uintptr_t>(footprint.end);
  }
  std::ranges::sort(regions, {}, &ViewRegion::begin);
  for (size_t i = 0; i < regions.size(); ++i) {
    const ViewRegion& a = regions[i];
    for (size_t j = i + 1; j < Min(regions.size(), i + 1 + kNeighbours) && regions[j].begin < a.end;
         ++j) {
      const ViewRegion& output = regions[j].written ? regions[j] : a;
      const ViewRegion& other = regions[j].written ? a : regions[j];
      if (output.written)
        TWINCV_RETURN_IF_ERROR(
            CheckApart(other.argument, other.region, output.argument, output.region));
    }
  }
  return {};
}

Status CheckShape(const char* name, const TensorShape& shape) {
  const Argument argument = {name};
  TWINCV_RETURN_IF_ERROR(CheckCount(name, shape.batch));
  TWINCV_RETURN_IF_ERROR(CheckSize(argument.Field(".shape.size"), shape.size));
  TWINCV_RETURN_IF_ERROR(CheckEnum(argument.Field(".shape.type"), shape.type));
  TWINCV_RETURN_IF_ERROR(CheckEnum(argument.Field(".shape.layout"), shape.layout));
  if (shape.channels >= 1 && shape.channels <= kMaxTensorChannels) return {};
  return Invalid(name, ".shape.channels is ", shape.channels, "; expected 1 to ",
                 kMaxTensorChannels);
}

Status CheckShape(const char* name, const TensorShape& shape, const TensorShape& expected) {
  return shape == expected ? Status() : Invalid(name, ".shape is ", shape, "; expected ", expected);
}

Result<CheckedTensor> CheckTensor(const char* name, const ConstTensorView& tensor, Memory memory,
                                  bool written) {
  const TensorShape& expected = tensor.shape;
  TWINCV_RETURN_IF_ERROR(CheckMemory({name, -1, ".memory"}, tensor.memory, memory));
  if (tensor.data == nullptr) return Invalid(name, ".data is null; expected ", expected);
  const bool planar = expected.layout == Layout::kNchw;
  const int64_t row_bytes =
      int64_t{expected.size.width} * BytesOf(expected.type) * (planar ? 1 : expected.channels);
  Region region = {tensor.data,
                   row_bytes,
                   {{expected.size.height, tensor.row_pitch},
                    {planar ? expected.channels : 1, planar ? tensor.plane_pitch : 0},
                    {expected.batch, tensor.image_pitch}}};
  __int128 dense = row_bytes;
  for (auto& [count, pitch] : region.levels) {
    if (pitch == 0 && count > 1) {
      if (dense > INT64_MAX) return TooManyBytes({name});
      pitch = static_cast<int64_t>(dense);
    }
    if (count > 1) dense = Max(dense, __int128{count} * Magnitude(pitch));
  }
  TWINCV_RETURN_IF_ERROR(written ? CheckOutput({name}, region) : CheckInput({name}, region));
  const Target first = {static_cast<uint8_t*>(const_cast<void*>(tensor.data)),
                        region.levels[0].pitch, region.levels[1].pitch, expected.size};
  return CheckedTensor{first, region.levels[2].pitch, region};
}

}  // namespace twincv::internal
