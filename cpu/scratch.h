// One thread's memory, of the same size whatever the image. Pages that no call has needed are never
// touched.

#ifndef TWINCV_CPU_SCRATCH_H_
#define TWINCV_CPU_SCRATCH_H_

#include "cpu/detect.h"
#include "cpu/many_taps.h"
#include "cpu/picks.h"
#include "cpu/read.h"
#include "cpu/resize_float64.h"
#include "cpu/two_taps.h"
#include "cpu/warp.h"
#include "cpu/windows.h"
#include "cpu/write.h"

namespace twincv::internal::cpu {

struct Scratch {
  ReadScratch read;
  RunBuffer runs[3];
  WriteScratch write;
  TwoTapScratch two_taps;
  ManyTapScratch many_taps;
  PickScratch picks;
  WindowScratch windows;
  WarpScratch warp;
  // These two grow with the job.
  DetectScratch detect;
  Float64Scratch float64;

  // Before the first band that a task makes of an image. Its later ones may reuse what that left.
  void ForgetImage() { warp.locate.left = LocateScratch::kNoStrip; }
};

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_SCRATCH_H_
