#include "cli/inputs.h"

#include <strings.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "cli/failure.h"

namespace twincv::cli {
namespace {

namespace fs = std::filesystem;

bool HasImageExtension(const fs::path& path) {
  const char* const extensions[] = {".jpg", ".jpeg", ".jpe", ".jfif", ".png"};
  return std::ranges::any_of(extensions, [&](const char* extension) {
    return strcasecmp(path.extension().c_str(), extension) == 0;
  });
}

std::vector<fs::path> ListFolder(const fs::path& folder, bool raw) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (!hidden && !entry.is_directory() && (raw || HasImageExtension(entry)))
      files.push_back(entry);
  }
  if (files.empty()) {
    throw std::runtime_error(
        raw ? "the folder has no files"
            : "the folder has no JPEG or PNG files (subfolders are not searched)");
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

Picture ReadInput(const Input& input, int64_t frame, const std::optional<RawFormat>& raw) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(input.path.c_str(), "rb"),
                                                             std::fclose);
  if (file == nullptr) throw std::system_error(errno, std::generic_category());
  if (raw) {
    Picture picture(raw->size.width, raw->size.height, raw->format);
    if (fseeko(file.get(), frame * static_cast<int64_t>(picture.bytes()), SEEK_SET) != 0 ||
        std::fread(picture.pixels.get(), picture.bytes(), 1, file.get()) != 1) {
      throw std::runtime_error("frame " + std::to_string(frame) + " cannot be read");
    }
    return picture;
  }
  // The content decides, as in OpenCV: many a .jpg is a PNG.
  const int first = std::ungetc(std::fgetc(file.get()), file.get());
  if (first == 0xFF) return ReadJpeg(file.get());
  if (first == 0x89) return ReadPng(file.get());
  throw std::runtime_error("not a JPEG or PNG file (for raw frames, give --raw FORMAT:WxH)");
}

}  // namespace twincv::cli
