// A GPU's hardware JPEG decoder, by way of nvJPEG, which is loaded at run time if it is there.
//
// The hardware's planes equal libjpeg-turbo's. Those of nvJPEG's other backends do not, nor does
// its conversion to RGB.

#ifndef TWINCV_IO_NVJPEG_H_
#define TWINCV_IO_NVJPEG_H_

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "common/jobs/jpeg_planes.h"
#include "io/file.h"

namespace twincv::io {

inline constexpr char kNvJpegName[] = "io/nvjpeg";

// The part of nvjpeg.h that is used, so that a build needs no such header. 0 is success.
struct NvJpeg {
  struct Planes {
    const uint8_t* data[4];
    size_t pitches[4];
  };

  int (*create)(int backend, void* allocator, void* pinned_allocator, unsigned flags,
                void** handle);
  int (*create_state)(void* handle, void** state);
  int (*create_parser)(void* handle, void** parser);
  int (*parse_header)(void* handle, const uint8_t* file, size_t bytes, void* parser);
  int (*find_refusal)(void* handle, void* parser, int* refusal);
  int (*start_batch)(void* handle, void* state, int count, int threads, int output);
  int (*decode_batch)(void* handle, void* state, const uint8_t* const* files, const size_t* bytes,
                      Planes* planes, CudaStream stream);
};

class HardwareDecoder {
 public:
  // That of the context's GPU, or null on the CPU. The first call compares it with libjpeg-turbo.
  static HardwareDecoder* For(Context& device);
  // For tests: from now on, For gives a decoder on these functions for that GPU.
  static void Replace(Context& device, const NvJpeg& library);

  HardwareDecoder(Context& device, const NvJpeg& library);

  bool Takes(const File& file);

  // Decodes as many of the files at a time as its scratch memory holds. `use` gets the position of
  // the first of them, and jobs that lack only their targets. Files that the hardware then refuses
  // are left out.
  using PlaneUser = std::function<Status(size_t first, Span<internal::JpegJob> jobs)>;
  Status Decode(Context& device, Span<const File* const> files, const PlaneUser& use);

 private:
  bool GivesLibjpegsBytes(Context& device, JpegSampling sampling);

  const NvJpeg library_;
  std::mutex mutex_;
  void* handle_ = nullptr;
  void* state_ = nullptr;
  void* parser_ = nullptr;
  std::vector<JpegSampling> checked_;
};

// Aims a job at an upright image of kRgb or kBgr.
void SetTarget(internal::JpegJob& job, const File& file, const MutableImageView& image);

}  // namespace twincv::io

#endif  // TWINCV_IO_NVJPEG_H_
