// Maps, labels and masks, a pixel at a time.

#ifndef TWINCV_CPU_REFERENCE_RESTORE_H_
#define TWINCV_CPU_REFERENCE_RESTORE_H_

#include "common/jobs/restore.h"

namespace twincv::internal::reference {

void RestoreImage(const RestoreJob& job);
void MakeImageMasks(const InstanceJob& job);

}  // namespace twincv::internal::reference

#endif  // TWINCV_CPU_REFERENCE_RESTORE_H_
