#include "cuda/driver.h"

#include <dlfcn.h>

#include "common/errors.h"
#include "common/host_device.h"
#include "cuda/backend.h"

namespace twincv::internal::cuda {
namespace {

constexpr const char* kLibrary = "libcuda.so.1";

// Kernel parameters above 4 KB came with CUDA 12.1, in the driver r530.
constexpr int kOldestDriver = 12010;

Driver LoadDriver() {
  Driver driver = {};
  void* library = dlopen(kLibrary, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return driver;
  const auto find = [&]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
  };
  find(driver.version, "cuDriverGetVersion");
  find(driver.device, "cuDeviceGet");
  find(driver.retain_primary, "cuDevicePrimaryCtxRetain");
  find(driver.release_primary, "cuDevicePrimaryCtxRelease_v2");
  find(driver.push, "cuCtxPushCurrent_v2");
  find(driver.pop, "cuCtxPopCurrent_v2");
  find(driver.context_id, "cuCtxGetId");
  find(driver.query_event, "cuEventQuery");
  return driver;
}

std::string VersionText(int version) { return Concat(version / 1000, '.', version % 1000 / 10); }

}  // namespace

const Driver& GetDriver() {
  static const Driver kDriver = LoadDriver();
  return kDriver;
}

Status CheckDriverVersion(int driver, int runtime) {
  if (driver == 0) return Unavailable("no NVIDIA driver is installed");
  // A runtime works with any driver of its own major version.
  const int needed = Max(kOldestDriver, runtime / 1000 * 1000);
  if (driver >= needed) return {};
  return Unavailable("the NVIDIA driver supports CUDA ", VersionText(driver),
                     "; this build needs CUDA ", VersionText(needed));
}

Status CheckDriver() {
  int version = 0;
  if (GetDriver().version != nullptr) GetDriver().version(&version);
  return CheckDriverVersion(version, CUDART_VERSION);
}

cudaError_t CurrentContextId(unsigned long long& id) {
  if (GetDriver().context_id(nullptr, &id) == CUDA_SUCCESS) return cudaSuccess;
  cudaFree(nullptr);  // Makes the device's context current on a new thread.
  return ToError(GetDriver().context_id(nullptr, &id));
}

bool HasStarted() {
  void* library = dlopen(kLibrary, RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD);
  if (library == nullptr) return false;
  dlclose(library);
  CUdevice device = 0;
  return GetDriver().device != nullptr && GetDriver().device(&device, 0) == CUDA_SUCCESS;
}

}  // namespace twincv::internal::cuda
