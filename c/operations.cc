// The single operations.

#include "c/tensors.h"

using namespace twincv;     // NOLINT(google-build-using-namespace)
using namespace twincv::c;  // NOLINT(google-build-using-namespace)

namespace {

struct Operands {
  Operands(twincv_context* handle, const twincv_images* from, const twincv_images* to)
      : context(ContextOf(handle)),
        sources(ViewsOf<const void>("sources", from, context.memory())),
        destinations(ViewsOf<void>("destinations", to, context.memory())) {}

  WarpOptions ForWarp(const twincv_warp_options& given) const {
    const WarpOptions usual;
    const int64_t channels = sources.empty() ? 1 : ImageBytes({1, 1}, sources[0].format);
    return {Named(given.interpolation, usual.interpolation), Named(given.border, usual.border),
            ChannelValues(Span<const float>(given.border_value, std::min<int64_t>(channels, 4))),
            given.inverse != 0};
  }

  Context& context;
  const std::vector<ImageView> sources;
  const std::vector<MutableImageView> destinations;
};

template <typename Matrix>
std::vector<Matrix> MatricesOf(const Array& array) {
  std::vector<Matrix> matrices(array.Side(3));
  std::memcpy(static_cast<void*>(matrices.data()), array.data, matrices.size() * sizeof(Matrix));
  return matrices;
}

}  // namespace

twincv_status twincv_resize(twincv_context* context, const twincv_images* sources,
                            const twincv_images* destinations, const char* interpolation) {
  return Call([&] {
    const Operands call(context, sources, destinations);
    return Resize(call.context, call.sources, call.destinations,
                  {Named(interpolation, ResizeOptions().interpolation)});
  });
}

twincv_status twincv_convert_color(twincv_context* context, const twincv_images* sources,
                                   const twincv_images* destinations,
                                   const twincv_color_options* options) {
  return Call([&] {
    const Operands call(context, sources, destinations);
    const twincv_color_options given = Sized("options", options);
    ColorOptions own = {Named(given.chroma, ColorOptions().chroma)};
    if (given.background != nullptr) own.background = ChannelValues(Span(given.background, 3));
    return ConvertColor(call.context, call.sources, call.destinations, own);
  });
}

twincv_status twincv_convert_tensor(twincv_context* context, const twincv_tensor* source,
                                    const twincv_tensor* destination,
                                    const twincv_tensor_options* options) {
  return Call([&] {
    const Memory memory = ContextOf(context).memory();
    const twincv_tensor_options given = Sized("options", options);
    const TensorView from =
        TensorOf({"source", source, memory}, Named(given.source_layout, Layout::kNhwc));
    const TensorView to =
        TensorOf({"destination", destination, memory}, Named(given.layout, from.shape.layout));
    const auto values = [&](const float* list) {
      if (given.values < 1 || given.values > 4)
        Reject("values is ", given.values, "; expected 1 to 4");
      return ChannelValues(Span(list, given.values));
    };
    TensorOptions own;
    if (given.divisor != nullptr) own.normalization.before = Scaling::Divide(values(given.divisor));
    if (given.mean != nullptr) own.normalization.mean = values(given.mean);
    if (given.deviation != nullptr)
      own.normalization.after = Scaling::Divide(values(given.deviation));
    if (given.order != nullptr)
      std::copy_n(given.order, std::min(to.shape.channels, 4), own.order.emplace().begin());
    if (given.crop != nullptr)
      own.crop = Rect{given.crop[0], given.crop[1], given.crop[2], given.crop[3]};
    return ConvertTensor(context->context, from, to, own);
  });
}

twincv_status twincv_warp(twincv_context* context, const twincv_images* sources,
                          const twincv_images* destinations, const twincv_tensor* matrices,
                          const twincv_warp_options* options) {
  return Call([&] {
    const Operands call(context, sources, destinations);
    const WarpOptions own = call.ForWarp(Sized("options", options));
    const Array array("matrices", matrices, Memory::Host());
    if (array.code != kFloatCode || array.value_bytes != 8 || array.memory != Memory::Host() ||
        array.data == nullptr)
      Reject("matrices has no data, or another type or device; expected float64 on the host");
    if (array.rank > 3 || array.Length(1) != 3 || array.Length(2) < 2 || array.Length(2) > 3)
      array.RejectShape("(2, 3) or (3, 3), or one for each image");
    array.CheckDense(3);
    return array.Length(2) == 2 ? WarpAffine(call.context, call.sources, call.destinations,
                                             MatricesOf<Affine>(array), own)
                                : WarpPerspective(call.context, call.sources, call.destinations,
                                                  MatricesOf<Homography>(array), own);
  });
}

twincv_status twincv_remap(twincv_context* context, const twincv_images* sources,
                           const twincv_images* destinations, const twincv_images* maps,
                           const twincv_warp_options* options) {
  return Call([&] {
    const Operands call(context, sources, destinations);
    const twincv_warp_options given = Sized("options", options);
    const WarpOptions own = call.ForWarp(given);
    const std::vector<ImageView> pairs = ViewsOf<const void>("maps", maps, call.context.memory());
    const Maps usual;
    return Remap(call.context, call.sources, call.destinations,
                 {pairs,
                  {},
                  Named(given.map_kind, usual.kind),
                  Named(given.map_interpolation, usual.interpolation),
                  given.align_corners != 0},
                 {own.interpolation, own.border, own.border_value});
  });
}
