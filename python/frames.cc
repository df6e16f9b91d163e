#include "python/frames.h"

#include "python/yuv_frames.h"

namespace twincv::python {
namespace {

using enum PixelFormat;

constexpr int64_t kPackedChannels = 4;  // The most that a pixel format has.

bool IsPackedYuv(PixelFormat format) { return format == kYuyv || format == kUyvy; }

// For a format with one plane.
int64_t ChannelsOf(PixelFormat format) { return ImageBytes({2, 1}, format) / 2; }

Size SizeOfSides(int64_t width, int64_t height) {
  return {static_cast<int32_t>(width), static_cast<int32_t>(height)};
}

// ([N,] C, H, W), or (H, W) of grey.
void ReadChannelsFirst(Label label, Frames& frames) {
  const Axes& shape = frames.arrays[0].shape;
  frames.channels_first = shape.size() > 2;
  frames.count = shape.size() == 4 ? shape[0] : -1;
  frames.size = SizeOfSides(shape[-1], shape[-2]);
  const int64_t channels = frames.channels_first ? shape[-3] : 1;
  if (frames.format == kGray ? channels < 1 : channels != 3) {
    Raise(PyExc_ValueError, "{} has shape {}; expected {} channels in (C, H, W) or (N, C, H, W)",
          label.Text(), shape.Tuple(), frames.format == kGray ? "1 or more" : "3");
  }
  if (channels * std::max<int64_t>(frames.count, 1) > kMaxBatch) {
    Raise(PyExc_ValueError, "{} has shape {}; expected at most {} planes in all", label.Text(),
          shape.Tuple(), kMaxBatch);
  }
}

// (H, W), (H, W, C) or (N, H, W, C).
void ReadPacked(Label label, FormatHint hint, Frames& frames) {
  const Axes& shape = frames.arrays[0].shape;
  const int rows = shape.size() == 4 ? 1 : 0;
  const int64_t channels = shape.size() == 2 ? 1 : shape[-1];
  if (hint.any_channels && channels > kPackedChannels) {
    ReviewImageLayout(label, shape, hint);
    frames.arrays[0] = frames.arrays[0].ChannelsFirst();
    frames.interleaved = true;
    return ReadChannelsFirst(label, frames);
  }
  frames.count = rows == 1 ? shape[0] : -1;
  frames.size = SizeOfSides(shape[rows + 1], shape[rows]);
  // A Pillow image's mode knows its channels.
  if (frames.arrays[0].is_pillow())
    hint = {.bgr = hint.format == kBgr || hint.format == kBgra, .any_channels = true};
  frames.format = hint.format                          ? *hint.format
                  : channels == 3                      ? (hint.bgr ? kBgr : kRgb)
                  : channels == 4                      ? (hint.bgr ? kBgra : kRgba)
                  : channels == 2 && hint.any_channels ? kGrayAlpha
                                                       : kGray;
  if (IsPackedYuv(frames.format) && frames.size.width % 2 != 0) {
    Raise(PyExc_ValueError,
          "{} has shape {}; expected whole pairs of pixels for \"{}\" (crop an odd width with "
          "size= or source=)",
          label.Text(), shape.Tuple(), Name(frames.format));
  }
  if (channels == ChannelsOf(frames.format)) return;
  if (hint.format) {
    Raise(PyExc_ValueError, "{} has shape {}; expected (H, W, {}) for \"{}\"", label.Text(),
          shape.Tuple(), ChannelsOf(frames.format), Name(frames.format));
  }
  Raise(PyExc_ValueError,
        "{} has shape {}; expected {} channels in the last axis of (H, W, C) or (N, H, W, C){}",
        label.Text(), shape.Tuple(), hint.any_channels ? "1 to 4" : "1, 3 or 4",
        hint.any_channels ? ", or layout=\"chw\""
                          : ", or a format such as \"rgb_planar\" or \"yuyv\"");
}

bool TakesPlanes(const FormatHint& hint) { return hint.format && HasChromaPlane(*hint.format); }

Frames ReadArrays(Label label, nb::handle value, const FormatHint& hint) {
  Frames frames;
  frames.format = hint.format.value_or(kGray);
  const bool is_yuv = HasChromaPlane(frames.format) || IsPackedYuv(frames.format);
  const DataType of_yuv = ImageView::Dense(nullptr, {}, frames.format).type;
  label.dtypes = is_yuv ? Name(of_yuv) : "uint8, uint16, int16, float16 or float32";
  if (TakesPlanes(hint) && nb::isinstance<nb::tuple>(value) && nb::len(value) > 0) {
    for (const nb::handle plane : value) frames.arrays.push_back(Array::From(label, plane));
  } else {
    frames.arrays.push_back(Array::From(label, value));
  }
  // 4:4:4 may have an axis of planes, as planar RGB does.
  const bool has_plane_axis = IsPlanarYuv(frames.format) &&
                              ChromaSize(frames.format, {2, 2}).width == 2 &&
                              frames.arrays.size() == 1 && frames.arrays[0].shape.size() > 2;
  if (has_plane_axis) {
    ReadChannelsFirst(label, frames);
  } else if (TakesPlanes(hint)) {
    ReadYuvPlanes(label, frames);
  } else if (hint.channels_first || frames.format == kRgbPlanar || frames.format == kBgrPlanar) {
    ReadChannelsFirst(label, frames);
    ReviewImageLayout(label, frames.arrays[0].shape, hint);
  } else {
    ReadPacked(label, hint, frames);
  }
  using enum DataType;
  for (const Array& array : frames.arrays) {
    if (is_yuv ? array.type != of_yuv
               : array.type == kI8 || array.type == kI32 || array.type == kBF16) {
      Raise(PyExc_TypeError, "{} has dtype {}; expected {}", label.Text(), Name(array.type),
            label.dtypes);
    }
  }
  if (ImageBytes(frames.size, kGray) == 0 || frames.count > kMaxBatch) {
    Raise(PyExc_ValueError,
          "{} has shape {}; expected sides from 1, and sides and batches up to {}", label.Text(),
          frames.arrays[0].shape.Tuple(), kMaxSide);
  }
  return frames;
}

// `video_frame` is PyAV's class, or null.
Frames ReadFrames(Label label, nb::handle value, const FormatHint& hint, nb::handle video_frame) {
  const int64_t index = std::max<int64_t>(label.index, 0);
  if (value.type().is(video_frame)) {
    const VideoFrame frame(label, value, hint);
    Frames frames = ReadArrays(label, frame.arrays, {.format = frame.format});
    frames.knows_format = true;
    frames.yuv = hint.yuv.For(index, frame.yuv);
    return frames;
  }
  Frames frames = ReadArrays(label, value, hint);
  frames.yuv = hint.yuv.For(index);
  for (int64_t i = 0; hint.yuv.varies() && i < frames.count; ++i)
    frames.yuv_of_each.push_back(hint.yuv.For(index + i));
  return frames;
}

template <typename Void>
BasicImageView<Void> ViewOf(const Frames& frames, int64_t image, int64_t channel) {
  const int rows = frames.channels_first ? -2 : frames.count < 0 ? 0 : 1;
  const int64_t channel_pitch = frames.channels_first ? frames.arrays[0].strides[-3] : 0;
  const auto plane = [&](size_t index) -> typename BasicImageView<Void>::Plane {
    const Array& array = frames.arrays[index];
    return {array.address + image * array.strides[0] + channel * channel_pitch,
            array.strides[rows]};
  };
  auto view =
      BasicImageView<Void>::Pitched(plane(0).data, plane(0).pitch, frames.size, frames.format,
                                    frames.arrays[0].memory, frames.arrays[0].type);
  for (size_t p = 1; p < frames.arrays.size(); ++p) view.planes[p] = plane(p);
  for (int64_t p = 1; frames.channels_first && frames.format != kGray && p < 3; ++p) {
    view.planes[p] = {
        frames.arrays[0].address + image * frames.arrays[0].strides[0] + p * channel_pitch,
        plane(0).pitch};
  }
  view.yuv = frames.yuv_of_each.empty() ? frames.yuv : frames.yuv_of_each[image];
  return view;
}

}  // namespace

Frames ReadFrames(Label label, nb::handle value, const FormatHint& hint) {
  return ReadFrames(label, value, hint, VideoFrameClass());
}

FormatHint FormatHint::ForLayout(nb::handle layout) {
  return {.channels_first = ToEnum<Layout>("layout", layout) == Layout::kNchw,
          .any_channels = true,
          .default_layout = IsDefault(layout)};
}

void ReviewLayout(Label label, const Axes& shape, const FormatHint& hint) {
  if (shape.size() < 3 || (!hint.channels_first && !hint.default_layout)) return;
  const int64_t channels = shape[hint.channels_first ? -3 : -1];
  const int64_t other = shape[hint.channels_first ? -1 : -3];
  if (other > kPackedChannels || std::min(channels, shape[-2]) <= 2 * kPackedChannels) return;
  Warn(
      nb::str("{} has shape {}, and is taken to have {} channels. It looks as if its channels came "
              "{}: transpose it, or name its layout (normalize takes only \"hwc\", and "
              "convert_tensor either)")
          .format(label.Text(), shape.Tuple(), channels, hint.channels_first ? "last" : "first"));
}

void ReviewImageLayout(Label label, const Axes& shape, const FormatHint& hint) {
  if (hint.channels_first) return ReviewLayout(label, shape, hint);
  if (!hint.default_layout || shape.size() < 3 || shape[-1] <= kPackedChannels) return;
  if (shape[-3] <= kPackedChannels) {
    Raise(PyExc_ValueError,
          "{} has shape {}; expected 1 to 4 channels in the last axis, or layout=\"chw\" (or "
          "layout=\"hwc\" if it does have so many)",
          label.Text(), shape.Tuple());
  }
  if (2 * shape[-1] >= std::min(shape[-2], shape[-3])) {
    Warn(nb::str("{} has shape {}, and is taken to have {} channels. Give layout=\"chw\" if it is "
                 "planes, or layout=\"hwc\" if that is right")
             .format(label.Text(), shape.Tuple(), shape[-1]));
  }
}

int Frames::RowAxes(const Array& array) const {
  if (channels_first) return 1;
  // Stacked planes of half the width have no pitch of their own, so the whole frame must be dense.
  const int dense_rows = IsPlanarYuv(format) && arrays.size() == 1 ? 1 : 0;
  return array.shape.size() - (count < 0 ? 1 : 2) + dense_rows;
}

Frames MakeOutput(Call& call, nb::handle out, const Frames& like, PixelFormat format,
                  DataType type) {
  const int64_t width = like.size.width;
  const int64_t height = like.size.height;
  const Axes half = {(height + 1) / 2, (width + 1) / 2};
  std::vector<Axes> shapes = {{height, width}};
  if (!HasChromaPlane(format)) {
    if (format != kGray || like.count >= 0) shapes[0].Append(ChannelsOf(format));
  } else if (width % 2 == 0 && height % 2 == 0 && !nb::isinstance<nb::tuple>(out)) {
    shapes[0][0] += half[0];
  } else if (IsPlanarYuv(format)) {
    shapes.resize(3, half);
  } else {
    shapes.push_back({half[0], half[1], 2});
  }
  const bool split = shapes.size() > 1 && !out.is_none();
  if (split && (!nb::isinstance<nb::tuple>(out) || nb::len(out) != shapes.size())) {
    Raise(PyExc_ValueError, "out is a {}; expected a tuple of {} planes",
          out.type().attr("__name__"), shapes.size());
  }
  Frames frames = {format,   like.size,       like.count, std::vector<Array>(shapes.size()),
                   like.yuv, like.yuv_of_each};
  for (size_t p = 0; p < shapes.size(); ++p) {
    Array& array = frames.arrays[p];
    array.shape = shapes[p].Batched(like.count);
    array = call.Output(split ? nb::object(out[p]) : nb::borrow(out), array.shape, type,
                        frames.RowAxes(array));
  }
  return frames;
}

FrameList::FrameList(const char* name, nb::handle value, const FormatHint& hint)
    : is_list(nb::isinstance<nb::list>(value) ||
              (nb::isinstance<nb::tuple>(value) && !TakesPlanes(hint))) {
  const nb::handle video_frame = VideoFrameClass();
  if (!is_list) {
    const int64_t count = entries.emplace_back(ReadFrames({name}, value, hint, video_frame)).count;
    hint.yuv.CheckCount(count < 0 ? 1 : count);
    return;
  }
  hint.yuv.CheckCount(static_cast<int64_t>(nb::len(value)));
  entries.reserve(nb::len(value));
  for (int64_t index = 0; const nb::handle each : value) {
    const Label label = {name, index++};
    if (hint.skips_files && IsFile(each)) continue;
    const Frames& frames = entries.emplace_back(ReadFrames(label, each, hint, video_frame));
    if (frames.count >= 0) {
      Raise(PyExc_ValueError, "{} has shape {}; expected one image", label.Text(),
            frames.arrays[0].shape.Tuple());
    }
  }
}

int64_t FrameList::Pixels() const {
  int64_t pixels = 0;
  for (const Frames& frames : entries) pixels += int64_t{frames.size.width} * frames.size.height;
  return pixels;
}

Crossing CheaperCrossing(const FrameList& sources, const std::vector<Size>& sizes) {
  double pixels = 0;
  for (const Size size : sizes) pixels += 1.0 * size.width * size.height;
  if (sizes.size() == 1) pixels *= static_cast<double>(sources.entries.size());
  return pixels > 0 && pixels < static_cast<double>(sources.Pixels()) ? Crossing::kResults
                                                                      : Crossing::kInputs;
}

void FrameList::PlaceAsInput(Call& call) {
  for (Frames& frames : entries) {
    for (Array& array : frames.arrays) {
      array = call.Input(array, frames.RowAxes(array));
      if (array.memory != frames.arrays[0].memory)
        Raise(PyExc_ValueError, "a frame's planes are on two devices; expected one");
    }
  }
}

template <typename Void>
Views<Void>::Views(const FrameList& frames, int64_t plane) {
  for (const Frames& each : frames.entries) {
    const int64_t pitch = each.arrays[0].strides[0];
    const bool in_step = std::ranges::all_of(
        each.arrays, [&](const Array& array) { return array.strides[0] == pitch; });
    // Planes that step differently from image to image need a view for each image.
    const int64_t images = plane < 0 ? each.GrayPlanes() : 1;
    const bool strided = frames.entries.size() == 1 && each.count >= 0 && in_step && images == 1 &&
                         each.yuv_of_each.empty();
    for (int64_t i = 0; i < (strided || each.count < 0 ? 1 : each.count); ++i) {
      for (int64_t c = 0; c < images; ++c)
        views_.push_back(ViewOf<Void>(each, i, plane < 0 ? c : plane));
    }
    if (strided) {
      count_ = each.count;
      image_pitch_ = pitch;
    }
  }
}

template class Views<void>;
template class Views<const void>;

nb::object OutFor(const FrameList& sources, size_t index, nb::handle out) {
  if (out.is_none() || !sources.is_list) return nb::borrow(out);
  if (!nb::hasattr(out, "__len__") || nb::len(out) != sources.entries.size()) {
    Raise(PyExc_ValueError, "out is a {}; expected an array for each of {} images",
          out.type().attr("__name__"), sources.entries.size());
  }
  return out[index];
}

FrameList MakeResized(Call& call, nb::handle out, const FrameList& sources,
                      const std::vector<Size>& sizes, Call::Writes writes) {
  FrameList results = sources;
  for (size_t i = 0; Frames& frames : results.entries) {
    Array& array = frames.arrays[0];
    Axes shape = array.shape;
    const int rows = frames.channels_first ? -2 : frames.count < 0 ? 0 : 1;
    frames.size = sizes[sizes.size() == 1 ? 0 : i];
    shape[rows] = frames.size.height;
    shape[rows + 1] = frames.size.width;
    nb::object given = OutFor(sources, i++, out);
    if (frames.interleaved) {
      const Axes own = Axes{shape[-2], shape[-1], shape[-3]}.Batched(frames.count);
      const Array whole = call.Destination(given, own, array.type, writes);
      frames.result = whole.data;
      given = whole.ChannelsFirst().data;
    }
    array = call.Output(given, shape, array.type, frames.RowAxes(array), writes);
  }
  return results;
}

nb::object Results(const Call& call, const FrameList& results, nb::handle out) {
  if (!out.is_none()) return nb::borrow(out);
  const auto result_of = [&](const Frames& frames) -> nb::object {
    if (frames.interleaved) return frames.result;
    if (!HasChromaPlane(frames.format)) return call.AsImage(frames.arrays[0]);
    if (frames.arrays.size() == 1) return frames.arrays[0].data;
    nb::list planes;
    for (const Array& plane : frames.arrays) planes.append(plane.data);
    return nb::tuple(planes);
  };
  if (!results.is_list) return result_of(results.entries[0]);
  nb::list list;
  for (const Frames& frames : results.entries) list.append(result_of(frames));
  return list;
}

TensorView ToTensor(const Array& array, Layout layout, Memory memory) {
  if (array.shape.size() == 2) {
    return {array.address,
            {1, 1, SizeOfSides(array.shape[1], array.shape[0]), array.type, layout},
            memory,
            array.strides[0]};
  }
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
