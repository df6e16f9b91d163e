// Decoding, NMS and merging. twincv/_detect.py has shaped the arrays.

#include "python/detect.h"

#include "python/bindings.h"
#include "python/plan.h"

namespace twincv::python {
namespace {

// `options` has the threshold, whether classes are ignored, and the method.
NmsOptions ToNmsOptions(const nb::tuple& options) {
  const auto method = ToEnum<NmsMethod>("method", options[2]);
  return {ToNumber("iou_threshold", options[0]), ToFlag(options[1]), method, method};
}

int32_t ToCapacity(const char* name, nb::handle value) {
  const int32_t capacity = ToInteger(name, value);
  if (capacity < 0 || capacity > kMaxSide)
    Raise(PyExc_ValueError, "{} is {}; expected 0 to {}", name, capacity, kMaxSide);
  return capacity;
}

// The arrays of a twincv.Detections, in the order of its fields.
struct Outputs {
  Outputs(Call& call, nb::handle out, int64_t batch, int32_t capacity, int32_t extras, bool rotated)
      : results{batch, capacity, call.memory()} {
    const auto add = [&]<typename T>(T*& list, const Axes& shape) {
      const nb::object given = out.is_none() ? nb::none() : nb::object(out[arrays.size()]);
      const Array array = call.Output(
          given, shape, std::is_same_v<T, int32_t> ? DataType::kI32 : DataType::kF32, shape.size());
      arrays.append(array.data);
      list = reinterpret_cast<T*>(array.address);
    };
    rotated ? add(results.rotated_boxes, {batch, capacity, 5})
            : add(results.boxes, {batch, capacity, 4});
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

// `boxes` is None but for queries, and `nms` for decoding alone. Returns the arrays, and whether
// they are still to be reviewed.
nb::tuple DetectInHead(nb::handle value, nb::handle boxes, const nb::dict& decode, nb::handle nms,
                       nb::handle limit, const nb::list& placement_list, nb::handle out,
                       nb::handle stream, nb::handle backend) {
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
      ToInteger("keypoint_values", decode["keypoint_values"]),
      decode["top_k"].is_none() ? 0 : ToInteger("top_k", decode["top_k"]),
      decode["tensor_size"].is_none() ? Size()
                                      : ToSideOrSize("tensor_size", decode["tensor_size"])};
  const bool suppresses = !nms.is_none();
  const DetectOptions all = {options,
                             suppresses ? ToNmsOptions(nb::cast<nb::tuple>(nms)) : NmsOptions()};
  const std::vector<Placement> placements = ToPlacements(placement_list);

  const Array given = FloatsFrom("head", value);
  Call call(&given, {nb::none(), stream, backend, nb::none()});
  const Array array = call.Input(given, 1);
  HeadView head = {array.address,
                   {array.shape[0], array.shape[1], array.shape[2]},
                   array.type,
                   call.memory(),
                   {array.strides[0], array.strides[1]}};
  if (!boxes.is_none()) {
    const Array own = call.Input(FloatsFrom("boxes", boxes), 3);
    if (own.shape != Axes{array.shape[0], array.shape[1], 4})
      Raise(PyExc_ValueError,
            "the logits have shape {} and the boxes {}; expected (B, N, classes) and (B, N, 4)",
            array.shape.Tuple(), own.shape.Tuple());
    head.boxes = own.address;
    head.box_type = own.type;
  }
  const int32_t extras = Check(ExtraValues(head, options));
  const int64_t most = options.top_k > 0 ? options.top_k
                       : options.multi_label && !HasQueries(options.layout)
                           ? array.shape[1] * array.shape[2]
                           : array.shape[HasRowsLast(options.layout) ? 2 : 1];
  const int32_t capacity =
      suppresses ? ToCapacity("max_detections", limit)
                 : static_cast<int32_t>(std::min<int64_t>(options.max_candidates, most));
  const Outputs outputs(call, out, head.shape[0], capacity, extras,
                        HasRotatedBoxes(options.layout));
  call.Run([&] {
    return suppresses ? Detect(call.context(), head, outputs.results, all, placements)
                      : Decode(call.context(), head, outputs.results, options, placements);
  });
  return nb::make_tuple(outputs.arrays,
                        call.memory() != Memory::Host() && !HasQueries(options.layout));
}

// For shape functions.
int32_t CountExtras(nb::handle layout, int64_t values, int32_t num_classes) {
  const DecodeOptions options = {.layout = ToEnum<HeadLayout>("layout", layout),
                                 .num_classes = num_classes};
  HeadView head = {nullptr, {1, 1, 1}};
  head.shape[HasRowsLast(options.layout) ? 1 : 2] = values;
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
  const uint8_t* shapes = call.Input(first, 3).address;
  const bool rotated = first.shape[2] == 5;
  const Candidates candidates = {first.shape[0],
                                 static_cast<int32_t>(first.shape[1]),
                                 call.memory(),
                                 rotated ? nullptr : reinterpret_cast<const Box*>(shapes),
                                 static_cast<const float*>(list("scores", scores)),
                                 static_cast<const int32_t*>(list("classes", classes)),
                                 static_cast<const int32_t*>(list("counts", counts)),
                                 rotated ? reinterpret_cast<const RotatedBox*>(shapes) : nullptr};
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

// Returns the arrays.
nb::list MergeTiles(const nb::tuple& tiles, const nb::list& frame_list, int64_t frame_count,
                    const nb::tuple& given, nb::handle limit, nb::handle out, nb::handle stream,
                    nb::handle backend) {
  const MergeOptions options = {ToNumber("threshold", given[0]),
                                ToEnum<OverlapMetric>("metric", given[1]), ToFlag(given[2])};
  std::vector<int32_t> frames;
  for (const nb::handle frame : frame_list) frames.push_back(ToInteger("frames", frame));
  const Array first = Array::From({"found.boxes"}, tiles[0]);
  Call call(&first, {nb::none(), stream, backend, nb::none()});
  const Detections found = ToDetections(call, tiles);
  const Outputs outputs(call, out, frame_count, ToCapacity("max_detections", limit),
                        found.extra_values, first.shape[-1] == 5);
  call.Run([&] { return Merge(call.context(), found, frames, outputs.results, options); });
  return outputs.arrays;
}

// For lists on a GPU, which it copies to the host. `scores` and `counts` may be None.
void Review(nb::handle boxes, nb::handle scores, nb::handle counts) {
  const Array first = Array::From({"boxes"}, boxes);
  const std::vector<const char*> kernels = LastKernels();
  Call call(&first, {nb::none(), nb::none(), nb::str("cpu"), nb::none()});
  LastKernels() = kernels;
  const auto on_host = [&](nb::handle value) -> const void* {
    if (value.is_none()) return nullptr;
    const Array array = Array::From({.name = "results", .least_axes = 1}, value);
    return call.Input(array, array.shape.size()).address;
  };
  Check(ReviewDetections({first.shape[0], static_cast<int32_t>(first.shape[1]), Memory::Host(),
                          first.shape[2] == 4 ? static_cast<const Box*>(on_host(boxes)) : nullptr,
                          static_cast<const float*>(on_host(scores)), nullptr,
                          static_cast<const int32_t*>(on_host(counts))}));
}

}  // namespace

Array FloatsFrom(const char* name, nb::handle value) {
  constexpr const char* kTypes = "float32, float16 or bfloat16";
  Array array = Array::From({name, -1, kTypes}, value);
  if (array.type != DataType::kF32 && array.type != DataType::kF16 && array.type != DataType::kBF16)
    Raise(PyExc_TypeError, "{} has dtype {}; expected {}", name, Name(array.type), kTypes);
  return array;
}

std::vector<Placement> ToPlacements(const nb::list& placements) {
  std::vector<Placement> list;
  for (const nb::handle fields : placements) list.push_back(ToPlacement(fields));
  return list;
}

Detections ToDetections(Call& call, const nb::tuple& arrays) {
  const Axes boxes = Array::From({"found.boxes"}, arrays[0]).shape;
  const int64_t extras = Array::From({"found.extras"}, arrays[4]).shape[-1];
  const int64_t batch = boxes[0];
  const int64_t capacity = boxes[1];
  const auto read = [&]<typename T>(T*& list, const char* name, int index, const Axes& shape) {
    const DataType type = std::is_same_v<T, int32_t> ? DataType::kI32 : DataType::kF32;
    const Array array = Array::From({.name = name, .least_axes = 1}, arrays[index]);
    if (array.type != type || array.shape != shape)
      Raise(PyExc_ValueError, "{} is {} of {}; expected {} of {}", name, array.shape.Tuple(),
            Name(array.type), shape.Tuple(), Name(type));
    list = reinterpret_cast<T*>(call.Input(array, shape.size()).address);
  };
  Detections found = {batch, static_cast<int32_t>(capacity), call.memory()};
  boxes[-1] == 5 ? read(found.rotated_boxes, "found.boxes", 0, {batch, capacity, 5})
                 : read(found.boxes, "found.boxes", 0, {batch, capacity, 4});
  read(found.scores, "found.scores", 1, {batch, capacity});
  read(found.classes, "found.classes", 2, {batch, capacity});
  read(found.extras, "found.extras", 4, {batch, capacity, extras});
  read(found.counts, "found.counts", 5, {batch});
  found.extra_values = static_cast<int32_t>(extras);
  return found;
}

void BindDetection(nb::module_& module) {
  module.attr("REVIEWED_DETECTIONS") = kReviewedDetections;
  Define(module, "review_detections", Review);
  Define(module, "detect", DetectInHead);
  Define(module, "extra_values", CountExtras);
  Define(
      module, "has_rows_last",
      +[](nb::handle layout) { return HasRowsLast(ToEnum<HeadLayout>("layout", layout)); });
  Define(module, "merge", MergeTiles);
  Define(module, "nms", Suppress);
}

}  // namespace twincv::python
