// Images and .npy files, for the commands that take either.
#ifndef TWINCV_CLI_PIXEL_FILES_H_
#define TWINCV_CLI_PIXEL_FILES_H_

#include <string>
#include <vector>

#include "cli/inputs.h"
#include "cli/stack.h"

namespace twincv::cli {

// An image gives RGB in HWC, as Pillow reads it.
Stack ReadStack(Context& context, const std::string& path);

// A stack's one image as a tensor. A type that twincv lacks becomes float32.
class Tensor {
 public:
  Tensor(Context& context, const Stack& stack);

  ConstTensorView view() const { return {bytes_.data(), shape_, {}}; }

 private:
  TensorShape shape_;
  std::vector<uint8_t> bytes_;
};

// A plan's result for an image.
Stack RunToStack(Context& context, const Preprocess& plan, const ImageView& image);

// The image that a pipeline was given. The channels of a .npy file have the reader's order.
class Source {
 public:
  Source(Context& context, const std::string& path, const Decoding& decoding);

  ImageView view() const { return ViewOf(picture_); }
  // The other reader's, if that differs.
  std::vector<IdentifyOptions::Reading> OtherReadings() const;

 private:
  ImageView ViewOf(const Picture& picture) const;

  const Decoding decoding_;
  Picture picture_;
  Picture other_;
};

}  // namespace twincv::cli

#endif  // TWINCV_CLI_PIXEL_FILES_H_
