// Finds out whether a GPU is usable without starting CUDA, which a forked child could not start
// again. NVML, the driver's management library, has no such limit.

#include <dlfcn.h>

#include <charconv>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "common/errors.h"
#include "cuda/backend.h"
#include "cuda/driver.h"

namespace twincv::internal::cuda {
namespace {

constexpr int kOldestArchitecture = 75;

struct Gpus {
  unsigned count = 0;
  int newest_architecture = 0;
};

// NVML's functions return 0 for success.
std::optional<Gpus> AskNvml() {
  void* library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  const auto call = [&]<typename... Arguments>(const char* name, Arguments... arguments) {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
    return function != nullptr && function(arguments...) == 0;
  };
  if (library == nullptr || !call("nvmlInit_v2")) return std::nullopt;
  Gpus gpus;
  bool known = call("nvmlDeviceGetCount_v2", &gpus.count);
  for (unsigned index = 0; known && index < gpus.count; ++index) {
    void* gpu = nullptr;
    int major = 0;
    int minor = 0;
    known = call("nvmlDeviceGetHandleByIndex_v2", index, &gpu) &&
            call("nvmlDeviceGetCudaComputeCapability", gpu, &major, &minor);
    gpus.newest_architecture = Max(gpus.newest_architecture, 10 * major + minor);
  }
  call("nvmlShutdown");
  return known ? std::optional(gpus) : std::nullopt;
}

// CUDA reads the list up to its first entry that names no GPU.
bool IsAnyVisible(unsigned count) {
  const char* variable = std::getenv("CUDA_VISIBLE_DEVICES");
  std::string_view list = variable != nullptr ? variable : "0";
  list.remove_prefix(Min(list.find_first_not_of(' '), list.size()));
  unsigned index = list.starts_with("GPU-") || list.starts_with("MIG-") ? 0 : count;
  std::from_chars(list.begin(), list.end(), index);
  return index < count;
}

Status CheckArchitecture(int architecture) {
  if (architecture >= kOldestArchitecture) return {};
  return Unavailable("the GPU is sm_", architecture, "; this build needs sm_", kOldestArchitecture);
}

}  // namespace

Status Probe() {
  TWINCV_RETURN_IF_ERROR(CheckDriver());
  if (!HasStarted()) {
    static const std::optional<Gpus> kGpus = AskNvml();
    if (kGpus) {
      return IsAnyVisible(kGpus->count) ? CheckArchitecture(kGpus->newest_architecture)
                                        : Unavailable("no GPU is visible");
    }
  }
  const Result<int> device = CurrentDevice();
  TWINCV_RETURN_IF_ERROR(device.status());
  int major = 0;
  int minor = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, *device);
  cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, *device);
  return CheckArchitecture(10 * major + minor);
}

}  // namespace twincv::internal::cuda
