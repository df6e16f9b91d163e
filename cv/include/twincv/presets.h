// The pre-processing of training libraries, byte for byte. A setting that
// twincv cannot reproduce is an error that names it.

#ifndef TWINCV_PRESETS_H_
#define TWINCV_PRESETS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "twincv/normalization.h"
#include "twincv/preprocess.h"
#include "twincv/status.h"
#include "twincv/types.h"

namespace twincv::presets {

inline constexpr ChannelValues kImageNetMean = {0.485f, 0.456f, 0.406f};
inline constexpr ChannelValues kImageNetStd = {0.229f, 0.224f, 0.225f};

// Ultralytics' LetterBox and division by 255, padded with 114. A stride of 32 gives its rectangular
// inference (auto=True).
PreprocessOptions Ultralytics(Size size, int32_t stride = 0);
PreprocessOptions Ultralytics(int32_t side = 640);

struct UltralyticsConfig {
  // The dataset loader's letterbox, as in validation: it rounds the resized sides up, and takes a
  // square size. With a stride it is that of rect=True, for images of one size.
  bool validation = false;
  // PyTorch's division on a GPU, which multiplies by the reciprocal.
  bool like_cuda = false;
};
Result<PreprocessOptions> Ultralytics(Size size, int32_t stride, const UltralyticsConfig& config);

// Resize(resize), CenterCrop(crop), conversion to float, Normalize(mean, std).
struct TorchvisionConfig {
  int32_t resize = 256;
  int32_t crop = 224;
  Resample interpolation = Resample::kBilinear;
  ChannelValues mean = kImageNetMean;
  ChannelValues std = kImageNetStd;
  // kPillow is torchvision.transforms on Pillow images, and kTorchvision is its v2 on uint8
  // tensors. kTorchvisionV1 is the former on uint8 tensors, as weights.transforms() takes them.
  Pipeline pipeline = Pipeline::kPillow;
  int32_t pillow = 12;  // The major version of Pillow whose bytes to give: 12 or 13.
  bool squash = false;  // Resize((resize, resize)), which sets both sides.
};
Result<PreprocessOptions> Torchvision(const TorchvisionConfig& config = {});

// One entry of a JSON file. The names of nested ones are joined by dots, as in "size.height".
// monostate is null; a value of any other shape is given as its text.
struct Setting {
  std::string name;
  std::variant<std::monostate, bool, double, std::string, std::vector<double>> value;
};

// timm's evaluation transform, with the fields of a model's pretrained_cfg.
struct TimmConfig {
  Size input_size = {224, 224};
  Resample interpolation = Resample::kBicubic;
  ChannelValues mean = kImageNetMean;
  ChannelValues std = kImageNetStd;
  double crop_pct = 0.875;
  bool squash = false;  // Whether crop_mode is "squash" rather than "center".
  int32_t pillow = 12;  // The major version of Pillow whose bytes to give: 12 or 13.

  // From a model's config.json, or from its pretrained_cfg alone. With `test`, its test_input_size
  // and test_crop_pct count, as when timm validates. Without a choice they do not, and give a
  // warning.
  static Result<TimmConfig> FromSettings(Span<const Setting> settings,
                                         std::optional<bool> test = std::nullopt);
};
Result<PreprocessOptions> Timm(const TimmConfig& config);

// An image processor of transformers, with the fields of its preprocessor_config.json.
struct HuggingFaceConfig {
  enum class Processor : uint8_t { kVit, kClip /* Also BiT and DINOv2. */, kConvNext, kDetr };

  // Height and width, or else the edges. 0 is absent.
  struct Sides {
    int32_t height = 0;
    int32_t width = 0;
    int32_t shortest_edge = 0;
    int32_t longest_edge = 0;
  };

  // As they are here, the fields are ViT's defaults.
  Processor processor = Processor::kVit;
  bool do_resize = true;
  Sides size = {224, 224, 0, 0};
  Resample resample = Resample::kBilinear;
  bool do_center_crop = false;
  Size crop_size = {};
  double crop_pct = 0.875;  // For ConvNeXt.
  bool do_rescale = true;
  double rescale_factor = 1 / 255.0;
  bool do_normalize = true;
  ChannelValues image_mean = {0.5f};
  ChannelValues image_std = {0.5f};
  bool do_pad = false;
  std::optional<Size> pad_size = std::nullopt;
  // With it, transformers blends transparent pixels onto white. A plan drops alpha, so first call
  // ConvertColor with a background of 255.
  bool do_convert_rgb = false;
  int32_t pillow = 12;  // The major version of Pillow whose bytes to give: 12 or 13.

  static HuggingFaceConfig Defaults(Processor processor);
  // From a preprocessor_config.json, or from a processor_config.json that has an "image_processor".
  // Old files do not name their processor. Then give the "model_type" of config.json as a setting.
  static Result<HuggingFaceConfig> FromSettings(Span<const Setting> settings);
};
Result<PreprocessOptions> HuggingFace(const HuggingFaceConfig& config,
                                      Pipeline pipeline = Pipeline::kTorchvision);

// OpenMMLab's pre-processing, for images that OpenCV has read. The JSON is MMDeploy's
// pipeline.json, a test pipeline's list of transforms, or an object with that as "test_pipeline"
// and the model's "data_preprocessor". Its channels and its type are those that the steps give.
Result<Preprocess> MmDeploy(std::string_view json);

struct DeepStreamOptions {
  // The network's input, for a config without infer-dims.
  std::optional<Size> size = std::nullopt;
  // The planes of the config's mean-file, which is not read here.
  Span<const float> mean_image = {};
};

// The steps of DeepStream's nvinfer, from the [property] group of its config. The bytes are
// twincv's own: DeepStream's vary with its version and with the hardware that scales.
Result<Preprocess> DeepStream(Span<const Setting> properties,
                              const DeepStreamOptions& options = {});

}  // namespace twincv::presets

#endif  // TWINCV_PRESETS_H_
