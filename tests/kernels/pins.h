// Calls that users make, and the kernels that each must get. They run on backends that only choose,
// so every pin is checked on every machine.

#ifndef TWINCV_TESTS_KERNELS_PINS_H_
#define TWINCV_TESTS_KERNELS_PINS_H_

#include <functional>
#include <string>
#include <vector>

#include "common/backend.h"
#include "tests/support/backends.h"

namespace twincv::test {

// Claims a GPU's memory, which validation never reads, and does no work.
class DryBackend : public internal::Backend {
 public:
  Memory memory() const final { return Memory::Cuda(); }
  std::string Description() const final { return "dry"; }
  Status Reserve(const internal::Reservation& /*most*/) final { return {}; }
  Result<std::shared_ptr<void>> Allocate(size_t bytes) final;
  Status Copy(void* /*destination*/, const void* /*source*/, size_t /*bytes*/) final { return {}; }
  Status Restore(const internal::Jobs<internal::RestoreJob>& /*jobs*/) override { return {}; }
  Status MakeMasks(Span<const internal::InstanceJob> /*jobs*/) override { return {}; }
  Status FitMatrices(const internal::FitCall& /*call*/) override { return {}; }
  Status ConvertJpegPlanes(Span<const internal::JpegJob> /*jobs*/) final { return {}; }
  Status WithScratch(size_t bytes, const internal::MemoryUser& use) final {
    return use(static_cast<uint8_t*>(Allocate(bytes)->get()));
  }
  Status WithStaging(const internal::MemoryUser& /*use*/) final { return {}; }
  Status QueueCopy(const internal::StagedRows& /*rows*/) final { return {}; }
  Status Synchronize() final { return {}; }
  Status Hold(const std::shared_ptr<void>& /*owner*/) final { return {}; }
};

struct Pin {
  const char* what;
  std::function<Status(Context&)> call;
  // The kernels' names without their first folder, separated by spaces. Null where the backend
  // never sees such a call.
  const char* avx2;
  const char* avx512;
  const char* cuda;
};

std::vector<Pin> Pins();

// Checks each pin, and that every row of the backend has one, but for a row that is `shadowed`
// by its twin for newer instructions.
void ExpectPins(std::unique_ptr<internal::Backend> backend, const char* Pin::* column,
                const char* shadowed = "");

}  // namespace twincv::test

#endif  // TWINCV_TESTS_KERNELS_PINS_H_
