#include "cuda/backend.h"

#include <cuda_runtime_api.h>

#include <utility>

#include "common/errors.h"
#include "cuda/capture.h"
#include "cuda/catalogue.h"
#include "cuda/convert/jpeg_planes.h"
#include "cuda/convert/rgb_to_yuv.h"
#include "cuda/detect/launch.h"
#include "cuda/driver.h"
#include "cuda/fit/matrices.h"
#include "cuda/resize/float64.h"
#include "cuda/resize/launch.h"
#include "cuda/resize/tensor_cores/launch.h"
#include "cuda/restore/launch.h"
#include "cuda/scratch.h"
#include "cuda/staging.h"
#include "cuda/stream_queue.h"
#include "cuda/warp/launch.h"
#include "cuda/write/patches.h"
#include "cuda/write/table.h"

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
cudaError_t LoadKernels(const KernelChooser& chooser, const Gpu& gpu) {
  const RelaxedCapture relaxed;
  for (const void* kernel : KernelFunctions(chooser)) {
    cudaFuncAttributes attributes{};
    if (const cudaError_t error = cudaFuncGetAttributes(&attributes, kernel)) return error;
    const int rest = gpu.shared_bytes - static_cast<int>(attributes.sharedSizeBytes);
    if (const cudaError_t error =
            cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, rest))
      return error;
  }
  return cudaSuccess;
}

cudaError_t Measure(int device, Gpu& gpu, KernelChooser& chooser) {
  int major = 0;
  for (const auto& [value, attribute] :
       {std::pair{&gpu.multiprocessors, cudaDevAttrMultiProcessorCount},
        {&gpu.shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin},
        {&major, cudaDevAttrComputeCapabilityMajor}}) {
    if (const cudaError_t error = cudaDeviceGetAttribute(value, attribute, device)) return error;
  }
  chooser.features = major >= 8 ? kByteMatrices : 0;
  return cudaSuccess;
}

std::string DescribeDevice(int device) {
  cudaDeviceProp properties{};
  if (const cudaError_t error = cudaGetDeviceProperties(&properties, device))
    return Concat("device ", device, ": ", TakeError(error));
  return Concat("device ", device, ": ", properties.name, ", sm_", properties.major,
                properties.minor);
}

auto& WriterOf(auto& call) {
  if constexpr (requires { call.stages; }) {
    return call.stages.writer;
  } else {
    return call.writer;
  }
}

class CudaBackend final : public StreamBackend {
 public:
  CudaBackend(cudaStream_t stream, int device, const Gpu& gpu, const KernelChooser& chooser)
      : stream_(stream), device_(device), gpu_(gpu) {
    chooser_ = chooser;
  }

  Memory memory() const override { return Memory::Cuda(device_); }
  std::string Description() const override { return DescribeDevice(device_); }
  cudaStream_t stream() const override { return stream_; }
  void SetStream(cudaStream_t stream) override { stream_ = stream; }

  std::vector<const char*> KernelNames() const override { return cuda::KernelNames(chooser_); }

  // Open has loaded the kernels.
  Status Reserve(const Reservation& most) override {
    if (!IsAntialiased(SamplingOf(most.interpolation)) ||
        (chooser_.features & kByteMatrices) == 0 || most.images == 0)
      return {};
    return Do("allocate", [&] {
      return cuda::WithScratch(scratch_allocator_,
                               TensorScratchBytes(most.images, most.source, most.output), stream_,
                               [](void*) { return cudaSuccess; });
    });
  }

  Status Resize(const ResizeCall& call) override {
    return EnqueueWriting("launch a resize", LaunchResize, call);
  }

  Status ResizeInFloat64(const Jobs<Float64Job>& jobs) override {
    return Enqueue("launch a resize", LaunchResizeInFloat64, jobs);
  }

  Status ConvertToYuv(const ToYuvCall& call) override {
    return Enqueue("launch a conversion", LaunchRgbToYuv, call);
  }

  Status WritePatches(const PatchCall& call) override {
    return EnqueueWriting("launch patches", LaunchPatches, call);
  }

  Status WriteMasks(const Jobs<MaskJob>& jobs) override {
    return Enqueue("launch masks", LaunchMasks, jobs);
  }

  Status Warp(const WarpCall& call) override {
    return EnqueueWriting("launch a warp", LaunchWarp, call);
  }

  Status Crop(const CropCall& call) override {
    return EnqueueWriting("launch crops", call.by_matrix ? LaunchMatrixCrops : LaunchBoxCrops,
                          call);
  }

  Status Detect(const DetectCall& call) override {
    return Enqueue("launch a detection", LaunchDetect, call);
  }

  Status Restore(const Jobs<RestoreJob>& jobs) override {
    return Enqueue("launch maps", LaunchRestore, jobs);
  }

  Status MakeMasks(Span<const InstanceJob> jobs) override {
    return Enqueue("launch instances' masks", LaunchInstances, jobs);
  }

  Status FitMatrices(const FitCall& call) override {
    return Enqueue("launch matrices", LaunchFit, call);
  }

  Status ConvertJpegPlanes(Span<const JpegJob> jobs) override {
    return Enqueue("launch a conversion", LaunchJpegPlanes, jobs);
  }

  Status WithScratch(size_t bytes, const MemoryUser& use) override {
    Status used;
    TWINCV_RETURN_IF_ERROR(Do("allocate", [&] {
      return cuda::WithScratch(scratch_allocator_, bytes, stream_, [&](void* memory) {
        used = use(static_cast<uint8_t*>(memory));
        return cudaSuccess;
      });
    }));
    return used;
  }

  Status WithStaging(const MemoryUser& use) override {
    Status used;
    TWINCV_RETURN_IF_ERROR(RefuseCapture());
    TWINCV_RETURN_IF_ERROR(Do("pin host memory", [&] {
      return cuda::WithStaging(stream_,
                               [&](void* memory) { used = use(static_cast<uint8_t*>(memory)); });
    }));
    return used;
  }

  Status QueueCopy(const StagedRows& rows) override {
    return Do("copy", [&] {
      if (rows.rows == 1 || rows.pitch == rows.row_bytes)
        return cudaMemcpyAsync(rows.destination, rows.source, rows.rows * rows.row_bytes,
                               cudaMemcpyHostToDevice, stream_);
      return cudaMemcpy2DAsync(rows.destination, rows.pitch, rows.source, rows.row_bytes,
                               rows.row_bytes, rows.rows, cudaMemcpyHostToDevice, stream_);
    });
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

  Status RefuseCapture() const override {
    cudaGraph_t graph = nullptr;
    TWINCV_RETURN_IF_ERROR(Do("query the stream", [&] { return FindCapture(stream_, graph); }));
    if (graph == nullptr) return {};
    return Invalid("the stream is capturing a graph; expected inputs that are already on the GPU");
  }

 private:
  template <typename Function>
  Status Do(const char* action, const Function& function) const {
    return ToStatus(OnDevice(device_, function), action);
  }

  template <typename Call>
  Status Enqueue(const char* action, cudaError_t (*launch)(const Call&, Queue&), const Call& call) {
    StreamQueue queue(action, stream_, chooser_, gpu_, kernel_log_, scratch_allocator_);
    return Do(action, [&] { return launch(call, queue); });
  }

  // For a call with a writer, which may have a table.
  template <typename Call>
  Status EnqueueWriting(const char* action, cudaError_t (*launch)(const Call&, Queue&),
                        const Call& call) {
    if (WriterOf(call).table == nullptr) return Enqueue(action, launch, call);
    StreamQueue queue(action, stream_, chooser_, gpu_, kernel_log_, scratch_allocator_);
    Call own = call;
    const auto run = [&] { return launch(own, queue); };
    return Do(action, [&] { return WithDeviceTable(WriterOf(own), queue, std::ref(run)); });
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
  const Gpu gpu_;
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
  Gpu gpu = {};
  KernelChooser chooser;
  TWINCV_RETURN_IF_ERROR(ToStatus(Measure(device, gpu, chooser), "query the device"));
  // Fails on a GPU that this build has no code for, or one that is taken or full.
  cudaError_t error = device == *current ? cudaSuccess : KeepPrimaryContext(device);
  if (error == cudaSuccess) error = OnDevice(device, [&] { return LoadKernels(chooser, gpu); });
  if (error != cudaSuccess) {
    const std::string name = DescribeDevice(device);
    return Unavailable("the kernels do not load on ", name, ": ", TakeError(error));
  }
  return std::unique_ptr<Backend>(std::make_unique<CudaBackend>(stream, device, gpu, chooser));
}

}  // namespace twincv::internal::cuda
