// Hands a fuzzer's bytes to code that takes a path.
#ifndef TWINCV_TESTS_FUZZ_SCRATCH_FILE_H_
#define TWINCV_TESTS_FUZZ_SCRATCH_FILE_H_

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <string_view>

namespace twincv::test {

class ScratchFile {
 public:
  explicit ScratchFile(std::string_view bytes) {
    if (write(descriptor_, bytes.data(), bytes.size()) != std::ssize(bytes)) std::abort();
  }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { close(descriptor_); }

  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_ = memfd_create("input", 0);
};

}  // namespace twincv::test

#endif  // TWINCV_TESTS_FUZZ_SCRATCH_FILE_H_
