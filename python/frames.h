// From the shapes that images have in Python to the library's views.

#ifndef TWINCV_PYTHON_FRAMES_H_
#define TWINCV_PYTHON_FRAMES_H_

#include <optional>
#include <vector>

#include "python/array.h"
#include "python/call.h"
#include "python/encodings.h"

namespace twincv::python {

// One image, or `count` of one size, in one array or in one for each plane.
struct Frames {
  PixelFormat format = PixelFormat::kGray;
  Size size;
  int64_t count = -1;  // Negative if the arrays have no batch axis.
  std::vector<Array> arrays;

  YuvEncoding yuv;
  std::vector<YuvEncoding> yuv_of_each = {};  // In its place, where the images of a batch differ.
  bool knows_format = false;                  // As a PyAV frame does.
  bool channels_first = false;  // ([N,] C, H, W). With the grey format, each plane is an image.
  // For such planes: whether the caller's array has its channels last, and `arrays` a view of it.
  bool interleaved = false;
  nb::object result = {};  // If so, and this is a new output: the array for the caller.

  int64_t GrayPlanes() const {
    return channels_first && format == PixelFormat::kGray ? arrays[0].shape[-3] : 1;
  }

  // How many of an array's last axes make a row.
  int RowAxes(const Array& array) const;
};

// What a caller has said about some images.
struct FormatHint {
  std::optional<PixelFormat> format = std::nullopt;
  bool bgr = false;  // Without a format: the order of three or four channels.
  bool channels_first = false;
  Encodings yuv = {};
  // Whether two channels need no format. Where colour matters they might be grey and alpha, or YUV.
  bool any_channels = false;
  bool default_layout = false;  // Whether the caller left the layout unsaid.
  bool skips_files = false;     // Whether bytes and paths in a list are left out.

  // For an operation that has no colour.
  static FormatHint ForLayout(nb::handle layout);
};

// Warns of an array of more than four channels that looks as if it had the other layout.
void ReviewLayout(Label label, const Axes& shape, const FormatHint& hint);
// The same for an operation on images, where the default layout is stricter: it refuses what is
// surely a planar picture, and warns unless the channels are few beside the sides.
void ReviewImageLayout(Label label, const Axes& shape, const FormatHint& hint);

// Whether it is the contents or the path of a file, as twincv/_files.py leaves them.
inline bool IsFile(nb::handle value) {
  return nb::isinstance<nb::bytes>(value) || nb::isinstance<nb::str>(value);
}

Frames ReadFrames(Label label, nb::handle value, const FormatHint& hint);

// An argument that is one Frames, or a list of single images.
struct FrameList {
  FrameList() = default;
  FrameList(const char* name, nb::handle value, const FormatHint& hint);

  const Array* first() const { return entries.empty() ? nullptr : entries[0].arrays.data(); }
  int64_t Pixels() const;
  // Replaces each array with one that the backend can read.
  void PlaceAsInput(Call& call);

  std::vector<Frames> entries;
  bool is_list = false;
};

// For an operation that keeps the format, and gives images of one size or of one for each entry.
Crossing CheaperCrossing(const FrameList& sources, const std::vector<Size>& sizes);

// A batch, and the list that it borrows.
template <typename Void>
class Views {
 public:
  // Grey planes each become an image, unless `plane` picks one of them.
  explicit Views(const FrameList& frames, int64_t plane = -1);

  BasicImageBatch<Void> batch() const {
    if (count_ < 0) return views_;
    return BasicImageBatch<Void>::Strided(views_[0], count_, image_pitch_);
  }

  // Keeps only the top-left part of each view.
  void CropTo(Size size) {
    for (BasicImageView<Void>& view : views_) view.size = size;
  }

 private:
  std::vector<BasicImageView<Void>> views_;
  int64_t count_ = -1;
  int64_t image_pitch_ = 0;
};

// Frames of this format for `like`, in `out` or, if that is None, in new arrays.
Frames MakeOutput(Call& call, nb::handle out, const Frames& like, PixelFormat format,
                  DataType type);

// Frames like the sources, with one size for all or one for each entry.
FrameList MakeResized(Call& call, nb::handle out, const FrameList& sources,
                      const std::vector<Size>& sizes, Call::Writes writes = Call::Writes::kAll);

// The part of `out` for one of the sources.
nb::object OutFor(const FrameList& sources, size_t index, nb::handle out);

// What an operation on images returns.
nb::object Results(const Call& call, const FrameList& results, nb::handle out);

// An array with the layout's four axes, without the first, or with only rows and columns.
TensorView ToTensor(const Array& array, Layout layout, Memory memory);
Axes AxesOf(const TensorShape& shape);

}  // namespace twincv::python

#endif  // TWINCV_PYTHON_FRAMES_H_
