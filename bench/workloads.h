// The jobs that are timed, and their data.
#ifndef TWINCV_BENCH_WORKLOADS_H_
#define TWINCV_BENCH_WORKLOADS_H_

#include <twincv/twincv.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bench/machine.h"

namespace twincv::bench {

void Require(const Status& status);

struct Workload {
  std::string name;
  PixelFormat format;
  std::vector<Size> sizes;  // A batch cycles through these.
  int cpu_batch;
  int gpu_batch;
  std::optional<PreprocessOptions> preprocess;  // Otherwise, a linear Resize
  Size resized;                                 // to this size.
};

const std::vector<Workload>& Workloads();

// A workload's inputs and output, in a context's memory.
class Job {
 public:
  Job(const Workload& workload, int batch, Context& context);

  void Run();
  // The source rows that have weight, and the output.
  Traffic Floor() const;

  // Dense images, one after another.
  const std::vector<uint8_t>& input() const { return pixels_; }
  std::vector<uint8_t> Output();

 private:
  const Workload& workload_;
  Context& context_;
  std::vector<uint8_t> pixels_;
  Buffer input_;
  Buffer output_;
  std::vector<ImageView> images_;
  std::vector<MutableImageView> destinations_;
  Preprocess plan_;
  TensorView tensor_;
  std::vector<Placement> placements_;
};

}  // namespace twincv::bench

#endif  // TWINCV_BENCH_WORKLOADS_H_
