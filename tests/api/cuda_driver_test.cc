// What needs an old driver or a second GPU, with stand-ins for both.

#include <string>
#include <thread>

#include "cuda/driver.h"
#include "tests/support/backends.h"

namespace twincv::test {
namespace {

using internal::cuda::CheckDriverVersion;
using internal::cuda::Driver;
using internal::cuda::InPrimaryContext;

TEST(DriverTest, OneThatIsTooOldIsNamed) {
  EXPECT_EQ(CheckDriverVersion(12000, 12080).message(),
            "the NVIDIA driver supports CUDA 12.0; this build needs CUDA 12.1");
  EXPECT_EQ(CheckDriverVersion(12080, 13000).code(), StatusCode::kUnavailable);
  EXPECT_EQ(CheckDriverVersion(0, 12010).message(), "no NVIDIA driver is installed");
  EXPECT_OK(CheckDriverVersion(12010, 12080));
  EXPECT_OK(CheckDriverVersion(13000, 12010));
}

TEST(DriverTest, WorkOnASecondGpuTouchesOnlyThatOne) {
  static std::string calls;
  calls.clear();
  static constexpr auto kLog = [](const std::string& call) {
    calls += call + "; ";
    return CUDA_SUCCESS;
  };
  Driver driver = {};
  driver.device = [](CUdevice* device, int ordinal) {
    *device = ordinal;
    return CUDA_SUCCESS;
  };
  driver.retain_primary = [](CUcontext*, CUdevice device) {
    return kLog("retain " + std::to_string(device));
  };
  driver.release_primary = [](CUdevice device) {
    return kLog("release " + std::to_string(device));
  };
  driver.push = [](CUcontext) { return kLog("push"); };
  driver.pop = [](CUcontext*) { return kLog("pop"); };
  const auto work = [] {
    kLog("work");
    return cudaErrorLaunchFailure;
  };
  EXPECT_EQ(InPrimaryContext(driver, 1, work), cudaErrorLaunchFailure);
  EXPECT_EQ(calls, "retain 1; push; work; pop; release 1; ");
}

class CudaDriverTest : public DeviceTest {
 protected:
  void SetUp() override { Use(Context::Cuda()); }
};

// The way that a call takes to another GPU, on the one that there is.
TEST_F(CudaDriverTest, AThreadWithoutAContextIsLeftWithoutOne) {
  const Driver& driver = internal::cuda::GetDriver();
  uint8_t* byte = device().Upload({1});
  std::thread([&] {
    const auto work = [&] {
      const cudaError_t error = cudaMemset(byte, 7, 1);
      return error != cudaSuccess ? error : cudaDeviceSynchronize();
    };
    EXPECT_EQ(InPrimaryContext(driver, 0, work), cudaSuccess);
    unsigned long long id = 0;
    EXPECT_EQ(driver.context_id(nullptr, &id), CUDA_ERROR_INVALID_CONTEXT);
  }).join();
  EXPECT_EQ(device().Download(byte, 1), Bytes{7});
}

}  // namespace
}  // namespace twincv::test
