// Maps, labels and masks on a GPU.

#ifndef TWINCV_CUDA_RESTORE_LAUNCH_H_
#define TWINCV_CUDA_RESTORE_LAUNCH_H_

#include <vector>

#include "common/jobs/restore.h"
#include "cuda/queue.h"

namespace twincv::internal::cuda {

inline constexpr char kRestoreName[] = "cuda/restore/maps";
inline constexpr char kInstancesName[] = "cuda/restore/masks";

void AppendRestoreFunctions(std::vector<const void*>& functions);
void AppendInstanceFunctions(std::vector<const void*>& functions);

cudaError_t LaunchRestore(const Jobs<RestoreJob>& jobs, Queue& queue);
cudaError_t LaunchInstances(const Span<const InstanceJob>& jobs, Queue& queue);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESTORE_LAUNCH_H_
