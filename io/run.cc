// From files to a plan's tensor.
//
// A thread that has decoded a file resizes it at once, while it is in the cache, and keeps only the
// result. Once every file is known to be sound, those are padded and normalised into the tensor. So
// memory does not grow with the files' pixels, and a bad file leaves the tensor untouched.

#include <algorithm>

#include "common/errors.h"
#include "cv/io_support.h"
#include "io/batch.h"

namespace twincv::io {
namespace {

using internal::JpegJob;
using io_support::Placed;

// The hardware's planes become about this much RGB at a time.
constexpr int64_t kRgbBytes = int64_t{64} << 20;

// An image that the plan cannot place makes a bad file, or else an error.
Result<std::vector<Placed>> PlaceAll(Batch& batch, const Preprocess& plan) {
  std::vector<Placed> all(batch.files.size(), {{}, {1, 1}});
  for (File& file : batch.files) {
    if (!file.status.ok()) continue;
    const Result<Placed> placed = io_support::Place(plan, file.view.size);
    if (placed.ok()) {
      all[batch.IndexOf(&file)] = *placed;
    } else if (file.codec != nullptr) {
      file.status = {StatusCode::kUnreadableFile, placed.status().message()};
    } else {
      return internal::Invalid("images[", batch.IndexOf(&file), "]: ", placed.status().message());
    }
  }
  TWINCV_RETURN_IF_ERROR(batch.FirstError());
  return all;
}

Result<TensorShape> ShapeFor(const Batch& batch, const Preprocess& plan) {
  std::vector<ImageView> sound;
  for (const File& file : batch.files) {
    if (file.status.ok()) sound.push_back(file.view);
  }
  Result<TensorShape> shape = plan.OutputShape(sound);
  TWINCV_RETURN_IF_ERROR(shape.status());
  shape->batch = std::ssize(batch.files);
  return {*shape, io_support::ReviewSizes(plan, sound)};
}

// Puts an image, as it is, at `corner` of an output.
Geometry Pasted(Rect corner, Size output) {
  return {ExplicitFit{.crop = Rect{-corner.x, -corner.y, output.width, output.height}}};
}

class Runner {
 public:
  Runner(Batch& batch, const Preprocess& plan, std::vector<Placed> placed, Context& host,
         Context& device, const TensorView& tensor)
      : batch_(batch),
        placed_(std::move(placed)),
        host_(host),
        device_(device),
        tensor_(tensor),
        kept_(batch.files.size()),
        geometries_(batch.files.size(), plan.options().geometry) {
    PreprocessOptions options = plan.options();
    options.canvas = tensor.shape.size;
    plan_ = plan.options().canvas ? plan : *Preprocess::Create(options);
    for (const File& file : batch.files) views_.push_back(file.view);
  }

  Status Run() {
    Batch::Shares shares = batch_.Share(device_);
    TWINCV_RETURN_IF_ERROR(DecodeOnCpu(shares.on_cpu));
    // If a view that came with the files is invalid, nothing has been written yet.
    TWINCV_RETURN_IF_ERROR(CheckGivenViews());
    if (!shares.on_gpu.empty()) {
      TWINCV_RETURN_IF_ERROR(
          shares.hardware->Decode(device_, shares.on_gpu, [&](size_t first, Span<JpegJob> jobs) {
            return WritePlanes({&shares.on_gpu[first], jobs.size()}, jobs);
          }));
    }
    std::erase_if(shares.on_gpu, [](const File* file) { return file->decoder != nullptr; });
    TWINCV_RETURN_IF_ERROR(DecodeOnCpu(shares.on_gpu));
    std::vector<File*> rest;
    for (File& file : batch_.files) {
      if (!file.status.ok()) Skip(batch_.IndexOf(&file));
      if (file.decoder != kNvJpegName) rest.push_back(&file);
    }
    return Write(rest).WithWarningsOf(warnings_);
  }

  const Placement& PlacementOf(int64_t index) const { return placed_[index].placement; }

 private:
  Status CheckGivenViews() const {
    for (const File& file : batch_.files) {
      const Memory memory = file.view.memory == Memory::Host() ? Memory::Host() : device_.memory();
      if (file.codec == nullptr && file.status.ok())
        TWINCV_RETURN_IF_ERROR(
            io_support::CheckView("images", batch_.IndexOf(&file), file.view, memory));
    }
    return {};
  }

  Status DecodeOnCpu(Span<File* const> files) {
    TWINCV_RETURN_IF_ERROR(ForEachFile(host_, files, [&](File& file, Context& context) {
      const int64_t index = batch_.IndexOf(&file);
      const auto [first, end] =
          io_support::RowsRead(plan_.options().interpolation, PlacementOf(index));
      kept_[index] = file.Decode(context, batch_.options, first, end);
      if (file.status.ok()) TWINCV_RETURN_IF_ERROR(Shrink(index, context));
      views_[index] = kept_[index].view();
      return Status();
    }));
    return batch_.FirstError();
  }

  // Replaces an image with the content that the plan makes of it, if that is smaller.
  Status Shrink(int64_t index, Context& context) {
    const auto& [source, resized, content] = placed_[index].placement;
    Pixels& pixels = kept_[index];
    const PixelFormat format =
        pixels.format == PixelFormat::kGray || plan_.options().channels == PixelFormat::kGray
            ? PixelFormat::kGray
            : PixelFormat::kRgb;
    const int64_t bytes = ImageBytes(content.size(), format);
    if (plan_.options().resize_on != ResizeOn::kPixels || bytes == 0 ||
        bytes >= ImageBytes(pixels.size, pixels.format))
      return {};
    const Rect crop = {content.x - resized.x, content.y - resized.y, content.width, content.height};
    const Result<Preprocess> resize =
        Preprocess::Create({.geometry = {ExplicitFit{resized.size(), crop}, source},
                            .interpolation = plan_.options().interpolation,
                            .channels = format,
                            .type = DataType::kU8,
                            .layout = Layout::kNhwc});
    Pixels small(content.size(), format);
    TWINCV_RETURN_IF_ERROR(resize->Run(
        context, pixels.view(), {small.data.get(), *resize->OutputShape(pixels.view()), {}}));
    pixels = std::move(small);
    geometries_[index] = Pasted(content, placed_[index].output);
    return {};
  }

  // With a pixel that lies outside the output.
  void Skip(int64_t index) {
    static constexpr uint8_t kPixel[3] = {};
    views_[index] = ImageView::Dense(kPixel, {1, 1}, PixelFormat::kRgb);
    geometries_[index] = Pasted({-1, -1}, {1, 1});
    placed_[index].placement = {};
  }

  Status WritePlanes(Span<File* const> files, Span<JpegJob> jobs) {
    // Rows start at whole words, which both kernels are faster with.
    const auto pitch_of = [](const File* file) {
      return (int64_t{3} * file->view.size.width + 3) / 4 * 4;
    };
    for (size_t first = 0, end = 0; first < files.size(); first = end) {
      int64_t bytes = 0;
      for (; end < files.size(); ++end) {
        const int64_t own = pitch_of(files[end]) * files[end]->view.size.height;
        if (end > first && bytes + own > kRgbBytes) break;
        bytes += own;
      }
      TWINCV_RETURN_IF_ERROR(
          io_support::WithScratch(device_, bytes, [&](uint8_t* memory, CudaStream) {
            for (size_t i = first; i < end; ++i) {
              File& file = *files[i];
              const auto image = MutableImageView::Pitched(memory, pitch_of(&file), file.view.size,
                                                           PixelFormat::kRgb, device_.memory());
              memory += pitch_of(&file) * image.size.height;
              SetTarget(jobs[i], file, image);
              views_[batch_.IndexOf(&file)] = image;
              file.decoder = kNvJpegName;
            }
            TWINCV_RETURN_IF_ERROR(
                io_support::ConvertJpegPlanes(device_, {&jobs[first], end - first}));
            return Write({&files[first], end - first});
          }));
    }
    return {};
  }

  // With a call for each run of neighbouring slots.
  Status Write(Span<File* const> files) {
    for (size_t i = 0, count = 0; i < files.size(); i += count) {
      for (count = 1; i + count < files.size() && files[i + count] == files[i] + count;) ++count;
      const int64_t first = batch_.IndexOf(files[i]);
      TensorView slots = tensor_;
      slots.data = static_cast<uint8_t*>(tensor_.data) + first * tensor_.image_pitch;
      slots.shape.batch = static_cast<int64_t>(count);
      warnings_ =
          plan_
              .Run(host_, device_, Span(&views_[first], count), {&geometries_[first], count}, slots)
              .WithWarningsOf(warnings_);
      TWINCV_RETURN_IF_ERROR(warnings_);
    }
    return {};
  }

  Batch& batch_;
  std::vector<Placed> placed_;
  Context& host_;
  Context& device_;
  const TensorView tensor_;
  Preprocess plan_;
  Status warnings_;
  // For each image: what has been decoded of it, and what is left to do.
  std::vector<Pixels> kept_;
  std::vector<ImageView> views_;
  std::vector<Geometry> geometries_;
};

}  // namespace

Result<TensorShape> ShapeOfBatch(Batch& batch, const Preprocess& plan) {
  TWINCV_RETURN_IF_ERROR(PlaceAll(batch, plan).status());
  const Result<TensorShape> shape = ShapeFor(batch, plan);
  return shape.ok() ? Result(*shape) : shape;  // The warnings are for Run to give.
}

Status RunBatch(Batch& batch, const Preprocess& plan, Context& host, Context& device,
                const TensorView& tensor, Span<Placement> placements) {
  TWINCV_RETURN_IF_ERROR(device.status());
  Result<std::vector<Placed>> placed = PlaceAll(batch, plan);
  TWINCV_RETURN_IF_ERROR(placed.status());
  const Result<TensorShape> shape = ShapeFor(batch, plan);
  TWINCV_RETURN_IF_ERROR(shape.status());
  if (!placements.empty() &&
      (placements.size() != batch.files.size() || placements.data() == nullptr))
    return internal::Invalid("placements has ", placements.size(),
                             " entries; expected none, or one for each of ", batch.files.size(),
                             " images");
  if (batch.files.empty()) return {};
  const Result<TensorView> checked = io_support::CheckTensor(tensor, *shape, device.memory());
  TWINCV_RETURN_IF_ERROR(checked.status());
  Runner runner(batch, plan, *std::move(placed), host, device, *checked);
  Status status = runner.Run().WithWarningsOf(shape.status());
  for (int64_t i = 0; status.ok() && i < std::ssize(placements); ++i)
    placements[i] = runner.PlacementOf(i);
  return status;
}

}  // namespace twincv::io
