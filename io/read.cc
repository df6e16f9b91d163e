// From files to their pixels.

#include <mutex>
#include <string>

#include "common/errors.h"
#include "cv/io_support.h"
#include "io/batch.h"

namespace twincv::io {
namespace {

Status CheckDestinations(const Batch& batch, const MutableImageBatch& destinations, Memory memory) {
  if (destinations.size() != std::ssize(batch.files))
    return internal::Invalid("destinations counts ", destinations.size(), " images; expected ",
                             batch.files.size());
  for (const File& file : batch.files) {
    if (!file.status.ok()) continue;
    const int64_t index = batch.IndexOf(&file);
    if (file.codec == nullptr)
      return internal::Invalid("sources[", index, "] is a view; expected a file to read");
    const ImageView image = destinations[index];
    TWINCV_RETURN_IF_ERROR(io_support::CheckView("destinations", index, image, memory));
    if (image.size != file.view.size || image.type != DataType::kU8 ||
        (image.format != PixelFormat::kRgb && image.format != PixelFormat::kBgr)) {
      return internal::Invalid("destinations[", index, "] is ", image.size.width, 'x',
                               image.size.height, ' ', image.format, " of ", image.type,
                               "; expected ", file.view.size.width, 'x', file.view.size.height,
                               " rgb or bgr of uint8");
    }
  }
  return {};
}

}  // namespace

Status ReadBatch(Batch& batch, Context& host, Context& device,
                 const MutableImageBatch& destinations) {
  TWINCV_RETURN_IF_ERROR(device.status());
  TWINCV_RETURN_IF_ERROR(batch.FirstError());
  TWINCV_RETURN_IF_ERROR(CheckDestinations(batch, destinations, device.memory()));
  Batch::Shares shares = batch.Share(device);
  const std::vector<File*>& on_gpu = shares.on_gpu;
  if (!on_gpu.empty()) {
    TWINCV_RETURN_IF_ERROR(
        shares.hardware->Decode(device, on_gpu, [&](size_t first, Span<internal::JpegJob> jobs) {
          for (internal::JpegJob& job : jobs) {
            File& file = *on_gpu[first++];
            file.decoder = kNvJpegName;
            SetTarget(job, file, destinations[batch.IndexOf(&file)]);
          }
          return io_support::ConvertJpegPlanes(device, jobs);
        }));
  }
  for (File* file : on_gpu) {
    if (file->decoder == nullptr) shares.on_cpu.push_back(file);
  }

  std::mutex device_mutex;
  TWINCV_RETURN_IF_ERROR(ForEachFile(host, shares.on_cpu, [&](File& file, Context& context) {
    Pixels pixels = file.Decode(context, batch.options);
    const MutableImageView destination = destinations[batch.IndexOf(&file)];
    if (!file.status.ok()) return Status();
    if (device.memory() == Memory::Host()) return ConvertColor(context, pixels.view(), destination);
    if (pixels.format != destination.format) {
      Pixels converted(pixels.size, destination.format);
      TWINCV_RETURN_IF_ERROR(ConvertColor(context, pixels.view(), converted.view()));
      pixels = std::move(converted);
    }
    const std::scoped_lock lock(device_mutex);
    return Upload(context, device, pixels.view(), destination);
  }));
  return batch.FirstError();
}

}  // namespace twincv::io
