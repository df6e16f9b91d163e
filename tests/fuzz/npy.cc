// The bytes are one or two .npy files for `twincv diff`.

#include <stdexcept>

#include "cli/diff.h"
#include "tests/fuzz/scratch_file.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view bytes(data, size);
  const size_t second = bytes.find("\x93NUMPY", 1);
  const twincv::test::ScratchFile a(bytes.substr(0, second));
  const twincv::test::ScratchFile b(bytes.substr(second == bytes.npos ? 0 : second));
  try {
    const bool equal = twincv::cli::RunDiff({a.path(), b.path(), ""});
    if (second == bytes.npos && !equal) std::abort();
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): a refusal.
  }
  return 0;
}
