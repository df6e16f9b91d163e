#include "io/codec.h"

#include <libexif/exif-data.h>

#include <string>

namespace twincv::io {
namespace {

using namespace std::string_view_literals;

struct Signature {
  size_t offset;
  std::string_view bytes;
  const Codec* codec;
  const char* kind = nullptr;  // Of one that has no codec.
};

constexpr Signature kSignatures[] = {
    {0, "\xFF\xD8\xFF", &kJpeg},
    {0, "\x89PNG", &kPng},
    {8, "WEBP", &kWebp},
    {0, "II*\0"sv, &kTiff},
    {0, "MM\0*"sv, &kTiff},
    {0, "II+\0"sv, &kTiff},
    {0, "MM\0+"sv, &kTiff},
    {0, "BM", &kBmp},
    {0, "GIF8", &kGif},
    {4, "ftypavi", nullptr, "AVIF"},
    {4, "ftyphe", nullptr, "HEIC"},
    {4, "ftypmif1", nullptr, "HEIF"},
    {4, "ftyp", nullptr, "MP4 or QuickTime video"},
    {0, "\x1A\x45\xDF\xA3", nullptr, "Matroska or WebM video"},
    {8, "AVI ", nullptr, "AVI video"},
    {0, "\xFF\x0A", nullptr, "JPEG XL"},
    {4, "JXL ", nullptr, "JPEG XL"},
    {4, "jP  ", nullptr, "JPEG 2000"},
    {0, "\xFF\x4F\xFF\x51", nullptr, "JPEG 2000"},
    {0, "\x76\x2F\x31\x01", nullptr, "OpenEXR"},
    {0, "8BPS", nullptr, "Photoshop"},
    {0, "\0\0\1\0"sv, nullptr, "ICO"},
    {0, "qoif", nullptr, "QOI"},
    {0, "P4", nullptr, "PBM"},
    {0, "P5", nullptr, "PGM"},
    {0, "P6", nullptr, "PPM"},
    {128, "DICM", nullptr, "DICOM"},
    {0, "%PDF", nullptr, "PDF"},
    {0, "\x93NUMPY", nullptr, "a NumPy array"},
    {0, "PK\3\4", nullptr, "ZIP"},
    {0, "<", nullptr, "SVG, HTML or XML"},
    {0, "version https://git-lfs", nullptr, "a Git LFS pointer"},
    {0, "/9j/", nullptr, "Base64 text"},
    {0, "iVBOR", nullptr, "Base64 text"},
    {0, "data:", nullptr, "a data URL"},
};

}  // namespace

const Codec& CodecFor(FileBytes start) {
  if (start.empty()) throw std::runtime_error("the file is empty");
  const char* kind = "of an unknown kind";
  for (const Signature& each : kSignatures) {
    if (each.offset > start.size() || !AsText(start).substr(each.offset).starts_with(each.bytes))
      continue;
    if (each.codec != nullptr) return *each.codec;
    kind = each.kind;
    break;
  }
  throw std::runtime_error(std::string("the file is ") + kind +
                           "; expected JPEG, PNG, WebP, TIFF, BMP or GIF");
}

int ExifOrientation(FileBytes exif) {
  constexpr std::string_view kPrefix = "Exif\0\0"sv;
  std::string block(AsText(exif).substr(0, UINT16_MAX));
  if (!block.starts_with(kPrefix)) block.insert(0, kPrefix);
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(
      exif_data_new_from_data(reinterpret_cast<const uint8_t*>(block.data()), block.size()),
      exif_data_unref);
  if (data == nullptr) throw std::bad_alloc();
  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->size < 2) return 1;
  const int value = exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
  return value >= 1 && value <= 8 ? value : 1;
}

}  // namespace twincv::io
