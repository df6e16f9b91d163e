#include "common/jobs/resize_float64.h"

#include "cv/context_state.h"
#include "twincv/resize.h"

namespace twincv {
namespace internal {
namespace {

Status RunInFloat64(ContextState& state, const ConstTensorView& source,
                    const TensorView& destination, Interpolation interpolation) {
  TWINCV_RETURN_IF_ERROR(CheckEnum({"interpolation"}, interpolation));
  const Library library = Describe(interpolation).library;
  if (library != Library::kPillow12 && library != Library::kPillow13)
    return Invalid("interpolation is ", interpolation, "; expected one of Pillow's");
  const TensorShape& from = source.shape;
  const TensorShape& to = destination.shape;
  TWINCV_RETURN_IF_ERROR(CheckShape("source", from));
  TWINCV_RETURN_IF_ERROR(CheckShape("destination", to));
  if (from.channels != 1 ||
      (from.type != DataType::kU16 && from.type != DataType::kI32 && from.type != DataType::kF32)) {
    return Invalid("source.shape is ", from, "; expected one channel of uint16, int32 or float32");
  }
  TWINCV_RETURN_IF_ERROR(
      CheckShape("destination", to, {from.batch, 1, to.size, from.type, to.layout}));
  if (from.batch == 0) return {};
  const Memory memory = state.backend->memory();
  const Result<CheckedTensor> input = CheckTensor("source", source, memory, false);
  TWINCV_RETURN_IF_ERROR(input.status());
  const Result<CheckedTensor> output = CheckTensor("destination", destination, memory, true);
  TWINCV_RETURN_IF_ERROR(output.status());
  TWINCV_RETURN_IF_ERROR(CheckApart({"source"}, input->region, {"destination"}, output->region));

  Sampler sampler =
      MakeSampler(interpolation, Stretched(Whole(from.size), to.size), DataType::kF32, 1);
  for (Axis* axis : {&sampler.columns, &sampler.rows}) {
    if (axis->sampling == Sampling::kPillowNearest && from.type == DataType::kU16)
      axis->sampling = Sampling::kCentreNearest;
  }
  const Float64Job job = {
      sampler.columns, sampler.rows, FiltersRowsFirst(library, from.size, to.size),
      from.type,       input->first, output->first};
  return state.backend->ResizeInFloat64(
      {from.batch, &job, true, input->image_pitch, output->image_pitch});
}

}  // namespace
}  // namespace internal

Status ResizeInFloat64(Context& context, const ConstTensorView& source,
                       const TensorView& destination, Interpolation interpolation) {
  return internal::ContextState::Enter(context, [&](internal::ContextState& state) {
    return internal::RunInFloat64(state, source, destination, interpolation);
  });
}

}  // namespace twincv
