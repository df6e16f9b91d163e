#include "cli/inputs.h"

#include <strings.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <system_error>

#include "cli/failure.h"

namespace twincv::cli {
namespace {

namespace fs = std::filesystem;

bool HasImageExtension(const fs::path& path) {
  const char* const extensions[] = {".jpg",  ".jpeg", ".jpe",  ".jfif", ".png",
                                    ".webp", ".tif",  ".tiff", ".bmp",  ".gif"};
  return std::ranges::any_of(extensions, [&](const char* extension) {
    return strcasecmp(path.extension().c_str(), extension) == 0;
  });
}

void WarnOfSkipped(const fs::path& folder, const std::map<std::string, int64_t>& skipped,
                   bool raw) {
  constexpr int kNamedKinds = 8;
  int64_t total = 0;
  std::string kinds;
  for (int named = 0; const auto& [kind, count] : skipped) {
    total += count;
    if (named < kNamedKinds) kinds += (named > 0 ? ", " : "") + std::to_string(count) + ' ' + kind;
    if (named++ == kNamedKinds) kinds += ", and others";
  }
  Warn(folder.string() + ": skipped " + std::to_string(total) + " (" + kinds +
       "), since only the folder's own " + (raw ? "" : "JPEG, PNG, WebP, TIFF, BMP and GIF ") +
       "files are read");
}

std::vector<fs::path> ListFolder(const fs::path& folder, bool raw) {
  std::vector<fs::path> files;
  std::map<std::string, int64_t> skipped;  // By kind.
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with('.')) continue;
    if (entry.is_directory()) {
      ++skipped["subfolder"];
    } else if (raw || HasImageExtension(entry)) {
      files.push_back(entry);
    } else {
      ++skipped[entry.path().has_extension() ? entry.path().extension().string()
                                             : "without an extension"];
    }
  }
  if (!skipped.empty()) WarnOfSkipped(folder, skipped, raw);
  if (files.empty()) {
    throw std::runtime_error(raw ? "the folder has no files"
                                 : "the folder has no JPEG, PNG, WebP, TIFF, BMP or GIF files "
                                   "(subfolders are not searched)");
  }
  std::ranges::sort(files);
  return files;
}

int64_t CountFrames(const fs::path& path, const std::optional<RawFormat>& raw) {
  if (fs::exists(path) && !fs::is_regular_file(path))
    throw std::runtime_error("not a regular file");
  const auto bytes = static_cast<int64_t>(fs::file_size(path));
  if (bytes == 0) throw std::runtime_error("the file is empty");
  if (!raw) return 1;
  const int64_t frame = ImageBytes(raw->size, raw->format);
  if (bytes % frame != 0) {
    throw std::runtime_error("the file has " + std::to_string(bytes) +
                             " bytes; expected a multiple of a frame's " + std::to_string(frame));
  }
  return bytes / frame;
}

}  // namespace

std::vector<Input> ListInputs(const std::vector<std::string>& paths,
                              const std::optional<RawFormat>& raw) {
  std::vector<Input> inputs;
  for (const fs::path path : paths) {
    const std::vector<fs::path> files = AboutFile(path, [&] {
      return fs::is_directory(path) ? ListFolder(path, raw.has_value()) : std::vector{path};
    });
    for (const fs::path& file : files) {
      inputs.push_back({file, AboutFile(file, [&] { return CountFrames(file, raw); })});
    }
  }
  return inputs;
}

Picture ReadRawFrame(const Input& input, int64_t frame, const RawFormat& raw,
                     const std::optional<ChannelValues>& background) {
  using enum PixelFormat;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(input.path.c_str(), "rb"),
                                                             std::fclose);
  if (file == nullptr) throw std::system_error(errno, std::generic_category());
  Picture picture(raw.size.width, raw.size.height, raw.format);
  if (fseeko(file.get(), frame * static_cast<int64_t>(picture.bytes()), SEEK_SET) != 0 ||
      std::fread(picture.pixels.get(), picture.bytes(), 1, file.get()) != 1) {
    throw std::runtime_error("frame " + std::to_string(frame) + " cannot be read");
  }
  if (!background || (raw.format != kGrayAlpha && raw.format != kRgba && raw.format != kBgra))
    return picture;
  Picture blended(raw.size.width, raw.size.height, kBgr);
  Context context = Context::Cpu(1);
  Require(ConvertColor(context, ImageView::Dense(picture.pixels.get(), raw.size, raw.format),
                       MutableImageView::Dense(blended.pixels.get(), raw.size, kBgr),
                       {.background = background}));
  return blended;
}

}  // namespace twincv::cli
