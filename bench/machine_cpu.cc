#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <chrono>
#include <cstring>

#include "bench/machine.h"

namespace twincv::bench {
namespace {

constexpr size_t kCacheLine = 64;

// One byte of each cache line brings in all of it.
uint8_t Touch(const uint8_t* data, size_t size) {
  uint8_t sum = 0;
#pragma GCC unroll 8
  for (size_t i = 0; i < size; i += kCacheLine)
    sum ^= *static_cast<const volatile uint8_t*>(data + i);
  return sum;
}

class Cpu final : public Machine {
 public:
  explicit Cpu(int threads) : parts_(threads == 1 ? 1 : tbb::this_task_arena::max_concurrency()) {}

  double Seconds(const Work& work) override {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  Work Floor(const Traffic& traffic) override {
    return [this, traffic] {
      InParts([&](size_t part) {
        uint8_t sum = 0;
        const size_t count = traffic.reads.size();
        for (size_t i = Start(count, part); i < Start(count, part + 1); ++i) {
          sum ^= Touch(traffic.reads[i].data, traffic.reads[i].size);
        }
        const size_t begin = Start(traffic.write.size, part);
        std::memset(traffic.write.data + begin, sum | 1,
                    Start(traffic.write.size, part + 1) - begin);
      });
    };
  }

  void Copy(void* destination, const void* source, size_t bytes) override {
    InParts([&](size_t part) {
      const size_t begin = Start(bytes, part);
      std::memcpy(static_cast<uint8_t*>(destination) + begin,
                  static_cast<const uint8_t*>(source) + begin, Start(bytes, part + 1) - begin);
    });
  }

 private:
  size_t Start(size_t total, size_t part) const { return total * part / parts_; }

  template <typename Function>
  void InParts(const Function& function) const {
    if (parts_ == 1) return function(0);
    tbb::parallel_for(size_t{0}, parts_, function, tbb::static_partitioner());
  }

  size_t parts_;
};

}  // namespace

std::unique_ptr<Machine> CpuMachine(int threads) { return std::make_unique<Cpu>(threads); }

}  // namespace twincv::bench
