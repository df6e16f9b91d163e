#include "io/file.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <system_error>

#include "common/math/orientation.h"

namespace twincv::io {
namespace {

namespace fs = std::filesystem;

template <typename Function>
Status Attempt(const Function& function) {
  try {
    function();
    return {};
  } catch (const std::system_error& error) {
    return {StatusCode::kUnreadableFile, error.code().message()};
  } catch (const std::runtime_error& error) {
    return {StatusCode::kUnreadableFile, error.what()};
  }
}

// A file of another kind is refused by its start, however large it is.
std::vector<uint8_t> Load(const fs::path& path) {
  if (path.native().find('\0') != std::string::npos)
    throw std::runtime_error("the path has a null character");
  if (fs::exists(path) && !fs::is_regular_file(path))
    throw std::runtime_error("not a regular file");
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  if (file == nullptr) throw std::system_error(errno, std::generic_category());
  std::vector<uint8_t> bytes;
  const auto read_up_to = [&](size_t size) {
    const size_t before = bytes.size();
    bytes.resize(std::max(size, before));
    bytes.resize(before + std::fread(bytes.data() + before, 1, bytes.size() - before, file.get()));
    if (std::ferror(file.get()) != 0) throw std::system_error(errno, std::generic_category());
  };
  read_up_to(kSignatureBytes);
  CodecFor(bytes);
  read_up_to(fs::file_size(path));
  return bytes;
}

Size CheckedSize(const Header& header, int64_t max_pixels) {
  const auto [width, height] = std::pair(header.width, header.height);
  if (std::min(width, height) < 1 || std::max(width, height) > kMaxSide ||
      width * height > max_pixels) {
    throw std::runtime_error("the size is " + std::to_string(width) + "x" + std::to_string(height) +
                             "; expected sides from 1 to 2^20, and at most " +
                             std::to_string(max_pixels) + " pixels");
  }
  return {static_cast<int32_t>(width), static_cast<int32_t>(height)};
}

// In squares, so that a transposed image's lines stay in the L1 cache.
template <int kBytes>
void CopyTurned(const Pixels& stored, const internal::TurnedTarget target) {
  constexpr int32_t kSide = 32;
  const auto [width, height] = stored.size;
  const uint8_t* const pixels = stored.data.get();
  for (int32_t top = 0; top < height; top += kSide) {
    for (int32_t left = 0; left < width; left += kSide) {
      for (int64_t y = top; y < std::min(top + kSide, height); ++y) {
        for (int64_t x = left; x < std::min(left + kSide, width); ++x)
          std::memcpy(target.origin + x * target.across + y * target.down,
                      pixels + (y * width + x) * kBytes, kBytes);
      }
    }
  }
}

Pixels Turned(const Pixels& stored, int orientation) {
  Pixels upright(internal::UprightSize(stored.size, orientation), stored.format);
  const int64_t bytes = ImageBytes({1, 1}, stored.format);
  (bytes == 1   ? CopyTurned<1>
   : bytes == 2 ? CopyTurned<2>
   : bytes == 3
       ? CopyTurned<3>
       : CopyTurned<4>)(stored, internal::TurnTarget(stored.size, orientation, upright.data.get(),
                                                     upright.pitch(), bytes));
  return upright;
}

}  // namespace

void File::Open(const ImageSource& source, const ReadOptions& options) {
  if (const auto* given = std::get_if<ImageView>(&source)) {
    view = *given;
    return;
  }
  status = header_status = Attempt([&] {
    if (const auto* path = std::get_if<fs::path>(&source)) {
      name = path->string();
      bytes = loaded = Load(*path);
    } else {
      bytes = std::get<FileBytes>(source);
    }
    codec = &CodecFor(bytes);
    const Header header = codec->inspect(bytes);
    stored = CheckedSize(header, options.max_pixels);
    if (options.upright.value_or(options.reader == ImageReader::kOpenCv || codec->pillow_turns))
      orientation = header.orientation;
    view.size = internal::UprightSize(stored, orientation);
    sampling = header.sampling;
    header_bytes = header.header_bytes;
  });
}

Pixels File::Decode(Context& context, const ReadOptions& options, int32_t first_row,
                    int32_t end_row) {
  Request request = {options.reader, options.background.has_value(), stored};
  if (orientation == 1) {
    request.first_row = first_row;
    request.end_row = end_row;
  }
  Pixels pixels;
  decoder = codec->name;
  status = Attempt([&] { pixels = codec->decode(bytes, request); });
  if (!status.ok()) return {};
  if (options.background && pixels.format != PixelFormat::kGray &&
      pixels.format != PixelFormat::kRgb) {
    Pixels blended(pixels.size, PixelFormat::kRgb);
    if (!ConvertColor(context, pixels.view(), blended.view(), {.background = options.background})
             .ok())
      throw std::bad_alloc();  // The background has been checked.
    pixels = std::move(blended);
  }
  return orientation == 1 ? std::move(pixels) : Turned(pixels, orientation);
}

}  // namespace twincv::io
