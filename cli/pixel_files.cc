#include "cli/pixel_files.h"

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "cli/failure.h"

namespace twincv::cli {
namespace {

namespace fs = std::filesystem;

// By its name or its start, so that a damaged one still gets the message of its own kind.
bool IsNpy(const fs::path& path) {
  if (path.extension() == ".npy" || path.extension() == ".npz" || !fs::is_regular_file(path))
    return true;
  std::string start(kNpyMagic.size(), 0);
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == kNpyMagic;
}

Stack ReadNpyStack(const fs::path& path) {
  if (fs::is_directory(path)) throw std::system_error(EISDIR, std::generic_category());
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category());
  return Stack(ReadNpy(file));
}

Picture Decode(Context& context, const fs::path& path, const ReadOptions& options,
               PixelFormat format) {
  const ImageSource sources[] = {path};
  ImageFiles files = Require(ImageFiles::Open(context, sources, options));
  Require(files.status(0));
  Picture picture(files.size(0).width, files.size(0).height, format);
  const Status status = files.Read(
      context, context, MutableImageView::Dense(picture.pixels.get(), picture.size, format));
  Require(files.status(0));
  Require(status);
  return picture;
}

void CheckOneImage(const Stack& stack) {
  const auto [images, channels, height, width] = stack.sides();
  if (images != 1 || (channels != 1 && channels != 3))
    throw std::runtime_error("has the shape " + ShapeText(stack.array().shape) +
                             "; expected one image of 1 or 3 channels");
  CheckPictureSize(width, height);
}

}  // namespace

Stack ReadStack(Context& context, const std::string& path) {
  return AboutFile(path, [&] {
    if (IsNpy(path)) return ReadNpyStack(path);
    const Picture picture = Decode(context, path, {}, PixelFormat::kRgb);
    const auto [width, height] = picture.size;
    return Stack({"uint8",
                  {height, width, 3},
                  {int64_t{3} * width, 3, 1},
                  {picture.pixels.get(), picture.pixels.get() + picture.bytes()}});
  });
}

Tensor::Tensor(Context& context, const Stack& stack) {
  CheckOneImage(stack);
  const Index& sides = stack.sides();
  const TensorShape floats = {1,
                              static_cast<int32_t>(sides.channel),
                              {static_cast<int32_t>(sides.x), static_cast<int32_t>(sides.y)}};
  std::vector<float> values;
  stack.ForEach([&](const Index& at) { values.push_back(static_cast<float>(stack[at])); });
  const Result<DataType> type = Parse<DataType>(stack.array().type);
  shape_ = {1, floats.channels, floats.size, type.ok() ? *type : DataType::kF32,
            stack.axes().ends_with('C') ? Layout::kNhwc : Layout::kNchw};
  bytes_.resize(shape_.bytes());
  Require(ConvertTensor(context, {values.data(), floats, {}}, {bytes_.data(), shape_, {}}));
}

Stack RunToStack(Context& context, const Preprocess& plan, const ImageView& image) {
  const TensorShape shape = Require(plan.OutputShape(image));
  std::vector<uint8_t> bytes(shape.bytes());
  Require(plan.Run(context, image, {bytes.data(), shape, {}}));
  const TensorShape floats = {1, shape.channels, shape.size, DataType::kF32, Layout::kNhwc};
  std::vector<float> values(floats.bytes() / sizeof(float));
  Require(ConvertTensor(context, {bytes.data(), shape, {}}, {values.data(), floats, {}}));
  const auto [width, height] = shape.size;
  return Stack({Name(shape.type),
                {height, width, shape.channels},
                {int64_t{shape.channels} * width, shape.channels, 1},
                {values.begin(), values.end()}});
}

Source::Source(Context& context, const std::string& path, const Decoding& decoding)
    : decoding_(decoding) {
  if (decoding.raw) {
    const std::vector<Input> inputs = ListInputs({path}, decoding.raw);
    picture_ = AboutFile(path, [&] {
      if (inputs.size() != 1 || inputs[0].frames != 1)
        throw std::runtime_error("has several frames; expected one");
      return ReadRawFrame(inputs[0], 0, *decoding.raw, decoding.reading.background);
    });
    return;
  }
  const bool like_opencv = decoding.reading.reader == ImageReader::kOpenCv;
  const PixelFormat format = like_opencv ? PixelFormat::kBgr : PixelFormat::kRgb;
  AboutFile(path, [&] {
    if (!IsNpy(path)) {
      ReadOptions options = decoding.reading;
      picture_ = Decode(context, path, options, format);
      options.reader = like_opencv ? ImageReader::kPillow : ImageReader::kOpenCv;
      other_ = Decode(context, path, options, format);
      return;
    }
    const Stack stack = ReadNpyStack(path);
    CheckOneImage(stack);
    if (stack.array().type != "uint8")
      throw std::runtime_error("is " + stack.array().type + "; expected the source, of uint8");
    const Index& sides = stack.sides();
    picture_ = Picture(sides.x, sides.y, sides.channel == 1 ? PixelFormat::kGray : format);
    stack.ForEach([&](const Index& at) {
      picture_.Row(at.y)[at.x * sides.channel + at.channel] = static_cast<uint8_t>(stack[at]);
    });
  });
}

ImageView Source::ViewOf(const Picture& picture) const {
  ImageView view = ImageView::Dense(picture.pixels.get(), picture.size, picture.format);
  view.yuv = decoding_.yuv;
  return view;
}

std::vector<IdentifyOptions::Reading> Source::OtherReadings() const {
  if (other_.pixels == nullptr ||
      (other_.size == picture_.size &&
       std::equal(other_.Row(0), other_.Row(0) + other_.bytes(), picture_.Row(0))))
    return {};
  return {{ViewOf(other_), decoding_.reading.reader == ImageReader::kOpenCv
                               ? "as Pillow does, which leaves a turned photo as it is stored"
                               : "as OpenCV does, which turns a photo upright"}};
}

}  // namespace twincv::cli
