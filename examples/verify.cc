// Checks that every backend of this machine gives the release's bytes, as a service might at start.

#include <twincv/twincv.h>

#include <cstdio>

int main() {
  const twincv::Result<twincv::VerifyReport> report = twincv::Verify();
  std::puts((report.ok() ? report->Table() : report.status().message()).c_str());
  return report->passed() ? 0 : 1;
}
