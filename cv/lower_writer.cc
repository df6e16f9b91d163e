#include <bit>
#include <cmath>

#include "cv/lower.h"

namespace twincv::internal {
namespace {

Status CheckValues(const char* name, const ChannelValues& values, int channels) {
  TWINCV_RETURN_IF_ERROR(CheckValueCount(name, values, channels));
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

// Tries every input.
WriteMethod CheapestMethod(const Writer& writer) {
  bool copies = writer.type == DataType::kU8;
  for (int c = 0; c < writer.channels; ++c) {
    for (int value = 0; value < 256; ++value) {
      const auto x = static_cast<float>(value);
      const float y = Normalize(x, writer.normalizers[c], writer.divides);
      if (!std::isfinite(y) || std::bit_cast<uint32_t>(y) != std::bit_cast<uint32_t>(NormalizeByFma(
                                                                 x, writer.normalizers[c]))) {
        return WriteMethod::kDefinition;
      }
      copies = copies && Saturate<uint8_t>(y) == value;
    }
  }
  return copies ? WriteMethod::kCopy : WriteMethod::kFma;
}

}  // namespace

Status LowerNormalization(const Normalization& normalization, bool for_bytes, Writer& writer) {
  const auto& [before, mean, after] = normalization;
  TWINCV_RETURN_IF_ERROR(CheckScaling("normalization.before", before, writer.channels));
  TWINCV_RETURN_IF_ERROR(CheckValues("normalization.mean", mean, writer.channels));
  TWINCV_RETURN_IF_ERROR(CheckScaling("normalization.after", after, writer.channels));
  writer.divides = {Divides(before), Divides(after)};
  for (int c = 0; c < writer.channels; ++c) {
    writer.normalizers[c] = {MakeScale(before.values[c], Divides(before)), mean[c],
                             MakeScale(after.values[c], Divides(after))};
    writer.normalizes |= before.values[c] != 1 || mean[c] != 0 || after.values[c] != 1;
  }
  if (writer.normalizes)
    writer.method = for_bytes ? CheapestMethod(writer) : WriteMethod::kDefinition;
  return {};
}

Result<Writer> LowerWriter(const PreprocessOptions& options) {
  const PixelFormat format = options.channels;
  if (format != PixelFormat::kRgb && format != PixelFormat::kBgr && format != PixelFormat::kGray) {
    return Invalid("channels is ", format, "; expected rgb, bgr or gray");
  }
  TWINCV_RETURN_IF_ERROR(CheckEnum({"type"}, options.type));
  TWINCV_RETURN_IF_ERROR(CheckEnum({"layout"}, options.layout));
  TWINCV_RETURN_IF_ERROR(CheckEnum({"fill_mode"}, options.fill_mode));
  Writer writer = PlainWriter(Describe(format).channels, options.type, options.layout);
  TWINCV_RETURN_IF_ERROR(CheckValues("fill", options.fill, writer.channels));
  TWINCV_RETURN_IF_ERROR(LowerNormalization(options.normalization, true, writer));
  writer.fill_pads = options.fill_mode == FillMode::kPixel;
  for (int c = 0; c < writer.channels; ++c) {
    const float fill = options.fill[c];
    writer.fill[c] = Saturate<uint8_t>(fill);
    writer.padding[c] =
        writer.fill_pads ? Normalize(fill + 0.0f, writer.normalizers[c], writer.divides) : fill;
  }
  return writer;
}

Status CheckValueCount(const char* name, const ChannelValues& values, int channels) {
  if (values.size() == 1 || values.size() == static_cast<size_t>(channels)) return {};
  return Invalid(name, " has ", values.size(), " values; expected 1",
                 channels > 1 ? Concat(" or ", channels) : "", " for an output of ", channels,
                 channels > 1 ? " channels" : " channel");
}

Status CheckPixel(const char* name, const ChannelValues& values, DataType depth) {
  for (const float value : values) {
    if (!IsFloat(depth) && RoundToDepth(depth, value) != value)
      return Invalid(name, " holds ", value, "; expected a value that a pixel of ", depth,
                     " can have");
  }
  return {};
}

Status CheckFill(const PreprocessOptions& options, DataType depth) {
  return options.fill_mode == FillMode::kPixel ? CheckPixel("fill", options.fill, depth) : Status();
}

}  // namespace twincv::internal
