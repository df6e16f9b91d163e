#include "cv/sender.h"

#include <algorithm>
#include <utility>

#include "common/errors.h"

namespace twincv::internal {

Status Sender::AddRows(const uint8_t* source, int64_t source_pitch, uint8_t* destination,
                       int64_t pitch, int64_t row_bytes, int32_t rows) {
  if (pitch < 0) {
    source += (rows - 1) * std::exchange(source_pitch, -source_pitch);
    destination += (rows - 1) * std::exchange(pitch, -pitch);
  }
  constexpr Reader kBytes = MakeReader(PixelFormat::kGray, DataType::kU8, {}, PixelFormat::kGray);
  for (int64_t left = 0; left < row_bytes; left += kMaxSide) {
    const Size size = {static_cast<int32_t>(Min<int64_t>(row_bytes - left, kMaxSide)), rows};
    TWINCV_RETURN_IF_ERROR(Add({{source + left}, {source_pitch}, {size.width}}, kBytes,
                               Interpolation::kNearest, Stretched(Whole(size), size), 1,
                               destination + left, pitch));
  }
  return {};
}

Status Sender::AddImage(const ImageView& source, const MutableImageView& destination) {
  const FormatInfo format = Describe(source.format);
  for (int p = 0; p < format.planes; ++p) {
    const auto [row_bytes, rows] = ExtentOf(format, p, source.size, source.type);
    TWINCV_RETURN_IF_ERROR(AddRows(static_cast<const uint8_t*>(source.planes[p].data),
                                   source.planes[p].pitch,
                                   static_cast<uint8_t*>(destination.planes[p].data),
                                   destination.planes[p].pitch, row_bytes, rows));
  }
  return {};
}

Status Sender::AddResized(const Source& source, const Reader& reader, Interpolation interpolation,
                          const Placement& placement, int channels, uint8_t* destination) {
  return Add(source, reader, interpolation, placement, channels, destination,
             int64_t{placement.content.width} * channels * BytesOf(reader.depth));
}

Status Sender::Add(const Source& source, const Reader& reader, Interpolation interpolation,
                   const Placement& placement, int channels, uint8_t* destination, int64_t pitch) {
  const Rect& content = placement.content;
  const int64_t row_bytes = int64_t{content.width} * channels * BytesOf(reader.depth);
  for (int32_t top = 0; top < content.height;) {
    if (used_ + row_bytes > kStagingBytes) TWINCV_RETURN_IF_ERROR(Flush());
    const Size size = {content.width,
                       static_cast<int32_t>(Min<int64_t>(content.height - top,
                                                         (kStagingBytes - used_) / row_bytes))};
    Placement band = {placement.source, placement.resized, Whole(size)};
    band.resized.x -= content.x;
    band.resized.y -= content.y + top;
    bands_.push_back(
        {{MakeImageJob(source, reader, interpolation, band, {nullptr, row_bytes, 0, size}), reader},
         channels,
         used_,
         {nullptr, destination + top * pitch, pitch, row_bytes, size.height}});
    used_ += size.height * row_bytes;
    top += size.height;
  }
  return {};
}

// With one call of the host for each kind of pixel.
Status Sender::Fill(uint8_t* block) {
  const auto kind_of = [](const Band& band) {
    return std::pair(band.channels, band.job.reader.depth);
  };
  for (Band& band : bands_) band.rows.source = band.job.target.data = block + band.offset;
  std::ranges::sort(bands_, {},
                    [&](const Band& band) { return std::pair(kind_of(band), band.offset); });
  std::vector<ResizeJob> jobs;
  for (size_t i = 0; i < bands_.size(); ++i) {
    jobs.push_back(bands_[i].job);
    const auto [channels, depth] = kind_of(bands_[i]);
    if (i + 1 < bands_.size() && kind_of(bands_[i + 1]) == kind_of(bands_[i])) continue;
    TWINCV_RETURN_IF_ERROR(
        host_.Resize({PlainWriter(channels, depth), {std::ssize(jobs), jobs.data()}}));
    jobs.clear();
  }
  return {};
}

// Dense bands that follow one another on both sides share a copy.
Status Sender::QueueCopies() {
  std::ranges::sort(bands_, {}, &Band::offset);
  StagedRows joined = {};
  for (const Band& band : bands_) {
    StagedRows rows = band.rows;
    if (rows.rows == 1 || rows.pitch == rows.row_bytes)
      rows.pitch = rows.row_bytes *= std::exchange(rows.rows, 1);
    if (joined.rows == 1 && rows.rows == 1 &&
        joined.destination + joined.row_bytes == rows.destination) {
      joined.pitch = joined.row_bytes += rows.row_bytes;
      continue;
    }
    if (joined.rows > 0) TWINCV_RETURN_IF_ERROR(device_.QueueCopy(joined));
    joined = rows;
  }
  return device_.QueueCopy(joined);
}

Status Sender::Flush() {
  if (bands_.empty()) return {};
  const Status status = device_.WithStaging([&](uint8_t* block) {
    TWINCV_RETURN_IF_ERROR(Fill(block));
    return QueueCopies();
  });
  bands_.clear();
  used_ = 0;
  return status;
}

Status CheckHostContext(const Context& host) {
  TWINCV_RETURN_IF_ERROR(host.status());
  if (host.memory() == Memory::Host()) return {};
  return Invalid("host is a context on ", host.memory(), "; expected one on the CPU");
}

}  // namespace twincv::internal
