// The jobs that are timed, and their data.

#ifndef TWINCV_BENCH_WORKLOADS_H_
#define TWINCV_BENCH_WORKLOADS_H_

#include <twincv/twincv.h>

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "bench/machine.h"

namespace twincv::bench {

void Require(const Status& status);

struct Resizing {
  Size size;
  Interpolation interpolation = Interpolation::kLinear;
};

// To the source's own size.
struct Warping {
  enum class By : uint8_t { kTurn, kShift, kKeystone, kLens, kRandomMap, kGrid } by;
  Interpolation interpolation = Interpolation::kLinear;
};
struct AffineLetterbox {
  PreprocessOptions options;
};

// Boxes in the context's memory.
struct Cropping {
  int boxes_per_frame;
  PreprocessOptions options;
};

// Its sizes are a head's last two axes, the later one first.
struct Detecting {
  HeadLayout layout;
  int candidates;  // For each image, in clusters.
};

struct Workload {
  std::string name;
  PixelFormat format;
  std::vector<Size> sizes;  // A batch cycles through these. With one size it is one array.
  int cpu_batch;
  int gpu_batch;
  // A format stands for ConvertColor, and TensorOptions for a conversion to float32 NCHW.
  std::variant<PreprocessOptions, Resizing, PixelFormat, TensorOptions, Warping, AffineLetterbox,
               Cropping, Detecting>
      operation;
  DataType type = DataType::kU8;
};

const std::vector<Workload>& Workloads();
// Work that users bring to the kernels that those do not reach.
const std::vector<Workload>& NarrowWorkloads();

// One image's head, as float32.
void PaintHead(const Detecting& detecting, Size size, uint32_t seed, std::vector<uint8_t>& bytes);

// A workload's inputs and output, in a context's memory.
class Job {
 public:
  static constexpr size_t kSectorBytes = 32;
  Job(const Workload& workload, int batch, Context& context);

  void Run() { Require(run_()); }
  Status TryRun() { return run_(); }
  // The source pixels that have weight, and the output.
  Traffic Floor() const;

  // Dense images, one after another.
  const std::vector<uint8_t>& input() const { return pixels_; }
  // The matrix, the maps or the boxes.
  const std::vector<uint8_t>& extra() const { return extra_; }
  std::vector<uint8_t> Output();

 private:
  Buffer Allocate(size_t bytes);
  ImageBatch Sources() const;
  MutableImageBatch Destinations(Size size, PixelFormat format);
  TensorView Tensor(const TensorShape& shape);
  template <typename T>
  void SetExtra(const T* values, size_t count);
  // Marks source pixels as read, where the placements cannot say which are.
  void Touch(size_t image, int32_t y, int32_t left, int32_t right);
  void TouchUnder(const Homography& forward, Size output);
  void Prepare(const PreprocessOptions& options);
  void Prepare(const Resizing& resizing);
  void Prepare(PixelFormat format);
  void Prepare(const TensorOptions& options);
  void Prepare(const Warping& warping);
  void PrepareRemap(const Warping& warping);
  void Prepare(const AffineLetterbox& letterbox);
  void Prepare(const Cropping& cropping);
  void Prepare(const Detecting& detecting);

  const Workload& workload_;
  Context& context_;
  std::vector<uint8_t> pixels_;
  Buffer input_;
  Buffer output_;
  std::vector<uint8_t> extra_;
  Buffer extra_input_;
  std::vector<bool> touched_;  // For each 32 bytes of the input.
  std::vector<ImageView> images_;
  std::vector<ImageView> maps_;
  std::vector<MutableImageView> destinations_;
  std::vector<Placement> placements_;
  Interpolation interpolation_ = Interpolation::kNearest;
  std::function<Status()> run_;
};

}  // namespace twincv::bench

#endif  // TWINCV_BENCH_WORKLOADS_H_
