// What a call's arguments say about the YUV of its frames.

#ifndef TWINCV_PYTHON_ENCODINGS_H_
#define TWINCV_PYTHON_ENCODINGS_H_

#include <vector>

#include "python/casts.h"

namespace twincv::python {

// Each of the three is one name, or a list with one for each frame. A parameter's default gives way
// to what a frame itself knows.
class Encodings {
 public:
  Encodings() = default;
  // `names` has the matrix, the range and the converter.
  explicit Encodings(const nb::tuple& names);

  // FFmpeg's "yuvj" formats imply the full range.
  PixelFormat ReadFormat(const char* name, nb::handle text);

  // Raises unless every list has this many.
  void CheckCount(int64_t frames) const;
  bool varies() const {
    return matrices_.size() > 1 || ranges_.size() > 1 || converters_.size() > 1;
  }
  bool has_matrix() const { return !matrices_.empty(); }
  YuvEncoding For(int64_t frame, YuvEncoding own = {}) const;

 private:
  std::vector<YuvMatrix> matrices_;
  std::vector<YuvRange> ranges_;
  std::vector<YuvConverter> converters_;
  std::vector<int64_t> lengths_;  // Of the lists.
};

}  // namespace twincv::python

#endif  // TWINCV_PYTHON_ENCODINGS_H_
