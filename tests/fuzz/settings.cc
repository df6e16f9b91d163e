// The bytes are the value of a flag, and a model's JSON file, whose plan must then be usable.

#include <functional>
#include <stdexcept>

#include "cli/flags.h"
#include "cli/preset.h"
#include "tests/fuzz/scratch_file.h"

namespace twincv::cli {
namespace {

void UsePreset(const PresetFlags& flags) {
  ImageView image;
  image.size = {500, 375};
  const Result<TensorShape> shape = PresetOf(flags).plan.preprocess.OutputShape(image);
  if (shape.ok() ? shape->bytes() == 0 : shape.status().code() != StatusCode::kInvalidArgument)
    std::abort();
}

void UseProcessor(std::string_view text, bool video) {
  const Size sizes[] = {{500, 375}, {500, 375}};
  const Result<Processor> processor =
      Processor::FromJson(text, {.video = video, .max_bytes = 1 << 26});
  const Status status = processor.ok() ? processor->Measure(sizes).status() : processor.status();
  if (!status.ok() && status.code() != StatusCode::kInvalidArgument) std::abort();
}

void Parse(std::string_view text) {
  UseProcessor(text, false);
  UseProcessor(text, true);
  const test::ScratchFile file(text);
  const std::function<void()> uses[] = {
      [&] { ParseSize("--size", text); }, [&] { ParseRaw(text); },
      [&] { UsePreset({"timm", {}, {}, file.path(), {}}); },
      [&] { UsePreset({"huggingface", {}, {}, file.path(), "pillow"}); },
      [&] { UsePreset({"huggingface", {}, {}, file.path(), "torchvision"}); }};
  for (const auto& use : uses) {
    try {
      use();
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): a refusal.
    }
  }
}

}  // namespace
}  // namespace twincv::cli

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  twincv::cli::Parse({data, size});
  return 0;
}
