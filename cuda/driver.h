// The few functions of CUDA's driver that its runtime has no equal for. They are looked up at run
// time, so that a program starts on a machine without a driver.

#ifndef TWINCV_CUDA_DRIVER_H_
#define TWINCV_CUDA_DRIVER_H_

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <memory>

#include "twincv/status.h"

namespace twincv::internal::cuda {

struct Driver {
  decltype(&cuDriverGetVersion) version;
  decltype(&cuDeviceGet) device;
  decltype(&cuDevicePrimaryCtxRetain) retain_primary;
  decltype(&cuDevicePrimaryCtxRelease) release_primary;
  decltype(&cuCtxPushCurrent) push;
  decltype(&cuCtxPopCurrent) pop;
  decltype(&cuCtxGetId) context_id;
  decltype(&cuEventQuery) query_event;
};

// That a driver is installed, and is new enough. This does not start it.
Status CheckDriver();
// `driver` and `runtime` are versions of CUDA, such as 12010 for 12.1.
Status CheckDriverVersion(int driver, int runtime);

// For use once CheckDriver has passed.
const Driver& GetDriver();

// The runtime's errors have the driver's numbers.
inline cudaError_t ToError(CUresult result) { return static_cast<cudaError_t>(result); }

// Of the thread's current context. Unlike a handle, an id is never used twice.
cudaError_t CurrentContextId(unsigned long long& id);

// Runs `function` in a device's primary context, and gives the thread back the context that it had,
// or none. Restoring a device with cudaSetDevice would make a context on it.
template <typename Function>
cudaError_t InPrimaryContext(const Driver& driver, int ordinal, const Function& function) {
  CUdevice device = 0;
  CUcontext context = nullptr;
  if (const CUresult result = driver.device(&device, ordinal)) return ToError(result);
  if (const CUresult result = driver.retain_primary(&context, device)) return ToError(result);
  const CUresult pushed = driver.push(context);
  // `function` may throw.
  const auto leave = [&](CUcontext* popped) {
    if (pushed == CUDA_SUCCESS) driver.pop(popped);
    driver.release_primary(device);
  };
  const std::unique_ptr<CUcontext, decltype(leave)> entered(&context, leave);
  return pushed == CUDA_SUCCESS ? function() : ToError(pushed);
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_DRIVER_H_
