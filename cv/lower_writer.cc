#include <algorithm>
#include <bit>
#include <cmath>

#include "common/math/sampler.h"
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

bool HasTable(const PreprocessOptions& options) {
  return !options.table.empty() || options.quantization;
}

Status CheckTableOptions(const PreprocessOptions& options, const Writer& writer) {
  const auto given = static_cast<int64_t>(options.table.size());
  if (given > 0) {
    if ((given != kTableValues && given != int64_t{kTableValues} * writer.channels) ||
        options.table.data() == nullptr)
      return Invalid("table has ", given, " values; expected 256, or 256 for each of ",
                     writer.channels, " channels");
    if (writer.normalizes)
      return Invalid("both a table and a normalization are given; expected one of them");
    if (!std::ranges::all_of(options.table, [](float value) { return std::isfinite(value); }))
      return Invalid("table holds an infinity or NaN; expected finite values");
  }
  if (options.resize_on != ResizeOn::kPixels)
    return Invalid("resize_on is ", options.resize_on,
                   "; expected pixels for a table or a quantization");
  if (!options.quantization) return {};
  if (IsFloat(options.type))
    return Invalid("type is ", options.type, "; expected integers for a quantization");
  const float scale = options.quantization->scale;
  if (std::isnormal(scale) && scale > 0) return {};
  return Invalid("quantization.scale is ", scale, "; expected a finite number above 0");
}

// The normalisation and a quantisation as one multiplication and one subtraction. It differs from
// them only near a tie.
Normalization Folded(const Writer& writer, const Quantization& quantization) {
  std::vector<float> factors;
  std::vector<float> offsets;
  for (int c = 0; c < writer.channels; ++c) {
    const auto& [before, mean, after] = writer.normalizers[c];
    const double gain = double{after.high} / quantization.scale;
    factors.push_back(static_cast<float>(before.high * gain));
    offsets.push_back(static_cast<float>(mean * gain - quantization.zero_point));
  }
  return {Scaling::Multiply(ChannelValues(factors)), ChannelValues(offsets)};
}

// Where a normalisation has the table's results, the writer gets that, which kernels are faster
// with.
Status LowerTable(const PreprocessOptions& options, std::vector<float>& table, Writer& writer) {
  TWINCV_RETURN_IF_ERROR(CheckTableOptions(options, writer));
  const std::optional<Quantization>& quantization = options.quantization;
  constexpr float kLargest = TypeTraits<float>::kHighest;
  table.resize(size_t{kTableValues} * writer.channels);
  for (size_t i = 0; i < table.size(); ++i) {
    const float value = options.table.empty()
                            ? Normalize(static_cast<float>(i % kTableValues),
                                        writer.normalizers[i / kTableValues], writer.divides)
                            : options.table[i % options.table.size()];
    table[i] = quantization ? Clamp(Quantize(value, quantization->scale, quantization->zero_point),
                                    -kLargest, kLargest)
                            : value;
  }
  if (!quantization || !TryNormalization(Folded(writer, *quantization), table, writer))
    SetTable(table, writer);
  return {};
}

}  // namespace

bool TryNormalization(const Normalization& normalization, Span<const float> table, Writer& writer) {
  Writer tried =
      PlainWriter(writer.channels, writer.type, writer.planar ? Layout::kNchw : Layout::kNhwc);
  if (!LowerNormalization(normalization, true, tried).ok()) return false;
  for (size_t i = 0; i < table.size(); ++i) {
    const float value = Normalize(static_cast<float>(i % kTableValues),
                                  tried.normalizers[i / kTableValues], tried.divides);
    if (std::bit_cast<uint32_t>(RoundToDepth(writer.type, value)) !=
        std::bit_cast<uint32_t>(RoundToDepth(writer.type, table[i])))
      return false;
  }
  writer = tried;
  return true;
}

void SetTable(Span<const float> table, Writer& writer) {
  writer.table = table.data();
  writer.normalizes = true;
  writer.method = WriteMethod::kDefinition;
}

void SetFill(const ChannelValues& fill, FillMode mode, Writer& writer) {
  writer.fill_pads = mode == FillMode::kPixel;
  for (int c = 0; c < writer.channels; ++c) {
    writer.fill[c] = Saturate<uint8_t>(fill[c]);
    const float pixel =
        writer.table != nullptr ? static_cast<float>(writer.fill[c]) : fill[c] + 0.0f;
    writer.padding[c] =
        writer.fill_pads ? writer.ValueOf(pixel, c, writer.normalizers[c]) : fill[c];
  }
}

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

Result<Writer> LowerWriter(const PreprocessOptions& options, std::vector<float>& table) {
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
  TWINCV_RETURN_IF_ERROR(CheckEnum({"resize_on"}, options.resize_on));
  if (options.resize_on != ResizeOn::kPixels &&
      Describe(options.interpolation).library != Library::kTorchInFloats)
    return Invalid("resize_on is ", options.resize_on,
                   "; expected pixels, unless the interpolation is one of torch_float");
  writer.resize_on = options.resize_on;
  if (HasTable(options)) TWINCV_RETURN_IF_ERROR(LowerTable(options, table, writer));
  SetFill(options.fill, options.fill_mode, writer);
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

Status CheckDepth(const PreprocessOptions& options, DataType depth) {
  if ((HasTable(options) || !options.mean_image.empty()) && depth != DataType::kU8)
    return Invalid("an image's type is ", depth,
                   "; expected uint8 for a table, a quantization or a mean_image");
  return options.fill_mode == FillMode::kPixel ? CheckPixel("fill", options.fill, depth) : Status();
}

}  // namespace twincv::internal
