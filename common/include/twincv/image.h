// Views of images and batches of them. A view borrows its memory, which needs no alignment, and
// nothing outside its pixels is read or written.
#ifndef TWINCV_IMAGE_H_
#define TWINCV_IMAGE_H_

#include <cstdint>
#include <type_traits>

#include "twincv/types.h"

namespace twincv {

// The bytes of an image without padding, all planes together; 0 if an argument is out of range.
int64_t ImageBytes(Size size, PixelFormat format, DataType type = DataType::kU8);

template <typename Void>
struct BasicImageView {
  struct Plane {
    Void* data = nullptr;  // The top row.
    int64_t pitch = 0;     // Bytes from a row to the one below it. May be negative.
  };

  Size size;
  PixelFormat format = PixelFormat::kRgb;
  DataType type = DataType::kU8;
  Memory memory;
  Plane planes[3];
  YuvEncoding yuv = {};  // Only YUV formats look at it.

  // Rows, and then planes, that follow one another without padding. Here, in Pitched and in
  // ImageBytes, a format of 10 bits implies kU16.
  static BasicImageView Dense(Void* data, Size size, PixelFormat format, Memory memory = {},
                              DataType type = DataType::kU8);
  // Rows `pitch` bytes apart. Each plane follows the last row of the one before, with the same
  // pitch, or half of it for planes of U or V alone that have half the width.
  static BasicImageView Pitched(Void* data, int64_t pitch, Size size, PixelFormat format,
                                Memory memory = {}, DataType type = DataType::kU8);

  template <typename Const, typename = std::enable_if_t<std::is_const_v<Const>>>
  constexpr operator BasicImageView<Const>() const {
    BasicImageView<Const> view{size, format, type, memory, {}, yuv};
    for (int i = 0; i < 3; ++i) view.planes[i] = {planes[i].data, planes[i].pitch};
    return view;
  }
};

using ImageView = BasicImageView<const void>;
using MutableImageView = BasicImageView<void>;

// One image, a borrowed list of images of any sizes, or equal images at a constant distance.
template <typename Void>
class BasicImageBatch {
 public:
  using View = BasicImageView<Void>;

  BasicImageBatch() = default;
  template <typename Other, typename = std::enable_if_t<std::is_convertible_v<Other*, Void*>>>
  BasicImageBatch(const BasicImageView<Other>& image) : first_(image), size_(1) {}
  template <typename List,
            typename = std::enable_if_t<std::is_convertible_v<const List&, Span<const View>>>>
  BasicImageBatch(const List& images)
      : list_(std::data(images)), size_(static_cast<int64_t>(std::size(images))), is_list_(true) {}

  // `count` images like `first`, with every plane `image_pitch` bytes on from the last image's.
  static BasicImageBatch Strided(const View& first, int64_t count, int64_t image_pitch) {
    BasicImageBatch batch(first);
    batch.size_ = count;
    batch.image_pitch_ = image_pitch;
    return batch;
  }

  int64_t size() const { return size_; }
  bool is_list() const { return is_list_; }
  const View* list() const { return list_; }            // If is_list().
  int64_t image_pitch() const { return image_pitch_; }  // Unless is_list().
  View operator[](int64_t index) const;

 private:
  View first_;
  const View* list_ = nullptr;
  int64_t size_ = 0;
  int64_t image_pitch_ = 0;
  bool is_list_ = false;
};

using ImageBatch = BasicImageBatch<const void>;
using MutableImageBatch = BasicImageBatch<void>;

// A list of views that itself lives in the context's memory and is read when the work runs, not
// when it is queued. A captured CUDA graph therefore serves whichever frames the list names at each
// replay. Sizes and pitches may change; the format, type and encoding may not.
struct IndirectBatch {
  const ImageView* images = nullptr;
  int64_t count = 0;
  PixelFormat format = PixelFormat::kRgb;
  Memory memory;
  DataType type = DataType::kU8;
  YuvEncoding yuv = {};
};

}  // namespace twincv

#endif  // TWINCV_IMAGE_H_
