// The image and video processors of Hugging Face's transformers, byte for byte.
//
// A Processor holds a model's settings. Measure turns the sizes of some images into a FeatureBatch,
// which says what the processor returns for them and then writes it. docs/processors.md lists the
// processors and their keys.

#ifndef TWINCV_PROCESSOR_H_
#define TWINCV_PROCESSOR_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "twincv/context.h"
#include "twincv/image.h"
#include "twincv/status.h"
#include "twincv/types.h"

namespace twincv {
namespace internal {
struct ProcessorState;
struct Program;
}  // namespace internal

enum class FeatureType : uint8_t { kBool, kU8, kI32, kI64, kF16, kBF16, kF32, kF64 };

// NumPy's name, such as "int64", and the bytes of a value.
const char* Name(FeatureType type);
int SizeOf(FeatureType type);

// How transformers returns a feature.
enum class FeatureForm : uint8_t {
  kArray,
  kArrays,          // A list of arrays, which return_tensors stacks.
  kSeparateArrays,  // A list of arrays that stays one.
  kJoinedArrays,    // One that return_tensors concatenates.
  kNumber,          // A Python number, which return_tensors makes an array.
  kNumbers,         // A list of numbers or of lists of them, which return_tensors makes an array.
  kSeparateNumbers  // Such a list that stays one.
};

// One key of a processor's result.
struct Feature {
  std::string key;  // Such as "pixel_values" or "image_grid_thw".
  FeatureType type = FeatureType::kF32;
  FeatureForm form = FeatureForm::kArray;
  // One shape or, for a list, that of each entry. The entries are dense and follow one another.
  std::vector<std::vector<int64_t>> shapes;
  // Pixels and their masks are written by Run. All else follows from the sizes, and is in `values`.
  bool is_written = false;
  std::vector<double> values;

  int64_t bytes() const;
  std::vector<uint8_t> PackedValues() const;  // `values`, as a dense array of `type`.
  // As one array, as return_tensors makes it of a list. Absent if the entries' shapes do not allow
  // it.
  std::optional<std::vector<int64_t>> StackedShape() const;
};

// What a processor makes of images of given sizes. It is immutable, cheap to copy, and can be run
// any number of times from any thread.
class FeatureBatch {
 public:
  FeatureBatch() = default;  // It has no features, and every run fails.

  Span<const Feature> features() const;

  // `images` have the sizes and the type that were measured, in any pixel format. `outputs` has an
  // entry for each feature: for one that is written, bytes() of the context's memory that are
  // aligned for its type. The others are not looked at.
  Status Run(Context& context, const ImageBatch& images, Span<void* const> outputs) const;
  // The same for images of which any may be in host memory. The contexts are as in twincv/upload.h.
  Status Run(Context& host, Context& device, const ImageBatch& images,
             Span<void* const> outputs) const;

 private:
  friend class Processor;

  std::shared_ptr<const internal::Program> program_;
};

struct ProcessorOptions {
  // Whether to take the model's video processor in place of its image processor.
  bool video = false;
  // By default it is torchvision, as in transformers, unless the processor has only Pillow.
  std::optional<Pipeline> pipeline = std::nullopt;
  int32_t pillow = 12;  // The major version of Pillow whose bytes to give: 12 or 13.
  // kF16, kBF16 or kF32, to which the pixel values are converted as they are written.
  std::optional<DataType> type = std::nullopt;
  // A batch whose results and scratch memory would be more than this is refused.
  int64_t max_bytes = int64_t{8} << 30;
  // transformers blends transparent pixels onto white, as ConvertColor can. So images with alpha
  // are refused, unless this says that it means nothing.
  bool ignore_alpha = false;
};

// What a video's container says about it.
struct VideoInfo {
  int64_t frames = 0;
  std::optional<double> fps = std::nullopt;
  std::optional<double> seconds = std::nullopt;
};

// Immutable, cheap to copy and safe to share between threads. A processor or a setting that twincv
// cannot reproduce is an error that names it.
class Processor {
 public:
  // From the text of a preprocessor_config.json, video_preprocessor_config.json or
  // processor_config.json. Old files do not name their processor: add the "model_type" of
  // config.json.
  static Result<Processor> FromJson(std::string_view json, const ProcessorOptions& options = {});

  Processor() = default;  // Every call on an empty processor fails.

  // With the settings of a JSON object changed, as the arguments of a call do in transformers.
  Result<Processor> With(std::string_view json) const;

  std::string name() const;  // Its class, such as "Qwen2VLImageProcessor".
  Pipeline pipeline() const;
  std::string ToJson() const;  // All its settings, defaults included.
  // Those of the file that the class does not read, in the version that twincv follows.
  Span<const std::string> ignored_settings() const;

  // `groups` counts the images of each sample, as nested lists do in transformers, or the frames of
  // each video. Without it, the images are a flat list, or one video. `type` is theirs: kU8, which
  // also stands for YUV of 10 bits, or kF32. An image that transformers refuses is an error.
  Result<FeatureBatch> Measure(Span<const Size> sizes, Span<const int32_t> groups = {},
                               DataType type = DataType::kU8) const;

  // The frames that a video processor takes: all of them, unless it has do_sample_frames.
  Result<std::vector<int64_t>> SampleFrames(const VideoInfo& video) const;

  // Whether they have the same class, settings and options, but for ignore_alpha.
  friend bool operator==(const Processor& a, const Processor& b) { return a.Equals(b); }
  friend bool operator!=(const Processor& a, const Processor& b) { return !a.Equals(b); }

 private:
  friend struct internal::ProcessorState;

  bool Equals(const Processor& other) const;

  std::shared_ptr<const internal::ProcessorState> state_;
};

}  // namespace twincv

#endif  // TWINCV_PROCESSOR_H_
