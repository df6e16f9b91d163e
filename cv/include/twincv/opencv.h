// Views of cv::Mat. This header needs OpenCV's, so twincv.h leaves it out.

#ifndef TWINCV_OPENCV_H_
#define TWINCV_OPENCV_H_

#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>

#include "twincv/image.h"
#include "twincv/status.h"

namespace twincv {

// The pixels stay the matrix's, which may be a region of a larger one. Without a format it is grey,
// BGR or BGRA. YUV 4:2:0 has one channel and half as many rows again, as for cv::cvtColor.
inline Result<MutableImageView> MutableViewOf(cv::Mat& mat,
                                              std::optional<PixelFormat> format = std::nullopt) {
  using Format = PixelFormat;
  const auto invalid = [](const std::string& text) {
    return Status(StatusCode::kInvalidArgument, "the matrix " + text);
  };
  if (mat.empty()) return invalid("is empty; expected an image");
  if (mat.dims != 2 || mat.channels() > 4)
    return invalid("is no image; expected 2 axes, and 1 to 4 channels");
  const int depth = mat.depth();
  if (depth != CV_8U && depth != CV_16U && depth != CV_16S && depth != CV_16F && depth != CV_32F)
    return invalid("has the depth " + std::to_string(depth) +
                   "; expected CV_8U, CV_16U, CV_16S, CV_16F or CV_32F");
  const DataType type = depth == CV_8U    ? DataType::kU8
                        : depth == CV_16U ? DataType::kU16
                        : depth == CV_16S ? DataType::kI16
                        : depth == CV_16F ? DataType::kF16
                                          : DataType::kF32;
  constexpr Format kByChannels[] = {Format::kGray, Format::kGrayAlpha, Format::kBgr, Format::kBgra};
  const Format own = format.value_or(kByChannels[mat.channels() - 1]);
  const bool has_three_planes = own == Format::kI420 || own == Format::kYv12;
  const bool is_stacked =
      has_three_planes || own == Format::kNv12 || own == Format::kNv21 || own == Format::kP010;
  const Size size = {mat.cols, is_stacked ? mat.rows / 3 * 2 : mat.rows};
  const auto view =
      MutableImageView::Pitched(mat.data, static_cast<int64_t>(mat.step[0]), size, own, {}, type);
  if (ImageBytes(size, own, type) != static_cast<int64_t>(mat.total() * mat.elemSize()) ||
      (view.planes[1].data != nullptr && (!is_stacked || mat.channels() != 1)))
    return invalid("has " + std::to_string(mat.rows) + " rows of " + std::to_string(mat.cols) +
                   " with " + std::to_string(mat.channels()) + " channels; expected the shape of " +
                   Name(own));
  if (has_three_planes && !mat.isContinuous())
    return invalid("is a region; expected dense rows for " + std::string(Name(own)));
  return view;
}

inline Result<ImageView> ViewOf(const cv::Mat& mat,
                                std::optional<PixelFormat> format = std::nullopt) {
  const Result<MutableImageView> view = MutableViewOf(const_cast<cv::Mat&>(mat), format);
  return {*view, view.status()};
}

}  // namespace twincv

#endif  // TWINCV_OPENCV_H_
