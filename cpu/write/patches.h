// Patches and masks.

#ifndef TWINCV_CPU_WRITE_PATCHES_H_
#define TWINCV_CPU_WRITE_PATCHES_H_

#include "common/jobs/patches.h"
#include "cpu/workspace.h"

namespace twincv::internal::cpu {

inline constexpr char kPatchesName[] = "cpu/write/patches";

// Each writes the rows in [begin, end): of the grid's pixels, rounded to whole blocks of patches,
// or of the mask.
void WritePatchBand(const PatchCall& call, const PatchJob& job, int32_t begin, int32_t end,
                    Workspace& workspace);
void WriteMaskBand(const MaskJob& job, int32_t begin, int32_t end);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_WRITE_PATCHES_H_
