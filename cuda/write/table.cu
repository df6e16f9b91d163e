#include "cuda/write/table.h"

#include <algorithm>

namespace twincv::internal::cuda {
namespace {

struct TableLaunch {
  float* copy;
  float values[3 * kTableValues];  // A plan has at most three channels.
};

__global__ void __launch_bounds__(kTableValues)
    CopyTable(const __grid_constant__ TableLaunch launch) {
  const int index = blockIdx.x * kTableValues + threadIdx.x;
  launch.copy[index] = launch.values[index];
}

}  // namespace

const void* TableFunction() { return reinterpret_cast<const void*>(CopyTable); }

cudaError_t WithDeviceTable(Writer& writer, Queue& queue,
                            const std::function<cudaError_t()>& launch) {
  TableLaunch table = {};
  std::copy_n(writer.table, writer.channels * kTableValues, table.values);
  const auto run = [&](void* scratch) {
    writer.table = table.copy = static_cast<float*>(scratch);
    const cudaError_t error = queue.Run(
        {"cuda/write/table", TableFunction(), dim3(writer.channels), kTableValues, &table});
    return error != cudaSuccess ? error : launch();
  };
  return queue.WithScratch(sizeof(table.values), std::ref(run));
}

}  // namespace twincv::internal::cuda
