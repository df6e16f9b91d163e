#include "tests/support/backends.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace twincv::test {

void Require(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

Flags& GetFlags() {
  static Flags flags;
  return flags;
}

testing::AssertionResult IsOk(const char* expression, const Status& status) {
  if (status.ok()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << expression << " failed: " << status.message();
}

testing::AssertionResult SameBytes(const Bytes& actual, const Bytes& expected) {
  if (actual == expected) return testing::AssertionSuccess();
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " bytes, not " << expected.size();
  }
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  return testing::AssertionFailure()
         << "byte " << got - actual.begin() << " is " << int{*got} << ", not " << int{*wanted};
}

std::string BackendSpec::Label() const {
  return kind == BackendKind::kCpu ? simd + "_threads" + std::to_string(threads) : Name(kind);
}

Context BackendSpec::Open() const {
  if (kind == BackendKind::kCpu) return Context::Cpu(threads, simd);
  return kind == BackendKind::kCuda ? Context::Cuda() : Context::Reference();
}

std::ostream& operator<<(std::ostream& out, const BackendSpec& spec) { return out << spec.Label(); }

std::vector<BackendSpec> TunedBackends() {
  std::vector<BackendSpec> specs;
  for (const char* target : SimdTargets()) specs.push_back({BackendKind::kCpu, target, 1});
  for (const int threads : {2, 3, kArenaThreads}) {
    specs.push_back({BackendKind::kCpu, SimdTargets()[0], threads});
  }
  specs.push_back({BackendKind::kCuda});
  return specs;
}

std::vector<BackendSpec> AllBackends() {
  std::vector<BackendSpec> specs = TunedBackends();
  specs.push_back({BackendKind::kReference});
  return specs;
}

uint8_t* Device::OnHost(const Bytes& bytes) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const size_t inner = (bytes.size() + page - 1) / page * page;
  const size_t total = inner + 2 * page;
  void* block = mmap(nullptr, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) throw std::bad_alloc();
  uint8_t* data = static_cast<uint8_t*>(block) + page;
  mprotect(data, inner, PROT_READ | PROT_WRITE);
  ASAN_POISON_MEMORY_REGION(data, inner);
  if (sides_() % 2 == 0) data += inner - bytes.size();
  ASAN_UNPOISON_MEMORY_REGION(data, bytes.size());
  const auto unmap = [total](void* mapped) {
    ASAN_UNPOISON_MEMORY_REGION(mapped, total);
    munmap(mapped, total);
  };
  blocks_.push_back({{block, unmap}, data, bytes.size()});
  std::ranges::copy(bytes, data);
  return data;
}

uint8_t* Device::Upload(const Bytes& bytes) {
  if (memory() == Memory::Host()) return OnHost(bytes);
  // As on the host, an empty block has an address.
  const Result<Buffer> buffer = context_.Allocate(std::max<size_t>(bytes.size(), 1));
  Require(buffer.status());
  auto* data = static_cast<uint8_t*>(buffer->data());
  blocks_.push_back({std::make_shared<Buffer>(*buffer), data, bytes.size()});
  Require(context_.Copy(data, bytes.data(), bytes.size()));
  return data;
}

Bytes Device::Contents() {
  Bytes all;
  for (const Block& block : blocks_) {
    all.resize(all.size() + block.size);
    Require(context_.Copy(all.data() + all.size() - block.size, block.data, block.size));
  }
  return all;
}

Bytes Device::Download(const void* data, size_t size) {
  Bytes bytes(size);
  Require(context_.Copy(bytes.data(), data, size));
  return bytes;
}

void DeviceTest::Use(Context context) {
  const Status status = context.status();
  if (status.code() == StatusCode::kUnavailable && !GetFlags().require_gpu) {
    GTEST_SKIP() << status.message();
  }
  ASSERT_OK(status);
  device_ = std::make_unique<Device>(std::move(context));
}

void BackendTest::SetUp() {
  const BackendSpec& spec = GetParam();
  Use(spec.Open());
  if (spec.kind != BackendKind::kCpu || HasFailure()) return;
  // The kernels name themselves, so this notices a silent change of target or of thread count.
  const std::string expected =
      "cpu (" + spec.simd + ", " + std::to_string(spec.threads) + " thread";
  ASSERT_EQ(context().Description().substr(0, expected.size()), expected);
}

}  // namespace twincv::test
