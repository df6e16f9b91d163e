#include "cpu/threads/quota.h"

#include <cstdint>
#include <fstream>
#include <string>

#include "common/host_device.h"

namespace twincv::internal::cpu {
namespace {

namespace fs = std::filesystem;

// Version 2 has both figures in one file, and "max" for no limit. Version 1 has -1 for that.
int64_t QuotaOf(const fs::path& group) {
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? DivideRoundingUp(quota, period) : INT32_MAX;
}

}  // namespace

// Each line of the list is "id:controllers:group", with no controllers in version 2. A group's
// ancestors limit it too, and a container may see its own group as the top one.
int ReadCpuQuota(const fs::path& root) {
  int64_t least = INT32_MAX;
  std::ifstream list(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(list, id, ':') &&
                                           std::getline(list, controllers, ':') &&
                                           std::getline(list, group);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos)
      continue;
    fs::path folder = root / (controllers.empty() ? "sys/fs/cgroup" : "sys/fs/cgroup/cpu");
    least = Min(least, QuotaOf(folder));
    for (const fs::path& part : fs::path(group).relative_path())
      least = Min(least, QuotaOf(folder /= part));
  }
  return least == INT32_MAX ? 0 : static_cast<int>(least);
}

}  // namespace twincv::internal::cpu
