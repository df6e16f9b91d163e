#include "cv/processors/values.h"

#include <algorithm>
#include <cmath>

#include "cv/lower.h"

namespace twincv::internal {
namespace {

using Colors = std::array<float, 3>;

// What a class does to a pixel, with the statistics in the order of the output's channels.
struct Steps {
  Steps(const Settings& settings, uint32_t traits, std::string_view prefix, bool reverses)
      : rescales(settings.Flag("do_rescale") && (traits & kNeverRescales) == 0),
        normalizes(settings.Flag("do_normalize") && (traits & kNeverNormalizes) == 0),
        offsets(rescales && (settings.Flag("rescale_offset") || settings.Flag("offset"))),
        divides_again(settings.Flag("include_top")) {
    const auto colors = [&](const char* name) {
      const std::array<double, 3> given = settings.Colors(Concat(prefix, name));
      Colors narrow = {};
      for (int c = 0; c < 3; ++c) narrow[c] = static_cast<float>(given[reverses ? 2 - c : c]);
      return narrow;
    };
    if (rescales) factor = settings.Number("rescale_factor");
    if (!std::isnormal(static_cast<float>(factor)))
      settings.RefuseValue("rescale_factor", "a float32 other than 0");
    if (normalizes) mean = colors("image_mean");
    if (normalizes || divides_again) deviation = colors("image_std");
    if (std::ranges::count(deviation, 0.0f) > 0)
      settings.RefuseValue(Concat(prefix, "image_std"), "no 0");
  }

  // With `before` as the rescaling, and without what only a few classes add.
  Normalization After(const Scaling& before) const {
    if (!normalizes) return {before};
    return {before, ChannelValues(mean), Scaling::Divide(ChannelValues(deviation))};
  }

  // torchvision moves the factor into the statistics.
  Normalization Fused() const {
    Steps scaled = *this;
    const auto range = static_cast<float>(1 / factor);
    for (int c = 0; c < 3; ++c) {
      scaled.mean[c] *= range;
      scaled.deviation[c] *= range;
    }
    return scaled.After({});
  }

  bool rescales;
  bool normalizes;
  bool offsets;        // By -1, after rescaling.
  bool divides_again;  // By the deviation, as EfficientNet does.
  double factor = 1;
  Colors mean = {0, 0, 0};
  Colors deviation = {1, 1, 1};
};

float InBfloat16(const Steps& steps, int channel, float x) {
  const auto narrow = [](float value) { return RoundToDepth(DataType::kBF16, value); };
  x = narrow(x * static_cast<float>(steps.factor));
  x = narrow(x - narrow(steps.mean[channel]));
  return narrow(x / narrow(steps.deviation[channel]));
}

// Pillow's pipeline rescales in float64.
float InFloat32(const Steps& steps, Pipeline pipeline, bool fuses, int channel, float x) {
  if (fuses) {
    const Normalization fused = steps.Fused();
    x = (x - fused.mean[channel]) / fused.after.values[channel];
  } else {
    x = pipeline == Pipeline::kPillow ? static_cast<float>(x * steps.factor)
                                      : x * static_cast<float>(steps.factor);
    if (steps.offsets) x -= 1;
    if (steps.normalizes) x = (x - steps.mean[channel]) / steps.deviation[channel];
  }
  return steps.divides_again ? x / steps.deviation[channel] : x;
}

}  // namespace

Values LowerValues(const Settings& settings, uint32_t traits, Pipeline pipeline,
                   std::string_view prefix, DataType plain, std::optional<DataType> type) {
  const bool flips = (traits & kBgrFirst) != 0 ||
                     ((traits & kBgr) != 0 && (!settings.Has("do_flip_channel_order") ||
                                               settings.Flag("do_flip_channel_order")));
  const Steps steps(settings, traits, prefix, flips && (traits & kBgr) != 0);
  const bool does_both = steps.rescales && steps.normalizes;
  const bool is_narrow = does_both && (traits & kInBfloat16) != 0;
  const bool fuses = does_both && !steps.offsets && pipeline != Pipeline::kPillow &&
                     (traits & kSeparateSteps) == 0;
  const DataType own = is_narrow                                                   ? DataType::kBF16
                       : steps.rescales || steps.normalizes || steps.divides_again ? DataType::kF32
                                                                                   : plain;
  Values values = {PlainWriter(3, type.value_or(own), Layout::kNchw),
                   flips ? PixelFormat::kBgr : PixelFormat::kRgb,
                   {}};

  auto table = std::make_shared<std::vector<float>>();
  for (int c = 0; c < 3; ++c) {
    for (int value = 0; value < kTableValues; ++value) {
      const auto x = static_cast<float>(value);
      table->push_back(is_narrow ? InBfloat16(steps, c, x)
                                 : InFloat32(steps, pipeline, fuses, c, x));
      if (!std::isfinite(table->back()))
        Refuse(
            "rescale_factor, image_mean and image_std overflow float32; expected finite results");
    }
  }
  const Scaling multiplied = Scaling::Multiply({static_cast<float>(steps.factor)});
  const Scaling divided = Scaling::Divide({static_cast<float>(1 / steps.factor)});
  // The first is torchvision's own arithmetic, so it also holds for values between the bytes.
  for (const Normalization& normalization :
       {fuses ? steps.Fused() : steps.After(multiplied), steps.After(divided)}) {
    if (TryNormalization(normalization, *table, values.writer)) return values;
  }
  SetTable(*table, values.writer);
  values.table = std::move(table);
  return values;
}

}  // namespace twincv::internal
