// The backends that one test body runs on, and memory for them.
#ifndef TWINCV_TESTS_SUPPORT_BACKENDS_H_
#define TWINCV_TESTS_SUPPORT_BACKENDS_H_

#include <gtest/gtest.h>
#include <twincv/twincv.h>

#include <cstdint>
#include <memory>
#include <ostream>
#include <random>
#include <string>
#include <vector>

#define ASSERT_OK(expression) ASSERT_PRED_FORMAT1(::twincv::test::IsOk, expression)
#define EXPECT_OK(expression) EXPECT_PRED_FORMAT1(::twincv::test::IsOk, expression)

namespace twincv::test {

using Bytes = std::vector<uint8_t>;

template <typename T>
Bytes BytesOf(const std::vector<T>& list) {
  const auto* first = reinterpret_cast<const uint8_t*>(list.data());
  return {first, first + list.size() * sizeof(T)};
}

// The tests run in a TBB arena of this many threads, whatever the machine has.
inline constexpr int kArenaThreads = 8;

struct Flags {
  bool require_gpu = false;  // --require-gpu: tests that need a GPU fail without one.
  uint64_t seed = 1;         // --seed=N
  int percent = 100;         // --percent=N: the share of each long series of seeded cases to run.
};
Flags& GetFlags();

inline int Cases(int all) { return (all * GetFlags().percent + 99) / 100; }

testing::AssertionResult IsOk(const char* expression, const Status& status);

// For helpers that return a value: throws, which fails the test.
void Require(const Status& status);

// Names the first byte that differs.
testing::AssertionResult SameBytes(const Bytes& actual, const Bytes& expected);

struct BackendSpec {
  BackendKind kind;
  std::string simd = {};
  int threads = 0;

  std::string Label() const;
  Context Open() const;
};
std::ostream& operator<<(std::ostream& out, const BackendSpec& spec);

// Each SIMD target on one thread, the best one on several, and CUDA; then those and the reference.
std::vector<BackendSpec> TunedBackends();
std::vector<BackendSpec> AllBackends();

// A context, and blocks of its memory that live as long as it does.
class Device {
 public:
  explicit Device(Context context) : context_(std::move(context)) {}

  Context& context() { return context_; }
  Memory memory() const { return context_.memory(); }

  // Exactly as large as `bytes`. On the host it lies between two unreadable pages, and touches one
  // or the other. AddressSanitizer guards the gap on its other side.
  uint8_t* Upload(const Bytes& bytes);
  uint8_t* OnHost(const Bytes& bytes);
  Bytes Download(const void* data, size_t size);
  template <typename T>
  T* UploadList(const std::vector<T>& list) {
    auto* data = reinterpret_cast<T*>(Upload(BytesOf(list)));
    if constexpr (std::is_same_v<T, ImageView>) blocks_.back().size = 0;
    return data;
  }
  // Every block in turn, but for lists of views, whose addresses vary.
  Bytes Contents();
  void FreeAll() { blocks_.clear(); }

 private:
  struct Block {
    std::shared_ptr<void> owner;
    const uint8_t* data;
    size_t size;
  };

  Context context_;
  std::vector<Block> blocks_;
  std::minstd_rand sides_{static_cast<uint32_t>(GetFlags().seed)};
};

class DeviceTest : public testing::Test {
 protected:
  // Skips, or with --require-gpu fails, if the context is CUDA and unavailable.
  void Use(Context context);

  Device& device() { return *device_; }
  Context& context() { return device_->context(); }

 private:
  std::unique_ptr<Device> device_;
};

class BackendTest : public DeviceTest, public testing::WithParamInterface<BackendSpec> {
 protected:
  void SetUp() override;
};

#define INSTANTIATE_FOR_BACKENDS(Suite, backends)                \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(backends), \
                           [](const auto& test) { return test.param.Label(); })

}  // namespace twincv::test

#endif  // TWINCV_TESTS_SUPPORT_BACKENDS_H_
