// The bytes are a plan file, and then MMDeploy's JSON. What loads must be usable.

#include <twincv/twincv.h>

#include <cstdlib>

namespace twincv {
namespace {

void RequireRefusal(const Status& status) {
  if (!status.ok() && status.code() != StatusCode::kInvalidArgument) std::abort();
}

// A small plan also goes through a file, and must come back equal.
void Use(const PlanFile& file) {
  constexpr int64_t kSmall = 1 << 16;
  const Size sizes[] = {{50, 37}};
  if (file.has_processor()) return RequireRefusal(file.processor.Measure(sizes).status());
  const Result<TensorShape> shape =
      file.preprocess.OutputShape(ImageView{sizes[0], {}, {}, {}, {}});
  RequireRefusal(shape.status());
  if (!shape.ok() || shape->bytes() > kSmall || !file.preprocess.fixed_size() ||
      ImageBytes(file.preprocess.Place(sizes[0])->resized.size(), PixelFormat::kGray) > kSmall)
    return;
  const Result<PlanFile> again = PlanFile::FromJson(*file.ToJson());
  if (!again.ok() || again->preprocess != file.preprocess) std::abort();
}

}  // namespace
}  // namespace twincv

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const twincv::Result<twincv::PlanFile> file = twincv::PlanFile::FromJson({data, size});
  twincv::RequireRefusal(file.status());
  if (file.ok()) twincv::Use(*file);
  const twincv::Result<twincv::Preprocess> plan = twincv::presets::MmDeploy({data, size});
  twincv::RequireRefusal(plan.status());
  if (plan.ok()) twincv::Use({*plan});
  return 0;
}
