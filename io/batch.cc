#include "io/batch.h"

#include <algorithm>
#include <string>

#include "common/guard.h"
#include "cv/io_support.h"

namespace twincv {
namespace io {

void Batch::Restart() {
  for (File& file : files) {
    file.status = file.header_status;
    file.decoder = nullptr;
  }
}

Status Batch::FirstError() const {
  for (const File& file : files) {
    if (file.status.ok() || options.skip_bad_files) continue;
    return {StatusCode::kUnreadableFile, "images[" + std::to_string(IndexOf(&file)) + "]" +
                                             (file.name.empty() ? "" : ", " + file.name) + ": " +
                                             file.status.message()};
  }
  return {};
}

Batch::Shares Batch::Share(Context& device) {
  Shares shares;
  for (File& file : files) {
    if (file.codec == nullptr || !file.status.ok()) continue;
    if (options.hardware && file.sampling && shares.hardware == nullptr)
      shares.hardware = HardwareDecoder::For(device);
    (shares.hardware != nullptr && shares.hardware->Takes(file) ? shares.on_gpu : shares.on_cpu)
        .push_back(&file);
  }
  return shares;
}

Status ForEachFile(Context& host, Span<File* const> files,
                   const std::function<Status(File&, Context&)>& function) {
  if (files.size() == 1) return function(*files[0], host);
  std::vector<Status> results(files.size());
  Status status = io_support::ForEachIndex(host, std::ssize(files), [&](int64_t index) {
    thread_local Context own = Context::Cpu(1);
    // The reference has one thread.
    Context& context = host.backend() == BackendKind::kCpu ? own : host;
    results[index] = internal::Guard([&] { return function(*files[index], context); });
  });
  const auto failed = std::ranges::find_if_not(results, &Status::ok);
  return failed != results.end() ? *failed : status;
}

namespace {

Status Invalid(const std::string& message) { return {StatusCode::kInvalidArgument, message}; }

Status CheckOptions(const ReadOptions& options) {
  if (options.reader != ImageReader::kPillow && options.reader != ImageReader::kOpenCv)
    return Invalid("reader is invalid; expected kPillow or kOpenCv");
  if (options.max_pixels < 1 || options.max_pixels > kMaxFilePixels)
    return Invalid("max_pixels is " + std::to_string(options.max_pixels) + "; expected 1 to " +
                   std::to_string(kMaxFilePixels));
  if (!options.background) return {};
  uint8_t pixels[7] = {};
  Context reference = Context::Reference();
  return ConvertColor(reference, ImageView::Dense(pixels, {1, 1}, PixelFormat::kRgba),
                      MutableImageView::Dense(pixels + 4, {1, 1}, PixelFormat::kRgb),
                      {.background = options.background});
}

}  // namespace
}  // namespace io

struct ImageFiles::State : io::Batch {
  template <typename Body>
  static auto Use(ImageFiles& files, const Body& body) {
    return internal::Guard([&]() -> decltype(body(*files.state_)) {
      if (files.state_ == nullptr)
        return io::Invalid("the files are empty; expected those of an Open that succeeded");
      files.state_->Restart();
      return body(*files.state_);
    });
  }
};

ImageFiles::ImageFiles() = default;
ImageFiles::ImageFiles(ImageFiles&&) noexcept = default;
ImageFiles& ImageFiles::operator=(ImageFiles&&) noexcept = default;
ImageFiles::~ImageFiles() = default;

Result<ImageFiles> ImageFiles::Open(Context& host, Span<const ImageSource> sources,
                                    const ReadOptions& options) {
  return internal::Guard([&]() -> Result<ImageFiles> {
    if (Status status = io::CheckOptions(options); !status.ok()) return status;
    if (sources.size() > kMaxBatch)
      return io::Invalid("sources counts " + std::to_string(sources.size()) +
                         " images; expected at most 2^20");
    ImageFiles opened;
    opened.state_ =
        std::make_unique<State>(State{{options, std::vector<io::File>(sources.size())}});
    Status status = io_support::ForEachIndex(host, std::ssize(sources), [&](int64_t index) {
      opened.state_->files[index].Open(sources[index], options);
    });
    if (!status.ok()) return status;
    return opened;
  });
}

int64_t ImageFiles::count() const { return state_ != nullptr ? std::ssize(state_->files) : 0; }

PixelFormat ImageFiles::format() const {
  return state_ != nullptr && state_->options.reader == ImageReader::kOpenCv ? PixelFormat::kBgr
                                                                             : PixelFormat::kRgb;
}

Size ImageFiles::size(int64_t index) const { return state_->files[index].view.size; }
const Status& ImageFiles::status(int64_t index) const { return state_->files[index].status; }
const char* ImageFiles::decoder(int64_t index) const { return state_->files[index].decoder; }

Status ImageFiles::Read(Context& host, Context& device, const MutableImageBatch& destinations) {
  return State::Use(*this,
                    [&](State& batch) { return io::ReadBatch(batch, host, device, destinations); });
}

Result<TensorShape> ImageFiles::OutputShape(const Preprocess& plan) {
  return State::Use(*this, [&](State& batch) { return io::ShapeOfBatch(batch, plan); });
}

Status ImageFiles::Run(const Preprocess& plan, Context& host, Context& device,
                       const TensorView& tensor, Span<Placement> placements) {
  return State::Use(*this, [&](State& batch) {
    return io::RunBatch(batch, plan, host, device, tensor, placements);
  });
}

}  // namespace twincv
