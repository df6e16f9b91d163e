// The search has three stages. align.cc finds the part of the source that the tensor shows,
// search.cc the resize whose pixels explain it, and normalizations.cc the values that those pixels
// got.

#include "twincv/identify.h"

#include <algorithm>
#include <numeric>

#include "common/image_check.h"
#include "common/jobs/resize.h"
#include "common/math/framing.h"
#include "common/math/write.h"
#include "cv/identify/finding.h"
#include "cv/identify/normalizations.h"
#include "cv/refusal.h"
#include "cv/validate.h"
#include "twincv/color.h"

namespace twincv {
namespace internal::identify {
namespace {

constexpr int64_t kMostPixels = int64_t{1} << 26;
constexpr int32_t kLongestAligned = 1536;
// Where nothing is exact, a plan's own choice stands unless another leaves less than this share of
// its residual.
constexpr double kClearGain = 0.95;
// A pipeline with more residual than this share of the picture's own spread is something else.
constexpr double kMostUnexplained = 0.5;

bool IsYuv(const ImageView& image) { return Describe(image.format).model == ColorModel::kYuv; }

int64_t PixelsOf(Size size) { return int64_t{size.width} * size.height; }

void CheckPixels(const char* name, Size size) {
  RefuseUnless(CheckSize({name}, size));
  if (PixelsOf(size) > kMostPixels) Refuse(name, " is ", size, "; expected at most 2^26 pixels");
}

// The source, and then the same frame with each other encoding.
std::vector<ImageView> EncodingsOf(const ImageView& source) {
  std::vector<ImageView> images = {source};
  if (!IsYuv(source)) return images;
  for (const YuvConverter converter : {YuvConverter::kOpenCv, YuvConverter::kFfmpeg}) {
    for (const YuvRange range : {YuvRange::kLimited, YuvRange::kFull}) {
      for (const YuvMatrix matrix : {YuvMatrix::kBt601, YuvMatrix::kBt709, YuvMatrix::kBt2020}) {
        if (const YuvEncoding other = {matrix, range, converter}; other != source.yuv)
          images.emplace_back(source).yuv = other;
      }
    }
  }
  return images;
}

// An RGB image after it was encoded with one matrix and decoded with another. At twice its size,
// every pixel keeps its own chroma.
std::vector<uint8_t> WithWrongMatrix(Context& context, const ImageView& image,
                                     std::pair<YuvMatrix, YuvMatrix> matrices) {
  const auto resized = [&](const ImageView& from, Size size) {
    const Preprocess plan =
        RefuseUnless(Preprocess::Create({.geometry = {Stretch{size}},
                                         .interpolation = Interpolation::kNearest,
                                         .type = DataType::kU8,
                                         .layout = Layout::kNhwc}));
    std::vector<uint8_t> rgb(ImageBytes(size, PixelFormat::kRgb));
    RefuseUnless(plan.Run(context, from, {rgb.data(), *plan.OutputShape(from), {}}));
    return rgb;
  };
  const Size doubled = {2 * image.size.width, 2 * image.size.height};
  std::vector<uint8_t> yuv(ImageBytes(doubled, PixelFormat::kNv12));
  MutableImageView frame = MutableImageView::Dense(yuv.data(), doubled, PixelFormat::kNv12);
  frame.yuv.matrix = matrices.first;
  RefuseUnless(ConvertColor(
      context, ImageView::Dense(resized(image, doubled).data(), doubled, PixelFormat::kRgb),
      frame));
  frame.yuv.matrix = matrices.second;
  return resized(frame, image.size);
}

class Identifier {
 public:
  Identifier(Context& context, const ConstTensorView& tensor, const IdentifyOptions& options)
      : context_(context),
        shape_(tensor.shape),
        tensor_(Planes::Of(context, tensor)),
        options_(options),
        content_(options.hint ? options.hint->content : tensor_.WithoutBorders()) {
    if (!std::ranges::all_of(tensor_.values, [](float value) { return std::isfinite(value); }))
      Refuse("the tensor holds an infinity or NaN; expected finite values");
  }

  Finding Run(const ImageView& source) {
    Finding finding;
    finding.source = source;
    finding.tensor_size = shape_.size;
    std::vector<ImageView> images = EncodingsOf(source);
    Search search(context_, images, tensor_, content_);
    std::optional<Guess> guess = Find(search, source);
    if (!guess) return finding;
    constexpr int64_t kMostMismatched = kMostPixels / 4;
    if (search.Residual(*guess) >= kExactResidual && !IsYuv(source) && tensor_.channels == 3 &&
        PixelsOf(source.size) <= kMostMismatched &&
        2 * Max(source.size.width, source.size.height) <= kMaxSide) {
      constexpr double kMatrixGain = 0.9;
      for (const auto& matrices : {std::pair(YuvMatrix::kBt709, YuvMatrix::kBt601),
                                   std::pair(YuvMatrix::kBt601, YuvMatrix::kBt709)}) {
        const std::vector<uint8_t> rgb = WithWrongMatrix(context_, source, matrices);
        const ImageView image[] = {ImageView::Dense(rgb.data(), source.size, PixelFormat::kRgb)};
        Search other(context_, image, tensor_, content_);
        if (other.Residual(*guess) >= search.Residual(*guess)) continue;
        const Guess better = other.Descend(*guess);
        if (other.Residual(better) >= kMatrixGain * search.Residual(*guess)) continue;
        finding.mismatch = matrices;
        Finish(other, better, image[0], finding);
        finding.result.is_exact = false;  // The plan does not have that step.
        return finding;
      }
    }
    Finish(search, *guess, images[guess->image], finding);
    return finding;
  }

 private:
  // The plan's guess, if it takes an image of that size.
  std::optional<Guess> GuessOfPlan(const ImageView& source) const {
    if (!options_.plan || !options_.plan->OutputShape(source).ok()) return std::nullopt;
    const PreprocessOptions& options = options_.plan->options();
    Guess guess = Guess::Of(RefuseUnless(options_.plan->Place(source.size)));
    guess.filter = options.interpolation;
    guess.is_rounded = options.resize_on == ResizeOn::kPixels;
    guess.channels = options.channels;
    return guess;
  }

  std::vector<Window> WindowsFor(const ImageView& source) const {
    if (options_.hint) {
      const auto& [part, resized, content] = *options_.hint;
      const auto across = [&](int32_t x) {
        return std::clamp(
            (part.x + (x - resized.x) * 1.0 * part.width / resized.width) / source.size.width, 0.0,
            1.0);
      };
      const auto down = [&](int32_t y) {
        return std::clamp(
            (part.y + (y - resized.y) * 1.0 * part.height / resized.height) / source.size.height,
            0.0, 1.0);
      };
      return {{across(content.x), down(content.y), across(content.x + content.width),
               down(content.y + content.height)}};
    }
    const Size size = {Min(source.size.width, kLongestAligned),
                       Min(source.size.height, kLongestAligned)};
    const Preprocess shrink = RefuseUnless(Preprocess::Create(
        {.geometry = {Stretch{size}}, .interpolation = Interpolation::kPillowBilinear}));
    return Align(Planes::Of(context_, shrink, source), source.size, tensor_, content_);
  }

  std::optional<Guess> Find(Search& search, const ImageView& source) const {
    std::optional<Guess> best;
    const auto is_done = [&](const Guess& guess, double gain = 1) {
      if (search.Residual(guess) < (best ? gain * search.Residual(*best) : INFINITY)) best = guess;
      return best && search.Residual(*best) < kExactResidual;
    };
    const std::optional<Guess> planned = GuessOfPlan(source);
    if (planned && is_done(search.Descend(*planned))) return best;
    for (const Window& window : WindowsFor(source)) {
      std::array<Guess, 2> guesses = search.GuessesFor(window);
      if (options_.hint && options_.hint->source.size() != source.size)
        std::swap(guesses[0], guesses[1]);
      // A crop of the source can mimic one of the resized image, which is the more usual.
      if (is_done(search.DescendWithEachKind(guesses[0]), kClearGain) ||
          is_done(search.DescendWithEachKind(guesses[1]), kClearGain))
        return best;
    }
    if (!best || !planned) return best;
    const double bound = search.Residual(*best) / kClearGain;
    const auto prefer = [&](auto Guess::*... members) {
      Guess guess = *best;
      ((guess.*members = (*planned).*members), ...);
      if (search.Residual(guess) <= bound) best = guess;
    };
    prefer(&Guess::filter, &Guess::is_rounded);
    prefer(&Guess::channels);
    prefer(&Guess::image);
    return best;
  }

  void Finish(Search& search, const Guess& guess, const ImageView& image, Finding& finding) const {
    Identification& result = finding.result;
    const Regression& regression = finding.regression = search.Regress(guess, true);
    if (!(regression.residual < kMostUnexplained * Spread(regression))) return;
    result.is_found = true;
    result.residual = regression.residual;
    result.yuv = image.yuv;
    result.filters = {guess.filter};
    const double residual = search.Residual(guess);
    for (const Guess& other : Search::WithEachFilter(guess)) {
      if (other.filter != guess.filter && other.is_rounded == guess.is_rounded &&
          search.Residual(other) <=
              (residual < kExactResidual ? kExactResidual : residual / kClearGain))
        result.filters.push_back(other.filter);
    }

    const Rect content = ContentOf(search, guess, regression, image);
    PreprocessOptions options = search.OptionsOf(guess, content);
    std::get<ExplicitFit>(options.geometry.fit).padding = {
        content.x, content.y, shape_.size.width - content.x - content.width,
        shape_.size.height - content.y - content.height};
    options.type = shape_.type;
    options.layout = shape_.layout;
    finding.padding = tensor_.PixelOutside(content);
    ChooseValues(options, image, finding);
    result.placement = RefuseUnless(result.plan.Place(image.size));
    if (result.is_exact) result.residual = 0;
  }

  // Of the content, in steps of a pixel.
  double Spread(const Regression& regression) const {
    double variance = 0;
    for (int c = 0; c < tensor_.channels; ++c) {
      double sum = 0, squares = 0;
      for (int32_t y = 0; y < content_.height; ++y) {
        for (int32_t x = 0; x < content_.width; ++x) {
          const double value = tensor_.Row(c, content_.y + y)[content_.x + x];
          sum += value;
          squares += value * value;
        }
      }
      const auto count = static_cast<double>(PixelsOf(content_.size()));
      const double slope = regression.lines[c].slope;
      if (slope != 0) variance += (squares - sum * sum / count) / count / slope / slope;
    }
    return std::sqrt(variance / tensor_.channels);
  }

  // A plain border may be the picture's own. It is if the resized image goes on in that colour.
  Rect ContentOf(Search& search, const Guess& guess, const Regression& regression,
                 const ImageView& image) const {
    const Rect most = Intersect(guess.Resized(), Whole(shape_.size));
    if (most == content_ || options_.hint) return content_;
    const Planes pixels = Planes::Of(
        context_, RefuseUnless(Preprocess::Create(search.OptionsOf(guess, most))), image);
    const auto matches = [&](const Rect& part) {
      double error = 0;
      for (int c = 0; c < tensor_.channels; ++c) {
        const auto [slope, offset] = regression.lines[c];
        for (int32_t y = part.y; y < part.y + part.height; ++y) {
          for (int32_t x = part.x; x < part.x + part.width; ++x)
            error += std::fabs((tensor_.Row(c, y)[x] - offset) / slope -
                               pixels.Row(c, y - most.y)[x - most.x]);
        }
      }
      return error <= (1 + regression.residual) * tensor_.channels *
                          static_cast<double>(PixelsOf(part.size()));
    };
    const auto [x, y, width, height] = content_;
    const int32_t right = most.x + most.width;
    const int32_t bottom = most.y + most.height;
    const int32_t new_x = matches({most.x, y, x - most.x, height}) ? most.x : x;
    const int32_t new_y = matches({x, most.y, width, y - most.y}) ? most.y : y;
    return {new_x, new_y,
            (matches({x + width, y, right - x - width, height}) ? right : x + width) - new_x,
            (matches({x, y + height, width, bottom - y - height}) ? bottom : y + height) - new_y};
  }

  // Tries the plan's values, then normalisations, and last a table.
  void ChooseValues(const PreprocessOptions& resize, const ImageView& image,
                    Finding& finding) const {
    const Regression& regression = finding.regression;
    const bool is_rounded = resize.resize_on == ResizeOn::kPixels;
    const bool is_tabular = is_rounded && regression.residual < kExactResidual;
    std::vector<float> table = is_tabular ? regression.table : std::vector<float>();
    for (float& value : table) {
      // The means are sums of errors from a line, which leaves a trace of rounding.
      if (std::fabs(value) < 1e-9 * std::fabs(regression.lines[0].slope)) value = 0;
    }
    // A line through noisy pixels is off by a part of their noise.
    const double tolerance =
        PrecisionOf(shape_.type, regression.lines) + (regression.residual < kExactResidual ? 0
                                                      : is_rounded ? 0.1 + regression.residual
                                                                   : regression.residual / 4);
    std::vector<PreprocessOptions> choices;
    if (const PreprocessOptions* own = options_.plan ? &options_.plan->options() : nullptr;
        own != nullptr && (own->resize_on == ResizeOn::kPixels) == is_rounded &&
        (own->channels == PixelFormat::kGray) == (tensor_.channels == 1)) {
      PreprocessOptions options = resize;
      options.normalization = own->normalization;
      options.table = own->table;
      options.resize_on = own->resize_on;
      if (!IsFloat(options.type)) options.quantization = own->quantization;
      const Planes own_table = TableOf(context_, options);
      if (IsClose(own_table, regression, 1 + tolerance) || HasAllValues(own_table))
        choices.push_back(options);
    }
    for (const Normalization& normalization :
         NormalizationsFor(regression.lines, table, shape_.type, tolerance)) {
      for (const ResizeOn on :
           {ResizeOn::kPixels, ResizeOn::kScaled, ResizeOn::kFloats, ResizeOn::kNormalized}) {
        if ((on == ResizeOn::kPixels) != is_rounded) continue;
        PreprocessOptions& options = choices.emplace_back(resize);
        options.normalization = normalization;
        options.resize_on = on;
      }
    }
    if (is_rounded) {
      table.resize(regression.table.size(), NAN);
      for (size_t i = 0; i < table.size(); ++i) {
        const auto [slope, offset] = regression.lines[i / kTableValues];
        if (std::isnan(table[i]))
          table[i] = static_cast<float>(
              std::clamp(offset + slope * static_cast<double>(i % kTableValues), -1e38, 1e38));
      }
      choices.emplace_back(resize).table = table;
    }
    if (choices.empty()) choices.push_back(resize);

    Identification& result = finding.result;
    for (PreprocessOptions& options : choices) {
      if (finding.padding) SetPadding(*finding.padding, options);
      const Preprocess plan = RefuseUnless(Preprocess::Create(options));
      result.is_exact = Planes::Of(context_, plan, image) == tensor_;
      if (result.is_exact || &options == choices.data()) result.plan = plan;
      if (result.is_exact || (is_rounded && !is_tabular)) break;
    }
  }

  // Whether a table is within that many steps of the values that the pixels got on average.
  static bool IsClose(const Planes& table, const Regression& regression, double steps) {
    double error = 0, count = 0;
    for (size_t i = 0; i < table.values.size(); ++i) {
      if (std::isnan(regression.table[i])) continue;
      error += std::fabs((table.values[i] - regression.table[i]) /
                         regression.lines[i / kTableValues].slope);
      count += 1;
    }
    return error <= steps * count;
  }

  // Fractions that are all in a table come from it, even where the pixels are not known exactly.
  bool HasAllValues(const Planes& table) const {
    constexpr size_t kFewestValues = 32;
    bool has_fractions = false;
    for (int c = 0; c < table.channels; ++c) {
      const std::vector<float> values = tensor_.DistinctValues(c, content_);
      if (values.size() < kFewestValues ||
          !std::ranges::includes(table.DistinctValues(c, Whole(table.size)), values))
        return false;
      has_fractions |=
          std::ranges::any_of(values, [](float value) { return value != std::floor(value); });
    }
    return has_fractions;
  }

  // As a pixel if some pixel gives that value.
  void SetPadding(const ChannelValues& padding, PreprocessOptions& options) const {
    const Planes table = TableOf(context_, options);
    std::vector<float> pixel;
    for (int c = 0; c < table.channels; ++c) {
      const float* values = table.Row(c, 0);
      const auto index = std::find(values, values + kTableValues, padding[c]) - values;
      if (index < kTableValues) pixel.push_back(static_cast<float>(index));
    }
    const bool is_pixel = std::ssize(pixel) == table.channels;
    options.fill = is_pixel ? ChannelValues(pixel) : padding;
    options.fill_mode = is_pixel ? FillMode::kPixel : FillMode::kOutput;
  }

  Context& context_;
  const TensorShape shape_;
  const Planes tensor_;
  const IdentifyOptions& options_;
  const Rect content_;
};

void CheckSource(const char* name, const ImageView& source) {
  RefuseUnless(CheckView({name}, source, Memory::Host()));
  CheckPixels(name, source.size);
  if (source.type != DataType::kU8 && !IsYuv(source))
    Refuse(name, " is ", source.type, "; expected uint8");
}

void CheckHint(const Placement& hint, Size tensor) {
  for (const Rect& rect : {hint.source, hint.resized, hint.content}) {
    if (!IsValidSize(rect.size()) || Max(std::llabs(rect.x), std::llabs(rect.y)) > kMaxSide)
      Refuse("hint has the rectangle ", rect, "; expected sides and offsets up to ", kMaxSide);
  }
  if (Intersect(hint.content, Whole(tensor)) != hint.content)
    Refuse("hint.content is ", hint.content, "; expected it inside the tensor, which is ", tensor);
}

}  // namespace

Planes TableOf(Context& context, PreprocessOptions options) {
  uint8_t ramp[kTableValues];
  std::iota(std::begin(ramp), std::end(ramp), 0);
  options.geometry = {};
  options.interpolation = Interpolation::kNearest;
  options.resize_on = ResizeOn::kPixels;
  options.fill = {0};
  options.canvas.reset();
  options.mean_image = {};
  return Planes::Of(context, RefuseUnless(Preprocess::Create(options)),
                    ImageView::Dense(ramp, {kTableValues, 1}, PixelFormat::kGray));
}

}  // namespace internal::identify

using namespace internal;  // NOLINT(google-build-using-namespace)
using namespace identify;  // NOLINT(google-build-using-namespace)

Result<Identification> Identify(Context& context, const ImageView& source,
                                const ConstTensorView& tensor, const IdentifyOptions& options) {
  return GuardRefusals([&]() -> Result<Identification> {
    TWINCV_RETURN_IF_ERROR(context.status());
    if (context.memory() != Memory::Host())
      return Invalid("the context's backend is ", context.backend(), "; expected one on the host");
    CheckSource("source", source);
    for (const auto& reading : options.other_readings) CheckSource("a reading", reading.image);
    if (tensor.shape.batch != 1 || (tensor.shape.channels != 1 && tensor.shape.channels != 3))
      return Invalid("the tensor is ", tensor.shape, "; expected one image of 1 or 3 channels");
    CheckPixels("the tensor", tensor.shape.size);
    if (options.hint) CheckHint(*options.hint, tensor.shape.size);
    if (options.plan)
      CheckPixels("the plan's output", RefuseUnless(options.plan->OutputShape(source)).size);

    Identifier identifier(context, tensor, options);
    Finding best = identifier.Run(source);
    for (const auto& [image, description] : options.other_readings) {
      if (best.result.is_exact) break;
      Finding other = identifier.Run(image);
      if (!other.result.is_found ||
          (best.result.is_found && other.result.residual >= kClearGain * best.result.residual))
        continue;
      best = std::move(other);
      best.reading = description;
    }
    if (!best.result.is_found) return Identification();
    best.result.steps = StepsOf(best);
    best.result.is_compared = options.plan.has_value();
    if (options.plan) best.result.differences = DifferencesOf(context, best, *options.plan);
    return best.result;
  });
}

}  // namespace twincv
