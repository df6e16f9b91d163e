#include "bench/workloads.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "common/framing.h"
#include "common/read.h"

namespace twincv::bench {
namespace {

constexpr Size k1080p = {1920, 1080};
constexpr size_t kRangeBytes = 8192;

// Gradients under noise: smooth enough to tell a peer's other rounding from a wrong result.
void Paint(Size size, PixelFormat format, uint32_t seed, std::vector<uint8_t>& pixels) {
  const int64_t rows = format == PixelFormat::kNv12 ? size.height * 3 / 2 : size.height;
  const int64_t channels = format == PixelFormat::kNv12 ? 1 : 3;
  uint32_t noise = seed;
  for (int64_t y = 0; y < rows; ++y) {
    for (int64_t x = 0; x < size.width; ++x) {
      for (int64_t c = 0; c < channels; ++c) {
        noise = noise * 1664525 + 1013904223;
        const int64_t wave = (x / 4 + y / 3 + (c + seed) * 90) % 400;
        pixels.push_back(static_cast<uint8_t>(20 + std::abs(wave - 200) + (noise >> 29)));
      }
    }
  }
}

// Joins a row to the range before it if they touch, and splits what grows long.
void AddRead(const uint8_t* row, size_t bytes, std::vector<ByteRange>& reads) {
  const size_t lead = reinterpret_cast<uintptr_t>(row) % 16;
  uint8_t* begin = const_cast<uint8_t*>(row) - lead;
  uint8_t* const end = begin + (lead + bytes + 15) / 16 * 16;
  if (!reads.empty() && reads.back().data + reads.back().size >= begin) {
    begin = reads.back().data;
    reads.pop_back();
  }
  for (; begin < end; begin += kRangeBytes)
    reads.push_back({begin, std::min<size_t>(end - begin, kRangeBytes)});
}

}  // namespace

void Require(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

const std::vector<Workload>& Workloads() {
  using enum PixelFormat;
  const PreprocessOptions letterbox = presets::Ultralytics(640);
  static const std::vector<Size> kMixed = {{480, 360},   {1280, 720},  {3840, 2160}, {1024, 768},
                                           {1080, 1350}, {2560, 1440}, {854, 480},   {1600, 1200}};
  static const std::vector<Workload> kWorkloads = {
      {"letterbox_bgr", kBgr, {k1080p}, 1, 32, letterbox, {}},
      {"letterbox_nv12", kNv12, {k1080p}, 1, 32, letterbox, {}},
      {"letterbox_bgr_single", kBgr, {k1080p}, 0, 1, letterbox, {}},
      {"letterbox_nv12_single", kNv12, {k1080p}, 0, 1, letterbox, {}},
      {"letterbox_mixed", kBgr, kMixed, 8, 32, letterbox, {}},
      {"letterbox_mixed_nv12", kNv12, kMixed, 8, 32, letterbox, {}},
      {"resize_linear", kBgr, {k1080p}, 1, 32, std::nullopt, {1280, 720}},
      {"call_overhead", kBgr, {{8, 8}}, 1, 0, std::nullopt, {4, 4}},
  };
  return kWorkloads;
}

Job::Job(const Workload& workload, int batch, Context& context)
    : workload_(workload), context_(context), placements_(batch) {
  const auto allocate = [&](size_t bytes) {
    const Result<Buffer> buffer = context.Allocate(bytes);
    Require(buffer.status());
    return *buffer;
  };
  const auto size_of = [&](int i) { return workload.sizes[i % workload.sizes.size()]; };
  for (int i = 0; i < batch; ++i) Paint(size_of(i), workload.format, i, pixels_);
  input_ = allocate(pixels_.size() + 16);
  Require(context.Copy(input_.data(), pixels_.data(), pixels_.size()));
  const auto* next = static_cast<const uint8_t*>(input_.data());
  for (int i = 0; i < batch; next += ImageBytes(size_of(i++), workload.format)) {
    images_.push_back(ImageView::Dense(next, size_of(i), workload.format, context.memory()));
  }

  if (workload.preprocess) {
    plan_ = *Preprocess::Create(*workload.preprocess);
    const Result<TensorShape> shape = plan_.OutputShape(images_);
    Require(shape.status());
    output_ = allocate(shape->bytes());
    tensor_ = {output_.data(), *shape, context.memory()};
  } else {
    const int64_t bytes = ImageBytes(workload.resized, workload.format);
    output_ = allocate(batch * bytes);
    internal::FramingRule stretch;
    stretch.resized = workload.resized;
    for (int i = 0; i < batch; ++i) {
      destinations_.push_back(
          MutableImageView::Dense(static_cast<uint8_t*>(output_.data()) + i * bytes,
                                  workload.resized, workload.format, context.memory()));
      placements_[i] = internal::Frame(stretch, size_of(i)).placement;
    }
  }
  Run();
}

void Job::Run() {
  Require(workload_.preprocess ? plan_.Run(context_, images_, tensor_, placements_)
                               : Resize(context_, images_, destinations_));
}

Traffic Job::Floor() const {
  Traffic traffic = {{}, {static_cast<uint8_t*>(output_.data()), output_.size()}};
  const internal::FormatInfo format = internal::Describe(workload_.format);
  for (size_t i = 0; i < images_.size(); ++i) {
    const internal::Source source = internal::MakeSource(images_[i]);
    const internal::Axis axis = internal::RowsOf(placements_[i]);
    for (int p = 0; p < format.planes; ++p) {
      std::set<const uint8_t*> rows;
      for (int32_t y = axis.begin; y < axis.end; ++y) {
        const internal::Taps taps =
            TapsAt(Interpolation::kLinear, axis, internal::Direction::kRows, y);
        for (const int32_t index : taps.index) rows.insert(source.Row(format.components[p], index));
      }
      for (const uint8_t* row : rows) AddRead(row, source.row_bytes[p], traffic.reads);
    }
  }
  return traffic;
}

std::vector<uint8_t> Job::Output() {
  std::vector<uint8_t> bytes(output_.size());
  Require(context_.Copy(bytes.data(), output_.data(), bytes.size()));
  return bytes;
}

}  // namespace twincv::bench
