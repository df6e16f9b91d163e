// All kernels of the CUDA backend.

#ifndef TWINCV_CUDA_CATALOGUE_H_
#define TWINCV_CUDA_CATALOGUE_H_

#include <vector>

#include "common/kernel_table.h"

namespace twincv::internal::cuda {

// Those that a GPU with the chooser's features can run.
std::vector<const char*> KernelNames(const KernelChooser& chooser);
// Every instance of them.
std::vector<const void*> KernelFunctions(const KernelChooser& chooser);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_CATALOGUE_H_
