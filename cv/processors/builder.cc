#include "cv/processors/builder.h"

#include <algorithm>
#include <cmath>

#include "cv/lower.h"
#include "cv/presets/internal.h"

namespace twincv::internal {
namespace {

constexpr int32_t kPlainBytes = -1;
constexpr int32_t kPlainFloats = -2;
constexpr double kStepBytes = 256;  // About what a step costs to keep and to launch.

FeatureType FeatureTypeOf(DataType type) {
  return type == DataType::kU8     ? FeatureType::kU8
         : type == DataType::kF16  ? FeatureType::kF16
         : type == DataType::kBF16 ? FeatureType::kBF16
                                   : FeatureType::kF32;
}

Picture Untouched(int32_t image, int32_t kept, DataType depth, Size size) {
  return {image, kept, depth, size, Stretched(Whole(size), size)};
}

Rect Moved(const Rect& rect, int32_t x, int32_t y) {
  return {rect.x + x, rect.y + y, rect.width, rect.height};
}

}  // namespace

Size SizeFrom(double width, double height) {
  if (width >= 1 && height >= 1 && width <= kMaxSide && height <= kMaxSide)
    return {static_cast<int32_t>(width), static_cast<int32_t>(height)};
  Refuse("it would become ", width, "x", height, "; expected sides from 1 to ", kMaxSide);
}

PatchLayout PatchLayout::Dense(Size patch, bool channels_last, int32_t times, bool time_first) {
  const int64_t pixels = int64_t{patch.width} * patch.height;
  if (channels_last)
    return {patch, true, int64_t{3} * patch.width, 0, 3 * pixels, 3 * pixels * times, times};
  return {patch,
          false,
          patch.width,
          time_first ? pixels : pixels * times,
          time_first ? 3 * pixels : pixels,
          3 * pixels * times,
          times};
}

Builder::Builder(Program& program, Span<const int32_t> groups)
    : program_(program),
      state_(*program.processor),
      groups_(groups),
      values_(program.type == DataType::kF32 || Has(kOnFloats) ? 1 : 0) {
  const bool has_table = state_.values[0].table != nullptr;
  if (program.type == DataType::kF32 &&
      (UsesPillow() || has_table || Has(kInFloats) || Has(kInBfloat16)))
    Refuse("the images are float32; expected uint8 for this processor",
           UsesPillow() ? " on Pillow" : "");
}

Picture Builder::Image(int32_t index) {
  current_ = index;
  const int32_t height = program_.sizes[index].height;
  if (Has(kOnlyPillow) && (height == 1 || height == 3))
    Refuse("transformers takes its rows for channels; expected another height");
  return Untouched(index, kNone, program_.type, program_.sizes[index]);
}

std::vector<Group> Builder::Groups(bool each_alone) const {
  std::vector<Group> groups;
  for (int32_t first = 0; const int32_t own : groups_)
    groups.push_back({std::exchange(first, first + own), own});
  for (int32_t i = 0; groups_.empty() && i < (each_alone ? count() : 1); ++i)
    groups.push_back({i, each_alone ? 1 : count()});
  return groups;
}

Interpolation Builder::InterpolationFor(Resample filter, uint32_t traits, DataType depth) const {
  using enum Interpolation;
  if ((traits & kAlwaysBicubic) != 0) filter = Resample::kBicubic;
  const Result<Interpolation> usual =
      InterpolationOf("resample", filter, *state_.options.pipeline, state_.options.pillow);
  RefuseUnless(usual.status());
  if (*usual == kTorchNearest) return (traits & kPlainNearest) != 0 ? *usual : kTorchNearestExact;
  const bool in_floats = depth == DataType::kF32 ||
                         (traits & (kInFloats | kOnFloats | kOnScaled | kOnNormalized)) != 0;
  const bool antialiases = (traits & kNoAntialias) == 0;
  if (UsesPillow() || (antialiases && !in_floats)) return *usual;
  if (filter == Resample::kLanczos)
    Refuse(
        "resample is lanczos; expected nearest, bilinear or bicubic for floats, or without "
        "antialiasing");
  const bool is_cubic = filter == Resample::kBicubic;
  if (!in_floats) return is_cubic ? kTorchBicubicNoAntialias : kTorchBilinearNoAntialias;
  if (antialiases) return is_cubic ? kTorchFloatBicubic : kTorchFloatBilinear;
  return is_cubic ? kTorchFloatBicubicNoAntialias : kTorchFloatBilinearNoAntialias;
}

Picture Builder::Resize(const Picture& picture, Size size) {
  return Resize(picture, size, settings().Filter("resample"), row().traits);
}

Picture Builder::Resize(const Picture& picture, Size size, Resample filter, uint32_t traits) {
  if (size == picture.size) return picture;
  // Without those steps, the pixels are still bytes.
  if (!settings().Flag("do_rescale"))
    traits &= ~(kOnScaled | (settings().Flag("do_normalize") ? 0u : uint32_t{kOnNormalized}));
  Picture resized = picture.IsResized() || picture.HasPadding() ? Keep(picture) : picture;
  const auto [source, whole, content] = resized.placement;
  resized.placement =
      Stretched({source.x - whole.x, source.y - whole.y, content.width, content.height}, size);
  resized.size = size;
  resized.interpolation = InterpolationFor(filter, traits, resized.depth);
  if (Describe(resized.interpolation).library == Library::kTorchInFloats) {
    if (size.width == 1 && size.height != picture.size.height && (traits & kNoAntialias) == 0)
      Refuse("it would become ", size,
             "; expected more columns, since PyTorch resizes floats to one wrongly");
    resized.resize_on = (traits & kOnNormalized) != 0 ? ResizeOn::kNormalized
                        : (traits & kOnScaled) != 0   ? ResizeOn::kScaled
                        : (traits & kOnFloats) != 0   ? ResizeOn::kFloats
                                                      : ResizeOn::kPixels;
  }
  return resized;
}

Picture Builder::Crop(const Picture& picture, const Rect& part, const Fill& fill) {
  const bool overhangs = Intersect(part, Whole(picture.size)) != part;
  Picture cropped =
      overhangs && picture.HasPadding() && picture.fill != fill ? Keep(picture) : picture;
  if (overhangs) cropped.fill = fill;
  cropped.size = SizeFrom(part.width, part.height);
  Placement& placement = cropped.placement;
  placement.resized = Moved(placement.resized, -part.x, -part.y);
  placement.content = Intersect(Moved(placement.content, -part.x, -part.y), Whole(cropped.size));
  Spend(kStepBytes);
  return cropped;
}

int32_t Builder::StageOf(int32_t values, const Picture& picture, bool planar) {
  const Fill fill = picture.HasPadding() ? picture.fill : Fill::Black();
  const StageKey key = {values, picture.interpolation, picture.resize_on, fill, planar};
  const auto index =
      static_cast<int32_t>(std::ranges::find(stage_keys_, key) - stage_keys_.begin());
  if (index < std::ssize(stage_keys_)) return index;
  Stage stage = {PlainWriter(3, values == kPlainBytes ? DataType::kU8 : DataType::kF32),
                 PixelFormat::kRgb, picture.interpolation};
  if (values >= 0)
    stage = {state_.values[values].writer, state_.values[values].channels, picture.interpolation};
  Writer& writer = stage.writer;
  writer.planar = planar;
  writer.step = planar ? 1 : 3;
  writer.resize_on = picture.resize_on;
  std::array<float, 3> color = fill.color;
  if (stage.channels == PixelFormat::kBgr) std::ranges::reverse(color);
  SetFill(ChannelValues(color), fill.mode, writer);
  // Inkling pads with -1, which no byte is.
  if (!CheckPixel("the fill", ChannelValues(color), DataType::kU8).ok()) {
    if (writer.table != nullptr)
      Refuse("the padding is no 8-bit pixel; expected one with this rescaling and normalisation");
    writer.fill_pads = false;
  }
  stage_keys_.push_back(key);
  program_.stages.push_back(stage);
  return index;
}

Picture Builder::KeepAs(const Picture& picture, bool planar) {
  if (picture.resize_on == ResizeOn::kScaled || picture.resize_on == ResizeOn::kNormalized)
    Refuse(
        "the settings pad it twice after a resize of floats; expected do_center_crop or do_pad "
        "alone");
  const DataType depth = picture.resize_on == ResizeOn::kFloats ? DataType::kF32 : picture.depth;
  const int32_t level = picture.kept == kNone ? 0 : program_.kept[picture.kept].level + 1;
  const auto index = static_cast<int32_t>(program_.kept.size());
  Spend(static_cast<double>(
      program_.kept.emplace_back(KeptImage{picture.image, level, picture.size, depth, planar})
          .Bytes()));
  const int32_t stage =
      StageOf(depth == DataType::kU8 ? kPlainBytes : kPlainFloats, picture, planar);
  program_.resizes.push_back(
      {picture.image, picture.kept, index, stage, picture.placement, {}, {}});
  return Untouched(picture.image, index, depth, picture.size);
}

Picture Builder::Keep(const Picture& picture) {
  return picture.IsResized() || picture.HasPadding() ? KeepAs(picture, true) : picture;
}

void Builder::Spend(double bytes) {
  bytes_ += bytes;
  if (bytes_ > static_cast<double>(state_.options.max_bytes))
    Refuse("the batch would take more than max_bytes, which is ", state_.options.max_bytes,
           "; expected fewer or smaller images");
}

Cursor Builder::AddMask(std::string_view key, FeatureForm form, std::vector<Shape> shapes,
                        FeatureType type) {
  current_ = kNone;
  for (const Shape& shape : shapes) {
    double bytes = SizeOf(type);
    for (const int64_t side : shape) bytes *= static_cast<double>(side);
    Spend(bytes);
  }
  program_.features.push_back({std::string(key), type, form, std::move(shapes), true, {}});
  return {static_cast<int32_t>(program_.features.size() - 1)};
}

Cursor Builder::AddPixels(std::string_view key, FeatureForm form, std::vector<Shape> shapes) {
  return AddMask(key, form, std::move(shapes), FeatureTypeOf(state_.values[values_].writer.type));
}

Place Builder::PlaceOf(const Cursor& cursor) const {
  return {cursor.feature, cursor.offset * SizeOf(program_.features[cursor.feature].type)};
}

void Builder::Write(const Picture& picture, Cursor& cursor) {
  program_.resizes.push_back({picture.image, picture.kept, kNone, StageOf(values_, picture, true),
                              picture.placement, PlaceOf(cursor), picture.size});
  cursor.offset += int64_t{3} * picture.size.width * picture.size.height;
}

void Builder::WritePatches(const Picture& picture, const PatchLayout& layout, Cursor at) {
  current_ = picture.image;
  const Size block = {layout.size.width * layout.block, layout.size.height * layout.block};
  if (layout.size.height > kMaxPatchHeight)
    Refuse("its patches are ", layout.size, "; expected a height of up to ", kMaxPatchHeight);
  if (picture.size.width % block.width != 0 || picture.size.height % block.height != 0)
    Refuse("it is ", picture.size, " when it is cut into patches; expected multiples of ", block);
  // Padding on the right and below is left to the patches.
  const Rect& content = picture.placement.content;
  const bool is_top_left = content.x == 0 && content.y == 0 && content.width > 0;
  Picture kept = KeepAs(is_top_left ? Crop(picture, content) : picture, !layout.channels_last);
  kept.size = picture.size;
  kept.fill = picture.fill;
  const int64_t bytes = SizeOf(program_.features[at.feature].type);
  const PatchJob job = {
      {},
      {nullptr, layout.row_stride * bytes, layout.channel_stride * bytes, layout.size},
      {picture.size.width / layout.size.width, picture.size.height / layout.size.height},
      layout.block,
      layout.repeats,
      layout.time_stride * bytes,
      layout.patch_stride * bytes};
  program_.patches.push_back(
      {picture.image, kept.kept, StageOf(values_, kept, !layout.channels_last), PlaceOf(at), job});
}

void Builder::WriteMask(Size size, Size ones, Cursor& cursor) {
  program_.masks.push_back(
      {PlaceOf(cursor), {nullptr, size, ones, SizeOf(program_.features[cursor.feature].type)}});
  cursor.offset += int64_t{size.width} * size.height;
}

void Builder::WriteZeros(int64_t count, Cursor& cursor) {
  constexpr int64_t kRow = 4096;
  while (count > 0) {
    const Size size = {static_cast<int32_t>(Min(count, kRow)),
                       static_cast<int32_t>(Clamp<int64_t>(count / kRow, 1, kMaxSide))};
    WriteMask(size, {}, cursor);
    count -= int64_t{size.width} * size.height;
  }
}

int32_t Builder::AddNumbers(std::string_view key, FeatureForm form, FeatureType type) {
  program_.features.push_back({std::string(key), type, form, {}, false, {}});
  return static_cast<int32_t>(program_.features.size() - 1);
}

void Builder::Append(int32_t index, const Shape& shape, Span<const double> values) {
  Spend(static_cast<double>(sizeof(double) * values.size()));
  Feature& feature = program_.features[index];
  feature.values.insert(feature.values.end(), values.begin(), values.end());
  if (feature.form != FeatureForm::kArray) return feature.shapes.push_back(shape);
  if (feature.shapes.empty()) {
    Shape& whole = feature.shapes.emplace_back(1, 0);
    whole.insert(whole.end(), shape.begin(), shape.end());
  }
  ++feature.shapes[0][0];
}

void Builder::Finish() {
  std::ranges::stable_sort(program_.resizes, {}, &ResizeStep::image);
  std::ranges::stable_sort(program_.patches, {}, &PatchStep::image);
}

}  // namespace twincv::internal
