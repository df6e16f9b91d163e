#include "c/tensors.h"

using namespace twincv;     // NOLINT(google-build-using-namespace)
using namespace twincv::c;  // NOLINT(google-build-using-namespace)

namespace {

Status Keep(Result<PlanFile> file, twincv_plan** plan) {
  Present("plan", plan);
  if (file->has_processor()) Reject("the file holds a processor; expected a plan");
  if (file.ok()) *plan = new twincv_plan{std::move(*file)};
  return file.status();
}

std::vector<ImageView> InputsOf(const PlanFile& file, const twincv_images* images, Memory memory) {
  using enum PixelFormat;
  std::vector<ImageView> views = ViewsOf<const void>("images", images, memory, file.input_order);
  for (const ImageView& view : views) {
    if (file.background &&
        (view.format == kRgba || view.format == kBgra || view.format == kGrayAlpha))
      Reject(
          "an image has alpha, and the plan a background; expected it blended by "
          "twincv_convert_color");
  }
  return views;
}

}  // namespace

twincv_status twincv_plan_load(const char* path, twincv_plan** plan) {
  return Call([&] { return Keep(PlanFile::Load(&Present("path", path)), plan); });
}

twincv_status twincv_plan_from_json(const char* json, size_t length, twincv_plan** plan) {
  return Call([&] {
    if (length > kMaxPlanFileBytes)
      Reject("length is ", length, "; expected at most ", kMaxPlanFileBytes);
    return Keep(PlanFile::FromJson({&Present("json", json), length}), plan);
  });
}

void twincv_plan_destroy(twincv_plan* plan) { delete plan; }

const char* twincv_plan_saved_hash(const twincv_plan* plan) {
  return plan != nullptr ? plan->file.output_hash.c_str() : "";
}

twincv_status twincv_plan_output_hash(const twincv_plan* plan, twincv_context* context,
                                      char hash[17]) {
  return Call([&] {
    Present("hash", hash);
    const std::string digits = Require(Present("plan", plan).file.OutputHash(ContextOf(context)));
    std::copy_n(digits.c_str(), digits.size() + 1, hash);
    return Status();
  });
}

twincv_status twincv_plan_output(const twincv_plan* plan, const twincv_images* images,
                                 twincv_tensor* tensor, int64_t shape[4]) {
  return Call([&] {
    const PlanFile& file = Present("plan", plan).file;
    Present("tensor", tensor);
    Present("shape", shape);
    const auto [batch, channels, size, type, layout] =
        Require(file.preprocess.OutputShape(InputsOf(file, images, {})));
    const int64_t planar[] = {batch, channels, size.height, size.width};
    const int64_t packed[] = {batch, size.height, size.width, channels};
    std::copy_n(layout == Layout::kNchw ? planar : packed, 4, shape);
    *tensor = {tensor->data, tensor->device, 4, {}, shape, nullptr, 0};
    SetType(*tensor, type);
    return Status();
  });
}

twincv_status twincv_plan_run(const twincv_plan* plan, twincv_context* context,
                              const twincv_images* images, const twincv_tensor* tensor,
                              twincv_placement* placements) {
  static_assert(sizeof(twincv_placement) == sizeof(Placement));
  return Call([&] {
    const PlanFile& file = Present("plan", plan).file;
    Context& device = ContextOf(context);
    const std::vector<ImageView> views = InputsOf(file, images, device.memory());
    const TensorView output =
        TensorOf({"tensor", tensor, device.memory()}, file.preprocess.options().layout);
    std::vector<Placement> placed(placements != nullptr ? views.size() : 0);
    const bool crosses = device.memory() != Memory::Host() &&
                         std::ranges::count(views, Memory::Host(), &ImageView::memory) > 0;
    Status status = crosses ? file.preprocess.Run(context->host, device, views, output, placed)
                            : file.preprocess.Run(device, views, output, placed);
    if (status.ok() && !placed.empty())
      std::memcpy(placements, placed.data(), placed.size() * sizeof(Placement));
    return status;
  });
}
