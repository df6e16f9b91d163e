#include <stdexcept>

#include "bench/machine.h"

namespace twincv::bench {
namespace {

constexpr int kThreads = 256;

void Check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

// A block reads a few ranges and writes its share of the output. The store does not wait for the
// loads, which are kept alive by a test that all but never passes.
__global__ void __launch_bounds__(kThreads)
    FloorKernel(const ByteRange* reads, uint32_t read_count, uint32_t threads_per_read, uint4* out,
                size_t out_count, size_t out_share) {
  const uint32_t read = (blockIdx.x * kThreads + threadIdx.x) / threads_per_read;
  const ByteRange range = read < read_count ? reads[read] : ByteRange{};
  const size_t begin = blockIdx.x * out_share;
  const size_t end = min(begin + out_share, out_count);
  for (size_t i = begin + threadIdx.x; i < end; i += kThreads) {
    const auto value = static_cast<uint32_t>(i) * 2654435761u;
    out[i] = {value, ~value, value + 1, value * 3};
  }
  const auto* in = reinterpret_cast<const uint4*>(range.data);
  uint32_t sum = 0;
#pragma unroll 2
  for (uint32_t i = threadIdx.x % threads_per_read; i < range.size / sizeof(uint4);
       i += threads_per_read) {
    const uint4 value = __ldg(in + i);
    sum += value.x ^ value.y ^ value.z ^ value.w;
  }
  if (sum == 0x9E3779B9) out[0].x = sum;
}

__global__ void WaitKernel(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

class Cuda final : public Machine {
 public:
  Cuda() {
    Check(cudaEventCreate(&start_));
    Check(cudaEventCreate(&stop_));
  }
  ~Cuda() override {
    cudaEventDestroy(start_);
    cudaEventDestroy(stop_);
  }

  // The GPU waits about a millisecond while the work is queued, so the host's pace does not count.
  double Seconds(const Work& work) override {
    WaitKernel<<<1, 1>>>(2'000'000);
    Check(cudaEventRecord(start_));
    work();
    Check(cudaEventRecord(stop_));
    Check(cudaEventSynchronize(stop_));
    Check(cudaGetLastError());
    float milliseconds = 0;
    Check(cudaEventElapsedTime(&milliseconds, start_, stop_));
    return milliseconds / 1e3;
  }

  Work Floor(const Traffic& traffic) override {
    const size_t ranges = traffic.reads.size();

    ByteRange* table = nullptr;
    Check(cudaMalloc(&table, ranges * sizeof(ByteRange)));
    const std::shared_ptr<ByteRange> reads(table, cudaFree);
    Check(cudaMemcpy(table, traffic.reads.data(), ranges * sizeof(ByteRange), cudaMemcpyDefault));
    auto* out = reinterpret_cast<uint4*>(traffic.write.data);
    const size_t count = traffic.write.size / sizeof(uint4);
    // Ranges differ in length from job to job, so the floor is the fastest way to share them out.
    Work fastest;
    double least = 0;
    for (uint32_t threads_per_read = 1; threads_per_read <= kThreads; threads_per_read *= 2) {
      const size_t blocks = (ranges * threads_per_read + kThreads - 1) / kThreads;
      const size_t share = (count / blocks + 8) / 8 * 8;  // Whole cache lines.
      const Work floor = [=] {
        FloorKernel<<<blocks, kThreads>>>(reads.get(), ranges, threads_per_read, out, count, share);
      };
      floor();
      const double seconds = Seconds([&] {
        for (int i = 0; i < 8; ++i) floor();
      });
      if (fastest && seconds >= least) continue;
      fastest = floor;
      least = seconds;
    }
    return fastest;
  }

  void Copy(void* destination, const void* source, size_t bytes) override {
    Check(cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDeviceToDevice));
  }

 private:
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
};

}  // namespace

std::unique_ptr<Machine> CudaMachine() { return std::make_unique<Cuda>(); }

}  // namespace twincv::bench
