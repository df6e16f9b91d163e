#include "cuda/catalogue.h"

#include "cuda/convert/jpeg_planes.h"
#include "cuda/convert/rgb_to_yuv.h"
#include "cuda/detect/kernels.h"
#include "cuda/fit/matrices.h"
#include "cuda/resize/float64.h"
#include "cuda/resize/kernels.h"
#include "cuda/restore/launch.h"
#include "cuda/warp/kernels.h"
#include "cuda/write/patches.h"
#include "cuda/write/table.h"

namespace twincv::internal::cuda {
namespace {

template <typename Visit>
void ForEachTable(const Visit& visit) {
  visit(ResizeKernels());
  visit(WarpKernels());
  visit(CandidateKernels());
  visit(NmsKernels());
}

}  // namespace

std::vector<const char*> KernelNames(const KernelChooser& chooser) {
  std::vector<const char*> names = {kFloat64Name, kRgbToYuvName,  kPatchesName,
                                    kRestoreName, kInstancesName, kFitName};
  ForEachTable([&](const auto& table) { chooser.AppendNames(table, names); });
  return names;
}

std::vector<const void*> KernelFunctions(const KernelChooser& chooser) {
  std::vector<const void*> functions = {Float64Function(), RgbToYuvFunction(), JpegPlanesFunction(),
                                        PatchFunction(),   MaskFunction(),     TableFunction(),
                                        FitFunction()};
  AppendRestoreFunctions(functions);
  AppendInstanceFunctions(functions);
  ForEachTable([&](const auto& table) {
    for (const auto* kernel : table) {
      if (!chooser.Supports(*kernel)) continue;
      if constexpr (requires { kernel->batch->append_functions; }) {
        if (kernel->batch != nullptr) kernel->batch->append_functions(functions);
      }
      for (const auto function : kernel->functions)
        functions.push_back(reinterpret_cast<const void*>(function));
    }
  });
  return functions;
}

}  // namespace twincv::internal::cuda
