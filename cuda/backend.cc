#include "cuda/backend.h"

#include <cuda_runtime_api.h>

#include "common/errors.h"
#include "cuda/capture.h"
#include "cuda/catalogue.h"
#include "cuda/convert/rgb_to_yuv.h"
#include "cuda/detect/launch.h"
#include "cuda/driver.h"
#include "cuda/resize/float64.h"
#include "cuda/resize/launch.h"
#include "cuda/stream_queue.h"
#include "cuda/warp/launch.h"

namespace twincv::internal::cuda {
namespace {

// Also clears the thread's last error, which a caller who shares the runtime would take for its
// own.
const char* TakeError(cudaError_t error) {
  cudaGetLastError();
  return cudaGetErrorString(error);
}

Status ToStatus(cudaError_t error, const char* action) {
  if (error == cudaSuccess) return {};
  return {error == cudaErrorMemoryAllocation ? StatusCode::kOutOfMemory : StatusCode::kBackendError,
          Concat("CUDA could not ", action, ": ", TakeError(error))};
}

// Runs `function` on a device, and leaves the thread's current one as it was.
template <typename Function>
cudaError_t OnDevice(int device, const Function& function) {
  int current = 0;
  if (const cudaError_t error = cudaGetDevice(&current)) return error;
  return current == device ? function() : InPrimaryContext(GetDriver(), device, function);
}

// CUDA otherwise loads a kernel at its first launch, which allocates and may synchronise.
cudaError_t LoadKernels() {
  const RelaxedCapture relaxed;
  for (const void* kernel : KernelFunctions({})) {
    cudaFuncAttributes attributes{};
    if (const cudaError_t error = cudaFuncGetAttributes(&attributes, kernel)) return error;
  }
  return cudaSuccess;
}

std::string DescribeDevice(int device) {
  cudaDeviceProp properties{};
  if (const cudaError_t error = cudaGetDeviceProperties(&properties, device))
    return Concat("device ", device, ": ", TakeError(error));
  return Concat("device ", device, ": ", properties.name, ", sm_", properties.major,
                properties.minor);
}

class CudaBackend final : public StreamBackend {
 public:
  CudaBackend(cudaStream_t stream, int device, int multiprocessors)
      : stream_(stream), device_(device), multiprocessors_(multiprocessors) {}

  Memory memory() const override { return Memory::Cuda(device_); }
  std::string Description() const override { return DescribeDevice(device_); }
  void SetStream(cudaStream_t stream) override { stream_ = stream; }

  std::vector<const char*> KernelNames() const override { return cuda::KernelNames(chooser_); }

  Status Reserve() override { return {}; }  // Open has loaded the kernels.

  Status Resize(const ResizeCall& call) override {
    return Enqueue("launch a resize", LaunchResize, call);
  }

  Status ResizeInFloat64(const Jobs<Float64Job>& jobs) override {
    return Enqueue("launch a resize", LaunchResizeInFloat64, jobs);
  }

  Status ConvertToYuv(const ToYuvCall& call) override {
    return Enqueue("launch a conversion", LaunchRgbToYuv, call);
  }

  Status Warp(const WarpCall& call) override { return Enqueue("launch a warp", LaunchWarp, call); }

  Status Crop(const CropCall& call) override {
    return Enqueue("launch crops", call.by_matrix ? LaunchAffineCrops : LaunchBoxCrops, call);
  }

  Status Detect(const DetectCall& call) override {
    return Enqueue("launch a detection", LaunchDetect, call);
  }

  Result<std::shared_ptr<void>> Allocate(size_t bytes) override {
    void* data = nullptr;
    TWINCV_RETURN_IF_ERROR(DoRelaxed("allocate", [&] { return cudaMalloc(&data, bytes); }));
    return std::shared_ptr<void>(data, [device = device_](void* allocated) {
      OnDevice(device, [&] {
        const RelaxedCapture relaxed;
        return cudaFree(allocated);
      });
    });
  }

  Status Copy(void* destination, const void* source, size_t bytes) override {
    TWINCV_RETURN_IF_ERROR(DoRelaxed("copy", [&] {
      return cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDefault, stream_);
    }));
    return Synchronize();
  }

  Status Synchronize() override {
    return DoRelaxed("finish the stream's work", [&] { return cudaStreamSynchronize(stream_); });
  }

  Status Hold(const std::shared_ptr<void>& owner) override {
    return Do("queue a release", [&] { return HoldForStream(owner, stream_); });
  }

 private:
  template <typename Function>
  Status Do(const char* action, const Function& function) const {
    return ToStatus(OnDevice(device_, function), action);
  }

  template <typename Call>
  Status Enqueue(const char* action, cudaError_t (*launch)(const Call&, Queue&), const Call& call) {
    StreamQueue queue(action, stream_, chooser_, multiprocessors_, kernel_log_);
    return Do(action, [&] { return launch(call, queue); });
  }

  // For what allocates or waits.
  template <typename Function>
  Status DoRelaxed(const char* action, const Function& function) const {
    return Do(action, [&] {
      const RelaxedCapture relaxed;
      return function();
    });
  }

  cudaStream_t stream_;
  const int device_;
  const int multiprocessors_;
};

// A primary context ends with its last reference, and would take the loaded kernels and all buffers
// with it. As the runtime does, twincv never gives this one back.
cudaError_t KeepPrimaryContext(int ordinal) {
  CUdevice device = 0;
  CUcontext context = nullptr;
  if (const CUresult result = GetDriver().device(&device, ordinal)) return ToError(result);
  return ToError(GetDriver().retain_primary(&context, device));
}

}  // namespace

Result<int> CurrentDevice() {
  TWINCV_RETURN_IF_ERROR(CheckDriver());
  int device = 0;
  if (const cudaError_t error = cudaGetDevice(&device))
    return Unavailable("no GPU is usable: ", TakeError(error));
  return device;
}

Result<std::unique_ptr<Backend>> Open(CUstream_st* stream, int device) {
  const Result<int> current = CurrentDevice();
  TWINCV_RETURN_IF_ERROR(current.status());
  if (device == -1) device = *current;
  int count = 0;
  TWINCV_RETURN_IF_ERROR(ToStatus(cudaGetDeviceCount(&count), "count the devices"));
  if (device < 0 || device >= count) {
    return Invalid("device is ", device, "; expected 0 to ", count - 1,
                   ", or -1 for the current one");
  }
  // Fails on a GPU that this build has no code for, or one that is taken or full.
  cudaError_t error = device == *current ? cudaSuccess : KeepPrimaryContext(device);
  if (error == cudaSuccess) error = OnDevice(device, LoadKernels);
  if (error != cudaSuccess) {
    const std::string name = DescribeDevice(device);
    return Unavailable("the kernels do not load on ", name, ": ", TakeError(error));
  }
  int multiprocessors = 0;
  TWINCV_RETURN_IF_ERROR(
      ToStatus(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device),
               "query the device"));
  return std::unique_ptr<Backend>(std::make_unique<CudaBackend>(stream, device, multiprocessors));
}

}  // namespace twincv::internal::cuda
