// The bytes are an image file, and an EXIF block.

#include <twincv/io.h>

#include <cstdlib>
#include <vector>

#include "io/codec.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace twincv;  // NOLINT(google-build-using-namespace)
  const Span<const uint8_t> bytes(data, size);
  if (const int turn = io::ExifOrientation(bytes); turn < 1 || turn > 8) std::abort();

  static Context context = Context::Cpu(1);
  ReadOptions options = {static_cast<ImageReader>(size % 2), true};
  if (size % 3 == 0) options.background = ChannelValues{255};
  options.max_pixels = 1 << 22;
  const ImageSource sources[] = {bytes};
  ImageFiles files = *ImageFiles::Open(context, sources, options);
  const Preprocess plan = *Preprocess::Create({.geometry = {ShortSideCrop{9, {8, 4}}}});
  const TensorShape shape = {1, 3, {8, 4}};
  std::vector<uint8_t> values(shape.bytes());
  const Status status = files.Run(plan, context, context, {values.data(), shape, {}});
  if (!status.ok() && status.code() != StatusCode::kUnreadableFile) std::abort();
  return 0;
}
