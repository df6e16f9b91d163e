// From the paths on the command line to files, and from raw files to frames.
#ifndef TWINCV_CLI_INPUTS_H_
#define TWINCV_CLI_INPUTS_H_

#include <twincv/io.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/picture.h"

namespace twincv::cli {

// What files of headerless frames hold.
struct RawFormat {
  PixelFormat format;
  Size size;
};

// How files become pixels.
struct Decoding {
  std::optional<RawFormat> raw;
  YuvEncoding yuv;
  ReadOptions reading;
};

struct Input {
  std::filesystem::path path;
  int64_t frames = 1;
};

// The files in order, with each folder replaced by its images in the order of their names' bytes.
// A warning counts what a folder has besides.
std::vector<Input> ListInputs(const std::vector<std::string>& paths,
                              const std::optional<RawFormat>& raw);

Picture ReadRawFrame(const Input& input, int64_t frame, const RawFormat& raw,
                     const std::optional<ChannelValues>& background);

}  // namespace twincv::cli

#endif  // TWINCV_CLI_INPUTS_H_
