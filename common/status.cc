#include "twincv/status.h"

namespace twincv {
namespace {

constexpr std::pair<Warning, const char*> kTexts[] = {
    {Warning::kUnexpectedInputType,
     "the images are not of the type that the plan was made for; a preset takes uint8 pixels from "
     "0 "
     "to 255. Convert the images, or clear the plan's input type (input_dtype=None in Python)"},
    {Warning::kMissingDivisor,
     "the mean and deviation are for values from 0 to 1, but the integer pixels are not scaled "
     "first. Give a divisor, such as 255"},
    {Warning::kUnscaledStatistics,
     "the mean or deviation is for values from 0 to 255, but the pixels are first scaled to about "
     "0 "
     "to 1. Drop the divisor, or divide the mean and deviation by it too"},
    {Warning::kFewOutputValues,
     "the normalised values are rounded to integers, which leaves only a few different ones. Give "
     "the output a float type, or drop the normalization"},
    {Warning::kUnusedYuvEncoding,
     "a YUV matrix or range is given for images that are not YUV, and has no effect. Name the "
     "frames' YUV format, or drop the matrix and range"},
    {Warning::kStrideWithMixedSizes,
     "the frames differ in size, and Ultralytics letterboxes such a batch without its stride. Use "
     "a "
     "stride of 0 for the same tensor, or give the plan a canvas to keep this one"},
    {Warning::kUnusedTestSize,
     "the configuration has a test_input_size or test_crop_pct, with which timm validates, but the "
     "training size is used. Choose with test=True or test=False (--test or --no-test)"},
    {Warning::kThresholdAboveOne,
     "score_threshold is above 1, so no probability passes it. Give a share, such as 0.25 for 25%"},
    {Warning::kScoresAboveOne,
     "some scores are above 1, so they are not probabilities. If the head has keypoints or mask "
     "coefficients, give num_classes; if it has angles, take the layout yolov8_obb; if it holds "
     "logits, apply a sigmoid first"},
    {Warning::kInvertedBoxes,
     "most boxes end before they start. Boxes are x1, y1, x2, y2, and a YOLO head has centres and "
     "positive sizes: check the layout, and the order of the values"},
    {Warning::kUnmatchedConverter,
     "FFmpeg's bytes are matched only from 8-bit planes of YUV to RGB, and at an even height "
     "unless "
     "they are 4:4:4; this result is only close to them. Let FFmpeg convert the frames, or accept "
     "that with converter=\"opencv\""},
    {Warning::kUnusedAngle,
     "the head has one extra value, which is probably an angle, but its boxes are taken as "
     "upright. For rotated boxes take the layout yolov8_obb or end_to_end_obb"},
    {Warning::kOneClass,
     "the logits have one class, so every label is 0. For a binary mask, restore the map and "
     "compare it with 0"},
};

}  // namespace

std::vector<const char*> Status::warnings() const {
  std::vector<const char*> texts;
  if (warnings_ == 0) return texts;
  for (const auto& [warning, text] : kTexts) {
    if (Has(warning)) texts.push_back(text);
  }
  return texts;
}

}  // namespace twincv
