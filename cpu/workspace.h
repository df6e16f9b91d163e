// One thread's scratch memory. Its size does not depend on the images, and pages that no call has
// needed are never touched.

#ifndef TWINCV_CPU_WORKSPACE_H_
#define TWINCV_CPU_WORKSPACE_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "cpu/read/read.h"
#include "cpu/write/write.h"

namespace twincv::internal::cpu {

class Workspace {
 public:
  explicit Workspace(const Simd& target) : simd(target) {}

  // A kernel's own scratch. There is one of each type, made at the first request, so this header
  // need not know the kernels.
  template <typename Scratch>
  Scratch& Get() {
    static const char kKey = 0;
    for (const Part& part : parts_) {
      if (part.key == &kKey) return *static_cast<Scratch*>(part.memory.get());
    }
    parts_.push_back({&kKey, std::make_unique_for_overwrite<Scratch>()});
    return *static_cast<Scratch*>(parts_.back().memory.get());
  }

  const Simd& simd;
  // Rises whenever this thread starts on another image. Tables that depend on an image's contents
  // are valid only while it stays the same.
  int64_t image_serial = 0;
  ReadScratch read;
  WriteScratch write;
  RunBuffer runs[3];

 private:
  struct Part {
    const void* key;
    std::shared_ptr<void> memory;
  };

  std::vector<Part> parts_;
};

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_WORKSPACE_H_
