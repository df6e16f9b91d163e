#include "tests/support/arguments.h"

#include <algorithm>

#include "tests/support/warps.h"

namespace twincv::test {

using enum PixelFormat;

ImageBatch TestBatch::sources() const {
  return pitch ? ImageBatch::Strided(const_views[0], count, *pitch) : ImageBatch(const_views);
}

MutableImageBatch TestBatch::destinations() const {
  return pitch ? MutableImageBatch::Strided(views[0], count, *pitch) : MutableImageBatch(views);
}

int32_t Arguments::Whole(int32_t usual) {
  if (!Spoils()) return usual;
  return random.Pick({INT32_MIN, -kMaxSide - 1, -kMaxSide, -1, 0, 1, 65536, kMaxSide - 1, kMaxSide,
                      kMaxSide + 1, INT32_MAX});
}

float Arguments::Real(float usual) { return Spoils() ? HostileFloat(random) : usual; }

Size Arguments::SmallSize() {
  return {random.Between(1, random.Pick({4, 20, 70, 300})),
          random.Between(1, random.Pick({3, 12, 40}))};
}

Size Arguments::AnySize() {
  const Size size = SmallSize();
  return {Whole(size.width), Whole(size.height)};
}

Rect Arguments::AnyRect(Size within) {
  const auto part = [&](int32_t side) {
    side = std::clamp(side, 1, 300);
    const int32_t first = random.Between(0, side - 1);
    return std::pair{Whole(first), Whole(1, side - first)};
  };
  const auto [x, width] = part(within.width);
  const auto [y, height] = part(within.height);
  return {x, y, width, height};
}

ChannelValues Arguments::Values(int channels, int32_t lowest, int32_t highest) {
  std::vector<float> list(Spoils() ? random.Between(0, 5) : random.Pick({1, channels}));
  for (float& value : list) value = Real(static_cast<float>(random.Between(lowest, highest)));
  return ChannelValues(list);
}

Normalization Arguments::AnyNormalization(int channels) {
  if (!Spoils()) return random.AnyNormalization(channels);
  const auto scaling = [&] {
    return Scaling{UpTo(Scaling::Operation::kDivide), {HostileFloat(random)}};
  };
  return {scaling(), Values(channels, -9, 9), scaling()};
}

Geometry Arguments::AnyGeometry(Size source) {
  Geometry geometry;
  if (random.OneIn(3)) geometry.source = AnyRect(source);
  switch (random.Between(0, 4)) {
    case 0:
      geometry.fit = Stretch{AnySize()};
      break;
    case 1:
      geometry.fit = Letterbox{AnySize(), UpTo(Anchor::kTopLeft), Whole(0, 9), random.OneIn(2)};
      break;
    case 2:
      geometry.fit = ShortSideCrop{Whole(1, 60), AnySize(), UpTo(CropRounding::kTruncate)};
      break;
    case 3:
      geometry.fit = ShortSide{Whole(1, 30), Whole(0, 90)};
      break;
    default: {
      ExplicitFit fit = {.padding = {Whole(0, 9), Whole(0, 3), Whole(0, 9), Whole(0, 3)}};
      if (random.OneIn(2)) fit.resized = AnySize();
      if (random.OneIn(2)) fit.crop = {Whole(-9, 9), Whole(-9, 9), Whole(1, 70), Whole(1, 20)};
      geometry.fit = fit;
    }
  }
  return geometry;
}

PreprocessOptions Arguments::AnyOptions(Size source, bool warps) {
  const PixelFormat channels = random.Pick({kRgb, kBgr, kGray});
  PreprocessOptions options = {warps && !Spoils() ? Geometry() : AnyGeometry(source),
                               warps && !Spoils()
                                   ? AnyWarpFilter(random)
                                   : UpTo(Interpolation::kTorchFloatBicubicNoAntialias),
                               Named(channels),
                               Values(PackedChannels(channels), 0, 255),
                               warps && !Spoils() ? FillMode::kPixel : UpTo(FillMode::kOutput),
                               AnyNormalization(PackedChannels(channels)),
                               UpTo(DataType::kF32),
                               UpTo(Layout::kNhwc)};
  if (random.Between(0, 7) == 7) options.canvas = AnySize();
  return options;
}

Affine Arguments::AnyMatrix() {
  Affine matrix = {{Real(-2, 2), Real(-1, 1), Real(-9, 40), Real(-1, 1), Real(-2, 2), Real(-9, 9)}};
  if (Spoils()) matrix.m[random.Between(0, 5)] = random.Pick({1e300, -1e-300, 1e39});
  return matrix;
}

ImageKind Arguments::AnyKind(PixelFormat last) {
  const auto format =
      static_cast<PixelFormat>(random.Between(0, static_cast<int>(Spoils() ? kI410 : last)));
  return {format, random.TypeFor(format), random.AnyEncoding()};
}

// A huge one is harmless on an axis of length 1, and spans 2^63 bytes on any other.
int64_t Arguments::Pitch(int64_t usual) {
  return Spoils() ? random.Pick({usual / 2, INT64_MAX, INT64_MIN, -INT64_MAX}) : usual;
}

void Arguments::Spoil(MutableImageView& view) {
  int32_t& side = random.OneIn(2) ? view.size.width : view.size.height;
  auto& [data, pitch] = view.planes[random.Between(0, 2)];
  if (Spoils()) side = random.Pick({side - 1, 0, -1, kMaxSide + 1, INT32_MIN, INT32_MAX});
  data = Pointer(data);
  pitch = Pitch(pitch);
  if (!Spoils()) return;
  view = {view.size,
          random.Pick({view.format, PixelFormat{15}}),
          random.Pick({view.type, DataType{8}}),
          random.Pick({view.memory, Memory::Cuda(77)}),
          {view.planes[0], view.planes[1], view.planes[2]},
          {random.Pick({YuvMatrix::kBt709, YuvMatrix{3}}), view.yuv.range}};
}

TestBatch Arguments::Images(const ImageKind& kind, int64_t count, const TestBatch* like) {
  const auto size_of = [&](int64_t index) {
    const Size size = like != nullptr ? like->SizeOf(index) : Size();
    const bool usable =
        std::min(size.width, size.height) > 0 && size.width <= 300 && size.height <= 300;
    return usable ? size : SmallSize();
  };
  TestBatch batch;
  batch.count = count;
  if (count > 0 && (like == nullptr || like->pitch) && random.OneIn(3)) {
    const Size size = size_of(0);
    const int64_t pitch = ImageBytes(size, kind.format, kind.type) + random.Pick({0, 1, 8});
    uint8_t* data = device.Upload(random.Noise(count * pitch));
    const bool backwards = random.OneIn(4);
    batch.views = {MutableImageView::Dense(data + (backwards ? (count - 1) * pitch : 0), size,
                                           kind.format, device.memory(), kind.type)};
    batch.pitch = Pitch(backwards ? -pitch : pitch);
    if (Spoils()) batch.count = random.Pick<int64_t>({0, -1, kMaxBatch + 1, INT64_MAX});
  } else {
    for (int64_t i = 0; i < count; ++i) {
      const Size size = size_of(i);
      batch.views.push_back(TestImage::Noise(random, size, kind.format, kind.type).Upload(device));
    }
  }
  for (MutableImageView& view : batch.views) {
    view.yuv = kind.yuv;
    Spoil(view);
    batch.const_views.push_back(view);
  }
  return batch;
}

TensorView Arguments::Tensor(TensorShape shape, bool noise) {
  constexpr int64_t kMostBytes = 1 << 19;
  if (shape.bytes() == 0 || shape.bytes() > kMostBytes) shape = {1, 3, {2, 2}};
  TestTensor tensor = TestTensor::Padded(random, shape);
  if (noise) tensor.block = random.Noise(tensor.block.size());
  TensorView view = tensor.Upload(device);
  view.data = Pointer(view.data);
  view.memory = AnyMemory();
  view.shape.type = Named(shape.type);
  if (Spoils()) view.shape.size.width = random.Pick({0, -1, kMaxSide + 1, shape.size.width - 1});
  if (Spoils()) view.shape.channels = random.Pick({0, -1, kMaxTensorChannels + 1});
  if (Spoils()) view.shape.batch = random.Pick<int64_t>({0, -1, kMaxBatch + 1, shape.batch - 1});
  // Half of a pitch might round to 0, which stands for a positive one.
  int64_t& pitch = *random.Pick({&view.row_pitch, &view.plane_pitch, &view.image_pitch});
  if (const int64_t spoilt = Pitch(pitch); spoilt != 0) pitch = spoilt;
  return view;
}

}  // namespace twincv::test
