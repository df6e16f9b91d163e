// Decoding and NMS. twincv/_detect.py has shaped the arrays.

#include "python/bindings.h"
#include "python/plan.h"

namespace twincv::python {
namespace {

// `options` has the threshold, whether classes are ignored, and the method.
NmsOptions ToNmsOptions(const nb::tuple& options) {
  return {ToNumber("iou_threshold", options[0]), ToFlag(options[1]),
          ToEnum<NmsMethod>("method", options[2])};
}

int32_t ToCapacity(const char* name, nb::handle value) {
  const int32_t capacity = ToInteger(name, value);
  if (capacity < 0 || capacity > kMaxSide)
    Raise(PyExc_ValueError, "{} is {}; expected 0 to {}", name, capacity, kMaxSide);
  return capacity;
}

// The arrays of a twincv.Detections, in the order of its fields.
struct Outputs {
  Outputs(Call& call, nb::handle out, int64_t batch, int32_t capacity, int32_t extras)
      : results{batch, capacity, call.memory()} {
    const auto add = [&]<typename T>(T*& list, const Axes& shape) {
      const nb::object given = out.is_none() ? nb::none() : nb::object(out[arrays.size()]);
      const Array array = call.Output(
          given, shape, std::is_same_v<T, int32_t> ? DataType::kI32 : DataType::kF32, shape.size());
      arrays.append(array.data);
      list = reinterpret_cast<T*>(array.address);
    };
    add(results.boxes, {batch, capacity, 4});
    add(results.scores, {batch, capacity});
    add(results.classes, {batch, capacity});
    add(results.indices, {batch, capacity});
    add(results.extras, {batch, capacity, extras});
    add(results.counts, {batch});
    add(results.dropped, {batch});
    results.extra_values = extras;
  }

  Detections results;
  nb::list arrays;
};

// `nms` is None for decoding alone. Returns the arrays, and whether a GPU makes them.
nb::tuple DetectInHead(nb::handle value, const nb::dict& decode, nb::handle nms, nb::handle limit,
                       const nb::list& placement_list, nb::handle out, nb::handle stream,
                       nb::handle backend) {
  std::vector<int32_t> classes;
  if (!decode["classes"].is_none()) {
    for (const nb::handle label : decode["classes"]) classes.push_back(ToInteger("classes", label));
    if (classes.empty())
      Raise(PyExc_ValueError, "classes is empty; expected those to keep, or None for all");
  }
  const DecodeOptions options = {
      ToEnum<HeadLayout>("layout", decode["layout"]),
      static_cast<float>(ToNumber("score_threshold", decode["score_threshold"])),
      decode["num_classes"].is_none() ? 0 : ToInteger("num_classes", decode["num_classes"]),
      classes,
      ToFlag(decode["multi_label"]),
      ToCapacity("max_candidates", decode["max_candidates"]),
      ToInteger("keypoint_values", decode["keypoint_values"])};
  const bool suppresses = !nms.is_none();
  const DetectOptions all = {options,
                             suppresses ? ToNmsOptions(nb::cast<nb::tuple>(nms)) : NmsOptions()};
  std::vector<Placement> placements;
  for (const nb::handle fields : placement_list) placements.push_back(ToPlacement(fields));

  constexpr const char* kTypes = "float32, float16 or bfloat16";
  const Array given = Array::From({"head", -1, kTypes}, value);
  if (given.type != DataType::kF32 && given.type != DataType::kF16 && given.type != DataType::kBF16)
    Raise(PyExc_TypeError, "head has dtype {}; expected {}", Name(given.type), kTypes);
  Call call(&given, {nb::none(), stream, backend, nb::none()});
  const Array array = call.Input(given, 1);
  const HeadView head = {array.address,
                         {array.shape[0], array.shape[1], array.shape[2]},
                         array.type,
                         call.memory(),
                         {array.strides[0], array.strides[1]}};
  const int32_t extras = Check(ExtraValues(head, options));
  const int64_t scores = array.shape[1] * array.shape[2];
  const int64_t most =
      options.multi_label ? scores : array.shape[options.layout == HeadLayout::kYolov8 ? 2 : 1];
  const int32_t capacity =
      suppresses ? ToCapacity("max_detections", limit)
                 : static_cast<int32_t>(std::min<int64_t>(options.max_candidates, most));
  const Outputs outputs(call, out, head.shape[0], capacity, extras);
  call.Run([&] {
    return suppresses ? Detect(call.context(), head, outputs.results, all, placements)
                      : Decode(call.context(), head, outputs.results, options, placements);
  });
  return nb::make_tuple(outputs.arrays, call.memory() != Memory::Host());
}

// For shape functions.
int32_t CountExtras(nb::handle layout, int64_t values, int32_t num_classes) {
  const DecodeOptions options = {.layout = ToEnum<HeadLayout>("layout", layout),
                                 .num_classes = num_classes};
  HeadView head = {nullptr, {1, 1, 1}};
  head.shape[options.layout == HeadLayout::kYolov8 ? 1 : 2] = values;
  return Check(ExtraValues(head, options));
}

// Returns the indices and the counts.
nb::tuple Suppress(nb::handle boxes, nb::handle scores, nb::handle classes, nb::handle counts,
                   const nb::tuple& nms, nb::handle limit, nb::handle stream, nb::handle backend) {
  const NmsOptions options = ToNmsOptions(nms);
  const Array first = Array::From({"boxes"}, boxes);
  Call call(&first, {nb::none(), stream, backend, nb::none()});
  const auto list = [&](const char* name, nb::handle value) -> const void* {
    return value.is_none() ? nullptr : call.Input(Array::From({name}, value), 2).address;
  };
  const Candidates candidates = {first.shape[0],
                                 static_cast<int32_t>(first.shape[1]),
                                 call.memory(),
                                 reinterpret_cast<const Box*>(call.Input(first, 3).address),
                                 static_cast<const float*>(list("scores", scores)),
                                 static_cast<const int32_t*>(list("classes", classes)),
                                 static_cast<const int32_t*>(list("counts", counts))};
  Detections results = {candidates.batch,
                        limit.is_none()
                            ? candidates.capacity
                            : std::min(candidates.capacity, ToCapacity("max_detections", limit)),
                        call.memory()};
  const Array indices =
      call.Output(nb::none(), {results.batch, results.capacity}, DataType::kI32, 2);
  const Array kept = call.Output(nb::none(), {results.batch}, DataType::kI32, 1);
  results.indices = reinterpret_cast<int32_t*>(indices.address);
  results.counts = reinterpret_cast<int32_t*>(kept.address);
  call.Run([&] { return Nms(call.context(), candidates, results, options); });
  return nb::make_tuple(indices.data, kept.data);
}

// For copies on the host of results from a GPU: dense boxes, scores or None, and a column of
// counts.
void Review(nb::handle boxes, nb::handle scores, nb::handle counts) {
  const auto address = [](nb::handle value) -> const void* {
    return value.is_none() ? nullptr : Array::From({"results"}, value).address;
  };
  const Axes shape = Array::From({"results"}, boxes).shape;
  Check(ReviewDetections({shape[0], static_cast<int32_t>(shape[1]), Memory::Host(),
                          static_cast<const Box*>(address(boxes)),
                          static_cast<const float*>(address(scores)), nullptr,
                          static_cast<const int32_t*>(address(counts))}));
}

}  // namespace

void BindDetection(nb::module_& module) {
  module.attr("REVIEWED_DETECTIONS") = kReviewedDetections;
  Define(module, "review_detections", Review);
  Define(module, "detect", DetectInHead);
  Define(module, "extra_values", CountExtras);
  Define(module, "nms", Suppress);
}

}  // namespace twincv::python
