// Patches and masks, value by value.

#ifndef TWINCV_CPU_REFERENCE_PATCHES_H_
#define TWINCV_CPU_REFERENCE_PATCHES_H_

#include "common/jobs/patches.h"

namespace twincv::internal::reference {

void WriteImagePatches(const Writer& writer, DataType source_type, const PatchJob& job);
void WriteMask(const MaskJob& job);

}  // namespace twincv::internal::reference

#endif  // TWINCV_CPU_REFERENCE_PATCHES_H_
