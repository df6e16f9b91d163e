#include "cli/output_checks.h"

#include <algorithm>
#include <fstream>
#include <stdexcept>
#include <string_view>

#include "cli/npy.h"
#include "cli/picture.h"

namespace twincv::cli {
namespace {

namespace fs = std::filesystem;

FileKind KindOf(const fs::path& path) {
  using namespace std::string_view_literals;
  std::string head(128, '\0');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  if (head.starts_with(kNpyMagic)) return FileKind::kNpy;
  if (head.starts_with("\x89PNG"))
    return head.find(kPngSoftware) != head.npos ? FileKind::kOwnPng : FileKind::kOtherPng;
  // JPEG, GIF, BMP, TIFF in both byte orders, WebP, and then HEIF and AVIF.
  for (const std::string_view magic :
       {"\xFF\xD8"sv, "GIF8"sv, "BM"sv, "II*\0"sv, "MM\0*"sv, "RIFF"sv}) {
    if (head.starts_with(magic)) return FileKind::kOtherPicture;
  }
  return head.substr(4).starts_with("ftyp") ? FileKind::kOtherPicture : FileKind::kUnknown;
}

// Whether the output's name comes right before that of a file like it, as the first of a wildcard's
// matches does.
bool HeadsAList(const Output& output, const std::vector<std::string>& arguments) {
  const fs::path path = output.path;
  for (size_t i = 0; i + 2 < arguments.size(); ++i) {
    const fs::path next = arguments[i + 2];
    std::error_code absent;
    if (arguments[i] == output.flag && fs::is_regular_file(next, absent) &&
        next.parent_path() == path.parent_path() && next.extension() == path.extension())
      return true;
  }
  return false;
}

void CheckContents(const Output& output, const std::vector<std::string>& arguments) {
  if (std::error_code absent; !fs::is_regular_file(output.path, absent)) return;
  const FileKind kind = KindOf(output.path);
  if (kind == output.kind) return;
  const bool fits = kind == FileKind::kUnknown ||
                    (kind == FileKind::kOtherPng && output.kind == FileKind::kOwnPng);
  if (fits && !HeadsAList(output, arguments)) return;
  throw std::runtime_error(output.path +
                           (fits                     ? ": looks like an input"
                            : kind == FileKind::kNpy ? ": is a tensor"
                                                     : ": is a picture") +
                           ", and " + output.flag +
                           " would overwrite it; give another name, or remove the file");
}

}  // namespace

void CheckOutputs(const std::vector<Output>& outputs, const std::vector<fs::path>& inputs,
                  const std::vector<std::string>& arguments) {
  const auto resolve = [](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path));
  };
  for (const Output& output : outputs) {
    if (output.path.empty()) continue;
    for (const Output* other = outputs.data(); other != &output; ++other) {
      if (!other->path.empty() && resolve(other->path) == resolve(output.path))
        throw std::runtime_error(output.path + ": given for both " + other->flag + " and " +
                                 output.flag);
    }
    for (const fs::path& input : inputs) {
      if (std::error_code absent; fs::equivalent(input, output.path, absent))
        throw std::runtime_error(output.path + ": is an input, and would be overwritten");
    }
    CheckContents(output, arguments);
  }
}

}  // namespace twincv::cli
