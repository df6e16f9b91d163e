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

struct Workload {
  std::string name;
  PixelFormat format;
  std::vector<Size> sizes;  // A batch cycles through these. With one size it is one array.
  int cpu_batch;
  int gpu_batch;
  // A format stands for ConvertColor, and TensorOptions for a conversion to float32 NCHW.
  std::variant<PreprocessOptions, Resizing, PixelFormat, TensorOptions> operation;
  DataType type = DataType::kU8;
};

const std::vector<Workload>& Workloads();

// A workload's inputs and output, in a context's memory.
class Job {
 public:
  Job(const Workload& workload, int batch, Context& context);

  void Run() { Require(run_()); }
  // The source pixels that have weight, and the output.
  Traffic Floor() const;

  // Dense images, one after another.
  const std::vector<uint8_t>& input() const { return pixels_; }
  std::vector<uint8_t> Output();

 private:
  Buffer Allocate(size_t bytes);
  ImageBatch Sources() const;
  MutableImageBatch Destinations(Size size, PixelFormat format);
  void Prepare(const PreprocessOptions& options);
  void Prepare(const Resizing& resizing);
  void Prepare(PixelFormat format);
  void Prepare(const TensorOptions& options);

  const Workload& workload_;
  Context& context_;
  std::vector<uint8_t> pixels_;
  Buffer input_;
  Buffer output_;
  std::vector<ImageView> images_;
  std::vector<Placement> placements_;
  Interpolation interpolation_ = Interpolation::kNearest;
  std::function<Status()> run_;
};

}  // namespace twincv::bench

#endif  // TWINCV_BENCH_WORKLOADS_H_
