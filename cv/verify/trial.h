// One case of Verify: seeded choices, and seeded data in a context's memory.
//
// The release's hashes depend on every number that is drawn and on their order, so neither may
// change. Two draws never share an expression, except between braces, where the order is defined.
#ifndef TWINCV_CV_VERIFY_TRIAL_H_
#define TWINCV_CV_VERIFY_TRIAL_H_

#include <cstdint>
#include <initializer_list>
#include <set>
#include <string_view>
#include <vector>

#include "twincv/context.h"
#include "twincv/image.h"
#include "twincv/tensor.h"

namespace twincv::internal {

// SplitMix64's finaliser. It is a bijection, so a hash that chains it shows every single change.
constexpr uint64_t Mix(uint64_t value) {
  value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9;
  value = (value ^ value >> 27) * 0x94D049BB133111EB;
  return value ^ value >> 31;
}

// Throws a failure's message.
void Require(const Status& status);

template <typename T>
T Require(Result<T> result) {
  Require(result.status());
  return *std::move(result);
}

class Trial {
 public:
  Trial(Context& context, uint64_t seed, bool large) : context_(context), state_(seed) {
    if (large) largest_ = Pick<Size>({{6600, 40}, {2300, 110}, {700, 420}, {700, 420}, {70, 3600}});
  }

  // Each operation asks for this, so the kernels of the one before it are noted here.
  Context& context();
  Memory memory() const { return context_.memory(); }

  int32_t Between(int32_t lowest, int32_t highest) {
    return lowest + static_cast<int32_t>(Next() % (int64_t{highest} - lowest + 1));
  }
  bool OneIn(int32_t count) { return Between(1, count) == 1; }
  // From `lowest` to `highest`, in steps of 1/1000.
  float Real(int32_t lowest, int32_t highest) {
    return static_cast<float>(Between(1000 * lowest, 1000 * highest)) / 1000;
  }
  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Between(0, static_cast<int32_t>(choices.size()) - 1)];
  }
  template <typename Enum>
  Enum UpTo(Enum last) {
    return static_cast<Enum>(Between(0, static_cast<int32_t>(last)));
  }
  // Mostly small, at times several tiles or vectors wide. In a large trial, enough for several
  // threads, and often for several of the CPU's strips or tables.
  Size AnySize();
  // A factor for other lengths and counts.
  int32_t growth() const { return largest_.width > 0 ? 4 : 1; }

  // Inputs and outputs alike start as noise, and may have padding.
  MutableImageView Image(Size size, PixelFormat format, DataType type, YuvEncoding yuv = {});
  TensorView Tensor(const TensorShape& shape);
  void* Noise(int64_t bytes, DataType type = DataType::kU8);

  template <typename T>
  T* Upload(const std::vector<T>& list) {
    return static_cast<T*>(Upload(list.data(), list.size() * sizeof(T)));
  }

  // Of all that memory, so a write to an input or to padding shows too.
  uint64_t Hash();

  // The kernels that have run.
  const std::set<std::string_view>& kernels() {
    context();
    return kernels_;
  }

 private:
  uint64_t Next() { return Mix(state_ += 0x9E3779B97F4A7C15); }
  void* Upload(const void* data, size_t bytes);

  Context& context_;
  uint64_t state_;
  Size largest_;  // Empty unless the trial is large.
  std::vector<Buffer> buffers_;
  std::set<std::string_view> kernels_;
};

}  // namespace twincv::internal

#endif  // TWINCV_CV_VERIFY_TRIAL_H_
