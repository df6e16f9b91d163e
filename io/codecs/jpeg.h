// What the check of a hardware decoder needs of libjpeg-turbo besides decoding.

#ifndef TWINCV_IO_CODECS_JPEG_H_
#define TWINCV_IO_CODECS_JPEG_H_

#include <cstdint>
#include <vector>

#include "io/codec.h"

namespace twincv::io {

// A baseline file of RGB pixels.
std::vector<uint8_t> EncodeJpeg(const Pixels& pixels, JpegSampling sampling, int quality);

}  // namespace twincv::io

#endif  // TWINCV_IO_CODECS_JPEG_H_
