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
  const char* const extensions[] = {".jpg", ".jpeg", ".jpe", ".jfif", ".png"};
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
       "), since only the folder's own " + (raw ? "" : "JPEG and PNG ") + "files are read");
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

Picture ReadInput(const Input& input, int64_t frame, const std::optional<RawFormat>& raw,
                  Alpha alpha) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(input.path.c_str(), "rb"),
                                                             std::fclose);
  if (file == nullptr) throw std::system_error(errno, std::generic_category());
  if (raw) {
    Picture picture(raw->size.width, raw->size.height, raw->format);
    if (fseeko(file.get(), frame * static_cast<int64_t>(picture.bytes()), SEEK_SET) != 0 ||
        std::fread(picture.pixels.get(), picture.bytes(), 1, file.get()) != 1) {
      throw std::runtime_error("frame " + std::to_string(frame) + " cannot be read");
    }
    return alpha == Alpha::kOntoWhite ? BlendOntoWhite(std::move(picture)) : std::move(picture);
  }
  // The content decides, as in OpenCV: many a .jpg is a PNG.
  const int first = std::ungetc(std::fgetc(file.get()), file.get());
  if (first == 0xFF) return ReadJpeg(file.get());
  if (first == 0x89) return ReadPng(file.get(), alpha);
  throw std::runtime_error("not a JPEG or PNG file (for raw frames, give --raw FORMAT:WxH)");
}

}  // namespace twincv::cli
