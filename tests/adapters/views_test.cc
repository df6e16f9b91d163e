// Views of OpenCV's matrices and FFmpeg's frames, and DLPack's own tensor in the C API.

#include <dlpack/dlpack.h>
#include <twincv/ffmpeg.h>
#include <twincv/opencv.h>
#include <twincv_c.h>

#include <opencv2/core.hpp>

#include "tests/support/backends.h"

namespace twincv::test {
namespace {

using enum PixelFormat;
using testing::IsSubstring;

TEST(OpenCvTest, ARegionIsReadAndWrittenInPlace) {
  Context context = Context::Cpu();
  for (const int type : {CV_8UC3, CV_16UC3, CV_32FC3}) {
    cv::Mat photo(30, 40, type), canvas = cv::Mat::zeros(30, 40, type);
    cv::randu(photo, 1, 200);
    const cv::Rect region(3, 5, 17, 11);
    cv::Mat part = canvas(region), expected = canvas.clone(), swapped = expected(region);
    cv::mixChannels(photo(region), swapped, {0, 2, 1, 1, 2, 0});
    ASSERT_OK(ConvertColor(context, *ViewOf(photo(region)), *MutableViewOf(part, kRgb)));
    EXPECT_EQ(cv::norm(canvas, expected), 0);
  }
}

TEST(OpenCvTest, YuvAndMistakes) {
  const cv::Mat frame(9, 8, CV_8UC1);
  EXPECT_EQ(ViewOf(frame, kNv12)->size, (Size{8, 6}));
  EXPECT_EQ(ViewOf(frame.colRange(0, 4), kNv12)->planes[1].data, frame.ptr(6));
  EXPECT_EQ(ViewOf(frame, kI420)->planes[2].data, frame.ptr(7) + 4);
  EXPECT_EQ(ViewOf(cv::Mat(4, 6, CV_8UC2), kYuyv)->size, (Size{6, 4}));
  const auto message = [](const Result<ImageView>& view) { return view.status().message(); };
  EXPECT_PRED_FORMAT2(IsSubstring, "empty", message(ViewOf(cv::Mat())));
  EXPECT_PRED_FORMAT2(IsSubstring, "depth", message(ViewOf(cv::Mat(2, 2, CV_64FC1))));
  EXPECT_PRED_FORMAT2(IsSubstring, "region", message(ViewOf(frame.colRange(0, 4), kI420)));
  for (const PixelFormat format : {kBgr, kP010}) EXPECT_FALSE(ViewOf(frame, format).ok());
  EXPECT_FALSE(ViewOf(frame.rowRange(0, 8), kNv12).ok());
  EXPECT_FALSE(ViewOf(cv::Mat(4, 6, CV_8UC3), kRgbPlanar).ok());
}

auto FrameOf(AVPixelFormat format) {
  std::shared_ptr<AVFrame> frame(av_frame_alloc(), [](AVFrame* each) { av_frame_free(&each); });
  frame->format = format;
  frame->width = 34;
  frame->height = 18;
  EXPECT_EQ(av_frame_get_buffer(frame.get(), 0), 0);
  return frame;
}

TEST(FfmpegTest, AFrameBringsItsPlanesAndEncoding) {
  const auto frame = FrameOf(AV_PIX_FMT_YUVJ420P);
  frame->colorspace = AVCOL_SPC_BT709;
  const ImageView view = *ViewOf(*frame);
  EXPECT_EQ(view.format, kI420);
  EXPECT_TRUE(view.yuv == (YuvEncoding{YuvMatrix::kBt709, YuvRange::kFull, YuvConverter::kFfmpeg}));
  for (int p = 0; p < 3; ++p)
    std::memset(frame->data[p], p == 0 ? 77 : 128, frame->linesize[p] * (p == 0 ? 18 : 9));
  cv::Mat bgr(18, 34, CV_8UC3);
  Context context = Context::Cpu();
  ASSERT_OK(ConvertColor(context, view, *MutableViewOf(bgr)));
  EXPECT_EQ(cv::countNonZero(bgr.reshape(1) != 77), 0);
  EXPECT_EQ(ViewOf(*FrameOf(AV_PIX_FMT_P010LE))->type, DataType::kU16);
  EXPECT_TRUE(ViewOf(*FrameOf(AV_PIX_FMT_BGR24))->yuv == YuvEncoding());
}

TEST(FfmpegTest, ASurfaceIsOnTheGpu) {
  const auto frame = FrameOf(AV_PIX_FMT_NV12);
  frame->format = AV_PIX_FMT_CUDA;
  frame->hw_frames_ctx = av_buffer_allocz(sizeof(AVHWFramesContext));
  reinterpret_cast<AVHWFramesContext*>(frame->hw_frames_ctx->data)->sw_format = AV_PIX_FMT_NV12;
  const ImageView view = *ViewOf(*frame, 1);
  EXPECT_TRUE(view.format == kNv12 && view.memory == Memory::Cuda(1) &&
              view.planes[1].data == frame->data[1]);
}

TEST(FfmpegTest, Mistakes) {
  EXPECT_PRED_FORMAT2(IsSubstring, "empty", ViewOf(AVFrame()).status().message());
  EXPECT_PRED_FORMAT2(IsSubstring, "yuv410p",
                      ViewOf(*FrameOf(AV_PIX_FMT_YUV410P)).status().message());
  const auto frame = FrameOf(AV_PIX_FMT_YUV420P);
  frame->colorspace = AVCOL_SPC_YCGCO;
  EXPECT_PRED_FORMAT2(IsSubstring, "colour space", ViewOf(*frame).status().message());
  frame->crop_top = 2;
  EXPECT_PRED_FORMAT2(IsSubstring, "cropped", ViewOf(*frame).status().message());
}

TEST(DlPackTest, TheCApiTakesItsTensors) {
  uint8_t pixels[] = {10, 20, 0};
  int64_t wide[] = {1, 2}, narrow[] = {1, 1};
  const DLTensor source = {pixels, {kDLCPU, 0}, 2, {kDLUInt, 8, 1}, wide, nullptr, 0};
  const DLTensor destination = {pixels, {kDLCPU, 0}, 2, {kDLUInt, 8, 1}, narrow, nullptr, 2};
  const twincv_images from = {offsetof(twincv_images, planes), &source, 1, 0, {}, {}, {}, {}};
  twincv_images to = from;
  to.tensors = &destination;
  twincv_context* context = nullptr;
  ASSERT_EQ(twincv_context_create(nullptr, &context), TWINCV_OK);
  EXPECT_EQ(twincv_resize(context, &from, &to, nullptr), TWINCV_OK) << twincv_last_message();
  EXPECT_EQ(pixels[2], 15);
  twincv_context_destroy(context);
}

}  // namespace
}  // namespace twincv::test
