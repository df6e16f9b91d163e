#include "cv/lower_head.h"

#include <cmath>

#include "common/image_check.h"

namespace twincv {
namespace internal {
namespace {

using enum HeadLayout;

constexpr int64_t kMostFinishedRows = 1000;

// A head's shape, read as one layout.
struct Reading {
  Reading(const HeadView& view, HeadLayout as, int32_t num_classes)
      : layout(as),
        rows(view.shape[as == kYolov8 ? 2 : 1]),
        fields(view.shape[as == kYolov8 ? 1 : 2]),
        named(num_classes > 0),
        classes(as == kEndToEnd ? 1
                : named         ? num_classes
                                : fields - FirstClass()),
        extras(fields - FirstClass() - classes) {}

  int64_t FirstClass() const {
    return Head::kFirstScore + (layout == kYolov5 || layout == kEndToEnd ? 1 : 0);
  }

  // An end-to-end head has few rows, and may have mask coefficients or keypoints. One extra value
  // is an oriented box's angle, and 84 or 85 fields are COCO's class scores.
  bool MayHaveUnnamedExtras() const {
    return layout == kEndToEnd && rows <= kMostFinishedRows && fields <= Max<int64_t>(rows, 64) &&
           extras != 1 && fields != 84 && fields != 85;
  }

  // Real heads have far more rows than fields, and end-to-end ones mostly have 300 of 6.
  bool Fits() const {
    if (classes < 1 || extras < 0 || (extras > 0 && !named && !MayHaveUnnamedExtras()))
      return false;
    if (named && extras == 0) return true;
    const bool turned = fields > rows && fields >= 256 && rows > Head::kFirstScore;
    return !turned && !(layout == kYolov5 && rows == 300 && fields == 6);
  }

  HeadLayout layout;
  int64_t rows;
  int64_t fields;
  bool named;
  int64_t classes;
  int64_t extras;
};

std::string LooksLike(const HeadView& view, const DecodeOptions& options) {
  if (view.shape[2] == 6 && view.shape[1] <= kMostFinishedRows && options.layout != kEndToEnd)
    return "; it looks like end_to_end";
  // Those that the classes fill exactly come first. Without their number, it is guessed to be
  // COCO's.
  for (const bool exactly : {true, false}) {
    for (const HeadLayout other : {kYolov8, kYolov5, kYolov8Transposed}) {
      const Reading reading(view, other,
                            exactly && options.num_classes == 0 ? 80 : options.num_classes);
      if (other != options.layout && reading.Fits() && reading.rows >= reading.fields &&
          (!exactly || reading.extras == 0))
        return Concat("; it looks like ", other);
    }
  }
  return "";
}

Status CheckReading(const HeadView& view, const DecodeOptions& options) {
  TWINCV_RETURN_IF_ERROR(CheckEnum({"layout"}, options.layout));
  if (options.num_classes < 0 || options.num_classes > kMaxClasses)
    return Invalid("num_classes is ", options.num_classes, "; expected 1 to ", kMaxClasses,
                   ", or 0 for all of a row's scores");
  const auto shape = [&] {
    return Concat("head has shape [", view.shape[0], ", ", view.shape[1], ", ", view.shape[2], ']');
  };
  for (const int64_t length : view.shape) {
    if (length < 0 || length > kMaxSide)
      return Invalid(shape(), "; expected lengths from 0 to ", kMaxSide);
  }
  const Reading reading(view, options.layout, options.num_classes);
  if (!reading.Fits()) {
    const std::string fields =
        options.layout == kEndToEnd ? "6"
        : reading.named ? Concat(reading.FirstClass(), " + ", reading.classes, " or more")
                        : Concat(reading.FirstClass(), " + classes");
    return Invalid(shape(), "; for ", options.layout, " expected ",
                   options.layout == kYolov8 ? "[B, " + fields + ", N]" : "[B, N, " + fields + ']',
                   LooksLike(view, options),
                   reading.named ? "" : " (if the layout is right, give num_classes)");
  }
  if (reading.classes > kMaxClasses || reading.rows * reading.classes > INT32_MAX) {
    return Invalid(shape(), "; expected at most ", kMaxClasses,
                   " classes, and fewer than 2^31 scores for an image");
  }
  const int32_t group = options.keypoint_values;
  if (group != 0 &&
      ((group != 2 && group != 3) || reading.extras == 0 || reading.extras % group != 0)) {
    return Invalid("keypoint_values is ", group,
                   "; expected 0, or 2 or 3 with a multiple of that in the ", reading.extras,
                   " extra values that num_classes leaves");
  }
  return {};
}

}  // namespace

Status LowerHead(const HeadView& view, const DecodeOptions& options, ContextState& state,
                 Head& head) {
  TWINCV_RETURN_IF_ERROR(CheckReading(view, options));
  if (!IsFloat(view.type))
    return Invalid("head.type is ", view.type, "; expected float32, float16 or bfloat16");
  if (std::isnan(options.score_threshold))
    return Invalid("score_threshold is NaN; expected a number");
  const Reading reading(view, options.layout, options.num_classes);
  head.form = options.layout == kYolov5     ? Head::Form::kObjectness
              : options.layout == kEndToEnd ? Head::Form::kFinished
                                            : Head::Form::kClassScores;
  head.type = view.type;
  head.multi_label = options.multi_label;
  head.rows = static_cast<int32_t>(reading.rows);
  head.classes = static_cast<int32_t>(reading.classes);
  head.extras = static_cast<int32_t>(reading.extras);
  head.threshold = options.score_threshold;
  head.filters = !options.classes.empty();
  TWINCV_RETURN_IF_ERROR(CheckList("classes", options.classes.data(), head.filters));
  const int32_t labels = options.layout == kEndToEnd ? kMaxClasses : head.classes;
  for (const int32_t label : options.classes) {
    if (label < 0 || label >= labels)
      return Invalid("classes holds ", label, "; expected 0 to ", labels - 1);
    head.allowed[label / 32] |= 1u << (label % 32);
  }
  if (view.shape[0] == 0 || head.rows == 0) return {};

  TWINCV_RETURN_IF_ERROR(CheckMemory({"head.memory"}, view.memory, state.backend->memory()));
  const int64_t size = BytesOf(view.type);
  const int64_t line = view.shape[2] * size;
  const int64_t pitch = view.pitches[1] != 0 ? view.pitches[1] : line;
  Region region = {view.data, line, {{view.shape[1], pitch}, {}, {}}};
  if (SpanOverflows(view.shape[1] + 1, pitch, 0))
    return Invalid("head spans 2^63 bytes or more; expected smaller pitches");
  head.image_stride = view.pitches[0] != 0 ? view.pitches[0] : view.shape[1] * std::abs(pitch);
  region.levels[1] = {view.shape[0], head.image_stride};
  TWINCV_RETURN_IF_ERROR(CheckInput({"head"}, region));
  if (view.data == nullptr ||
      (reinterpret_cast<uintptr_t>(view.data) | pitch | head.image_stride) % size != 0) {
    return Invalid("head is at ", view.data, " with pitches of ", head.image_stride, " and ", pitch,
                   "; expected data, and multiples of ", size);
  }
  head.data = static_cast<const uint8_t*>(view.data);
  head.row_stride = options.layout == kYolov8 ? size : pitch;
  head.field_stride = options.layout == kYolov8 ? pitch : size;
  state.regions.push_back({{"head"}, region, false, 0, 0});
  return {};
}

}  // namespace internal

Result<int32_t> ExtraValues(const HeadView& head, const DecodeOptions& options) {
  return internal::Guard([&]() -> Result<int32_t> {
    TWINCV_RETURN_IF_ERROR(internal::CheckReading(head, options));
    return static_cast<int32_t>(
        internal::Reading(head, options.layout, options.num_classes).extras);
  });
}

}  // namespace twincv
