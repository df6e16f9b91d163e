// Letterboxes a video frame on the best backend, and prints a hash of the tensor. Nothing here
// depends on which backend that is, and neither does the hash.

#include <twincv/twincv.h>

#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

void Check(const twincv::Status& status) {
  if (status.ok()) return;
  std::fprintf(stderr, "%s\n", status.message().c_str());
  std::exit(1);
}

}  // namespace

int main() {
  // Stands in for a decoder's frame.
  const twincv::Size size = {1366, 768};
  const auto format = twincv::PixelFormat::kNv12;
  std::vector<uint8_t> pixels(twincv::ImageBytes(size, format));
  for (size_t i = 0; i < pixels.size(); ++i) pixels[i] = static_cast<uint8_t>(i * i / 1009);

  auto context = twincv::Context::Best();
  const auto plan = twincv::Preprocess::Create(twincv::presets::Ultralytics(640));
  Check(plan.status());

  const auto input = context.Allocate(pixels.size());
  Check(input.status());
  Check(context.Copy(input->data(), pixels.data(), pixels.size()));
  const auto frame = twincv::ImageView::Dense(input->data(), size, format, context.memory());

  const auto shape = plan->OutputShape(frame);
  Check(shape.status());
  const auto output = context.Allocate(shape->bytes());
  Check(output.status());
  twincv::Placement placements[1];
  Check(plan->Run(context, frame, {output->data(), *shape, context.memory()}, placements));

  std::vector<uint8_t> tensor(output->size());
  Check(context.Copy(tensor.data(), output->data(), tensor.size()));
  uint64_t hash = 0xCBF29CE484222325;  // FNV-1a
  for (const uint8_t byte : tensor) hash = (hash ^ byte) * 0x100000001B3;

  const twincv::Point centre = placements[0].ToSource(twincv::Point{320, 320});
  std::printf("backend: %s\n", context.Description().c_str());
  std::printf("centre:  (%.0f, %.0f) in the frame\n", centre.x, centre.y);
  std::printf("hash:    %016" PRIx64 "\n", hash);
}
