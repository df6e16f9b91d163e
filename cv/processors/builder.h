// What recipes are written with. A recipe resizes, crops and pads Pictures, which only notes what
// to do. Steps that one pass can make are fused, and an image is kept in scratch memory only where
// a later step needs its rounded pixels.

#ifndef TWINCV_CV_PROCESSORS_BUILDER_H_
#define TWINCV_CV_PROCESSORS_BUILDER_H_

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "cv/processors/program.h"

namespace twincv::internal {

// What pads a picture.
struct Fill {
  static Fill Pixel(const std::array<double, 3>& color) {
    return {
        FillMode::kPixel,
        {static_cast<float>(color[0]), static_cast<float>(color[1]), static_cast<float>(color[2])}};
  }
  static Fill Black() { return {FillMode::kPixel, {}}; }
  static Fill Zeros() { return {FillMode::kOutput, {}}; }  // After the normalisation.

  friend bool operator==(const Fill&, const Fill&) = default;

  FillMode mode;
  std::array<float, 3> color;  // Red, green and blue.
};

// An image, or a kept one, after at most one resize, crop and padding.
struct Picture {
  bool HasPadding() const { return placement.content != Whole(size); }
  bool IsResized() const { return placement.source.size() != placement.resized.size(); }

  int32_t image;
  int32_t kept;
  DataType depth;
  Size size;
  Placement placement;
  Interpolation interpolation = Interpolation::kNearest;
  ResizeOn resize_on = ResizeOn::kPixels;
  Fill fill = Fill::Black();
};

// Where the values of patches go. Distances count values.
struct PatchLayout {
  // Patches that follow one another, each with room for `times` frames.
  static PatchLayout Dense(Size patch, bool channels_last, int32_t times = 1,
                           bool time_first = false);

  Size size;
  bool channels_last;
  int64_t row_stride;
  int64_t channel_stride;
  int64_t time_stride;
  int64_t patch_stride;
  int32_t repeats;    // The frames of a patch that one picture fills.
  int32_t block = 1;  // As in PatchJob.
};

using Shape = std::vector<int64_t>;

// A feature's index, and how many of its values have been given a place.
struct Cursor {
  int32_t feature;
  int64_t offset = 0;
};

// A run of a batch's images.
struct Group {
  int32_t first;
  int32_t count;
};

// Every method may throw a Refusal.
class Builder {
 public:
  Builder(Program& program, Span<const int32_t> groups);

  const Settings& settings() const { return state_.settings; }
  // Some classes read a setting from their object, so that a call's argument does not change it.
  const Settings& initial() const { return *state_.initial; }
  const ProcessorRow& row() const { return *state_.row; }
  bool Has(Trait trait) const { return (row().traits & trait) != 0; }
  bool UsesPillow() const { return state_.options.pipeline == Pipeline::kPillow; }

  int32_t count() const { return static_cast<int32_t>(program_.sizes.size()); }
  // Later refusals name this image.
  Picture Image(int32_t index);
  int32_t current_image() const { return current_; }
  // The caller's groups. A flat list is one group or, with `each_alone`, a group for each image.
  std::vector<Group> Groups(bool each_alone = false) const;

  Picture Resize(const Picture& picture, Size size);  // With the setting "resample".
  Picture Resize(const Picture& picture, Size size, Resample filter, uint32_t traits);
  // What the rectangle overhangs is filled.
  Picture Crop(const Picture& picture, const Rect& part, const Fill& fill = Fill::Black());
  // Makes a picture's pixels once, for several later steps to read.
  Picture Keep(const Picture& picture);

  // Pixels that are neither rescaled nor normalised then still come as float32.
  void WriteFloats() { values_ = 1; }
  void UseHighResolutionValues() { values_ = 2; }

  // Features that Run writes. A recipe must give every value of them a place, in order.
  Cursor AddPixels(std::string_view key, FeatureForm form, std::vector<Shape> shapes);
  Cursor AddMask(std::string_view key, FeatureForm form, std::vector<Shape> shapes,
                 FeatureType type);
  void Write(const Picture& picture, Cursor& cursor);  // As three planes.
  void WritePatches(const Picture& picture, const PatchLayout& layout, Cursor at);
  void WriteMask(Size size, Size ones, Cursor& cursor);
  void WriteZeros(int64_t count, Cursor& cursor);

  // Features that follow from the sizes. An array gets a first axis over what is appended.
  int32_t AddNumbers(std::string_view key, FeatureForm form, FeatureType type = FeatureType::kI64);
  void Append(int32_t feature, const Shape& shape, Span<const double> values);
  template <typename... Numbers>
    requires(std::is_arithmetic_v<Numbers> && ...)
  void Append(int32_t feature, int64_t first, Numbers... others) {
    const double values[] = {static_cast<double>(first), static_cast<double>(others)...};
    Append(feature, sizeof...(others) == 0 ? Shape() : Shape{1 + sizeof...(others)}, values);
  }

  // Counts towards the limit on bytes. Recipes call it before a loop whose length a setting
  // decides.
  void Spend(double bytes);
  void Finish();

 private:
  using StageKey = std::tuple<int32_t, Interpolation, ResizeOn, Fill, bool>;

  Interpolation InterpolationFor(Resample filter, uint32_t traits, DataType depth) const;
  // `values` indexes the processor's, or is kPlainBytes or kPlainFloats.
  int32_t StageOf(int32_t values, const Picture& picture, bool planar);
  Picture KeepAs(const Picture& picture, bool planar);
  Place PlaceOf(const Cursor& cursor) const;

  Program& program_;
  const ProcessorState& state_;
  Span<const int32_t> groups_;
  std::vector<StageKey> stage_keys_;
  int32_t values_;
  int32_t current_ = kNone;
  double bytes_ = 0;
};

// The size with these sides, which must be whole. It refuses any that an image cannot have.
Size SizeFrom(double width, double height);

}  // namespace twincv::internal

#endif  // TWINCV_CV_PROCESSORS_BUILDER_H_
