// One file of a batch, from its header to its pixels on the host.

#ifndef TWINCV_IO_FILE_H_
#define TWINCV_IO_FILE_H_

#include <string>
#include <vector>

#include "io/codec.h"

namespace twincv::io {

struct File {
  // Each notes a bad file in `status`, and throws only if memory runs out.
  void Open(const ImageSource& source, const ReadOptions& options);
  // Grey or RGB, with alpha only if that is to be dropped. `context` is on the CPU.
  Pixels Decode(Context& context, const ReadOptions& options, int32_t first_row = 0,
                int32_t end_row = kMaxSide);

  std::string name;  // Its path, if it has one.
  std::vector<uint8_t> loaded;
  FileBytes bytes;
  const Codec* codec = nullptr;  // Null for pixels that came as a view.
  ImageView view;                // Those, or else only the size after turning.
  Size stored;
  int orientation = 1;  // That which is to be applied.
  std::optional<JpegSampling> sampling;
  size_t header_bytes = 0;
  Status header_status;
  Status status;
  const char* decoder = nullptr;
};

}  // namespace twincv::io

#endif  // TWINCV_IO_FILE_H_
