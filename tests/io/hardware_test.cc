// Files on their way through a hardware JPEG decoder. libjpeg-turbo's raw planes stand in for
// nvJPEG's, so that the rest of the way is tested on every machine, and with the kernel on a GPU.

#include <cstdio>

#include <jpeglib.h>

#include "io/codecs/jpeg.h"
#include "io/nvjpeg.h"
#include "tests/support/cases.h"
#include "tests/support/pretend_gpu.h"

namespace twincv::test {
namespace {

// What the stand-in does wrong, and where it writes.
struct StandIn {
  Context* device;
  int batch = 0;
  int error = 0;  // Is added to a sample.
  bool refuses = false;
} stand_in;

void DecodePlanes(const uint8_t* file, size_t bytes, const io::NvJpeg::Planes& planes) {
  jpeg_error_mgr errors;
  jpeg_decompress_struct info;
  info.err = jpeg_std_error(&errors);
  jpeg_create_decompress(&info);
  jpeg_mem_src(&info, file, bytes);
  jpeg_read_header(&info, TRUE);
  info.raw_data_out = TRUE;
  jpeg_start_decompress(&info);
  const size_t pitch = info.image_width + 4 * DCTSIZE;
  Bytes whole[3];
  for (Bytes& plane : whole) plane.resize(pitch * (info.image_height + 4 * DCTSIZE));
  for (size_t unit = 0; info.output_scanline < info.output_height; ++unit) {
    JSAMPROW rows[3][2 * DCTSIZE];
    JSAMPARRAY lists[] = {rows[0], rows[1], rows[2]};
    for (int c = 0; c < info.num_components; ++c) {
      const int count = info.comp_info[c].v_samp_factor * DCTSIZE;
      for (int y = 0; y < count; ++y) rows[c][y] = &whole[c][(unit * count + y) * pitch];
    }
    jpeg_read_raw_data(&info, lists, 2 * DCTSIZE);
  }
  whole[0][0] += stand_in.error;
  for (int c = 0; c < info.num_components; ++c) {
    const jpeg_component_info& plane = info.comp_info[c];
    Bytes laid(planes.pitches[c] * plane.downsampled_height);
    for (size_t y = 0; y < plane.downsampled_height; ++y)
      std::copy_n(&whole[c][y * pitch], plane.downsampled_width, &laid[y * planes.pitches[c]]);
    Require(stand_in.device->Copy(const_cast<uint8_t*>(planes.data[c]), laid.data(), laid.size()));
  }
  jpeg_destroy_decompress(&info);
}

constexpr io::NvJpeg kStandIn = {[](int, void*, void*, unsigned, void**) { return 0; },
                                 [](void*, void**) { return 0; },
                                 [](void*, void**) { return 0; },
                                 [](void*, const uint8_t*, size_t, void*) { return 0; },
                                 [](void*, void*, int* refusal) { return *refusal = 0; },
                                 [](void*, void*, int count, int, int) {
                                   stand_in.batch = count;
                                   return 0;
                                 },
                                 [](void*, void*, const uint8_t* const* files, const size_t* bytes,
                                    io::NvJpeg::Planes* planes, CudaStream) {
                                   for (int i = 0; i < stand_in.batch && !stand_in.refuses; ++i)
                                     DecodePlanes(files[i], bytes[i], planes[i]);
                                   return stand_in.refuses ? 1 : 0;
                                 }};

Bytes AnyJpeg(Random& random) {
  const io::Pixels pixels(random.AnySize(), PixelFormat::kRgb);
  std::ranges::copy(random.Noise(ImageBytes(pixels.size, pixels.format)), pixels.data.get());
  const bool is_gray = random.OneIn(5);
  const auto shift = [&] { return static_cast<uint8_t>(is_gray ? 0 : random.Between(0, 1)); };
  Bytes file = io::EncodeJpeg(pixels, {is_gray, shift(), shift()}, random.Between(1, 100));
  const auto turn = static_cast<uint8_t>(random.Between(1, 8));
  const Bytes exif = {0xFF, 0xE1, 0, 34,   'E', 'x', 'i', 'f', 0, 0, 'M', 'M',  0, 42, 0, 0, 0, 8,
                      0,    1,    1, 0x12, 0,   3,   0,   0,   0, 1, 0,   turn, 0, 0,  0, 0, 0, 0};
  file.insert(file.begin() + 2, exif.begin(), exif.end());
  return file;
}

class HardwareTest : public DeviceTest, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override { Use(GetParam() ? Context::Cuda() : PretendGpu::Open()); }

  void Install(int error = 0) {
    stand_in = {.device = &context(), .error = error};
    io::HardwareDecoder::Replace(context(), kStandIn);
  }

  // Every third file lacks its end marker, and every seventh is cut short. Returns how many the
  // hardware took.
  int ExpectTheCpusBytes(int seed) {
    Random random(seed);
    std::vector<Bytes> contents(20);
    for (size_t i = 0; i < contents.size(); ++i) {
      contents[i] = AnyJpeg(random);
      contents[i].resize(i % 7 == 6 ? 100 : contents[i].size() - (i % 3 == 2 ? 2 : 0));
    }
    const std::vector<ImageSource> sources(contents.begin(), contents.end());
    const ReadOptions options = {
        .reader = random.Pick({ImageReader::kPillow, ImageReader::kOpenCv}),
        .skip_bad_files = true};
    ImageFiles files = *ImageFiles::Open(host_.context(), sources, options);
    PreprocessOptions planned = RandomPreprocessCase(seed).options;
    planned.geometry = {random.Pick<Fit>({Letterbox{{40, 30}}, ShortSideCrop{20, {17, 9}}})};
    planned.canvas = std::nullopt;
    const Preprocess plan = *Preprocess::Create(planned);
    const TestTensor tensor = TestTensor::Padded(random, *files.OutputShape(plan));
    std::vector<TestImage> images;
    images.reserve(contents.size());
    for (int64_t i = 0; i < files.count(); ++i)
      images.push_back(TestImage::Noise(random, files.status(i).ok() ? files.size(i) : Size{1, 1},
                                        files.format()));
    const auto outcome = [&](Device& on) {
      std::vector<MutableImageView> views;
      views.reserve(images.size());
      for (const TestImage& image : images) views.push_back(image.Upload(on));
      Require(files.Read(host_.context(), on.context(), views));
      Require(files.Run(plan, host_.context(), on.context(), tensor.Upload(on)));
      Bytes bytes = on.Contents();
      on.FreeAll();
      return bytes;
    };
    const Bytes expected = outcome(host_);
    EXPECT_TRUE(SameBytes(outcome(device()), expected)) << seed;
    int taken = 0;
    for (int64_t i = 0; i < files.count(); ++i)
      taken +=
          files.decoder(i) != nullptr && files.decoder(i) == std::string_view("io/nvjpeg") ? 1 : 0;
    return taken;
  }

  Device host_{Context::Cpu()};
};

TEST_P(HardwareTest, ItTakesEveryWholeFileAndGivesLibjpegsBytes) {
  Install();
  for (int seed = 0; seed < Cases(40); ++seed) EXPECT_EQ(ExpectTheCpusBytes(seed), 12);
}

TEST_P(HardwareTest, OneThatDiffersFromLibjpegIsNotUsed) {
  Install(3);
  EXPECT_EQ(ExpectTheCpusBytes(0), 0);
}

TEST_P(HardwareTest, WhatItRefusesGoesToTheCpu) {
  Install();
  stand_in.refuses = true;
  EXPECT_EQ(ExpectTheCpusBytes(0), 0);
}

TEST_P(HardwareTest, NoneIsNeeded) {
  io::HardwareDecoder::Replace(context(), {});
  EXPECT_EQ(ExpectTheCpusBytes(0), 0);
}

INSTANTIATE_TEST_SUITE_P(, HardwareTest, testing::Bool(),
                         [](const auto& test) { return test.param ? "cuda" : "pretend"; });

}  // namespace
}  // namespace twincv::test
