// Brings a writer's table of values to the device.

#ifndef TWINCV_CUDA_WRITE_TABLE_H_
#define TWINCV_CUDA_WRITE_TABLE_H_

#include <functional>

#include "common/math/write.h"
#include "cuda/queue.h"

namespace twincv::internal::cuda {

const void* TableFunction();

// While `launch` runs, the writer's table is a copy in scratch memory. It travels as the parameters
// of a small kernel, so the call can be captured and the host's table is not needed afterwards.
cudaError_t WithDeviceTable(Writer& writer, Queue& queue,
                            const std::function<cudaError_t()>& launch);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_WRITE_TABLE_H_
