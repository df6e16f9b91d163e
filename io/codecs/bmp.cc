// Uncompressed BMP, by Leptonica, which has no call for the header alone.

#include <leptonica/allheaders.h>

#include <cstdlib>
#include <cstring>

#include "io/codec.h"

namespace twincv::io {
namespace {

// Offsets in the file.
enum Field : uint8_t {
  kPixelsAt = 10,
  kInfoBytes = 14,
  kWidth = 18,
  kHeight = 22,
  kBits = 28,
  kCompression = 30,
  kMasks = 54
};

constexpr uint32_t kWithMasks = 3;
constexpr uint32_t kPlainMasks[] = {0xFF0000, 0xFF00, 0xFF, 0xFF000000};

template <typename T = uint32_t>
T At(FileBytes file, size_t offset) {
  if (offset + sizeof(T) > file.size()) Refuse("BMP", kCutShort);
  T value;
  std::memcpy(&value, &file[offset], sizeof(T));
  return value;
}

Header Inspect(FileBytes file) {
  const uint32_t compression = At(file, kCompression);
  const int bits = At<uint16_t>(file, kBits);
  bool is_plain = compression == 0 || (compression == kWithMasks && bits == 32);
  for (size_t c = 0; compression == kWithMasks && c < 3; ++c)
    is_plain = is_plain && At(file, kMasks + 4 * c) == kPlainMasks[c];
  if (At(file, kInfoBytes) < 40 || !is_plain || bits == 16)
    throw std::runtime_error(
        "the BMP is compressed, has 16 bits or is OS/2's; expected a plain one of 1 to 8, 24 or 32 "
        "bits");
  return {At<int32_t>(file, kWidth), std::abs(int64_t{At<int32_t>(file, kHeight)})};
}

struct Destroy {
  void operator()(PIX* image) const { pixDestroy(&image); }
};

// Leptonica 1.82 exchanges red and blue in these, and refuses masks. Their rows are plain BGRA.
Pixels CopyWords(FileBytes file, Size size) {
  const uint32_t start = At(file, kPixelsAt);
  if (start + static_cast<size_t>(ImageBytes(size, PixelFormat::kBgra)) > file.size())
    Refuse("BMP", kCutShort);
  Pixels pixels(size, PixelFormat::kBgra);
  const bool has_alpha = At(file, kCompression) == kWithMasks && At(file, kInfoBytes) >= 56 &&
                         At(file, kMasks + 12) == kPlainMasks[3];
  for (int32_t y = 0; y < size.height; ++y) {
    uint8_t* row = pixels.Row(At<int32_t>(file, kHeight) < 0 ? y : size.height - 1 - y);
    std::memcpy(row, &file[start + y * pixels.pitch()], pixels.pitch());
    for (int64_t i = 3; !has_alpha && i < pixels.pitch(); i += 4) row[i] = 255;
  }
  return pixels;
}

Pixels Decode(FileBytes file, const Request& request) {
  if (At<uint16_t>(file, kBits) == 32) return CopyWords(file, request.size);
  static const int kSeverity [[maybe_unused]] = setMsgSeverity(L_SEVERITY_NONE);
  const std::unique_ptr<PIX, Destroy> stored(pixReadMemBmp(file.data(), file.size()));
  const std::unique_ptr<PIX, Destroy> image(stored != nullptr ? pixConvertTo32(stored.get())
                                                              : nullptr);
  if (image == nullptr || Size{pixGetWidth(image.get()), pixGetHeight(image.get())} != request.size)
    Refuse("BMP", "the file is damaged or cut short");
  Pixels pixels(request.size, PixelFormat::kRgb);
  uint8_t* out = pixels.data.get();
  const auto count = static_cast<size_t>(ImageBytes(request.size, PixelFormat::kGray));
  for (const uint32_t word : Span<const uint32_t>(pixGetData(image.get()), count)) {
    for (const int shift : {L_RED_SHIFT, L_GREEN_SHIFT, L_BLUE_SHIFT})
      *out++ = word >> shift & 0xFF;
  }
  return pixels;
}

}  // namespace

const Codec kBmp = {"io/codecs/bmp", Inspect, Decode};

}  // namespace twincv::io
