// Steps that many recipes share.

#ifndef TWINCV_CV_PROCESSORS_VIEWS_H_
#define TWINCV_CV_PROCESSORS_VIEWS_H_

#include <string_view>
#include <vector>

#include "cv/processors/builder.h"

namespace twincv::internal {

using Views = std::vector<Picture>;

template <typename ViewOf>
Views EachImage(Builder& builder, const ViewOf& view_of) {
  Views views;
  for (int32_t i = 0; i < builder.count(); ++i) views.push_back(view_of(builder.Image(i)));
  return views;
}

Picture Resized(Builder& builder, const Picture& picture);  // By the row's rule, if do_resize.
Picture CropCenter(Builder& builder, const Picture& picture, Size size);
Picture Cropped(Builder& builder,
                const Picture& picture);  // To crop_size, if do_center_crop and kCrops.

// On the right and below. A picture that is larger is refused.
Picture PadTo(Builder& builder, const Picture& picture, Size size,
              const Fill& fill = Fill::Black());
// With the smaller half in front. A picture that is larger is cropped.
Picture PadAround(Builder& builder, const Picture& picture, Size size,
                  const Fill& fill = Fill::Black());
Picture PadToSquare(Builder& builder, const Picture& picture, const Fill& fill);
// The pixel that a mean stands for, rounded down.
Fill FillOfMean(const Settings& settings, std::string_view name);

Size Times(Size grid, Size tile);
// Row by row. Those at the right and lower edges may be smaller.
void AppendTiles(Builder& builder, const Picture& picture, Size tile, Views& views);
// Those of an image that is stretched over a grid and then, if there are several, a thumbnail.
void AppendStretchedTiles(Builder& builder, const Picture& image, Size grid, Size tile,
                          Views& views);
// Those of an image at the top left of a grid. Unless it `fills` that, it grows to one tile at
// most.
void AppendPaddedTiles(Builder& builder, const Picture& image, Size grid, int32_t side, bool fills,
                       Views& views);
// An image in the middle of the best of the sizes that a setting lists.
Picture OnBestResolution(Builder& builder, const Picture& image, std::string_view name);

Size LargestSides(Span<const Picture> views);
Shape ShapeOf(Size size, Shape outer = {});  // Of three planes, after the `outer` axes.

// One array, for which all must have one size, or a list of arrays.
void WriteViews(Builder& builder, std::string_view key, FeatureForm form,
                Span<const Picture> views);
// Turns a list's shapes into that of one array, if the form is that.
std::vector<Shape> InForm(std::string_view key, FeatureForm form, std::vector<Shape> shapes);
// An entry for each sample, with its views along the first axis. Unless `slots` is 0, zeros bring
// each to that many views.
void WriteSamples(Builder& builder, std::string_view key, FeatureForm form,
                  Span<const Views> samples, int64_t slots = 0);
int64_t MostViews(Span<const Views> samples);

// Pads each sample's views to the largest, and writes them with a "pixel_attention_mask". That is 0
// for the slots of zeros, unless `masks_slots` is false.
void WriteSamplesWithMask(Builder& builder, std::vector<Views> samples, bool masks_slots = true);

// A picture's grid of patches.
Size GridOf(const Picture& view, Size patch);
int64_t CountOf(Size grid);
// The layout that the row's traits and patch_size, merge_size and temporal_patch_size give.
PatchLayout LayoutOf(const Builder& builder);
// Rows of patches, `rows` for each view, of which those that it does not fill are zeros. With 0,
// each view has as many as it fills, and they are one array. Each row has the shape `row`.
void WritePatchRows(Builder& builder, Span<const Picture> views, const PatchLayout& layout,
                    const Shape& row, int64_t rows = 0, FeatureForm form = FeatureForm::kArray);
// The "pixel_attention_mask" of those rows, and the grids as "spatial_shapes".
void WritePatchMasks(Builder& builder, Span<const Picture> views, Size patch, int32_t rows,
                     bool as_lists = false);

// A list of (height, width).
void AddSizes(Builder& builder, std::string_view key, Span<const Size> sizes);

}  // namespace twincv::internal

#endif  // TWINCV_CV_PROCESSORS_VIEWS_H_
