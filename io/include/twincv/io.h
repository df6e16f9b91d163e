// From image files to pixels or to a model's input, with the bytes of Pillow's or OpenCV's reader.
// This header belongs to the io target, which links the codecs.

#ifndef TWINCV_IO_H_
#define TWINCV_IO_H_

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <variant>

#include "twincv/twincv.h"

namespace twincv {

inline constexpr int64_t kMaxFilePixels = int64_t{1} << 30;

enum class ImageReader : uint8_t {
  kPillow,  // Image.open(file).convert("RGB")
  kOpenCv,  // cv2.imread(file), which gives BGR
};

struct ReadOptions {
  ImageReader reader = ImageReader::kPillow;
  // Whether a file's orientation is applied. By default OpenCV applies it, and Pillow only a
  // TIFF's.
  std::optional<bool> upright = std::nullopt;
  // Red, green and blue that transparent pixels are blended onto. By default alpha is dropped.
  std::optional<ChannelValues> background = std::nullopt;
  // A file with more is refused from its header. At most kMaxFilePixels.
  int64_t max_pixels = kMaxFilePixels;
  // Whether a call goes on without the files that are bad, and succeeds.
  bool skip_bad_files = false;
  // Whether a GPU's JPEG decoder may be used. It gives the same bytes for every sound file, but
  // does not notice wrong bits inside the compressed data, as libjpeg-turbo often does.
  bool hardware = true;
};

// A file's path, its contents, or pixels that need no decoding. The last two are borrowed.
using ImageSource = std::variant<std::filesystem::path, Span<const uint8_t>, ImageView>;

// A batch of JPEG, PNG, WebP, TIFF, BMP and GIF files. Of several frames or pages, the first is
// read. It serves one thread at a time.
//
// Files decode on the threads of `host`, a context on the CPU. Results go to the memory of
// `device`, which may be the same context. A bad file makes a call fail with kUnreadableFile and a
// message that has its index and name.
class ImageFiles {
 public:
  // Loads the files and reads their headers. A bad one shows in status(index), and in later calls.
  static Result<ImageFiles> Open(Context& host, Span<const ImageSource> sources,
                                 const ReadOptions& options = {});

  ImageFiles();
  ImageFiles(ImageFiles&&) noexcept;
  ImageFiles& operator=(ImageFiles&&) noexcept;
  ~ImageFiles();

  int64_t count() const;
  PixelFormat format() const;  // The reader's: kRgb or kBgr.
  // For an index below count(): the image's size, or an empty one if its header is bad.
  Size size(int64_t index) const;
  // What is wrong with a file, as far as its header and the last call have shown.
  const Status& status(int64_t index) const;
  // What decoded it in the last call, such as "io/codecs/png" or "io/nvjpeg", or null.
  const char* decoder(int64_t index) const;

  // Each destination has its file's size, and is kRgb or kBgr of kU8. That of a bad file stays
  // untouched, but others may have been written.
  Status Read(Context& host, Context& device, const MutableImageBatch& destinations);

  // As the plan's own two. A file that is skipped gets a slot of padding and an empty placement.
  // Rows of a JPEG that the plan does not sample are not decoded.
  Result<TensorShape> OutputShape(const Preprocess& plan);
  Status Run(const Preprocess& plan, Context& host, Context& device, const TensorView& tensor,
             Span<Placement> placements = {});

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace twincv

#endif  // TWINCV_IO_H_
