// The CPU quota, from copies of the files that Linux shows.

#include "cpu/threads/quota.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <string>

namespace twincv::test {
namespace {

namespace fs = std::filesystem;

// `groups` are files under /sys/fs/cgroup.
int QuotaWith(const char* list, const std::map<std::string, std::string>& groups) {
  const fs::path root = testing::TempDir() + "twincv-quota-" + std::to_string(getpid());
  const auto write = [](const fs::path& path, const std::string& text) {
    fs::create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  };
  write(root / "proc/self/cgroup", list);
  for (const auto& [name, text] : groups) write(root / "sys/fs/cgroup" / name, text);
  const int quota = internal::cpu::ReadCpuQuota(root);
  fs::remove_all(root);
  return quota;
}

TEST(QuotaTest, Version2) {
  EXPECT_EQ(QuotaWith("0::/", {}), 0);
  EXPECT_EQ(QuotaWith("0::/", {{"cpu.max", "max 100000"}}), 0);
  EXPECT_EQ(QuotaWith("0::/", {{"cpu.max", "250000 100000"}}), 3);
  EXPECT_EQ(QuotaWith("0::/", {{"cpu.max", "1000 100000"}}), 1);
  EXPECT_EQ(QuotaWith("0::/pod/a:b",
                      {{"pod/cpu.max", "200000 100000"}, {"pod/a:b/cpu.max", "400000 100000"}}),
            2);
}

TEST(QuotaTest, Version1) {
  const char* list = "5:cpuset:/other\n4:cpu,cpuacct:/docker/id\n0::/";
  EXPECT_EQ(QuotaWith(list, {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100"}}), 0);
  // A container sees its own group at the top.
  EXPECT_EQ(QuotaWith(list, {{"cpu/cpu.cfs_quota_us", "400"}, {"cpu/cpu.cfs_period_us", "100"}}),
            4);
  EXPECT_EQ(
      QuotaWith(list, {{"cpu/other/cpu.cfs_quota_us", "1"}, {"cpu/other/cpu.cfs_period_us", "1"}}),
      0);
}

}  // namespace
}  // namespace twincv::test
