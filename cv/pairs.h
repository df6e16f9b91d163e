// Checks of operations that take a destination for each source.

#ifndef TWINCV_CV_PAIRS_H_
#define TWINCV_CV_PAIRS_H_

#include "common/jobs/jobs.h"
#include "cv/context_state.h"
#include "twincv/image.h"

namespace twincv::internal {

// Whether the YUV views of a batch must share their encoding.
enum class Encodings : uint8_t { kOne, kAny };

struct Pairs {
  const ImageBatch& sources;
  const MutableImageBatch& destinations;

  int64_t count() const { return sources.size(); }
  bool strided() const { return !sources.is_list() && !destinations.is_list(); }
  // How many need a job of their own.
  int64_t distinct() const { return strided() ? Min<int64_t>(count(), 1) : count(); }

  // That the counts agree, every view is valid, each batch has one format, type and encoding, and
  // no destination overlaps another view.
  Status Check(ContextState& state, Encodings of_sources = Encodings::kOne) const;

  template <typename Job>
  Jobs<Job> JobsOf(const std::vector<Job>& jobs) const {
    return {count(), jobs.data(), strided(), sources.image_pitch(), destinations.image_pitch()};
  }
};

// One plane of a view.
inline Target TargetOf(const MutableImageView& image, int plane = 0) {
  return {static_cast<uint8_t*>(image.planes[plane].data), image.planes[plane].pitch, 0,
          image.size};
}

// That the sources are not YUV, and the destinations have their format and type. `alternative` says
// what takes YUV instead.
Status CheckSameFormat(const Pairs& pairs, const char* alternative);

// One plane of an image that is not YUV, as an image of its own.
inline ImageView PlaneOf(ImageView image, int plane) {
  if (Describe(image.format).planes > 1) image.format = PixelFormat::kGray;
  image.planes[0] = image.planes[plane];
  return image;
}

// That every view is valid, and all have one format, type and encoding. Adds them to the state's
// regions.
template <typename Void>
Status CheckViews(const char* name, const BasicImageBatch<Void>& batch, ContextState& state,
                  Encodings encodings = Encodings::kOne);

}  // namespace twincv::internal

#endif  // TWINCV_CV_PAIRS_H_
