#include "python/yuv_frames.h"

namespace twincv::python {

using enum PixelFormat;

bool IsPlanarYuv(PixelFormat format) {
  return format == kI420 || format == kYv12 || format == kI422 || format == kI444 ||
         format == kI010 || format == kI210 || format == kI410;
}

bool HasChromaPlane(PixelFormat format) {
  return format == kNv12 || format == kNv21 || format == kP010 || IsPlanarYuv(format);
}

Size ChromaSize(PixelFormat format, Size size) {
  if (format == kI444 || format == kI410) return size;
  return {(size.width + 1) / 2,
          format == kI422 || format == kI210 ? size.height : (size.height + 1) / 2};
}

// One array with the planes' rows stacked, with or without a batch axis, or an array for each
// plane.
void ReadYuvPlanes(Label label, Frames& frames) {
  constexpr int64_t kFewChannels = 4;
  const std::vector<Array>& arrays = frames.arrays;
  const Axes& luma = arrays[0].shape;
  const int rank = luma.size() - (luma.size() > 2 && luma[-1] == 1 ? 1 : 0);
  const int64_t width = luma[rank - 1];
  const int64_t rows = luma[rank - 2];
  // For each two rows of luma.
  const Size unit = ChromaSize(frames.format, {2, 2});
  const int64_t stacked_rows = 2 + unit.width * unit.height;
  const int64_t height = arrays.size() == 1 ? rows * 2 / stacked_rows : rows;
  frames.count = rank == 3 ? luma[0] : -1;
  frames.size = {static_cast<int32_t>(width), static_cast<int32_t>(height)};
  const auto [across, down] = ChromaSize(frames.format, frames.size);
  const bool stacked = arrays.size() == 1 && height + int64_t{down} * unit.width == rows &&
                       (unit.width == 2 || width % 2 == 0);
  const auto is = [&](size_t plane, const Axes& shape) {
    return arrays[plane].shape == shape.Batched(frames.count);
  };
  const bool planar = IsPlanarYuv(frames.format);
  const bool apart = planar ? arrays.size() == 3 && is(1, {down, across}) && is(2, {down, across})
                            : arrays.size() == 2 &&
                                  (is(1, {down, across, 2}) || is(1, {down, int64_t{2} * across}));
  if (rank == 3 && stacked && width <= kFewChannels && rows > 2 * kFewChannels) {
    Warn(nb::str(
             "{} has shape {}, which as \"{}\" is {} frames of {} columns. It looks like one image "
             "of {} channels: name its format, such as \"bgra\" or \"yuyv\", or give such narrow "
             "frames as a list")
             .format(label.Text(), luma.Tuple(), Name(frames.format), frames.count, width, width));
  }
  if (rank <= 3 && (stacked || apart)) return;
  nb::list shapes;
  for (const Array& array : arrays) shapes.append(nb::str(array.shape.Tuple()));
  Raise(PyExc_ValueError, "{} has shape {}; for \"{}\" expected {}", label.Text(),
        nb::str(", ").attr("join")(shapes), Name(frames.format),
        unit.width == 2 ? "(3, H, W), (H * 3, W), or a tuple of three (H, W)"
        : unit.height == 2
            ? "(H * 2, W) with an even W, or a tuple of (H, W) and two of (H, W / 2), rounded up"
        : planar ? "(H * 3 / 2, W) with an even W, or a tuple of (H, W) and two of (H / 2, W / 2), "
                   "rounded up"
                 : "(H * 3 / 2, W) with an even W, or a tuple of (H, W) and (H / 2, W / 2, 2), "
                   "rounded up");
}

nb::handle VideoFrameClass() {
  static nb::handle found;  // Kept for the life of the process.
  if (found.is_valid()) return found;
  const nb::handle module = PyDict_GetItemString(PyImport_GetModuleDict(), "av.video.frame");
  if (module.is_valid() && nb::hasattr(module, "VideoFrame"))
    found = nb::object(module.attr("VideoFrame")).release();
  return found;
}

VideoFrame::VideoFrame(Label label, nb::handle frame, const FormatHint& hint) {
  const nb::object fields = CallMethod(nb::module_::import_("twincv._video"), "describe",
                                       label.Text(), frame, hint.yuv.has_matrix());
  arrays = fields[0];
  format = ToEnum<PixelFormat>("a frame's format", fields[1]);
  yuv = {ToEnum<YuvMatrix>("matrix", fields[2]), ToEnum<YuvRange>("range", fields[3]),
         YuvConverter::kFfmpeg};
  if (hint.format && *hint.format != format) {
    Raise(PyExc_ValueError, "{} is a frame of \"{}\"; expected \"{}\", or None for the format",
          label.Text(), Name(format), Name(*hint.format));
  }
}

}  // namespace twincv::python
