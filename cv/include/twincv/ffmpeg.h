// Views of AVFrame. This header needs libavutil, so twincv.h leaves it out.

#ifndef TWINCV_FFMPEG_H_
#define TWINCV_FFMPEG_H_

extern "C" {
#include <libavutil/frame.h>
#include <libavutil/hwcontext.h>
#include <libavutil/pixdesc.h>
}

#include <string>

#include "twincv/image.h"
#include "twincv/status.h"

namespace twincv {

// The pixels stay the frame's. The view has its matrix and range, and FFmpeg's converter, so a plan
// gives what it would for cv2.VideoCapture's image. A frame of AV_PIX_FMT_CUDA is on `cuda_device`.
inline Result<ImageView> ViewOf(const AVFrame& frame, int cuda_device = 0) {
  const auto invalid = [](const std::string& text) {
    return Status(StatusCode::kInvalidArgument, "the frame " + text);
  };
  const bool on_gpu = frame.format == AV_PIX_FMT_CUDA && frame.hw_frames_ctx != nullptr;
  const AVPixelFormat stored =
      on_gpu ? reinterpret_cast<const AVHWFramesContext*>(frame.hw_frames_ctx->data)->sw_format
             : static_cast<AVPixelFormat>(frame.format);
  const AVPixFmtDescriptor* descriptor = av_pix_fmt_desc_get(stored);
  if (descriptor == nullptr || frame.data[0] == nullptr)
    return invalid("is empty; expected an image");
  if (frame.crop_left + frame.crop_top + frame.crop_right + frame.crop_bottom != 0)
    return invalid("has yet to be cropped; expected av_frame_apply_cropping first");
  std::string name = descriptor->name;
  const bool implies_full = name.rfind("yuvj", 0) == 0;
  const Result<PixelFormat> format = Parse<PixelFormat>(implies_full ? name.erase(3, 1) : name);
  if (!format.ok()) return format.status();
  ImageView view = {{frame.width, frame.height},
                    *format,
                    descriptor->comp[0].depth > 8 ? DataType::kU16 : DataType::kU8,
                    on_gpu ? Memory::Cuda(cuda_device) : Memory::Host(),
                    {}};
  for (int p = 0; p < av_pix_fmt_count_planes(stored); ++p)
    view.planes[p] = {frame.data[p], frame.linesize[p]};
  if ((descriptor->flags & AV_PIX_FMT_FLAG_RGB) != 0 || descriptor->nb_components < 3) return view;
  view.yuv.converter = YuvConverter::kFfmpeg;
  if (implies_full || frame.color_range == AVCOL_RANGE_JPEG) view.yuv.range = YuvRange::kFull;
  switch (frame.colorspace) {
    case AVCOL_SPC_BT709:
      view.yuv.matrix = YuvMatrix::kBt709;
      return view;
    case AVCOL_SPC_BT2020_NCL:
      view.yuv.matrix = YuvMatrix::kBt2020;
      return view;
    case AVCOL_SPC_RGB:  // swscale takes BT.601 for this and for none.
    case AVCOL_SPC_UNSPECIFIED:
    case AVCOL_SPC_BT470BG:
    case AVCOL_SPC_SMPTE170M:
      return view;
    default:
      return invalid("has the colour space " + std::to_string(frame.colorspace) +
                     "; expected BT.601, BT.709 or BT.2020");
  }
}

}  // namespace twincv

#endif  // TWINCV_FFMPEG_H_
