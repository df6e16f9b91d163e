// Brings host pixels to another backend by way of its staging memory.

#ifndef TWINCV_CV_SENDER_H_
#define TWINCV_CV_SENDER_H_

#include <cstdint>
#include <vector>

#include "common/backend.h"
#include "twincv/context.h"

namespace twincv::internal {

// Collects bands of rows until they fill one block of staging memory. The host's threads then make
// them all there, and their copies are queued.
class Sender {
 public:
  Sender(Backend& host, Backend& device) : host_(host), device_(device) {}

  // `pitch` is the destination's, of either sign.
  Status AddRows(const uint8_t* source, int64_t source_pitch, uint8_t* destination, int64_t pitch,
                 int64_t row_bytes, int32_t rows);
  Status AddImage(const ImageView& source, const MutableImageView& destination);
  // The content of a placement, as dense packed pixels. A row must fit the staging memory.
  Status AddResized(const Source& source, const Reader& reader, Interpolation interpolation,
                    const Placement& placement, int channels, uint8_t* destination);

  // Afterwards no source is read.
  Status Flush();

 private:
  struct Band {
    ResizeJob job;
    int channels;
    int64_t offset;  // In the block.
    StagedRows rows;
  };

  Status Add(const Source& source, const Reader& reader, Interpolation interpolation,
             const Placement& placement, int channels, uint8_t* destination, int64_t pitch);
  Status Fill(uint8_t* block);
  Status QueueCopies();

  Backend& host_;
  Backend& device_;
  std::vector<Band> bands_;
  int64_t used_ = 0;
};

// That `host` is usable and works in host memory.
Status CheckHostContext(const Context& host);

}  // namespace twincv::internal

#endif  // TWINCV_CV_SENDER_H_
