#include "c/tensors.h"

using namespace twincv;     // NOLINT(google-build-using-namespace)
using namespace twincv::c;  // NOLINT(google-build-using-namespace)

namespace {

struct PlacedInput {
  PlacedInput(const char* name, const twincv_maps* maps, Memory memory) {
    const twincv_maps given = Sized(name, &Present(name, maps));
    tensor = TensorOf({name, given.values, memory}, Named(given.layout, Layout::kNchw));
    if (tensor.shape.batch > kMaxBatch) Reject(name, " counts more than ", kMaxBatch, " images");
    placements = PlacementsOf(given.placements, tensor.shape.batch);
    placed = {{given.tensor_width, given.tensor_height}, placements};
  }

  // One of a list with an entry for each image.
  static Array EntryOf(const char* name, const twincv_tensor* list, int64_t index, Memory memory) {
    return {std::string(name) + '[' + std::to_string(index) + ']', &Present(name, list) + index,
            memory};
  }

  std::vector<MutableImageView> Results(const char* name, const twincv_tensor* list,
                                        Memory memory) const {
    std::vector<MutableImageView> views;
    for (int64_t i = 0; i < tensor.shape.batch; ++i) {
      const Array array = EntryOf(name, list, i, memory);
      if (array.rank != 2 || std::max(array.shape[0], array.shape[1]) > kMaxSide)
        array.RejectShape("(H, W), with sides up to 2^20");
      array.CheckDense(1);
      const Size size = {static_cast<int32_t>(array.shape[1]),
                         static_cast<int32_t>(array.shape[0])};
      const int64_t pitch = size.height > 1 ? array.pitches[0] : array.shape[1] * array.value_bytes;
      views.push_back(
          {size, PixelFormat::kGray, array.Type(), array.memory, {{array.data, pitch}}});
    }
    return views;
  }

  TensorView tensor;
  std::vector<Placement> placements;
  TensorPlacements placed;
};

}  // namespace

twincv_status twincv_segment(twincv_context* context, const twincv_maps* logits,
                             const twincv_tensor* labels) {
  return Call([&] {
    const Memory memory = ContextOf(context).memory();
    const PlacedInput input("logits", logits, memory);
    return Segment(context->context, input.tensor, input.Results("labels", labels, memory),
                   input.placed);
  });
}

twincv_status twincv_restore(twincv_context* context, const twincv_maps* maps,
                             const twincv_tensor* results, const char* interpolation) {
  return Call([&] {
    const Memory memory = ContextOf(context).memory();
    const PlacedInput input("maps", maps, memory);
    return Restore(context->context, input.tensor, input.Results("results", results, memory),
                   input.placed, Named(interpolation, Interpolation::kCubic));
  });
}

twincv_status twincv_make_masks(twincv_context* context, const twincv_maps* prototypes,
                                const twincv_detections* found, const twincv_tensor* masks,
                                const twincv_mask_options* options) {
  return Call([&] {
    const Memory memory = ContextOf(context).memory();
    const PlacedInput input("prototypes", prototypes, memory);
    const Detections detections = DetectionsOf("found", found, memory);
    const twincv_mask_options given = Sized("options", options);
    Rect* rects = nullptr;
    if (given.rects != nullptr) {
      const Array array("options.rects", given.rects, memory);
      if (array.CheckList(kSignedCode, 4, {detections.capacity, 4}, memory, "int32 (B, K, 4)") !=
          input.tensor.shape.batch)
        array.RejectShape("(B, K, 4)");
      rects = static_cast<Rect*>(array.data);
    }
    std::vector<MaskList> lists;
    for (int64_t i = 0; i < input.tensor.shape.batch; ++i) {
      const Array array = PlacedInput::EntryOf("masks", masks, i, memory);
      lists.push_back({static_cast<uint8_t*>(array.data),
                       array.CheckList(kUnsignedCode, 1, {}, memory, "uint8"),
                       rects != nullptr ? rects + i * detections.capacity : nullptr});
    }
    return MakeMasks(context->context, input.tensor, detections, lists, input.placed,
                     {Named(given.form, MaskForm::kBytes), given.threshold});
  });
}

twincv_status twincv_coco_counts(const uint8_t* mask, const int32_t rect[4], int32_t width,
                                 int32_t height, const char** counts) {
  return Call([&] {
    thread_local std::string text;
    Present("rect", rect);
    Present("counts", counts);
    text = CocoCounts(
        Require(RunLengths(mask, {rect[0], rect[1], rect[2], rect[3]}, {width, height})));
    *counts = text.c_str();
    return Status();
  });
}
