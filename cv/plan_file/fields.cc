// Every field here is part of version 1 of the format. One that is added later must be left out of
// a file while it has its default, so that older files keep their checksums.

#include "cv/plan_file/fields.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

#include "common/pixel_format.h"
#include "cv/decimal.h"
#include "cv/lower.h"
#include "cv/processors/config.h"
#include "cv/processors/program.h"

namespace twincv::internal {
namespace {

// All that a file says of a plan.
struct StoredPlan {
  PreprocessOptions options;
  std::optional<std::vector<float>> table;
  std::optional<std::vector<float>> mean_image;
  PixelFormat input_order = PixelFormat::kBgr;
  std::optional<ChannelValues> background;
};

// Each struct that is stored as an object lists its fields once, for reading and for writing.

void List(Stretch& fit, const auto& visit) { visit("size", fit.size); }

void List(Letterbox& fit, const auto& visit) {
  visit("size", fit.size);
  visit("anchor", fit.anchor);
  visit("stride", fit.stride);
  visit("upscale", fit.upscale);
  visit("rounding", fit.rounding);
  visit("stride_margin", fit.stride_margin);
  visit("fixed_height", fit.fixed_height);
}

void List(ShortSideCrop& fit, const auto& visit) {
  visit("short_side", fit.short_side);
  visit("crop", fit.crop);
  visit("rounding", fit.rounding);
  visit("side_rounding", fit.side_rounding);
}

void List(ShortSide& fit, const auto& visit) {
  visit("short_side", fit.short_side);
  visit("max_long_side", fit.max_long_side);
  visit("side_rounding", fit.side_rounding);
}

void List(ExplicitFit& fit, const auto& visit) {
  visit("resized", fit.resized);
  visit("crop", fit.crop);
  visit("padding", fit.padding);
}

void List(Normalization& normalization, const auto& visit) {
  visit("before", normalization.before);
  visit("mean", normalization.mean);
  visit("after", normalization.after);
}

void List(Quantization& quantization, const auto& visit) {
  visit("scale", quantization.scale);
  visit("zero_point", quantization.zero_point);
}

void List(StoredPlan& plan, const auto& visit) {
  PreprocessOptions& options = plan.options;
  visit("input_order", plan.input_order);
  visit("input_dtype", options.input_type);
  visit("background", plan.background);
  visit("source", options.geometry.source);
  visit("fit", options.geometry.fit);
  visit("pad_to_multiple", options.geometry.pad_to_multiple);
  visit("canvas", options.canvas);
  visit("interpolation", options.interpolation);
  visit("resize_on", options.resize_on);
  visit("fill", options.fill);
  visit("fill_mode", options.fill_mode);
  visit("channels", options.channels);
  visit("normalization", options.normalization);
  visit("quantization", options.quantization);
  visit("dtype", options.type);
  visit("layout", options.layout);
  visit("table", plan.table);
  visit("mean_image", plan.mean_image);
}

template <typename T>
concept Listed = requires(T value) { List(value, [](const char*, auto&) {}); };

const std::pair<const char*, Fit> kFits[] = {{"explicit", ExplicitFit()},
                                             {"stretch", Stretch()},
                                             {"letterbox", Letterbox()},
                                             {"short_side_crop", ShortSideCrop()},
                                             {"short_side", ShortSide()}};
static_assert(std::size(kFits) == std::variant_size_v<Fit>);

// Drops the repeats of a list that is the same for every channel.
Span<const float> WithoutRepeats(Span<const float> values, size_t period) {
  for (size_t i = period; i < values.size(); ++i) {
    if (std::bit_cast<uint32_t>(values[i]) != std::bit_cast<uint32_t>(values[i - period]))
      return values;
  }
  return {values.data(), std::min(period, values.size())};
}

// In a struct, the overloads need no order.
struct ToJson {
  static Json Of(bool value) { return value; }
  static Json Of(int32_t value) { return value; }
  static Json Of(Size size) { return {size.width, size.height}; }
  static Json Of(const Rect& rect) { return {rect.x, rect.y, rect.width, rect.height}; }
  static Json Of(const Padding& pad) { return {pad.left, pad.top, pad.right, pad.bottom}; }

  static Json Of(float value) {
    constexpr float kExactIntegers = 1 << 24;
    if (value == std::floor(value) && std::fabs(value) < kExactIntegers &&
        (value != 0 || !std::signbit(value)))
      return static_cast<int32_t>(value);
    const double decimal = ShortestDecimal(value);
    return std::fabs(decimal) <= FLT_MAX && static_cast<float>(decimal) == value ? decimal : value;
  }

  static Json Of(const std::vector<float>& values) {
    Json list = Json::array();
    for (const float value : values) list.push_back(Of(value));
    return list;
  }

  static Json Of(const ChannelValues& values) {
    const std::vector<float> all(values.begin(), values.end());
    return WithoutRepeats(all, 1).size() == 1 ? Of(all[0]) : Of(all);
  }

  static Json Of(const Scaling& scaling) {
    const Json values = Of(scaling.values);
    const bool divides = scaling.operation == Scaling::Operation::kDivide && values != 1;
    return {{divides ? "divide" : "multiply", values}};
  }

  static Json Of(const Fit& fit) {
    Json fields = {{"kind", kFits[fit.index()].first}};
    fields.update(std::visit([](const auto& each) { return Of(each); }, fit));
    return fields;
  }

  template <typename Enum>
    requires std::is_enum_v<Enum>
  static Json Of(Enum value) {
    return Name(value);
  }

  template <typename T>
  static Json Of(const std::optional<T>& value) {
    return value ? Of(*value) : Json();
  }

  template <Listed T>
  static Json Of(T value) {
    Json fields = Json::object();
    List(value, [&](const char* key, const auto& member) { fields[key] = Of(member); });
    return fields;
  }
};

struct FromJson {
  static void Read(const Field& field, bool& value) { value = field.Flag(); }
  static void Read(const Field& field, int32_t& value) { value = field.Int(); }
  static void Read(const Field& field, std::vector<float>& values) { values = field.Floats(); }

  static void Read(const Field& field, float& value) {
    field.Number();
    value = field.Floats()[0];
  }

  static void Read(const Field& field, ChannelValues& values) {
    values = ChannelValues(field.Floats());
  }

  static void Read(const Field& field, Size& size) {
    const std::vector<int32_t> sides = field.Ints(2);
    size = {sides[0], sides[1]};
  }

  template <typename Four>
    requires std::is_same_v<Four, Rect> || std::is_same_v<Four, Padding>
  static void Read(const Field& field, Four& value) {
    const std::vector<int32_t> numbers = field.Ints(4);
    value = {numbers[0], numbers[1], numbers[2], numbers[3]};
  }

  static void Read(const Field& field, Scaling& scaling) {
    field.CheckKeys({"multiply", "divide"});
    if (field.json().size() != 1) field.Reject("either multiply or divide");
    const bool divides = field.json().contains("divide");
    scaling.operation = divides ? Scaling::Operation::kDivide : Scaling::Operation::kMultiply;
    Read(field[divides ? "divide" : "multiply"], scaling.values);
  }

  static void Read(const Field& field, Fit& fit) {
    std::vector<const char*> names;
    for (const auto& [name, kind] : kFits) names.push_back(name);
    const Field kind = field["kind"];
    fit = kFits[RefuseUnless(FindName(kind.name().c_str(), Shown(kind.Text()), names))].second;
    std::visit([&](auto& each) { Read(field, each, {"kind"}); }, fit);
  }

  template <typename Enum>
    requires std::is_enum_v<Enum>
  static void Read(const Field& field, Enum& value) {
    value = field.Named<Enum>();
  }

  template <typename T>
  static void Read(const Field& field, std::optional<T>& value) {
    if (!field.json().is_null()) Read(field, value.emplace());
  }

  template <Listed T>
  static void Read(const Field& field, T& value, std::vector<std::string> keys = {}) {
    List(value, [&](const char* key, auto& /*member*/) { keys.emplace_back(key); });
    field.CheckKeys(keys);
    List(value, [&](const char* key, auto& member) { Read(field[key], member); });
  }
};

std::optional<std::vector<float>> CopyOf(Span<const float> values) {
  if (values.empty()) return std::nullopt;
  return std::vector(values.begin(), values.end());
}

template <typename T>
T About(const Field& field, Result<T> result) {
  if (!result.ok()) Refuse(field.name(), ": ", Shown(result.status().message()));
  return *std::move(result);
}

}  // namespace

Json PlanFields(const PlanFile& file) {
  if (file.input_order != PixelFormat::kBgr && file.input_order != PixelFormat::kRgb)
    Refuse("input_order is ", file.input_order, "; expected bgr or rgb");
  if (file.background) {
    RefuseUnless(CheckValueCount("background", *file.background, 3));
    RefuseUnless(CheckPixel("background", *file.background, DataType::kU8));
  }
  const PreprocessOptions& options = file.preprocess.options();
  return ToJson::Of(StoredPlan{options, CopyOf(WithoutRepeats(options.table, kTableValues)),
                               CopyOf(options.mean_image), file.input_order, file.background});
}

PlanFile ReadPlan(const Field& fields) {
  StoredPlan plan;
  FromJson::Read(fields, plan);
  if (plan.table) plan.options.table = *plan.table;
  if (plan.mean_image) plan.options.mean_image = *plan.mean_image;
  return {.preprocess = About(fields, Preprocess::Create(plan.options)),
          .input_order = plan.input_order,
          .background = plan.background};
}

// Some of transformers' classes treat a setting of a call otherwise than one of the constructor, so
// those of Processor::With are kept apart.
Json ProcessorFields(const Processor& processor) {
  const ProcessorState& state = *ProcessorState::Of(processor);
  const Json settings = ParseJson(JsonOf(*state.initial));
  const Json current = ParseJson(JsonOf(state.settings));
  Json changes = Json::object();
  for (const auto& [key, value] : current.items()) {
    if (value != settings[key]) changes[key] = value;
  }
  const ProcessorOptions& options = state.options;
  return {{"video", options.video},
          {"pipeline", Name(*options.pipeline)},
          {"pillow", options.pillow},
          {"dtype", ToJson::Of(options.type)},
          {"max_bytes", options.max_bytes},
          {"settings", settings},
          {"changes", changes}};
}

Processor ReadProcessor(const Field& fields) {
  fields.CheckKeys({"video", "pipeline", "pillow", "dtype", "max_bytes", "settings", "changes"});
  ProcessorOptions options = {.video = fields["video"].Flag(),
                              .pipeline = fields["pipeline"].Named<Pipeline>(),
                              .pillow = fields["pillow"].Int(),
                              .max_bytes = fields["max_bytes"].Whole(1, int64_t{1} << 53)};
  FromJson::Read(fields["dtype"], options.type);
  const Processor initial =
      About(fields, Processor::FromJson(fields["settings"].json().dump(), options));
  return About(fields["changes"], initial.With(fields["changes"].json().dump()));
}

}  // namespace twincv::internal

namespace twincv {

// Both compare the fields of files, and are false if there is no memory for those.

bool Preprocess::Equals(const Preprocess& other) const {
  if (plan_ == other.plan_ || !plan_ || !other.plan_) return plan_ == other.plan_;
  return *internal::GuardRefusals([&]() -> Result<bool> {
    return internal::PlanFields({*this}) == internal::PlanFields({other});
  });
}

bool Processor::Equals(const Processor& other) const {
  if (state_ == other.state_ || !state_ || !other.state_) return state_ == other.state_;
  return *internal::GuardRefusals([&]() -> Result<bool> {
    return internal::ProcessorFields(*this) == internal::ProcessorFields(other);
  });
}

}  // namespace twincv
