#include "python/frames.h"

namespace twincv::python {
namespace {

using enum PixelFormat;

bool HasChromaPlane(PixelFormat format) { return format == kNv12 || format == kNv21; }

// For a format with one plane.
int64_t ChannelsOf(PixelFormat format) { return ImageBytes({1, 1}, format); }

Size SizeOfSides(int64_t width, int64_t height) {
  return {static_cast<int32_t>(width), static_cast<int32_t>(height)};
}

// (H, W), (H, W, C) or (N, H, W, C).
void ReadPacked(Label label, FormatHint hint, Frames& frames) {
  const Axes& shape = frames.arrays[0].shape;
  const int rows = shape.size() == 4 ? 1 : 0;
  const int64_t channels = shape.size() == 2 ? 1 : shape[-1];
  frames.count = rows == 1 ? shape[0] : -1;
  frames.size = SizeOfSides(shape[rows + 1], shape[rows]);
  // A Pillow image's mode knows its channels.
  if (frames.arrays[0].is_pillow())
    hint = {std::nullopt, hint.format == kBgr || hint.format == kBgra};
  frames.format = hint.format     ? *hint.format
                  : channels == 3 ? (hint.bgr ? kBgr : kRgb)
                  : channels == 4 ? (hint.bgr ? kBgra : kRgba)
                                  : kGray;
  if (channels == ChannelsOf(frames.format)) return;
  if (hint.format) {
    Raise(PyExc_ValueError, "{} has shape {}; expected (H, W, {}) for \"{}\"", label.Text(),
          shape.Tuple(), ChannelsOf(frames.format), Name(frames.format));
  }
  Raise(
      PyExc_ValueError,
      "{} has shape {}; expected 1, 3 or 4 channels in the last axis of (H, W, C) or (N, H, W, C)",
      label.Text(), shape.Tuple());
}

// ([N,] H * 3 / 2, W), or luma and chroma pairs.
void ReadSemiPlanar(Label label, Frames& frames) {
  const std::vector<Array>& arrays = frames.arrays;
  const Axes& luma = arrays[0].shape;
  const int rank = luma.size() - (luma.size() > 2 && luma[-1] == 1 ? 1 : 0);
  const int64_t width = luma[rank - 1];
  const int64_t rows = luma[rank - 2];
  const int64_t height = arrays.size() == 1 ? rows * 2 / 3 : rows;
  const int64_t half_height = (height + 1) / 2;
  const int64_t pairs = (width + 1) / 2;
  frames.count = rank == 3 ? luma[0] : -1;
  frames.size = SizeOfSides(width, height);
  const bool stacked = arrays.size() == 1 && height + half_height == rows && width % 2 == 0;
  const bool apart =
      arrays.size() == 2 && (arrays[1].shape == Axes{half_height, pairs, 2}.Batched(frames.count) ||
                             arrays[1].shape == Axes{half_height, 2 * pairs}.Batched(frames.count));
  if (rank <= 3 && (stacked || apart)) return;
  nb::list shapes;
  for (const Array& array : arrays) shapes.append(nb::str(array.shape.Tuple()));
  Raise(PyExc_ValueError,
        "{} has shape {}; for \"{}\" expected (H * 3 / 2, W) with an even W, or a tuple of (H, W) "
        "and (H / 2, W / 2, 2), rounded up",
        label.Text(), nb::str(", ").attr("join")(shapes), Name(frames.format));
}

bool TakesPlanes(const FormatHint& hint) { return hint.format && HasChromaPlane(*hint.format); }

Frames ReadFrames(Label label, nb::handle value, const FormatHint& hint) {
  Frames frames;
  if (TakesPlanes(hint) && nb::isinstance<nb::tuple>(value) && nb::len(value) > 0) {
    for (const nb::handle plane : value) frames.arrays.push_back(Array::From(label, plane));
  } else {
    frames.arrays.push_back(Array::From(label, value));
  }
  if (TakesPlanes(hint)) {
    frames.format = *hint.format;
    ReadSemiPlanar(label, frames);
  } else {
    ReadPacked(label, hint, frames);
  }
  for (const Array& array : frames.arrays) {
    if (array.type != DataType::kU8) {
      Raise(PyExc_TypeError, "{} has dtype {}; expected uint8", label.Text(), Name(array.type));
    }
  }
  if (ImageBytes(frames.size, kGray) == 0 || frames.count > kMaxBatch) {
    Raise(PyExc_ValueError,
          "{} has shape {}; expected sides from 1, and sides and batches up to {}", label.Text(),
          frames.arrays[0].shape.Tuple(), kMaxSide);
  }
  return frames;
}

template <typename Void>
BasicImageView<Void> ViewOf(const Frames& frames, int64_t image, Memory memory) {
  const int rows = frames.count < 0 ? 0 : 1;
  const auto plane = [&](size_t index) -> typename BasicImageView<Void>::Plane {
    const Array& array = frames.arrays[index];
    return {array.address + image * array.strides[0], array.strides[rows]};
  };
  auto view = BasicImageView<Void>::Pitched(plane(0).data, plane(0).pitch, frames.size,
                                            frames.format, memory, frames.arrays[0].type);
  for (size_t p = 1; p < frames.arrays.size(); ++p) view.planes[p] = plane(p);
  return view;
}

}  // namespace

int Frames::RowAxes(const Array& array) const { return array.shape.size() - (count < 0 ? 1 : 2); }

FrameList::FrameList(const char* name, nb::handle value, const FormatHint& hint)
    : is_list(nb::isinstance<nb::list>(value) ||
              (nb::isinstance<nb::tuple>(value) && !TakesPlanes(hint))) {
  if (!is_list) {
    entries.push_back(ReadFrames({name}, value, hint));
    return;
  }
  for (const nb::handle each : value) {
    const Label label = {name, std::ssize(entries)};
    const Frames& frames = entries.emplace_back(ReadFrames(label, each, hint));
    if (frames.count >= 0) {
      Raise(PyExc_ValueError, "{} has shape {}; expected one image", label.Text(),
            frames.arrays[0].shape.Tuple());
    }
  }
}

void FrameList::PlaceAsInput(Call& call) {
  for (Frames& frames : entries) {
    for (Array& array : frames.arrays) array = call.Input(array, frames.RowAxes(array));
  }
}

template <typename Void>
Views<Void>::Views(const FrameList& frames, Memory memory) {
  for (const Frames& each : frames.entries) {
    const int64_t pitch = each.arrays[0].strides[0];
    const bool in_step = std::ranges::all_of(
        each.arrays, [&](const Array& array) { return array.strides[0] == pitch; });
    // Planes that step differently from image to image need a view for each image.
    const bool strided = each.count >= 0 && in_step;
    for (int64_t i = 0; i < (strided || each.count < 0 ? 1 : each.count); ++i) {
      views_.push_back(ViewOf<Void>(each, i, memory));
    }
    if (strided) {
      count_ = each.count;
      image_pitch_ = pitch;
    }
  }
}

template class Views<void>;
template class Views<const void>;

TensorView ToTensor(const Array& array, Layout layout, Memory memory) {
  const bool planar = layout == Layout::kNchw;
  const bool batched = array.shape.size() == 4;
  const int rows = planar ? -2 : -3;
  const TensorShape shape = {
      batched ? array.shape[0] : 1, static_cast<int32_t>(array.shape[planar ? -3 : -1]),
      SizeOfSides(array.shape[rows + 1], array.shape[rows]), array.type, layout};
  return {array.address,
          shape,
          memory,
          array.strides[rows],
          planar ? array.strides[-3] : 0,
          batched ? array.strides[0] : 0};
}

Axes AxesOf(const TensorShape& shape) {
  const auto [width, height] = shape.size;
  return shape.layout == Layout::kNchw ? Axes{shape.batch, shape.channels, height, width}
                                       : Axes{shape.batch, height, width, shape.channels};
}

}  // namespace twincv::python
