// What the presets share.

#ifndef TWINCV_CV_PRESETS_INTERNAL_H_
#define TWINCV_CV_PRESETS_INTERNAL_H_

#include <string_view>

#include "common/errors.h"
#include "twincv/presets.h"

namespace twincv::internal {

// `name` is the setting's. On torchvision, nearest is its own rather than transformers' choice.
Result<Interpolation> InterpolationOf(const char* name, Resample resample, Pipeline pipeline,
                                      int32_t pillow);

Status CheckPipelineOfTransformers(Pipeline pipeline);

// Resizes to one size, and takes another from its centre.
ExplicitFit StretchAndCrop(Size resized, Size crop, CropRounding rounding);

// The side that has `side` as this share of it, rounded down.
Result<int32_t> SideBeforeCrop(int32_t side, double crop_pct);

// Each stores a setting's value, or gives an error that names it.
Status Read(const presets::Setting& setting, bool& value);
Status Read(const presets::Setting& setting, double& value);
Status Read(const presets::Setting& setting, int32_t& value);  // A side.
Status Read(const presets::Setting& setting, std::string& value);
Status Read(const presets::Setting& setting, ChannelValues& value);
Status Read(const presets::Setting& setting, Resample& value);  // A name, or Pillow's number.

// Names the setting and its value.
Status BadSetting(const presets::Setting& setting, std::string_view expected);

}  // namespace twincv::internal

#endif  // TWINCV_CV_PRESETS_INTERNAL_H_
