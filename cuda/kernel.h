// A row of one of the CUDA backend's tables. common/kernel_table.h says how a row is chosen.

#ifndef TWINCV_CUDA_KERNEL_H_
#define TWINCV_CUDA_KERNEL_H_

#include <bit>
#include <cstdint>

#include "common/kernel_table.h"
#include "cuda/launch.h"

namespace twincv::internal::cuda {

template <typename Case>
int OnlyVariant(const Case& /*any*/) {
  return 0;
}

// For instances that are listed for pixels of 1, 3 and 4 values, or for 1, 2, 4 and 8 taps.
constexpr int PixelSizeIndex(int values) { return values == 1 ? 0 : values - 2; }
constexpr int TapsIndex(int taps) { return std::bit_width(taps - 1u); }

template <typename Case, typename Parameters, typename Batch = void>
struct Kernel {
  const void* FunctionFor(const Case& which) const {
    return reinterpret_cast<const void*>(functions[variant(which)]);
  }

  const char* name;
  uint32_t needs = 0;
  bool (*can_run)(const Case&);
  bool (*is_faster)(const Case&) = Always;
  // The instances of its template, which a context preloads, and the index of the one for a case.
  Span<const Function<Parameters>> functions;
  int (*variant)(const Case&) = OnlyVariant;
  // Sets the parameters that are this kernel's own, and gives the shape of its tiles.
  Tiling (*prepare)(Parameters&, const LaunchSize&);
  // Unless it is null, this takes the place of the three above: the kernel makes its own launches.
  const Batch* batch = nullptr;
};

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_KERNEL_H_
