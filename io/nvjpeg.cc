#include "io/nvjpeg.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <random>

#include "cv/io_support.h"
#include "io/codecs/jpeg.h"

namespace twincv::io {
namespace {

using internal::JpegJob;

constexpr int kHardwareBackend = 3;
constexpr int kYuvOutput = 1;
constexpr int32_t kLargestSide = 16384;

// The planes of one batch. An H100 has seven engines, and this holds twice as many phone photos.
constexpr int64_t kPlaneBytes = int64_t{256} << 20;
constexpr size_t kMostFiles = 1024;

// Null functions if there is none.
NvJpeg Load() {
  const char* named = std::getenv("TWINCV_NVJPEG");
  void* library = nullptr;
  for (const char* name : {"libnvjpeg.so.13", "libnvjpeg.so.12"}) {
    if (library == nullptr && (named == nullptr || *named != 0))
      library = dlopen(named != nullptr ? named : name, RTLD_NOW | RTLD_LOCAL);
  }
  NvJpeg functions = {};
  bool is_whole = library != nullptr;
  const auto find = [&]<typename Function>(Function& function, const char* name) {
    if (is_whole) function = reinterpret_cast<Function>(dlsym(library, name));
    is_whole = function != nullptr;
  };
  find(functions.create, "nvjpegCreateEx");
  find(functions.create_state, "nvjpegJpegStateCreate");
  find(functions.create_parser, "nvjpegJpegStreamCreate");
  find(functions.parse_header, "nvjpegJpegStreamParseHeader");
  find(functions.find_refusal, "nvjpegDecodeBatchedSupported");
  find(functions.start_batch, "nvjpegDecodeBatchedInitialize");
  find(functions.decode_batch, "nvjpegDecodeBatched");
  return is_whole ? functions : NvJpeg();
}

struct Registry {
  std::mutex mutex;
  std::map<int, std::unique_ptr<HardwareDecoder>> decoders;
};

// Never destroyed, since CUDA may have ended by then.
Registry& GetRegistry() {
  static auto* const registry = new Registry;
  return *registry;
}

// Lays a file's planes out at `memory`, unless that is null, and returns their bytes.
int64_t PlacePlanes(const File& file, const uint8_t* memory, JpegJob& job) {
  constexpr int64_t kAlignment = 256;
  const auto [is_gray, shift_x, shift_y] = file.sampling.value_or(JpegSampling());
  job = {{}, {}, file.stored, shift_x, shift_y, false, {}};
  int64_t bytes = 0;
  for (int p = 0; p < (is_gray ? 1 : 3); ++p) {
    if (memory != nullptr) job.planes[p] = memory + bytes;
    job.pitches[p] = ((file.stored.width - 1) >> (p > 0 ? shift_x : 0)) + 1;
    const int64_t rows = ((file.stored.height - 1) >> (p > 0 ? shift_y : 0)) + 1;
    bytes += internal::DivideRoundingUp(rows * job.pitches[p], kAlignment) * kAlignment;
  }
  return bytes;
}

}  // namespace

HardwareDecoder* HardwareDecoder::For(Context& device) {
  if (device.memory() == Memory::Host()) return nullptr;
  Registry& registry = GetRegistry();
  const std::scoped_lock lock(registry.mutex);
  std::unique_ptr<HardwareDecoder>& decoder = registry.decoders[device.memory().device];
  if (decoder == nullptr) decoder = std::make_unique<HardwareDecoder>(device, Load());
  return decoder.get();
}

void HardwareDecoder::Replace(Context& device, const NvJpeg& library) {
  const std::scoped_lock lock(GetRegistry().mutex);
  GetRegistry().decoders[device.memory().device] =
      std::make_unique<HardwareDecoder>(device, library);
}

HardwareDecoder::HardwareDecoder(Context& device, const NvJpeg& library) : library_(library) {
  if (library.create == nullptr) return;
  bool is_open = false;
  const Status status = io_support::WithScratch(device, 1, [&](uint8_t*, CudaStream) {
    is_open = library.create(kHardwareBackend, nullptr, nullptr, 0, &handle_) == 0 &&
              library.create_state(handle_, &state_) == 0 &&
              library.create_parser(handle_, &parser_) == 0;
    return Status();
  });
  if (!status.ok()) throw std::runtime_error(status.message());
  for (const JpegSampling sampling :
       {JpegSampling{true, 0, 0}, {false, 0, 0}, {false, 1, 0}, {false, 0, 1}, {false, 1, 1}}) {
    if (is_open && GivesLibjpegsBytes(device, sampling)) checked_.push_back(sampling);
  }
}

// Noise has every frequency. Half of it is black or white, which makes the sums overshoot.
bool HardwareDecoder::GivesLibjpegsBytes(Context& device, JpegSampling sampling) {
  const Pixels noise({83, 59}, PixelFormat::kRgb);
  const auto bytes = static_cast<size_t>(ImageBytes(noise.size, noise.format));
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed)
  for (size_t i = 0; i < bytes; ++i)
    noise.data[i] = i < bytes / 2 ? random() % 256 : random() % 2 * 255;
  Context cpu = Context::Cpu(1);
  const Result<Buffer> buffer = device.Allocate(bytes);
  return std::ranges::all_of(std::initializer_list<int>{8, 75, 100}, [&](int quality) {
    const std::vector<uint8_t> encoded = EncodeJpeg(noise, sampling, quality);
    File file;
    file.Open(FileBytes(encoded), {});
    const Pixels decoded = file.Decode(cpu, {});
    const Pixels expected(noise.size, noise.format);
    std::vector<uint8_t> actual(bytes);
    const File* const files[] = {&file};
    const Status status = Decode(device, files, [&](size_t, Span<JpegJob> jobs) {
      SetTarget(jobs[0], file, MutableImageView::Dense(buffer->data(), noise.size, noise.format));
      const Status queued =
          buffer.ok() ? io_support::ConvertJpegPlanes(device, jobs) : buffer.status();
      return queued.ok() ? device.Copy(actual.data(), buffer->data(), bytes) : queued;
    });
    return status.ok() && ConvertColor(cpu, decoded.view(), expected.view()).ok() &&
           std::ranges::equal(actual, Span(expected.data.get(), bytes));
  });
}

bool HardwareDecoder::Takes(const File& file) {
  if (!file.sampling || std::ranges::count(checked_, *file.sampling) == 0 ||
      std::max(file.stored.width, file.stored.height) > kLargestSide)
    return false;
  const std::scoped_lock lock(mutex_);
  int refusal = 1;
  // Given the whole file, nvJPEG reads all of it.
  const size_t bytes = std::min(file.bytes.size(), file.header_bytes + 16);
  return library_.parse_header(handle_, file.bytes.data(), bytes, parser_) == 0 &&
         library_.find_refusal(handle_, parser_, &refusal) == 0 && refusal == 0;
}

Status HardwareDecoder::Decode(Context& device, Span<const File* const> files,
                               const PlaneUser& use) {
  std::vector<JpegJob> jobs;
  for (size_t first = 0; first < files.size(); first += jobs.size()) {
    jobs.clear();
    int64_t bytes = 0;
    for (size_t i = first; i < files.size() && jobs.size() < kMostFiles; ++i) {
      JpegJob job;
      const int64_t own = PlacePlanes(*files[i], nullptr, job);
      if (i > first && bytes + own > kPlaneBytes) break;
      jobs.push_back(job);
      bytes += own;
    }
    Status status = io_support::WithScratch(device, bytes, [&](uint8_t* memory, CudaStream stream) {
      std::vector<const uint8_t*> data;
      std::vector<size_t> sizes;
      std::vector<NvJpeg::Planes> planes(jobs.size());
      for (size_t i = 0; i < jobs.size(); ++i) {
        memory += PlacePlanes(*files[first + i], memory, jobs[i]);
        std::ranges::copy(jobs[i].planes, planes[i].data);
        std::ranges::copy(jobs[i].pitches, planes[i].pitches);
        data.push_back(files[first + i]->bytes.data());
        sizes.push_back(files[first + i]->bytes.size());
      }
      std::unique_lock lock(mutex_);
      const bool is_queued = library_.start_batch(handle_, state_, static_cast<int>(jobs.size()), 1,
                                                  kYuvOutput) == 0 &&
                             library_.decode_batch(handle_, state_, data.data(), sizes.data(),
                                                   planes.data(), stream) == 0;
      // The state's buffers, and the files, are in use until the hardware is done.
      Status done = device.Synchronize();
      lock.unlock();
      return done.ok() && is_queued ? use(first, jobs) : done;
    });
    if (!status.ok()) return status;
  }
  return {};
}

void SetTarget(JpegJob& job, const File& file, const MutableImageView& image) {
  job.is_bgr = image.format == PixelFormat::kBgr;
  job.target =
      internal::TurnTarget(file.stored, file.orientation,
                           static_cast<uint8_t*>(image.planes[0].data), image.planes[0].pitch, 3);
}

}  // namespace twincv::io
