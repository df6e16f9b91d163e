// Every build of the tests, for any compiler and processor, is held to the release's hashes.

#include "tests/support/backends.h"

namespace twincv::test {
namespace {

TEST(VerifyTest, TheHashesAreTheReleases) {
  const Result<VerifyReport> report = Verify();
  ASSERT_OK(report.status());
  EXPECT_TRUE(report->passed()) << report->Table();
}

}  // namespace
}  // namespace twincv::test
