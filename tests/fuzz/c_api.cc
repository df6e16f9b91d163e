// The bytes choose a call of the C API, with arguments that are mostly right and at times wrong in
// any way that can be noticed. A refusal must have a message, and write nothing.

#include <cstdlib>

#include "tests/c/tensors.h"
#include "tests/support/cases.h"

namespace twincv::test {
namespace {

using enum DataType;

class Caller {
 public:
  explicit Caller(std::span<const uint8_t> choices) : random_(choices) {}

  void Run(twincv_context* context, const twincv_plan* plan) {
    const std::function<twincv_status()> call = Choose(OrNull(context), OrNull(plan));
    const std::deque<Bytes> before = blocks_;
    const twincv_status status = call();
    if (status == TWINCV_OK) return;
    if (status != TWINCV_INVALID_ARGUMENT || *twincv_last_message() == 0 || blocks_ != before)
      std::abort();
  }

 private:
  bool Errs() { return random_.Between(0, 39) == 39; }

  template <typename T>
  T* OrNull(T* pointer) {
    return Errs() ? nullptr : pointer;
  }

  int32_t Small(int32_t usual) {
    return Errs() ? random_.Pick({INT32_MIN, -1, 0, 1, 2, 3, 5, INT32_MAX}) : usual;
  }

  const char* Named(std::initializer_list<const char*> names) {
    return Errs() ? random_.Pick({"", "nv12", "area", "\xff%s", "transparent"})
                  : random_.Pick(names);
  }

  template <typename Struct>
  const Struct* Sized(Struct value) {
    value.struct_size =
        Errs() ? random_.Pick<size_t>({0, 7, 8, 16, sizeof(Struct) - 8, SIZE_MAX}) : sizeof(Struct);
    return OrNull(static_cast<Struct*>(kept_.emplace_back(std::make_shared<Struct>(value)).get()));
  }

  // It always has the memory that it claims, unless no machine could.
  twincv_tensor* Tensor(std::vector<int64_t> shape, DataType type, bool is_double = false) {
    if (Errs()) shape.resize(random_.Between(0, 5), 2);
    for (int64_t& length : shape) length = Errs() ? random_.Between(0, 9) : length;
    twincv_tensor* tensor = tensors_.Add(shape, Errs() ? random_.AnyType() : type, {});
    if (is_double) tensor->dtype.bits = 64;
    std::vector<int64_t> strides(shape.size());
    int64_t span = 1, first = 0;
    for (size_t axis = shape.size(); axis-- > 0;) {
      const int64_t stride = span + (Errs() ? random_.Between(-1, 3) : 0);
      const int64_t reach = stride * std::max<int64_t>(shape[axis] - 1, 0);
      strides[axis] = Errs() ? -stride : stride;
      first += strides[axis] < 0 ? reach : 0;
      span += reach;
    }
    tensor->strides = tensors_.Keep(strides);
    tensor->byte_offset = first * tensor->dtype.bits / 8 + (Errs() ? 1 : 0);
    tensor->data =
        OrNull(blocks_.emplace_back(random_.Noise(span * tensor->dtype.bits / 8 + 1)).data());
    if (Errs() && !shape.empty())
      random_.Pick({tensor->shape, tensor->strides})[0] =
          random_.Pick({INT64_MIN, INT64_MAX, int64_t{1} << 60});
    if (Errs())
      tensor->dtype = {static_cast<uint8_t>(random_.Between(0, 7)),
                       random_.Pick<uint8_t>({0, 4, 8}), random_.Pick<uint16_t>({0, 1, 4})};
    if (Errs()) tensor->device = {random_.Between(-1, 14), Small(0)};
    if (Errs()) tensor->ndim = random_.Pick({-1, 0, 5, INT32_MAX});
    tensor->shape = OrNull(tensor->shape);
    return tensor;
  }

  const twincv_images* Images(bool any_format, int64_t channels = 3, DataType type = kU8) {
    const std::pair<const char*, std::vector<std::vector<int64_t>>> forms[] = {
        {nullptr, {{2, 6, 8, channels}}},
        {"rgb_planar", {{2, 3, 6, 8}}},
        {"nv12", {{2, 9, 8}}},
        {"i420", {{2, 9, 8}}},
        {"nv12", {{5, 7}, {3, 4, 2}}},
        {"i422", {{6, 8}, {6, 4}, {6, 4}}},
        {"yuyv", {{2, 6, 8, 2}}},
        {"gray", {{6, 8}}}};
    const auto& [format, shapes] = forms[any_format || Errs() ? random_.Between(0, 7) : 0];
    std::vector<twincv_tensor>& list = lists_.emplace_back();
    for (size_t i = 0; i < 2 * shapes.size(); ++i)
      list.push_back(*Tensor(shapes[i % shapes.size()], type));
    const auto planes = static_cast<int32_t>(shapes.size());
    return Sized(twincv_images{0, OrNull(list.data()),
                               Errs()        ? random_.Pick<int64_t>({-1, 0, INT64_MAX})
                               : planes == 1 ? 1
                                             : 2,
                               Errs() ? random_.Pick({-1, 0, 4}) : planes, Named({format}),
                               Named({nullptr, "bt709"}), Named({nullptr, "full"}),
                               Named({nullptr, "ffmpeg"})});
  }

  const twincv_detections* Lists(int64_t extras = 0) {
    const auto maybe = [&](const std::vector<int64_t>& shape, DataType type) {
      return random_.OneIn(4) ? nullptr : Tensor(shape, type);
    };
    return Sized(twincv_detections{0, OrNull(Tensor({2}, kI32)),
                                   maybe({2, 5, random_.Pick({4, 4, 5})}, kF32),
                                   maybe({2, 5}, kF32), maybe({2, 5}, kI32), maybe({2, 5}, kI32),
                                   maybe({2}, kI32), maybe({2, 5, extras}, kF32)});
  }

  std::function<twincv_status()> Choose(twincv_context* context, const twincv_plan* plan) {
    static constexpr float kValues[] = {1, 2, 3, 4};
    static constexpr int32_t kNumbers[] = {0, 1, 2, 3};
    const auto warp = [&] {
      return Sized(twincv_warp_options{0,
                                       Named({nullptr, "cubic"}),
                                       Named({nullptr, "wrap"}),
                                       {static_cast<float>(Small(1))},
                                       Small(0),
                                       Named({nullptr, "relative_normalized"}),
                                       Named({nullptr, "linear"}),
                                       Small(0)});
    };
    const auto detect = [&] {
      return Sized(twincv_detect_options{
          0, Named({nullptr, "yolov5", "end_to_end", "yolov8_obb", "detr"}), 0.1f, Small(1) / 2.0,
          Named({nullptr, "one_pass"}), Small(0), Small(0), Small(0), Small(0), Small(0),
          Errs() ? -1 : 2, OrNull(kNumbers), random_.OneIn(4) ? Tensor({2, 9, 4}, kF32) : nullptr,
          Small(0), Small(0), Small(0), Named({nullptr, "iou"})});
    };
    for (int32_t& number : placements_[1].resized) number = Small(4);
    using std::bind_front;
    const auto maps = [&](int64_t channels) {
      return Sized(twincv_maps{0, OrNull(Tensor({2, channels, 2, 2}, kF32)), Named({nullptr}),
                               OrNull(placements_), Small(4), Small(4)});
    };
    // A wrong number of images is 9 at most.
    const auto each_image = [&](DataType type) {
      std::vector<twincv_tensor>& list = lists_.emplace_back();
      for (int i = 0; i < 9; ++i) list.push_back(i < 2 ? *Tensor({8, 8}, type) : twincv_tensor());
      return OrNull(list.data());
    };
    const auto maybe = [&](const std::vector<int64_t>& shape, DataType type) {
      return random_.OneIn(2) ? nullptr : Tensor(shape, type);
    };
    const auto matrices = [&] { return OrNull(Tensor({2, random_.Between(2, 3), 3}, kF32, true)); };
    switch (random_.Between(0, 16)) {
      case 9:
        return bind_front(twincv_merge, context, Lists(), OrNull(tile_frames_), Lists(), detect());
      case 10:
        return bind_front(twincv_segment, context, maps(3), each_image(random_.Pick({kU8, kI32})));
      case 11:
        return bind_front(twincv_restore, context, maps(1), each_image(kF32),
                          Named({nullptr, "linear"}));
      case 12:
        return bind_front(twincv_make_masks, context, maps(3), Lists(3), each_image(kU8),
                          Sized(twincv_mask_options{0, Named({nullptr, "bits", "cropped"}), 0,
                                                    maybe({2, 5, 4}, kI32)}));
      case 13:
        return bind_front(
            twincv_plan_crop, plan, context, Images(true),
            Sized(twincv_crops{0, random_.OneIn(2) ? matrices() : Tensor({2, 4}, kF32),
                               maybe({2}, kI32), maybe({random_.Between(1, 2)}, kI32),
                               Named({nullptr, "wrap"})}),
            OrNull(Tensor({2, 3, 8, 8}, kF32)));
      case 14:
        return bind_front(twincv_fit_shapes, context,
                          OrNull(random_.OneIn(2) ? Tensor({2, 5}, kF32) : Tensor({2, 4, 2}, kF32)),
                          Small(8), Small(8), matrices());
      case 15:
        return bind_front(twincv_plan_run_tiles, plan, context, Images(true),
                          Sized(twincv_tile_grid{0, Small(4), Small(8), Small(0) / 4.0, Small(0)}),
                          OrNull(Tensor({4, 3, 8, 8}, kF32)), OrNull(placements_),
                          OrNull(tile_frames_));
      case 0:
        return bind_front(twincv_plan_run, plan, context, Images(true),
                          OrNull(Tensor({2, 3, 8, 8}, kF32)), OrNull(placements_));
      case 1:
        return bind_front(twincv_plan_output, plan, Images(true), OrNull(Tensor({1}, kU8)),
                          OrNull(shape_));
      case 2:
        return bind_front(twincv_resize, context, Images(false), Images(false),
                          Named({nullptr, "pillow_box"}));
      case 3:
        return bind_front(twincv_convert_color, context, Images(true), Images(true),
                          Sized(twincv_color_options{0, Named({nullptr, "top_left"}),
                                                     random_.OneIn(4) ? kValues : nullptr}));
      case 4:
        return bind_front(
            twincv_convert_tensor, context, OrNull(Tensor({2, 4, 5, 3}, kU8)),
            OrNull(Tensor({2, 3, 3, 2}, random_.AnyType())),
            Sized(twincv_tensor_options{0, Named({nullptr}), Named({"nchw"}), Small(3),
                                        OrNull(kValues), OrNull(kValues), OrNull(kValues),
                                        OrNull(kNumbers), OrNull(kNumbers)}));
      case 5:
        return bind_front(twincv_warp, context, Images(false), Images(false),
                          OrNull(Tensor({2, random_.Between(2, 3), 3}, kF32, true)), warp());
      case 6:
        return bind_front(twincv_remap, context, Images(false), Images(false),
                          Images(false, 2, kF32), warp());
      case 7:
        return bind_front(random_.Pick({twincv_detect, twincv_decode}), context,
                          OrNull(Tensor({2, 9, 9}, kF32)), OrNull(placements_), Lists(), detect());
      case 8:
        return bind_front(twincv_nms, context, Lists(), Lists(), detect());
      default:
        return [options = Sized(twincv_context_options{0, Named({nullptr, "reference"}), Small(1),
                                                       Small(0), nullptr}),
                threads = Small(2)] {
          twincv_context* made = nullptr;
          twincv_status status = twincv_context_create(options, &made);
          if (status == TWINCV_OK)
            status = twincv_context_set_thread_pool(
                made, threads, [](void*, size_t, void (*)(void*, size_t), void*) {}, nullptr);
          twincv_context_destroy(made);
          return status;
        };
    }
  }

  Random random_;
  CTensors tensors_;
  std::deque<Bytes> blocks_;
  std::deque<std::vector<twincv_tensor>> lists_;
  std::vector<std::shared_ptr<void>> kept_;
  int64_t shape_[4] = {};
  int32_t tile_frames_[18] = {1};
  twincv_placement placements_[18] = {{{0, 0, 8, 8}, {0, 0, 4, 4}, {0, 0, 4, 4}},
                                      {{0, 0, 8, 8}, {}, {0, 0, 4, 4}}};
};

}  // namespace
}  // namespace twincv::test

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static twincv_context* context = nullptr;
  static twincv_plan* plan = nullptr;
  if (context == nullptr) {
    const std::string json =
        *twincv::PlanFile{*twincv::Preprocess::Create(twincv::presets::Ultralytics(8))}.ToJson();
    if (twincv_context_create(nullptr, &context) != TWINCV_OK ||
        twincv_plan_from_json(json.data(), json.size(), &plan) != TWINCV_OK)
      std::abort();
  }
  twincv::test::Caller({data, size}).Run(context, plan);
  return 0;
}
