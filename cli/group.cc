#include "cli/group.h"

#include "cli/failure.h"

namespace twincv::cli {

void Group::Load(Span<const Frame> frames) {
  frames_ = frames;
  files_ = {};
  raw_frames_.clear();
  std::vector<ImageSource> sources;
  for (const Frame& frame : frames) {
    if (!decoding_.raw) {
      sources.emplace_back(frame.input->path);
      continue;
    }
    const Picture& picture = raw_frames_.emplace_back(AboutFile(frame.input->path, [&] {
      return ReadRawFrame(*frame.input, frame.index, *decoding_.raw, decoding_.reading.background);
    }));
    ImageView view = ImageView::Dense(picture.pixels.get(), picture.size, picture.format);
    view.yuv = decoding_.yuv;
    sources.emplace_back(view);
  }
  files_ = Require(ImageFiles::Open(host_, sources, decoding_.reading));
  placements_.resize(frames.size());
}

void Group::RequireSound(const Status& status) const {
  for (int64_t i = 0; i < files_.count(); ++i)
    AboutFile(frames_[i].input->path, [&] { Require(files_.status(i)); });
  AboutFile(frames_[0].input->path, [&] { Require(status); });
}

TensorShape Group::OutputShape(const Preprocess& plan) {
  const Result<TensorShape> shape = files_.OutputShape(plan);
  RequireSound(shape.status());
  return *shape;
}

template <typename Write>
const std::vector<uint8_t>& Group::Fetch(const TensorShape& shape, const Write& write) {
  result_.resize(shape.bytes());
  const bool on_host = device_.memory() == Memory::Host();
  if (!on_host && output_.size() < result_.size()) {
    output_ = {};
    output_ = Require(device_.Allocate(result_.size()));
  }
  RequireSound(write({on_host ? result_.data() : output_.data(), shape, device_.memory()}));
  if (!on_host) Require(device_.Copy(result_.data(), output_.data(), result_.size()));
  return result_;
}

const std::vector<uint8_t>& Group::Run(const Preprocess& plan) {
  return Fetch(OutputShape(plan), [&](const TensorView& tensor) {
    return files_.Run(plan, host_, device_, tensor, placements_);
  });
}

const std::vector<uint8_t>& Group::Mask(Size size) {
  return Fetch({files_.count(), 1, size, DataType::kU8},
               [&](const TensorView& mask) { return WriteMask(device_, placements_, mask); });
}

}  // namespace twincv::cli
