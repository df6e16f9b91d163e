#include "cv/lower_head.h"

#include <cmath>

#include "common/image_check.h"

namespace twincv {
namespace internal {
namespace {

using enum HeadLayout;

constexpr int64_t kMostFinishedRows = 1000;

bool IsFinished(HeadLayout layout) { return layout == kEndToEnd || layout == kEndToEndObb; }

// A head's shape, read as one layout.
struct Reading {
  Reading(const HeadView& view, HeadLayout as, int32_t num_classes)
      : layout(as),
        rows(view.shape[HasRowsLast(as) ? 2 : 1]),
        fields(view.shape[HasRowsLast(as) ? 1 : 2]),
        named(num_classes > 0),
        classes(IsFinished(as) ? 1
                : named        ? num_classes
                               : fields - OtherFields()),
        extras(fields - OtherFields() - classes) {}

  int32_t FirstClass() const {
    if (HasQueries(layout)) return 0;
    return Head::kFirstScore + (layout == kYolov5 || IsFinished(layout) ? 1 : 0);
  }

  // Those before the classes, and any angle or logit for no object.
  int32_t OtherFields() const {
    return FirstClass() + (HasRotatedBoxes(layout) || layout == kDetr ? 1 : 0);
  }

  // An end-to-end head has few rows, and may have mask coefficients or keypoints. One extra value
  // is an oriented box's angle, and 84 or 85 fields are COCO's class scores.
  bool MayHaveUnnamedExtras() const {
    return layout == kEndToEnd && rows <= kMostFinishedRows && fields <= Max<int64_t>(rows, 64) &&
           extras != 1 && fields != 84 && fields != 85;
  }

  // Real heads have far more rows than fields, and end-to-end ones mostly have 300 of 6 or 7.
  bool Fits() const {
    if (HasQueries(layout)) return classes >= 1 && extras == 0;
    if (classes < 1 || extras < 0 || (extras > 0 && !named && !MayHaveUnnamedExtras()))
      return false;
    if (named && extras == 0) return true;
    const bool turned = fields > rows && fields >= 256 && rows > Head::kFirstScore;
    const bool is_finished = layout == kYolov8Obb && rows == 7 && fields == 300;
    return !turned && !is_finished && !(layout == kYolov5 && rows == 300 && fields == 6) &&
           !(layout == kYolov8Obb && fields == 84 && !named);
  }

  std::string Expected() const {
    const std::string own = named ? Concat(classes) : "classes";
    if (HasQueries(layout)) return Concat("[B, N, ", own, layout == kDetr ? " + 1]" : "]");
    const std::string all = IsFinished(layout)
                                ? Concat(OtherFields() + 1)
                                : Concat(OtherFields(), " + ", own, named ? " or more" : "");
    return HasRowsLast(layout) ? "[B, " + all + ", N]" : "[B, N, " + all + ']';
  }

  HeadLayout layout;
  int64_t rows;
  int64_t fields;
  bool named;
  int64_t classes;
  int64_t extras;
};

std::string LooksLike(const HeadView& view, const DecodeOptions& options) {
  for (const HeadLayout other : {kEndToEnd, kEndToEndObb}) {
    const Reading reading(view, other, 0);
    if (other != options.layout && reading.extras == 0 && reading.rows <= kMostFinishedRows)
      return Concat("; it looks like ", other);
  }
  // Those that the classes fill exactly come first. Without their number, it is guessed to be
  // COCO's, or for rotated boxes DOTA's.
  for (const bool exactly : {true, false}) {
    for (const HeadLayout other : {kYolov8, kYolov5, kYolov8Transposed, kYolov8Obb}) {
      const int32_t usual = other == kYolov8Obb ? 15 : 80;
      const Reading reading(view, other,
                            exactly && options.num_classes == 0 ? usual : options.num_classes);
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
  const bool has_boxes = view.boxes != nullptr;
  if (has_boxes && !HasQueries(options.layout))
    return Invalid(shape(), " and boxes of its own; for ", options.layout,
                   " expected one tensor; it looks like detr or detr_sigmoid");
  if (!has_boxes && HasQueries(options.layout) && view.shape[0] * view.shape[1] > 0)
    return Invalid(shape(), " and no boxes; for ", options.layout, " expected logits and boxes",
                   LooksLike(view, options));
  const Reading reading(view, options.layout, options.num_classes);
  if (!reading.Fits()) {
    return Invalid(shape(), "; for ", options.layout, " expected ", reading.Expected(),
                   has_boxes ? "" : LooksLike(view, options),
                   reading.named || has_boxes ? "" : " (if the layout is right, give num_classes)");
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

// The highest logit whose sigmoid is not above the threshold. Keys have the order of the floats.
float LogitThreshold(float threshold) {
  Key first = KeyOf(INFINITY, 0) >> 32;
  Key last = KeyOf(-INFINITY, 0) >> 32;
  while (first < last) {
    const Key middle = (first + last) / 2;
    if (Sigmoid(ScoreOf(middle << 32)) > threshold) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  return ScoreOf(first << 32);
}

Status LowerQueryBoxes(const HeadView& view, ContextState& state, Head& head) {
  if (!IsFloat(view.box_type) ||
      reinterpret_cast<uintptr_t>(view.boxes) % BytesOf(view.box_type) != 0)
    return Invalid("head.boxes is ", view.box_type, " at ", view.boxes,
                   "; expected aligned float32, float16 or bfloat16");
  head.query_boxes = static_cast<const uint8_t*>(view.boxes);
  head.query_type = view.box_type;
  const int64_t bytes = view.shape[0] * head.rows * 4 * BytesOf(view.box_type);
  state.regions.push_back({{"head.boxes"}, {view.boxes, bytes, {}}, false, 0, 0});
  return {};
}

}  // namespace

bool NeedsNms(HeadLayout layout) { return !IsFinished(layout) && !HasQueries(layout); }

Status LowerHead(const HeadView& view, const DecodeOptions& options, ContextState& state,
                 Head& head) {
  TWINCV_RETURN_IF_ERROR(CheckReading(view, options));
  if (!IsFloat(view.type))
    return Invalid("head.type is ", view.type, "; expected float32, float16 or bfloat16");
  if (std::isnan(options.score_threshold))
    return Invalid("score_threshold is NaN; expected a number");
  const Reading reading(view, options.layout, options.num_classes);
  head.form = options.layout == kYolov5    ? Head::Form::kObjectness
              : IsFinished(options.layout) ? Head::Form::kFinished
              : options.layout == kDetr    ? Head::Form::kSoftmax
                                           : Head::Form::kClassScores;
  head.type = view.type;
  if (options.multi_label && options.layout == kDetr)
    return Invalid(
        "multi_label is set; expected it clear for detr, whose queries have one class each");
  head.has_logits = options.layout == kDetrSigmoid;
  head.multi_label = options.multi_label || head.has_logits;
  head.is_rotated = HasRotatedBoxes(options.layout);
  head.rows = static_cast<int32_t>(reading.rows);
  head.classes = static_cast<int32_t>(reading.classes);
  head.extras = static_cast<int32_t>(reading.extras);
  head.first_class = reading.FirstClass();
  head.first_extra = head.first_class + head.classes;
  head.threshold =
      head.has_logits ? LogitThreshold(options.score_threshold) : options.score_threshold;
  head.filters = !options.classes.empty();
  TWINCV_RETURN_IF_ERROR(CheckList("classes", options.classes.data(), head.filters));
  const int32_t labels = IsFinished(options.layout) ? kMaxClasses : head.classes;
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
  head.row_stride = HasRowsLast(options.layout) ? size : pitch;
  head.field_stride = HasRowsLast(options.layout) ? pitch : size;
  state.regions.push_back({{"head"}, region, false, 0, 0});
  return HasQueries(options.layout) ? LowerQueryBoxes(view, state, head) : Status();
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
