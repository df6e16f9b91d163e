// What the benchmarks need of a machine besides twincv: a clock, and the floor.
#ifndef TWINCV_BENCH_MACHINE_H_
#define TWINCV_BENCH_MACHINE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace twincv::bench {

struct ByteRange {
  uint8_t* data;
  size_t size;
};

// The bytes that a job cannot avoid moving. Ranges start and end at multiples of 16.
struct Traffic {
  std::vector<ByteRange> reads;
  ByteRange write;
};

using Work = std::function<void()>;

class Machine {
 public:
  virtual ~Machine() = default;

  // How long the machine takes over the calls that `work` makes.
  virtual double Seconds(const Work& work) = 0;
  // Only reads and writes the traffic.
  virtual Work Floor(const Traffic& traffic) = 0;
  // The platform's own copy, which shows whether the floor is honest.
  virtual void Copy(void* destination, const void* source, size_t bytes) = 0;
};

// `threads` is 1, or 0 for all.
std::unique_ptr<Machine> CpuMachine(int threads);
// On the default stream.
std::unique_ptr<Machine> CudaMachine();

}  // namespace twincv::bench

#endif  // TWINCV_BENCH_MACHINE_H_
