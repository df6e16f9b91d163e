// Letterboxes one 1366x768 NV12 frame from standard input on the CPU, and prints the hash that
// `twincv preprocess --raw nv12:1366x768` does.

#include <twincv/twincv.h>

#include <cstdint>
#include <iomanip>
#include <iostream>
#include <vector>

#include "common/errors.h"

int main() {
  const twincv::Size size = {1366, 768};
  std::vector<char> pixels(twincv::ImageBytes(size, twincv::PixelFormat::kNv12));
  if (!std::cin.read(pixels.data(), pixels.size())) Die("expected a frame on standard input");
  const auto frame = twincv::ImageView::Dense(pixels.data(), size, twincv::PixelFormat::kNv12);

  auto context = twincv::Context::Best(frame.memory);
  const auto plan = twincv::Preprocess::Create(twincv::presets::Ultralytics(640));
  const twincv::TensorShape shape = *plan->OutputShape(frame);
  std::vector<uint8_t> tensor(shape.bytes());
  const twincv::Status status = plan->Run(context, frame, {tensor.data(), shape, frame.memory});
  if (!status.ok()) Die(status.message());

  uint64_t fnv1a = 0xCBF29CE484222325;
  for (const uint8_t byte : tensor) fnv1a = (fnv1a ^ byte) * 0x100000001B3;
  std::cout << std::hex << std::setfill('0') << std::setw(16) << fnv1a << '\n';
}
