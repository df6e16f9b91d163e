#include "cv/io_support.h"

#include "common/math/taps.h"
#include "common/math/torch_float.h"
#include "common/math/window.h"
#include "cv/plan.h"
#include "cv/sender.h"

namespace twincv::io_support {

using namespace internal;  // NOLINT(google-build-using-namespace)

Status ForEachIndex(Context& host, int64_t count, const std::function<void(int64_t)>& function) {
  return ContextState::Use(host, [&](ContextState& state) {
    TWINCV_RETURN_IF_ERROR(CheckHostContext(host));
    state.backend->ForEachIndex(count, function);
    return Status();
  });
}

Status WithScratch(Context& context, size_t bytes,
                   const std::function<Status(uint8_t* memory, CudaStream stream)>& use) {
  return ContextState::Use(context, [&](ContextState& state) {
    TWINCV_RETURN_IF_ERROR(state.backend->RefuseCapture());
    return state.backend->WithScratch(
        bytes, [&](uint8_t* memory) { return use(memory, state.backend->stream()); });
  });
}

Status ConvertJpegPlanes(Context& context, Span<const JpegJob> jobs) {
  return ContextState::Enter(
      context, [&](ContextState& state) { return state.backend->ConvertJpegPlanes(jobs); });
}

Result<Placed> Place(const Preprocess& plan, Size image) {
  return Guard([&]() -> Result<Placed> {
    const PreprocessOptions& options = plan.options();
    const Result<Framing> framing =
        FrameImage({"the image"}, *LowerGeometry({"geometry"}, options.geometry), image);
    TWINCV_RETURN_IF_ERROR(framing.status());
    if (options.canvas && (framing->output.width > options.canvas->width ||
                           framing->output.height > options.canvas->height)) {
      return Invalid("its output is ", framing->output,
                     "; expected it to fit the canvas, which is ", *options.canvas);
    }
    return Placed{framing->placement, framing->output};
  });
}

std::pair<int32_t, int32_t> RowsRead(Interpolation interpolation, const Placement& placement) {
  const Rect& content = placement.content;
  if (content.height == 0) return {0, 0};
  const Sampler sampler = MakeSampler(interpolation, placement, DataType::kU8, 3);
  const auto reach_of = [&](int32_t y) -> Reach {
    if (sampler.arithmetic == Arithmetic::kTorchFloat) return TorchWindow(sampler.rows, y).reach();
    if (sampler.arithmetic != Arithmetic::kTwoTaps) return Window(sampler.rows, y).reach();
    const Taps taps = TapsAt(sampler.rows, Direction::kRows, y);
    return {taps.index[0], taps.index[1] + 1};
  };
  std::pair<int32_t, int32_t> rows = {kMaxSide, 0};
  for (int32_t y = content.y; y < content.y + content.height; ++y) {
    const auto [first, end] = reach_of(y);
    rows = {Min(rows.first, first), Max(rows.second, end)};
  }
  return rows;
}

Status CheckView(const char* name, int64_t index, const ImageView& image, Memory memory) {
  return internal::CheckView({name, index}, image, memory);
}

Result<TensorView> CheckTensor(const TensorView& tensor, const TensorShape& shape, Memory memory) {
  TWINCV_RETURN_IF_ERROR(CheckShape("tensor", tensor.shape, shape));
  const Result<CheckedTensor> checked = internal::CheckTensor("tensor", tensor, memory, true);
  TWINCV_RETURN_IF_ERROR(checked.status());
  TensorView view = tensor;
  view.image_pitch = checked->image_pitch;
  return view;
}

Status ReviewSizes(const Preprocess& plan, const ImageBatch& images) {
  return internal::ReviewSizes(plan.options(), images);
}

}  // namespace twincv::io_support
