// The operator twincv::Preprocess for ONNX Runtime's CPU provider, on the C API alone.
//
// Its attribute `plan` is the text of a plan file, and `format`, `matrix`, `range` and `converter`
// are those of twincv_images. Each input is an entry of that list.

#define ORT_API_MANUAL_INIT
#include <onnxruntime/core/session/onnxruntime_cxx_api.h>
#include <twincv_c.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace {

// The first with KernelContext_ParallelFor. A runtime serves all earlier versions too.
constexpr uint32_t kApiVersion = 17;
constexpr int32_t kOnCpu = 1;

struct Type {
  ONNXTensorElementDataType onnx;
  uint8_t code;
  uint8_t bits;
};

constexpr Type kTypes[] = {
    {ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8, 1, 8},     {ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8, 0, 8},
    {ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT16, 1, 16},   {ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16, 0, 16},
    {ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32, 0, 32},    {ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16, 2, 16},
    {ONNX_TENSOR_ELEMENT_DATA_TYPE_BFLOAT16, 4, 16}, {ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, 2, 32}};

void Check(twincv_status status) {
  if (status != TWINCV_OK)
    throw Ort::Exception(std::string("twincv: ") + twincv_last_message(),
                         status == TWINCV_INVALID_ARGUMENT ? ORT_INVALID_ARGUMENT : ORT_FAIL);
}

template <typename Body>
OrtStatus* Guarded(const Body& body) noexcept {
  try {
    body();
    return nullptr;
  } catch (const Ort::Exception& error) {
    return Ort::GetApi().CreateStatus(error.GetOrtErrorCode(), error.what());
  } catch (const std::exception& error) {
    return Ort::GetApi().CreateStatus(ORT_FAIL, error.what());
  }
}

// `shape` holds what the result points to.
twincv_tensor TensorOf(const Ort::ConstValue& value, std::vector<int64_t>& shape) {
  const Ort::TensorTypeAndShapeInfo info = value.GetTensorTypeAndShapeInfo();
  const Type* type = std::ranges::find(kTypes, info.GetElementType(), &Type::onnx);
  if (type == std::end(kTypes))
    throw Ort::Exception("twincv: a tensor has a type that images cannot have",
                         ORT_INVALID_ARGUMENT);
  shape = info.GetShape();
  return {const_cast<void*>(value.GetTensorRawData()),
          {kOnCpu, 0},
          static_cast<int32_t>(shape.size()),
          {type->code, type->bits, 1},
          shape.data(),
          nullptr,
          0};
}

void ParallelFor(void* call, size_t count, void (*task)(void*, size_t), void* data) {
  // twincv notices tasks that have not run.
  const Ort::Status ignored(Ort::GetApi().KernelContext_ParallelFor(
      static_cast<OrtKernelContext*>(call), task, count, 0, data));
}

class Kernel {
 public:
  explicit Kernel(const Ort::ConstKernelInfo& info) {
    const auto json = info.GetAttribute<std::string>("plan");
    twincv_plan* plan = nullptr;
    Check(twincv_plan_from_json(json.data(), json.size(), &plan));
    plan_.reset(plan);
    for (const char* name : {"format", "matrix", "range", "converter"}) {
      size_t size = 0;
      const bool is_given =
          Ort::Status(Ort::GetApi().KernelInfoGetAttribute_string(info, name, nullptr, &size))
              .IsOK();
      names_.push_back(is_given ? info.GetAttribute<std::string>(name) : "");
    }
  }

  void Compute(OrtKernelContext* raw) {
    const Ort::KernelContext call(raw);
    std::vector<std::vector<int64_t>> shapes(call.GetInputCount());
    std::vector<twincv_tensor> inputs(shapes.size());
    for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = TensorOf(call.GetInput(i), shapes[i]);
    const auto name = [&](int i) { return names_[i].empty() ? nullptr : names_[i].c_str(); };
    const twincv_images images = {
        sizeof(images), inputs.data(), std::ssize(inputs), 1, name(0), name(1), name(2), name(3)};
    std::vector<int64_t> shape(4);
    twincv_tensor output = {};
    Check(twincv_plan_output(plan_.get(), &images, &output, shape.data()));
    // The graph gives the output's type, and the plan refuses any but its own.
    output = TensorOf(Ort::ConstValue(call.GetOutput(0, shape)), shape);
    Context context = Take();
    // The runtime does not say how many threads it has. Tasks beyond them find no work left.
    const auto threads =
        static_cast<int32_t>(std::clamp(std::thread::hardware_concurrency(), 1u, 64u));
    Check(twincv_context_set_thread_pool(context.get(), threads, ParallelFor, raw));
    Check(twincv_plan_run(plan_.get(), context.get(), &images, &output, nullptr));
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(context));
  }

 private:
  using Context = std::unique_ptr<twincv_context, decltype(&twincv_context_destroy)>;

  // Several threads may run one session, and a context serves one at a time.
  Context Take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) {
      twincv_context* made = nullptr;
      Check(twincv_context_create(nullptr, &made));
      return {made, twincv_context_destroy};
    }
    Context context = std::move(idle_.back());
    idle_.pop_back();
    return context;
  }

  std::unique_ptr<twincv_plan, decltype(&twincv_plan_destroy)> plan_{nullptr, twincv_plan_destroy};
  std::vector<std::string> names_;
  std::mutex mutex_;
  std::vector<Context> idle_;
};

// Inputs and outputs that are variadic take their types from the graph.
OrtCustomOp MakeOperator() {
  OrtCustomOp op = {};
  op.version = kApiVersion;
  op.GetName = [](const OrtCustomOp*) { return "Preprocess"; };
  op.GetExecutionProviderType = [](const OrtCustomOp*) { return "CPUExecutionProvider"; };
  op.GetInputTypeCount = op.GetOutputTypeCount = [](const OrtCustomOp*) { return size_t{1}; };
  op.GetInputType = op.GetOutputType = [](const OrtCustomOp*, size_t) {
    return ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
  };
  op.GetInputCharacteristic =
      op.GetOutputCharacteristic = [](const OrtCustomOp*, size_t) { return INPUT_OUTPUT_VARIADIC; };
  op.GetVariadicInputMinArity = op.GetVariadicOutputMinArity = [](const OrtCustomOp*) { return 1; };
  op.GetVariadicInputHomogeneity =
      op.GetVariadicOutputHomogeneity = [](const OrtCustomOp*) { return 0; };
  op.GetInputMemoryType = [](const OrtCustomOp*, size_t) { return OrtMemTypeDefault; };
  op.GetStartVersion = [](const OrtCustomOp*) { return 1; };
  op.GetEndVersion = [](const OrtCustomOp*) { return INT32_MAX; };
  op.CreateKernelV2 = [](const OrtCustomOp*, const OrtApi*, const OrtKernelInfo* info,
                         void** kernel) {
    return Guarded([&] { *kernel = new Kernel(Ort::ConstKernelInfo(info)); });
  };
  op.KernelComputeV2 = [](void* kernel, OrtKernelContext* call) {
    return Guarded([&] { static_cast<Kernel*>(kernel)->Compute(call); });
  };
  op.KernelDestroy = [](void* kernel) { delete static_cast<Kernel*>(kernel); };
  return op;
}

}  // namespace

extern "C" OrtStatus* RegisterCustomOps(OrtSessionOptions* options, const OrtApiBase* base) {
  const OrtApi* api = base->GetApi(kApiVersion);
  if (api == nullptr)
    return base->GetApi(1)->CreateStatus(ORT_FAIL, "twincv needs ONNX Runtime 1.17 or later");
  return Guarded([&] {
    // Sessions point to these for as long as they live.
    static const OrtCustomOp kOperator = MakeOperator();
    static const Ort::CustomOpDomain kDomain = [&] {
      Ort::InitApi(api);
      Ort::CustomOpDomain domain("twincv");
      domain.Add(&kOperator);
      return domain;
    }();
    Ort::ThrowOnError(api->AddCustomOpDomain(options, kDomain));
  });
}
