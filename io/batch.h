// The inside of an ImageFiles.

#ifndef TWINCV_IO_BATCH_H_
#define TWINCV_IO_BATCH_H_

#include <functional>
#include <vector>

#include "io/file.h"
#include "io/nvjpeg.h"

namespace twincv::io {

struct Batch {
  // Forgets what the last call found.
  void Restart();
  // The error of the first bad file, unless those are skipped.
  Status FirstError() const;
  // The sound files that are to be decoded by the GPU, and by the CPU.
  struct Shares {
    HardwareDecoder* hardware = nullptr;
    std::vector<File*> on_gpu;
    std::vector<File*> on_cpu;
  };
  Shares Share(Context& device);
  int64_t IndexOf(const File* file) const { return file - files.data(); }

  ReadOptions options;
  std::vector<File> files;
};

// Calls `function` for each file on the host's threads, with a context for that thread. Returns the
// first failure.
Status ForEachFile(Context& host, Span<File* const> files,
                   const std::function<Status(File&, Context&)>& function);

Status ReadBatch(Batch& batch, Context& host, Context& device,
                 const MutableImageBatch& destinations);

Result<TensorShape> ShapeOfBatch(Batch& batch, const Preprocess& plan);
Status RunBatch(Batch& batch, const Preprocess& plan, Context& host, Context& device,
                const TensorView& tensor, Span<Placement> placements);

}  // namespace twincv::io

#endif  // TWINCV_IO_BATCH_H_
