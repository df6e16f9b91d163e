// The shapes of YUV frames that have planes, in arrays or as PyAV's.

#ifndef TWINCV_PYTHON_YUV_FRAMES_H_
#define TWINCV_PYTHON_YUV_FRAMES_H_

#include "python/frames.h"

namespace twincv::python {

bool HasChromaPlane(PixelFormat format);
// Whether U and V have a plane each.
bool IsPlanarYuv(PixelFormat format);
// Of one plane of chroma, in samples or pairs of them.
Size ChromaSize(PixelFormat format, Size size);

// Sets the size and count of frames that have their format and arrays.
void ReadYuvPlanes(Label label, Frames& frames);

// av.VideoFrame, or null if PyAV has not been imported.
nb::handle VideoFrameClass();

// What such a frame brings: its arrays, format and encoding.
struct VideoFrame {
  VideoFrame(Label label, nb::handle frame, const FormatHint& hint);

  nb::object arrays;
  PixelFormat format;
  YuvEncoding yuv;
};

}  // namespace twincv::python

#endif  // TWINCV_PYTHON_YUV_FRAMES_H_
