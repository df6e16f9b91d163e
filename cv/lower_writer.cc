#include <bit>
#include <cmath>

#include "cv/lower.h"

namespace twincv::internal {
namespace {

Status CheckValues(const char* name, const ChannelValues& values, int channels) {
  if (values.size() != 1 && values.size() != static_cast<size_t>(channels)) {
    return Invalid(name, " has ", values.size(), " values; expected 1", channels > 1 ? " or 3" : "",
                   " for an output of ", channels, channels > 1 ? " channels" : " channel");
  }
  for (const float value : values) {
    if (!std::isfinite(value)) return Invalid(name, " holds ", value, "; expected finite values");
  }
  return {};
}

bool Divides(const Scaling& scaling) { return scaling.operation == Scaling::Operation::kDivide; }

Status CheckScaling(const char* name, const Scaling& scaling, int channels) {
  if (!Divides(scaling) && scaling.operation != Scaling::Operation::kMultiply) {
    return Invalid(name, ".operation is ", scaling.operation, "; expected kMultiply or kDivide");
  }
  for (const float value : scaling.values) {
    if (Divides(scaling) && value == 0) {
      return Invalid(name, " divides by 0; expected a divisor or deviation other than 0");
    }
  }
  return CheckValues(name, scaling.values, channels);
}

// Tries every input, which also shows that no result is infinite or NaN.
Result<WriteMethod> CheapestMethod(const Writer& writer) {
  bool copies = writer.type == DataType::kU8;
  bool fma_is_exact = true;
  for (int c = 0; c < writer.channels; ++c) {
    for (int value = 0; value < 256; ++value) {
      const auto x = static_cast<float>(value);
      const float y = Normalize(x, writer.normalizers[c], writer.divides);
      if (!std::isfinite(y)) {
        return Invalid("normalization takes ", value, " to ", y, " in channel ", c,
                       "; expected results that float32 can hold");
      }
      copies = copies && Saturate<uint8_t>(y) == value;
      fma_is_exact =
          fma_is_exact && std::bit_cast<uint32_t>(y) ==
                              std::bit_cast<uint32_t>(NormalizeByFma(x, writer.normalizers[c]));
    }
  }
  if (copies) return WriteMethod::kCopy;
  return fma_is_exact ? WriteMethod::kFma : WriteMethod::kDefinition;
}

}  // namespace

Result<Writer> LowerWriter(const PreprocessOptions& options) {
  const PixelFormat format = options.channels;
  if (format != PixelFormat::kRgb && format != PixelFormat::kBgr && format != PixelFormat::kGray) {
    return Invalid("channels is ", format, "; expected rgb, bgr or gray");
  }
  if (!IsOutputType(options.type)) {
    return Invalid("type is ", options.type, "; expected uint8, float16, bfloat16 or float32");
  }
  TWINCV_RETURN_IF_ERROR(CheckEnum({"layout"}, options.layout));
  Writer writer = PlainWriter(format);
  const auto& [before, mean, after] = options.normalization;
  TWINCV_RETURN_IF_ERROR(CheckValues("fill", options.fill, writer.channels));
  TWINCV_RETURN_IF_ERROR(CheckScaling("normalization.before", before, writer.channels));
  TWINCV_RETURN_IF_ERROR(CheckValues("normalization.mean", mean, writer.channels));
  TWINCV_RETURN_IF_ERROR(CheckScaling("normalization.after", after, writer.channels));

  writer.type = options.type;
  writer.planar |= options.layout == Layout::kNchw;
  writer.divides = {Divides(before), Divides(after)};
  for (int c = 0; c < writer.channels; ++c) {
    const float fill = options.fill[c];
    writer.fill[c] = Saturate<uint8_t>(fill);
    if (static_cast<float>(writer.fill[c]) != fill) {
      return Invalid("fill holds ", fill, "; expected whole numbers from 0 to 255");
    }
    writer.normalizers[c] = {MakeScale(before.values[c], Divides(before)), mean[c],
                             MakeScale(after.values[c], Divides(after))};
  }
  const Result<WriteMethod> method = CheapestMethod(writer);
  TWINCV_RETURN_IF_ERROR(method.status());
  writer.method = *method;
  return writer;
}

}  // namespace twincv::internal
