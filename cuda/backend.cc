#include "cuda/backend.h"

#include <cuda_runtime_api.h>

#include "common/errors.h"
#include "cuda/detect.h"
#include "cuda/encode.h"
#include "cuda/resize.h"
#include "cuda/warp.h"

namespace twincv::internal::cuda {
namespace {

Status ToStatus(cudaError_t error, const char* action) {
  if (error == cudaSuccess) return {};
  cudaGetLastError();  // Or a caller who shares the runtime would take it for its own.
  return {error == cudaErrorMemoryAllocation ? StatusCode::kOutOfMemory : StatusCode::kBackendError,
          Concat("CUDA could not ", action, ": ", cudaGetErrorString(error))};
}

// Runs `function` on a device, and leaves the thread's current one as it was.
template <typename Function>
cudaError_t OnDevice(int device, const Function& function) {
  int current = 0;
  if (const cudaError_t error = cudaGetDevice(&current)) return error;
  if (current == device) return function();
  if (const cudaError_t error = cudaSetDevice(device)) return error;
  const cudaError_t result = function();
  const cudaError_t restored = cudaSetDevice(current);
  return result != cudaSuccess ? result : restored;
}

// CUDA otherwise loads a kernel at its first launch, which allocates and may synchronise.
cudaError_t LoadKernels() {
  std::vector<const void*> kernels = ResizeKernels();
  kernels.push_back(EncodeKernel());
  AppendWarpKernels(kernels);
  AppendDetectKernels(kernels);
  for (const void* kernel : kernels) {
    cudaFuncAttributes attributes{};
    if (const cudaError_t error = cudaFuncGetAttributes(&attributes, kernel)) return error;
  }
  return cudaSuccess;
}

std::string DescribeDevice(int device) {
  cudaDeviceProp properties{};
  if (cudaGetDeviceProperties(&properties, device) != cudaSuccess) return Concat("device ", device);
  return Concat("device ", device, ": ", properties.name, ", sm_", properties.major,
                properties.minor);
}

class CudaBackend final : public StreamBackend {
 public:
  CudaBackend(cudaStream_t stream, int device, int multiprocessors)
      : stream_(stream), device_(device), multiprocessors_(multiprocessors) {}

  // CUDA keeps the pool until the work that uses it is done.
  ~CudaBackend() override {
    if (pool_ != nullptr) cudaMemPoolDestroy(pool_);
  }

  Memory memory() const override { return Memory::Cuda(device_); }
  std::string Description() const override { return DescribeDevice(device_); }
  void SetStream(cudaStream_t stream) override { stream_ = stream; }

  Status Reserve() override { return {}; }  // Open has loaded the kernels.

  Status Resize(const ResizeCall& call) override {
    return Do("launch a resize", [&] { return LaunchResize(call, multiprocessors_, stream_); });
  }

  Status Encode(const EncodeCall& call) override {
    return Do("launch a conversion", [&] { return LaunchEncode(call, stream_); });
  }

  Status Warp(const WarpCall& call) override {
    return Do("launch a warp", [&] { return LaunchWarp(call, multiprocessors_, stream_); });
  }

  Status Crop(const CropCall& call) override {
    return Do("launch crops", [&] {
      return (call.by_matrix ? LaunchAffineCrops : LaunchBoxCrops)(call, multiprocessors_, stream_);
    });
  }

  Status Detect(const DetectCall& call) override {
    return Do("launch a detection", [&] {
      const cudaError_t error = pool_ == nullptr ? CreatePool() : cudaSuccess;
      return error != cudaSuccess ? error : LaunchDetect(call, pool_, stream_);
    });
  }

  Result<std::shared_ptr<void>> Allocate(size_t bytes) override {
    void* data = nullptr;
    TWINCV_RETURN_IF_ERROR(Do("allocate", [&] { return cudaMalloc(&data, bytes); }));
    return std::shared_ptr<void>(data, [device = device_](void* allocated) {
      OnDevice(device, [&] { return cudaFree(allocated); });
    });
  }

  Status Copy(void* destination, const void* source, size_t bytes) override {
    TWINCV_RETURN_IF_ERROR(Do("copy", [&] {
      return cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDefault, stream_);
    }));
    return Synchronize();
  }

  Status Synchronize() override {
    return Do("finish the stream's work", [&] { return cudaStreamSynchronize(stream_); });
  }

 private:
  template <typename Function>
  Status Do(const char* action, const Function& function) const {
    return ToStatus(OnDevice(device_, function), action);
  }

  // It keeps what it has once been asked for. A stream may be capturing.
  cudaError_t CreatePool() {
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device_;
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    cudaError_t error = cudaMemPoolCreate(&pool_, &properties);
    uint64_t kept = UINT64_MAX;
    if (error == cudaSuccess)
      error = cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept);
    cudaThreadExchangeStreamCaptureMode(&mode);
    return error;
  }

  cudaMemPool_t pool_ = nullptr;
  cudaStream_t stream_;
  const int device_;
  const int multiprocessors_;
};

template <typename... Parts>
Status Unavailable(const Parts&... parts) {
  return {StatusCode::kUnavailable, Concat(parts...)};
}

Status ExplainNoDevices(cudaError_t error) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return Unavailable("no NVIDIA driver is installed");
  if (error == cudaErrorInsufficientDriver) {
    return Unavailable("the NVIDIA driver supports CUDA ", driver / 1000, '.', driver % 1000 / 10,
                       "; this build needs CUDA ", CUDART_VERSION / 1000);
  }
  return Unavailable("no GPU is usable: ", cudaGetErrorString(error));
}

}  // namespace

Result<std::unique_ptr<Backend>> Open(CUstream_st* stream, int device) {
  int count = 0;
  if (const cudaError_t error = cudaGetDeviceCount(&count)) return ExplainNoDevices(error);
  if (device == -1) TWINCV_RETURN_IF_ERROR(ToStatus(cudaGetDevice(&device), "name the device"));
  if (device < 0 || device >= count) {
    return Invalid("device is ", device, "; expected 0 to ", count - 1,
                   ", or -1 for the current one");
  }
  // Fails on a GPU that this build has no code for, or one that is taken or full.
  if (const cudaError_t error = OnDevice(device, LoadKernels)) {
    return Unavailable("the kernels do not load on ", DescribeDevice(device), ": ",
                       cudaGetErrorString(error));
  }
  int multiprocessors = 0;
  TWINCV_RETURN_IF_ERROR(
      ToStatus(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device),
               "query the device"));
  return std::unique_ptr<Backend>(std::make_unique<CudaBackend>(stream, device, multiprocessors));
}

}  // namespace twincv::internal::cuda
