// nvinfer computes net-scale-factor * (x - mean), on a frame that is scaled and padded with 0.

#include <algorithm>
#include <cmath>

#include "cv/presets/internal.h"
#include "cv/refusal.h"

namespace twincv::presets {

using namespace internal;  // NOLINT(google-build-using-namespace)

namespace {

class Properties {
 public:
  explicit Properties(Span<const Setting> settings) : settings_(settings) {}

  const Setting* Find(std::string_view name) const {
    const Setting* found = std::ranges::find(settings_, name, &Setting::name);
    return found != settings_.end() ? found : nullptr;
  }

  template <typename T>
  T Get(std::string_view name, T value) const {
    if (const Setting* setting = Find(name)) RefuseUnless(Read(*setting, value));
    return value;
  }

  // A property that counts through the choices, from 0.
  template <typename T>
  T Choose(std::string_view name, std::initializer_list<T> choices) const {
    const double index = Get(name, 0.0);
    if (index != std::floor(index) || index < 0 || index >= static_cast<double>(choices.size()))
      RefuseUnless(BadSetting(*Find(name), Concat("0 to ", choices.size() - 1)));
    return choices.begin()[static_cast<size_t>(index)];
  }

 private:
  Span<const Setting> settings_;
};

// The two older names have the order of the axes as a fourth number.
std::optional<Size> SizeOf(const Properties& properties, int channels) {
  for (const char* name : {"infer-dims", "input-dims", "uff-input-dims"}) {
    const Setting* setting = properties.Find(name);
    if (setting == nullptr) continue;
    const auto* dims = std::get_if<std::vector<double>>(&setting->value);
    if (dims == nullptr || dims->size() < 3 || dims->size() > 4 || (*dims)[0] != channels)
      RefuseUnless(BadSetting(*setting, Concat(channels, ";height;width")));
    Size size;
    RefuseUnless(Read({name, (*dims)[1]}, size.height));
    RefuseUnless(Read({name, (*dims)[2]}, size.width));
    return size;
  }
  return std::nullopt;
}

}  // namespace

Result<Preprocess> DeepStream(Span<const Setting> settings, const DeepStreamOptions& given) {
  return GuardRefusals([&]() -> Result<Preprocess> {
    using enum Interpolation;
    using enum PixelFormat;
    const Properties properties(settings);
    if (properties.Choose("input-tensor-from-meta", {false, true}))
      return Invalid("input-tensor-from-meta is 1; expected 0, since another plugin does the work");
    PreprocessOptions options = {
        // 3 is NPP's super-sampling; 5 and 6 are the GPU's default.
        .interpolation = properties.Choose(
            "scaling-filter", {kNearest, kLinear, kCubic, kArea, kLanczos4, kNearest, kNearest}),
        .channels = properties.Choose("model-color-format", {kRgb, kBgr, kGray}),
        .layout = properties.Choose("network-input-order", {Layout::kNchw, Layout::kNhwc}),
        .input_type = DataType::kU8};
    const std::optional<Size> own = SizeOf(properties, options.channels == kGray ? 1 : 3);
    if (!own && !given.size)
      return Invalid("there is no infer-dims; expected that, or the network's size");
    if (own && given.size && *own != *given.size)
      return Invalid("size is ", *given.size, "; expected the config's, which is ", *own);
    const Size size = own ? *own : *given.size;
    options.geometry.fit = Stretch{size};
    if (properties.Choose("maintain-aspect-ratio", {false, true})) {
      options.geometry.fit = Letterbox{
          .size = size,
          .anchor = properties.Choose("symmetric-padding", {Anchor::kTopLeft, Anchor::kCenter}),
          .rounding = SideRounding::kDownByAspect};
    }
    options.normalization.after =
        Scaling::Multiply(properties.Get("net-scale-factor", ChannelValues{1}));
    if (!given.mean_image.empty()) {
      options.mean_image = given.mean_image;
      options.canvas = size;
    } else if (properties.Find("mean-file") != nullptr) {
      return Invalid("the config has a mean-file; expected its planes as the mean_image");
    } else {
      options.normalization.mean = properties.Get("offsets", ChannelValues{0});
    }
    return Preprocess::Create(options);
  });
}

}  // namespace twincv::presets
