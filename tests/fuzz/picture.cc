// The bytes are a JPEG or PNG file, and an EXIF block.

#include <algorithm>
#include <stdexcept>

#include "cli/inputs.h"
#include "tests/fuzz/scratch_file.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using twincv::cli::Picture;
  Picture blank(3, 2, twincv::PixelFormat::kBgr);
  std::fill_n(blank.pixels.get(), blank.bytes(), 0);
  const auto* bytes = reinterpret_cast<const uint8_t*>(data);
  if (TurnUpright(std::move(blank), {bytes, size}).bytes() != 18) std::abort();

  const twincv::test::ScratchFile file({data, size});
  try {
    twincv::cli::ReadInput({file.path()}, 0, std::nullopt,
                           static_cast<twincv::cli::Alpha>(size % 2));
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): a refusal.
  }
  return 0;
}
