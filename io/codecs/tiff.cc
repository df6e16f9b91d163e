// A TIFF's first page, by libtiff.
//
// OpenCV takes libtiff's own conversion to RGBA. Pillow converts the samples itself, so for that
// reader libtiff walks the strips or tiles, and the functions here store their pixels.

#include <tiffio.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "io/codec.h"

namespace twincv::io {
namespace {

class Decoder {
 public:
  explicit Decoder(FileBytes file) : file_(file) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    if (options == nullptr) throw std::bad_alloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), Note, &error_);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), Note, nullptr);
    const auto write = [](thandle_t, void*, tmsize_t) -> tmsize_t { return 0; };
    const auto size = [](thandle_t self) -> toff_t { return Of(self).file_.size(); };
    tiff_.reset(TIFFClientOpenExt(
        "the file", "rm", this, Take, write, Seek, [](thandle_t) { return 0; }, size, nullptr,
        nullptr, options.get()));
    if (tiff_ == nullptr) Fail();
    error_[0] = 0;
  }

  TIFF* tiff() const { return tiff_.get(); }
  template <typename T>
  T Field(uint32_t tag, T value = 0) const {
    TIFFGetFieldDefaulted(tiff(), tag, &value);
    return value;
  }
  [[noreturn]] void Fail() const {
    Refuse("TIFF", error_[0] != 0 ? error_ : "the file is damaged");
  }

 private:
  static constexpr size_t kErrorBytes = 200;

  static Decoder& Of(thandle_t self) { return *static_cast<Decoder*>(self); }

  // Keeps the first message.
  static int Note(TIFF* /*tiff*/, void* error, const char* /*module*/, const char* format,
                  va_list values) {
    char* text = static_cast<char*>(error);
    if (text != nullptr && text[0] == 0) std::vsnprintf(text, kErrorBytes, format, values);
    return 1;
  }

  static tmsize_t Take(thandle_t self, void* out, tmsize_t wanted) {
    Decoder& decoder = Of(self);
    if (decoder.position_ >= decoder.file_.size()) return 0;
    const size_t count = std::min<size_t>(wanted, decoder.file_.size() - decoder.position_);
    std::memcpy(out, &decoder.file_[decoder.position_], count);
    decoder.position_ += count;
    return static_cast<tmsize_t>(count);
  }

  static toff_t Seek(thandle_t self, toff_t offset, int origin) {
    Decoder& decoder = Of(self);
    return decoder.position_ = offset + (origin == SEEK_CUR   ? decoder.position_
                                         : origin == SEEK_END ? decoder.file_.size()
                                                              : 0);
  }

  FileBytes file_;
  toff_t position_ = 0;
  char error_[kErrorBytes] = {};
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

Header Inspect(FileBytes file) {
  constexpr int64_t kLargeTile = 1 << 24;
  constexpr int kMaxSamples = 6;
  const Decoder decoder(file);
  const auto colors = decoder.Field<uint16_t>(TIFFTAG_PHOTOMETRIC);
  if (decoder.Field<uint16_t>(TIFFTAG_SAMPLEFORMAT) != SAMPLEFORMAT_UINT ||
      decoder.Field<uint16_t>(TIFFTAG_BITSPERSAMPLE) > 16 ||
      decoder.Field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL) > kMaxSamples ||
      colors > PHOTOMETRIC_YCBCR) {
    throw std::runtime_error(
        "the TIFF has floats, signed or 32-bit values, many bands or Lab colours; expected grey, a "
        "palette, RGB, YCbCr or CMYK of up to 16 bits");
  }
  const int orientation = decoder.Field<uint16_t>(TIFFTAG_ORIENTATION);
  const Header header = {decoder.Field<uint32_t>(TIFFTAG_IMAGEWIDTH),
                         decoder.Field<uint32_t>(TIFFTAG_IMAGELENGTH),
                         orientation >= 1 && orientation <= 8 ? orientation : 1};
  const double tile = 1.0 * decoder.Field<uint32_t>(TIFFTAG_TILEWIDTH) *
                      decoder.Field<uint32_t>(TIFFTAG_TILELENGTH);
  if (tile >
      kLargeTile + 2.0 * static_cast<double>(header.width) * static_cast<double>(header.height))
    Refuse("TIFF", "its tiles are far larger than the image");
  return header;
}

// As Pillow's convert("RGBA"), from `sample(index)`.
template <typename Sample>
uint32_t PixelOf(const TIFFRGBAImage& image, const Sample& sample) {
  const auto byte = [&](int index) { return sample(index) >> (image.bitspersample - 8); };
  const auto pack = [](uint32_t r, uint32_t g, uint32_t b, uint32_t a) {
    return r | g << 8 | b << 16 | a << 24;
  };
  if (image.photometric == PHOTOMETRIC_SEPARATED)
    return pack(PillowInkToRgb(byte(0), byte(3)), PillowInkToRgb(byte(1), byte(3)),
                PillowInkToRgb(byte(2), byte(3)), 255);
  const int colors = image.photometric == PHOTOMETRIC_RGB ? 3 : 1;
  const int alpha = image.alpha != 0 && image.samplesperpixel > colors ? byte(colors) : 255;
  if (colors == 1) {
    const bool inverts = image.photometric == PHOTOMETRIC_MINISWHITE && image.bitspersample == 8;
    const int gray = inverts ? 255 - byte(0) : std::min(sample(0), 255);
    return pack(gray, gray, gray, alpha);
  }
  const auto color = [&](int index) {
    if (image.alpha != EXTRASAMPLE_ASSOCALPHA) return byte(index);
    return alpha == 0 ? 0 : std::min(byte(index) * 255 / alpha, 255);
  };
  return pack(color(0), color(1), color(2), alpha);
}

int SampleAt(const TIFFRGBAImage& image, const uint8_t* values, int64_t index) {
  uint16_t wide = 0;
  if (image.bitspersample == 16) std::memcpy(&wide, values + 2 * index, 2);
  return image.bitspersample == 16 ? wide : values[index];
}

// `sample(pixel, index)` reads from a strip or tile. The skews are the pixels between two rows.
template <typename Sample>
void Store(const TIFFRGBAImage& image, uint32_t* out, int64_t width, int64_t height,
           int32_t from_skew, int32_t to_skew, const Sample& sample) {
  for (int64_t y = 0; y < height; ++y) {
    for (int64_t x = 0; x < width; ++x) {
      out[y * (width + to_skew) + x] =
          PixelOf(image, [&](int index) { return sample(y * (width + from_skew) + x, index); });
    }
  }
}

void StorePacked(TIFFRGBAImage* image, uint32_t* out, uint32_t /*x*/, uint32_t /*y*/,
                 uint32_t width, uint32_t height, int32_t from_skew, int32_t to_skew,
                 uint8_t* values) {  // NOLINT(readability-non-const-parameter)
  Store(*image, out, width, height, from_skew, to_skew, [&](int64_t pixel, int index) {
    return SampleAt(*image, values, pixel * image->samplesperpixel + index);
  });
}

// Grey comes in the first three planes, and alpha or black in the last.
void StorePlanes(TIFFRGBAImage* image, uint32_t* out, uint32_t /*x*/, uint32_t /*y*/,
                 uint32_t width, uint32_t height, int32_t from_skew, int32_t to_skew,
                 uint8_t* first, uint8_t* second, uint8_t* third,
                 uint8_t* last) {  // NOLINT(readability-non-const-parameter)
  const uint8_t* planes[] = {first, image->samplesperpixel < 3 ? last : second, third, last};
  Store(*image, out, width, height, from_skew, to_skew, [&](int64_t pixel, int index) {
    return planes[index] != nullptr ? SampleAt(*image, planes[index], pixel) : 0;
  });
}

Pixels Decode(FileBytes file, const Request& request) {
  const Decoder decoder(file);
  TIFFRGBAImage image;
  char reason[1024];
  if (TIFFRGBAImageBegin(&image, decoder.tiff(), 1, reason) == 0) Refuse("TIFF", reason);
  const std::unique_ptr<TIFFRGBAImage, decltype(&TIFFRGBAImageEnd)> owner(&image, TIFFRGBAImageEnd);
  image.req_orientation = image.orientation;
  const int needed = image.photometric == PHOTOMETRIC_SEPARATED ? 4
                     : image.photometric == PHOTOMETRIC_RGB     ? 3
                                                                : 1;
  const bool has_plain_samples =
      (image.bitspersample == 8 || image.bitspersample == 16) && image.samplesperpixel >= needed &&
      image.photometric != PHOTOMETRIC_PALETTE && image.photometric != PHOTOMETRIC_YCBCR;
  // libtiff's own RGBA is multiplied by alpha, and so cannot be blended.
  if (has_plain_samples &&
      (request.reader == ImageReader::kPillow || (request.wants_alpha && image.alpha != 0))) {
    uint16_t extras = 0;
    const uint16_t* kinds = nullptr;
    TIFFGetField(decoder.tiff(), TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    // libtiff takes an extra sample of no stated kind for associated alpha, and Pillow does not.
    if (needed == 3 && image.alpha != 0)
      image.alpha = extras == 0 ? EXTRASAMPLE_UNASSALPHA : kinds[0];
    if (image.isContig != 0) {
      image.put.contig = StorePacked;
    } else {
      image.put.separate = StorePlanes;
    }
  }
  Pixels pixels(request.size, PixelFormat::kRgba);
  if (TIFFRGBAImageGet(&image, reinterpret_cast<uint32_t*>(pixels.data.get()), request.size.width,
                       request.size.height) == 0)
    decoder.Fail();
  return pixels;
}

}  // namespace

const Codec kTiff = {"io/codecs/tiff", Inspect, Decode, true};

}  // namespace twincv::io
