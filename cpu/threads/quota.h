// The CPU quota that a container or a service manager sets through control groups.

#ifndef TWINCV_CPU_THREADS_QUOTA_H_
#define TWINCV_CPU_THREADS_QUOTA_H_

#include <filesystem>

namespace twincv::internal::cpu {

// The processors' worth of time that this process may use, rounded up, or 0 if there is no limit.
// `root` holds proc/ and sys/.
int ReadCpuQuota(const std::filesystem::path& root = "/");

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_THREADS_QUOTA_H_
