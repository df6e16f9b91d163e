// The presets' padding, masks and refusals. tests/parity compares their bytes with the libraries'.

#include "tests/support/backends.h"
#include "tests/support/cases.h"
#include "tests/support/values.h"

namespace twincv::test {
namespace {

using presets::HuggingFaceConfig;
using presets::Setting;
using Settings = std::vector<Setting>;
using namespace std::string_literals;

TestImage White(Size size) {
  return TestImage::Dense(size, PixelFormat::kGray,
                          Bytes(ImageBytes(size, PixelFormat::kGray), 255));
}

using PresetTest = BackendTest;
INSTANTIATE_FOR_BACKENDS(PresetTest, AllBackends());

TEST_P(PresetTest, DetrPadsWithZeroInTheOutputAndHasAMask) {
  HuggingFaceConfig config = HuggingFaceConfig::Defaults(HuggingFaceConfig::Processor::kDetr);
  config.size = {.shortest_edge = 2, .longest_edge = 3};
  const PreprocessCase test =
      MakeCase(*presets::HuggingFace(config), {White({30, 20}), White({10, 30})});
  const Outcome outcome = RunOn(device(), test);
  const TestTensor mask = TestTensor::Dense({2, 1, {3, 3}, DataType::kU8});
  const TensorView view = mask.Upload(device());
  ASSERT_OK(WriteMask(context(), outcome.placements, view));
  const Bytes expected = {1, 1, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0};
  EXPECT_EQ(mask.Download(device(), view), expected);
  for (int i = 0; i < 18; ++i) {
    const double red =
        ValueAt(&outcome.block[test.tensor.Offset(i / 9, 0, i % 3, i / 3 % 3)], DataType::kF32);
    EXPECT_FLOAT_EQ(red, expected[i] * (1 - 0.485f) / 0.229f);
  }
  const Placement outside[2] = {{{}, {}, {2, 0, 2, 1}}, {}};
  EXPECT_TRUE(
      WriteMask(context(), outside, view).message().starts_with("placements[0].content is 2x1"));
}

TEST_P(PresetTest, ALargerCropIsPaddedAsEachLibraryPadsIt) {
  HuggingFaceConfig config = HuggingFaceConfig::Defaults(HuggingFaceConfig::Processor::kClip);
  config.size.shortest_edge = 2;
  config.crop_size = {5, 5};
  const std::pair<PreprocessOptions, int32_t> cases[] = {
      {*presets::Torchvision({.resize = 2, .crop = 5}), 1},
      {*presets::HuggingFace(config), 1},
      {*presets::HuggingFace(config, Pipeline::kPillow), 2}};
  for (const auto& [options, offset] : cases) {
    const Outcome outcome = RunOn(device(), MakeCase(options, {White({9, 9})}));
    EXPECT_EQ(outcome.placements[0].content, (Rect{offset, offset, 2, 2}));
    EXPECT_LT(ValueAt(outcome.block.data(), DataType::kF32), -1.7);  // Black, normalised.
  }
}

TEST(PresetsTest, ACanvasFixesTheShape) {
  const Result<Preprocess> plan = Preprocess::Create({.canvas = Size{8, 6}});
  ImageView image;
  image.size = {5, 6};
  EXPECT_EQ(plan->OutputShape(image)->size, (Size{8, 6}));
  image.size = {5, 7};
  EXPECT_EQ(plan->OutputShape(image).status().message(),
            "the output for images[0] is 5x7; expected it to fit the canvas, which is 8x6");
}

TEST(PresetsTest, WhatCannotBeReproducedIsRefusedByName) {
  const std::pair<Settings, const char*> cases[] = {
      {{{"do_flip_channel_order", true}}, "do_flip_channel_order is true"},
      {{{"size.max_height", 9.0}}, "size.max_height is 9"},
      {{{"size", 22.5}}, "size is 22.5"},
      {{{"size.height", 9.0}}, "size is 0x9"},
      {{{"crop_pct", 0.9}}, "crop_pct is 0.9"},
      {{{"do_resize", "yes"s}}, "do_resize is \"yes\""},
      {{{"resample", 9.0}}, "resample is 9"},
      {{{"resample", 4.0}}, "resample is box"},
      {{{"image_std", std::vector{1.0, 2.0}}}, "image_std is [1, 2]"},
      {{{"rescale_factor", 0.0}}, "rescale_factor is 0"},
      {{{"do_resize", false}}, "do_center_crop is true"},
      {{{"image_processor_type", "SamImageProcessor"s}},
       "image_processor_type is \"SamImageProcessor\""},
  };
  for (auto [settings, message] : cases) {
    settings.push_back({"model_type", "clip"s});
    const Result<HuggingFaceConfig> config = HuggingFaceConfig::FromSettings(settings);
    const Status status = config.ok() ? presets::HuggingFace(*config).status() : config.status();
    EXPECT_TRUE(status.message().starts_with(message)) << status.message();
  }
  const Settings border = {{"pretrained_cfg.crop_mode", "border"s}};
  EXPECT_TRUE(presets::TimmConfig::FromSettings(border).status().message().starts_with(
      "pretrained_cfg.crop_mode is \"border\""));
  EXPECT_TRUE(presets::Timm({.crop_pct = 0}).status().message().starts_with("crop_pct is 0"));
}

}  // namespace
}  // namespace twincv::test
