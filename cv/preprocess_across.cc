// Plans on host images with a tensor on a GPU.
//
// Every backend gives the same bytes, and a resize rounds to the image's own type. So the work can
// be split after the resize, and each image crosses the bus in whichever form is smaller.

#include <vector>

#include "cv/plan.h"
#include "cv/sender.h"

namespace twincv::internal {
namespace {

// The device works on a group of images once about this much of them has arrived.
constexpr int64_t kGroupBytes = 8 * kStagingBytes;

// The form in which one image reaches the device.
struct Crossing {
  Crossing(const PreprocessPlan& plan, const PlacedImage& image) : view(image.view) {
    if (view.memory != Memory::Host()) return;
    const Reader reader = plan.ReaderOf(view.format, view.type, view.yuv);
    const PixelFormat format = reader.channels == 1 ? PixelFormat::kGray : plan.options.channels;
    const Size content = image.placement.content.size();
    const int64_t resized_bytes = ImageBytes(content, format, reader.depth);
    bytes = ImageBytes(view.size, view.format, view.type);
    // A long filter costs the host more than a copy, and pays only if it halves the bytes.
    const bool is_cheap = TakesUpToTwoPixels(SamplingOf(plan.options.interpolation)) ||
                          image.placement.resized.size() == image.placement.source.size();
    is_resized = plan.writer.resize_on == ResizeOn::kPixels && resized_bytes > 0 &&
                 resized_bytes * (is_cheap ? 1 : 2) < bytes &&
                 resized_bytes / content.height <= kStagingBytes;
    if (!is_resized) return;
    bytes = resized_bytes;
    view = {content, format, reader.depth, {}, {}};
  }

  ImageView view;
  int64_t bytes = 0;  // None for an image that is already there.
  bool is_resized = false;
};

// Sends an image to `memory`, and returns what is left for the device to do.
Result<ResizeJob> Cross(const PreprocessPlan& plan, const PlacedImage& image,
                        const Crossing& crossing, uint8_t* memory, Sender& sender) {
  ImageView view = crossing.view;
  Placement placement = image.placement;
  Interpolation interpolation = plan.options.interpolation;
  if (crossing.bytes > 0) {
    MutableImageView sent = MutableImageView::Dense(memory, view.size, view.format, {}, view.type);
    sent.yuv = view.yuv;
    view = sent;
    if (crossing.is_resized) {
      const Reader reader =
          MakeReader(image.view.format, image.view.type, image.view.yuv, view.format);
      TWINCV_RETURN_IF_ERROR(sender.AddResized(MakeSource(image.view), reader, interpolation,
                                               placement, reader.channels, memory));
      placement = {Whole(view.size), placement.content, placement.content};
      interpolation = Interpolation::kNearest;
    } else {
      TWINCV_RETURN_IF_ERROR(sender.AddImage(image.view, sent));
    }
  }
  const Reader reader = plan.ReaderOf(view.format, view.type, view.yuv);
  return ResizeJob{MakeImageJob(MakeSource(view), reader, interpolation, placement, image.target),
                   reader};
}

}  // namespace

Status RunAcross(Backend& host, ContextState& device, const PreprocessPlan& plan,
                 Span<const PlacedImage> images) {
  TWINCV_RETURN_IF_ERROR(device.backend->RefuseCapture());
  host.kernel_log().Clear();
  Sender sender(host, *device.backend);
  std::vector<Crossing> group;
  for (size_t first = 0; first < images.size(); first += group.size()) {
    group.clear();
    int64_t bytes = 0;
    for (size_t i = first; i < images.size() && bytes < kGroupBytes; ++i)
      bytes += group.emplace_back(plan, images[i]).bytes;
    TWINCV_RETURN_IF_ERROR(
        device.backend->WithScratch(Max<int64_t>(bytes, 1), [&](uint8_t* memory) {
          device.jobs.clear();
          for (size_t i = 0; i < group.size(); memory += group[i++].bytes) {
            const Result<ResizeJob> job = Cross(plan, images[first + i], group[i], memory, sender);
            TWINCV_RETURN_IF_ERROR(job.status());
            device.jobs.push_back(*job);
          }
          TWINCV_RETURN_IF_ERROR(sender.Flush());
          for (const char* name : host.kernel_log().names()) device.backend->kernel_log().Add(name);
          return device.backend->Resize(
              {plan.writer, {std::ssize(device.jobs), device.jobs.data()}});
        }));
  }
  return {};
}

}  // namespace twincv::internal
