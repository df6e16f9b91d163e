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

std::vector<BoxCrop> TilesOf(const std::vector<ImageView>& frames, const twincv_tile_grid* grid) {
  const twincv_tile_grid given = Sized("grid", &Present("grid", grid));
  std::vector<Size> sizes(frames.size());
  std::ranges::transform(frames, sizes.begin(), &ImageView::size);
  return Require(ListTiles(sizes, {{given.width, given.height}, given.overlap, given.whole != 0}));
}

// Null, or a list of this length.
const int32_t* IntegersOf(const char* name, const twincv_tensor* tensor, int64_t length,
                          Memory memory) {
  if (tensor == nullptr) return nullptr;
  const Array array(name, tensor, memory);
  if (array.CheckList(kSignedCode, 4, {}, memory, "int32") != length ||
      (length > 0 && array.data == nullptr))
    array.RejectShape(std::to_string(length) + " values");
  return static_cast<const int32_t*>(array.data);
}

template <typename Matrix>
Span<Matrix> MatricesOf(const char* name, const twincv_tensor* tensor, Memory memory) {
  constexpr int kRows = sizeof(Matrix) / sizeof(double) / 3;
  const Array array(name, tensor, memory);
  const int64_t count = array.CheckList(kFloatCode, 8, {kRows, 3}, memory,
                                        kRows == 2 ? "float64 (N, 2, 3)" : "float64 (N, 3, 3)");
  return {static_cast<Matrix*>(array.data), static_cast<size_t>(count)};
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

twincv_status twincv_plan_crop(const twincv_plan* plan, twincv_context* context,
                               const twincv_images* frames, const twincv_crops* crops,
                               const twincv_tensor* tensor) {
  return Call([&] {
    const PlanFile& file = Present("plan", plan).file;
    const Memory memory = ContextOf(context).memory();
    const std::vector<ImageView> views = InputsOf(file, frames, memory);
    const TensorView output =
        TensorOf({"tensor", tensor, memory}, file.preprocess.options().layout);
    const twincv_crops given = Sized("crops", &Present("crops", crops));
    const auto crop = [&]<typename Shape>(Span<Shape> shapes, const auto&... warp) {
      const IndirectCrops<Shape> indirect = {
          shapes.data(), std::ssize(shapes),
          IntegersOf("crops.frames", given.frames, std::ssize(shapes), memory),
          IntegersOf("crops.counts", given.counts, given.frames != nullptr ? 1 : std::ssize(views),
                     memory),
          memory};
      return file.preprocess.Crop(context->context, ImageBatch(views), indirect, output, warp...);
    };
    const Array shapes("crops.shapes", given.shapes, memory);
    if (shapes.Length(1) != 3) {
      const int64_t count =
          shapes.CheckList(kFloatCode, 4, {4}, memory, "float32 (N, 4), or float64 matrices");
      return crop(Span(static_cast<Box*>(shapes.data), static_cast<size_t>(count)));
    }
    const PlanWarpOptions warp = {Named(given.border, Border::kConstant)};
    return shapes.Length(2) == 2
               ? crop(MatricesOf<Affine>("crops.shapes", given.shapes, memory), warp)
               : crop(MatricesOf<Homography>("crops.shapes", given.shapes, memory), warp);
  });
}

twincv_status twincv_fit_shapes(twincv_context* context, const twincv_tensor* shapes, int32_t width,
                                int32_t height, const twincv_tensor* matrices) {
  return Call([&] {
    constexpr std::string_view kShapes = "float32 (N, 5) or (N, 4, 2)";
    const Memory memory = ContextOf(context).memory();
    const Array array("shapes", shapes, memory);
    if (array.Length(1) == 5) {
      const auto count = static_cast<size_t>(array.CheckList(kFloatCode, 4, {5}, memory, kShapes));
      return FitRotatedBoxes(context->context, {static_cast<const RotatedBox*>(array.data), count},
                             {width, height}, MatricesOf<Affine>("matrices", matrices, memory));
    }
    const auto count = static_cast<size_t>(array.CheckList(kFloatCode, 4, {4, 2}, memory, kShapes));
    return FitQuads(context->context, {static_cast<const Quad*>(array.data), count},
                    {width, height}, MatricesOf<Homography>("matrices", matrices, memory));
  });
}

twincv_status twincv_fit_landmarks(twincv_context* context, const twincv_tensor* landmarks,
                                   const float* places, const twincv_tensor* matrices) {
  return Call([&] {
    const Memory memory = ContextOf(context).memory();
    const Array array("landmarks", landmarks, memory);
    const int32_t points = array.Side(2);
    const int32_t values = array.Side(1);
    const int64_t count =
        array.CheckList(kFloatCode, 4, {points, values}, memory, "float32 (N, P, 2 or 3)");
    return FitLandmarks(context->context,
                        {static_cast<const float*>(array.data), count, points, values},
                        {reinterpret_cast<const Point*>(places), static_cast<size_t>(points)},
                        MatricesOf<Affine>("matrices", matrices, memory));
  });
}

twincv_status twincv_count_tiles(const twincv_images* frames, const twincv_tile_grid* grid,
                                 int64_t* count) {
  return Call([&] {
    Present("count", count) = std::ssize(TilesOf(ViewsOf<const void>("frames", frames, {}), grid));
    return Status();
  });
}

twincv_status twincv_plan_run_tiles(const twincv_plan* plan, twincv_context* context,
                                    const twincv_images* frames, const twincv_tile_grid* grid,
                                    const twincv_tensor* tensor, twincv_placement* placements,
                                    int32_t* tile_frames) {
  return Call([&] {
    const PlanFile& file = Present("plan", plan).file;
    const Memory memory = ContextOf(context).memory();
    const std::vector<ImageView> views = InputsOf(file, frames, memory);
    const std::vector<BoxCrop> tiles = TilesOf(views, grid);
    const TensorView output =
        TensorOf({"tensor", tensor, memory}, file.preprocess.options().layout);
    Present("placements", placements);
    Present("tile_frames", tile_frames);
    std::vector<Placement> placed(tiles.size());
    Status status = file.preprocess.Crop(context->context, views, tiles, output, placed);
    if (!status.ok() || tiles.empty()) return status;
    std::memcpy(placements, placed.data(), placed.size() * sizeof(Placement));
    std::ranges::transform(tiles, tile_frames, &BoxCrop::frame);
    return status;
  });
}
