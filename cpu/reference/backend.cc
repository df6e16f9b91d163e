#include "cpu/reference/backend.h"

#include "cpu/reference/resize.h"

namespace twincv::internal::reference {
namespace {

class ReferenceBackend final : public HostBackend {
 public:
  std::string Description() const override { return "scalar, 1 thread"; }

  Status Reserve() override { return {}; }

  Status Resize(const ResizeCall& call) override {
    for (int64_t i = 0; i < call.count; ++i) {
      ResizeImage(JobAt(call, i), call.interpolation, call.writer);
    }
    return {};
  }
};

}  // namespace

std::unique_ptr<Backend> Open() { return std::make_unique<ReferenceBackend>(); }

}  // namespace twincv::internal::reference
