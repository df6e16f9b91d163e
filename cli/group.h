// A few of the command's images, which are read together and go through a plan together.

#ifndef TWINCV_CLI_GROUP_H_
#define TWINCV_CLI_GROUP_H_

#include <twincv/io.h>

#include <cstdint>
#include <vector>

#include "cli/inputs.h"

namespace twincv::cli {

struct Frame {
  const Input* input;
  int64_t index;  // In a raw file.
};

class Group {
 public:
  // Files decode on the threads of `host`.
  Group(const Decoding& decoding, Context& host, Context& device)
      : decoding_(decoding), host_(host), device_(device) {}

  // Reads the frames, or the files' headers.
  void Load(Span<const Frame> frames);
  TensorShape OutputShape(const Preprocess& plan);

  // These results are valid until the next call. The mask is that of the last run.
  const std::vector<uint8_t>& Run(const Preprocess& plan);
  const std::vector<uint8_t>& Mask(Size size);

 private:
  // A file's failure gets its name.
  void RequireSound(const Status& status) const;
  template <typename Write>
  const std::vector<uint8_t>& Fetch(const TensorShape& shape, const Write& write);

  const Decoding& decoding_;
  Context& host_;
  Context& device_;
  Span<const Frame> frames_;
  std::vector<Picture> raw_frames_;
  ImageFiles files_;
  std::vector<Placement> placements_;
  Buffer output_;
  std::vector<uint8_t> result_;
};

}  // namespace twincv::cli

#endif  // TWINCV_CLI_GROUP_H_
