// The bytes choose a backend and a call of the public API, which must agree with the reference.

#include <cstdio>
#include <cstdlib>

#include "tests/support/calls.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace twincv::test;  // NOLINT(google-build-using-namespace)
  // They live on, so that one call's cached tables meet the next call.
  static Device reference(twincv::Context::Reference());
  static std::vector<Device> devices = [] {
    std::vector<Device> all;
    for (const BackendSpec& spec : TunedBackends()) {
      if (spec.Open().status().ok()) all.emplace_back(spec.Open());
    }
    return all;
  }();
  Random random({data, size});
  Device& device = devices[random.Between(0, static_cast<int32_t>(devices.size()) - 1)];
  if (const testing::AssertionResult result = AgreeOnAnyCall(random, device, reference); !result) {
    std::fprintf(stderr, "%s: %s\n", device.context().Description().c_str(), result.message());
    std::abort();
  }
  return 0;
}
