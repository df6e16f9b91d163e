// A GIF's first frame, by giflib.

#include <gif_lib.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "io/codec.h"

namespace twincv::io {
namespace {

using Color = std::array<uint8_t, 4>;

class Decoder {
 public:
  // Reads up to the first frame's pixels.
  explicit Decoder(FileBytes file) : rest_(file) {
    int error = 0;
    gif_.reset(DGifOpen(&rest_, Take, &error));
    if (gif_ == nullptr) Fail(error);
    for (GifRecordType record = UNDEFINED_RECORD_TYPE; record != IMAGE_DESC_RECORD_TYPE;) {
      Require(DGifGetRecordType(gif_.get(), &record));
      if (record == TERMINATE_RECORD_TYPE) Refuse("GIF", "it has no frame");
      if (record == EXTENSION_RECORD_TYPE) ReadExtension();
    }
    Require(DGifGetImageDesc(gif_.get()));
  }

  const GifFileType& gif() const { return *gif_; }
  int transparent() const { return control_.TransparentColor; }
  void ReadRow(std::vector<uint8_t>& indices) {
    Require(DGifGetLine(gif_.get(), indices.data(), static_cast<int>(indices.size())));
  }

 private:
  static int Take(GifFileType* gif, GifByteType* out, int wanted) {
    FileBytes& rest = *static_cast<FileBytes*>(gif->UserData);
    const size_t count = std::min<size_t>(wanted, rest.size());
    std::memcpy(out, rest.data(), count);
    rest = {rest.data() + count, rest.size() - count};
    return static_cast<int>(count);
  }

  [[noreturn]] void Fail(int error) const {
    const char* text = GifErrorString(error);
    Refuse("GIF", rest_.empty() ? kCutShort : text != nullptr ? text : "the file is damaged");
  }
  void Require(int result) const {
    if (result != GIF_OK) Fail(gif_->Error);
  }

  void ReadExtension() {
    int code = 0;
    GifByteType* block = nullptr;
    Require(DGifGetExtension(gif_.get(), &code, &block));
    if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr)
      DGifExtensionToGCB(block[0], block + 1, &control_);
    while (block != nullptr) Require(DGifGetExtensionNext(gif_.get(), &block));
  }

  FileBytes rest_;
  GraphicsControlBlock control_ = {0, false, 0, NO_TRANSPARENT_COLOR};
  std::unique_ptr<GifFileType, void (*)(GifFileType*)> gif_{
      nullptr, [](GifFileType* gif) { DGifCloseFile(gif, nullptr); }};
};

// Without a palette, an index is a grey.
Color ColorOf(const ColorMapObject* palette, int index) {
  const auto gray = static_cast<uint8_t>(index);
  if (palette == nullptr) return {gray, gray, gray, 255};
  if (index >= palette->ColorCount) return {0, 0, 0, 255};
  return {palette->Colors[index].Red, palette->Colors[index].Green, palette->Colors[index].Blue,
          255};
}

Header Inspect(FileBytes file) {
  const Decoder decoder(file);
  const GifFileType& gif = decoder.gif();
  if (gif.Image.Width < 1 || gif.Image.Height < 1) Refuse("GIF", "its first frame is empty");
  return {std::max(gif.SWidth, gif.Image.Left + gif.Image.Width),
          std::max(gif.SHeight, gif.Image.Top + gif.Image.Height)};
}

Pixels Decode(FileBytes file, const Request& request) {
  Decoder decoder(file);
  const GifFileType& gif = decoder.gif();
  const GifImageDesc& frame = gif.Image;
  const int transparent = decoder.transparent();
  Color colors[256];
  for (int i = 0; i < 256; ++i)
    colors[i] = ColorOf(frame.ColorMap != nullptr ? frame.ColorMap : gif.SColorMap, i);
  // Pillow shows the transparent index's own colour, and OpenCV the file's background.
  Color behind = colors[std::max(transparent, 0)];
  if (request.reader == ImageReader::kOpenCv)
    behind = gif.SColorMap != nullptr ? ColorOf(gif.SColorMap, gif.SBackGroundColor) : Color();
  if (transparent >= 0) {
    behind[3] = 0;
    colors[transparent] = behind;
  }

  Pixels pixels(request.size, PixelFormat::kRgba);
  const auto row = [&](int y) { return reinterpret_cast<Color*>(pixels.Row(y)); };
  if (request.size != Size{frame.Width, frame.Height})
    std::fill(row(0), row(request.size.height), behind);
  constexpr std::pair<int, int> kInterlaced[] = {
      {0, 8}, {4, 8}, {2, 4}, {1, 2}};  // First row, step.
  std::vector<uint8_t> indices(frame.Width);
  for (const auto& [first, step] : kInterlaced) {
    for (int y = first; y < frame.Height; y += frame.Interlace ? step : 1) {
      decoder.ReadRow(indices);
      std::ranges::transform(indices, row(frame.Top + y) + frame.Left,
                             [&](uint8_t index) { return colors[index]; });
    }
    if (!frame.Interlace) break;
  }
  return pixels;
}

}  // namespace

const Codec kGif = {"io/codecs/gif", Inspect, Decode};

}  // namespace twincv::io
