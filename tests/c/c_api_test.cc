// The C API gives what C++ does.

#include <twincv_c.h>

#include <thread>

#include "tests/c/tensors.h"
#include "tests/support/backends.h"
#include "tests/support/cases.h"

// The C API takes zero for a default.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

namespace twincv::test {
namespace {

using enum DataType;
using enum PixelFormat;

#define EXPECT_DONE(call) EXPECT_EQ(call, TWINCV_OK) << twincv_last_message()
#define EXPECT_REFUSED(call, text)          \
  EXPECT_EQ(call, TWINCV_INVALID_ARGUMENT); \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, text, twincv_last_message())

class CApiTest : public BackendTest {
 protected:
  void SetUp() override {
    BackendTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    const twincv_context_options options = {sizeof(options), Name(GetParam().kind), 0, 0, nullptr};
    EXPECT_DONE(twincv_context_create(&options, &handle));
    const std::string json = *file.ToJson();
    EXPECT_DONE(twincv_plan_from_json(json.data(), json.size(), &plan));
  }

  void TearDown() override {
    twincv_context_destroy(handle);
    twincv_plan_destroy(plan);
  }

  twincv_tensor* Noise(const std::vector<int64_t>& shape, DataType type = kU8) {
    twincv_tensor* tensor = tensors.Add(shape, type, device().memory());
    tensor->data = device().Upload(random.Noise(DenseBytes(*tensor)));
    return tensor;
  }

  template <typename T>
  twincv_tensor* Holding(const std::vector<int64_t>& shape, const std::vector<T>& values) {
    twincv_tensor* tensor = tensors.Add(shape, kF32, device().memory());
    tensor->data = device().UploadList(values);
    return tensor;
  }

  MutableImageView View(const twincv_tensor* tensor, Size size, PixelFormat format,
                        DataType type = kU8) {
    return MutableImageView::Dense(tensor->data, size, format, device().memory(), type);
  }

  // Two calls write the same tensor in turn, with noise in it before each.
  void ExpectSame(const twincv_tensor* out, const std::function<twincv_status()>& in_c,
                  const std::function<Status()>& in_cpp) {
    EXPECT_DONE(in_c());
    const Bytes actual = device().Download(out->data, DenseBytes(*out));
    ASSERT_OK(context().Copy(out->data, random.Noise(actual.size()).data(), actual.size()));
    ASSERT_OK(in_cpp());
    EXPECT_TRUE(SameBytes(actual, device().Download(out->data, actual.size())));
  }

  const PlanFile file = {*Preprocess::Create(presets::Ultralytics(24))};
  Random random{0};
  CTensors tensors;
  twincv_context* handle = nullptr;
  twincv_plan* plan = nullptr;
};

INSTANTIATE_FOR_BACKENDS(CApiTest,
                         (std::vector<BackendSpec>{{BackendKind::kCpu, SimdTargets()[0], 2},
                                                   {BackendKind::kCuda}}));

TEST_P(CApiTest, APlanTakesEveryFormOfImage) {
  constexpr Size kSize = {10, 6};
  const std::tuple<const char*, PixelFormat, std::vector<int64_t>> forms[] = {
      {nullptr, kBgr, {2, 6, 10, 3}},
      {nullptr, kGray, {2, 6, 10, 1}},
      {"RGBA", kRgba, {2, 6, 10, 4}},
      {"yuyv", kYuyv, {2, 6, 10, 2}},
      {"rgb_planar", kRgbPlanar, {2, 3, 6, 10}},
      {"nv12", kNv12, {2, 9, 10}},
      {"yuv420p", kI420, {2, 9, 10}},
      {"i422", kI422, {2, 12, 10}},
      {"i444", kI444, {2, 3, 6, 10}},
      {"p010", kP010, {2, 9, 10}}};
  for (const auto& [name, format, shape] : forms) {
    const twincv_tensor* frames = Noise(shape, format == kP010 ? kU16 : kU8);
    const twincv_images images = ImagesOf(frames, name);
    twincv_tensor* out = Noise({2, 3, 24, 24}, kF32);
    int64_t lengths[4];
    EXPECT_DONE(twincv_plan_output(plan, &images, out, lengths));
    const auto batch =
        ImageBatch::Strided(View(frames, kSize, format), 2, ImageBytes(kSize, format));
    twincv_placement placements[2];
    ExpectSame(
        out, [&] { return twincv_plan_run(plan, handle, &images, out, placements); },
        [&] {
          return file.preprocess.Run(
              context(), batch,
              {out->data, *file.preprocess.OutputShape(batch), device().memory()});
        });
    EXPECT_EQ(placements[1].content[1], 5);
  }
}

TEST_P(CApiTest, SeparatePlanesWithOddSidesAndAnyStridesFromTheHost) {
  const Bytes pixels = random.Noise(200);
  twincv_tensor planes[] = {*tensors.Add({5, 7}, kU8, {}), *tensors.Add({3, 4, 2}, kU8, {})};
  int64_t upwards[] = {-9, 1};
  planes[0].data = planes[1].data = const_cast<uint8_t*>(pixels.data());
  planes[0].byte_offset = 150;
  planes[0].strides = upwards;
  const twincv_images images = {sizeof(images), planes, 1, 2, "nv12", "bt709", "full", nullptr};
  const ImageView view = {{7, 5},
                          kNv12,
                          kU8,
                          {},
                          {{&pixels[150], -9}, {pixels.data(), 8}},
                          {YuvMatrix::kBt709, YuvRange::kFull}};
  const twincv_tensor* out = Noise({1, 3, 24, 24}, kF32);
  const TensorView tensor = {out->data, *file.preprocess.OutputShape(view), device().memory()};
  Context host = Context::Cpu();
  ExpectSame(
      out, [&] { return twincv_plan_run(plan, handle, &images, out, nullptr); },
      [&] {
        return device().memory() == Memory::Host()
                   ? file.preprocess.Run(host, view, tensor)
                   : file.preprocess.Run(host, context(), view, tensor);
      });
}

TEST_P(CApiTest, TheSingleOperations) {
  const twincv_tensor* in = Noise({20, 30, 3});
  const twincv_tensor* out = Noise({8, 12, 3});
  const twincv_images from = ImagesOf(in), to = ImagesOf(out);
  const MutableImageView source = View(in, {30, 20}, kRgb), destination = View(out, {12, 8}, kRgb);
  ExpectSame(
      out, [&] { return twincv_resize(handle, &from, &to, "pillow_bicubic"); },
      [&] { return Resize(context(), source, destination, {Interpolation::kPillowBicubic}); });

  Homography matrix = {{1, 0.2, -3, 0.1, 1, 2, 0.01, 0, 1}};
  twincv_tensor* matrices = tensors.Add({2, 3}, kF32, {});
  matrices->dtype.bits = 64;
  matrices->data = matrix.m;
  const twincv_warp_options warp = {sizeof(warp),          "cubic",  nullptr, {1, 2, 3}, 1,
                                    "absolute_normalized", "linear", 1};
  const WarpOptions options = {Interpolation::kCubic, Border::kConstant, {1, 2, 3}, true};
  const auto by_matrix = [&] { return twincv_warp(handle, &from, &to, matrices, &warp); };
  ExpectSame(out, by_matrix, [&] {
    return WarpAffine(context(), source, destination, Affine{{1, 0.2, -3, 0.1, 1, 2}}, options);
  });
  matrices->shape[0] = 3;
  ExpectSame(out, by_matrix,
             [&] { return WarpPerspective(context(), source, destination, matrix, options); });
  const twincv_tensor* map = Holding<float>({2, 2, 2}, {-1.2f, -1, 1, -0.5f, -1, 1, 0.3f, 0.9f});
  const twincv_images maps = ImagesOf(map);
  ExpectSame(
      out, [&] { return twincv_remap(handle, &from, &to, &maps, &warp); },
      [&] {
        return Remap(context(), source, destination,
                     {View(map, {2, 2}, kGrayAlpha, kF32),
                      {},
                      MapKind::kAbsoluteNormalized,
                      Interpolation::kLinear,
                      true},
                     {options.interpolation, options.border, options.border_value});
      });

  const twincv_tensor* yuv = Noise({30, 30});
  const twincv_images nv12 = ImagesOf(yuv, "nv12");
  const twincv_color_options color = {sizeof(color), "top_left", nullptr};
  ExpectSame(
      yuv, [&] { return twincv_convert_color(handle, &from, &nv12, &color); },
      [&] {
        return ConvertColor(context(), source, View(yuv, {30, 20}, kNv12),
                            {ChromaSampling::kTopLeft});
      });

  const twincv_tensor* batch = Noise({1, 20, 30, 3});
  const twincv_tensor* planes = Noise({1, 2, 5, 4}, kF16);
  const float divisor[] = {255, 255}, mean[] = {0.4f, 0.5f}, deviation[] = {0.2f, 0.3f};
  const int32_t order[] = {2, 0}, crop[] = {1, 2, 4, 5};
  const twincv_tensor_options steps = {sizeof(steps), nullptr,   "nchw", 2,   divisor,
                                       mean,          deviation, order,  crop};
  ExpectSame(
      planes, [&] { return twincv_convert_tensor(handle, batch, planes, &steps); },
      [&] {
        return ConvertTensor(context(),
                             {batch->data, {1, 3, {30, 20}, kU8, Layout::kNhwc}, device().memory()},
                             {planes->data, {1, 2, {4, 5}, kF16}, device().memory()},
                             {.crop = Rect{1, 2, 4, 5},
                              .order = {{2, 0}},
                              .normalization = Normalization::MeanStd({0.4f, 0.5f}, {0.2f, 0.3f})});
      });
}

TEST_P(CApiTest, Detection) {
  const twincv_tensor* head =
      Holding<float>({1, 3, 5}, {10, 10, 8, 8, 0.8f, 11, 10, 8, 8, 0.9f, 2, 20, 4, 4, 0.5f});
  const twincv_detections results = {sizeof(results),
                                     Noise({1}, kI32),
                                     Noise({1, 3, 4}, kF32),
                                     Noise({1, 3}, kF32),
                                     nullptr,
                                     Noise({1, 3}, kI32),
                                     nullptr,
                                     nullptr};
  twincv_detections kept = {};
  kept.struct_size = sizeof(kept);
  kept.counts = Noise({1}, kI32);
  kept.indices = Noise({1, 2}, kI32);
  twincv_detect_options options = {};
  options.struct_size = sizeof(options);
  options.layout = "yolov8_transposed";
  options.iou_threshold = 0.7;
  const auto expect = [&](const twincv_tensor* tensor, const auto& values) {
    EXPECT_EQ(device().Download(tensor->data, BytesOf(values).size()), BytesOf(values));
  };
  const twincv_placement doubled = {{0, 0, 48, 48}, {0, 0, 24, 24}, {0, 0, 24, 24}};
  EXPECT_DONE(twincv_detect(handle, head, &doubled, &results, &options));
  expect(results.indices, std::vector{1, 2, 0});
  expect(results.boxes, std::vector<float>{14, 12, 30, 28});
  EXPECT_DONE(twincv_decode(handle, head, nullptr, &results, &options));
  expect(results.counts, std::vector{3});
  EXPECT_DONE(twincv_nms(handle, &results, &kept, &options));
  expect(kept.indices, std::vector{0, 2});
}

TEST_P(CApiTest, Hooks) {
  const twincv_tensor* in = Noise({4, 700, 900, 3});
  const twincv_images from = ImagesOf(in), to = ImagesOf(Noise({4, 300, 300, 3}));
  struct Host {
    int tasks = 0;
    Buffer workspace;
    int lent = 0;
  } host = {0, *context().Allocate(1 << 22)};
  EXPECT_DONE(twincv_context_set_thread_pool(
      handle, 3,
      [](void* user, size_t count, void (*task)(void*, size_t), void* data) {
        static_cast<Host*>(user)->tasks += static_cast<int>(count);
        std::vector<std::jthread> threads;
        while (count > 0) threads.emplace_back(task, data, --count);
      },
      &host));
  EXPECT_DONE(twincv_context_set_scratch_allocator(
      handle,
      [](void* user, size_t, void*) {
        ++static_cast<Host*>(user)->lent;
        return static_cast<Host*>(user)->workspace.data();
      },
      [](void*, void*, size_t, void*) {}, &host));
  ExpectSame(
      to.tensors, [&] { return twincv_resize(handle, &from, &to, "torch_bicubic"); },
      [&] {
        return Resize(
            context(), ImageBatch::Strided(View(in, {900, 700}, kRgb), 4, 900 * 700 * 3),
            MutableImageBatch::Strided(View(to.tensors, {300, 300}, kRgb), 4, 300 * 300 * 3),
            {Interpolation::kTorchBicubic});
      });
  EXPECT_EQ(std::pair(host.tasks, host.lent),
            GetParam().kind == BackendKind::kCpu ? std::pair(3, 0) : std::pair(0, 1));
}

TEST_P(CApiTest, TilesAreDetectedAndMerged) {
  const twincv_images frames = ImagesOf(Noise({24, 40, 3}));
  const twincv_tile_grid grid = {sizeof(grid), 24, 24, 0.25, 0};
  int64_t count = 0;
  EXPECT_DONE(twincv_count_tiles(&frames, &grid, &count));
  ASSERT_EQ(count, 2);
  twincv_placement placements[2];
  int32_t tile_frames[2] = {7, 7};
  EXPECT_DONE(twincv_plan_run_tiles(plan, handle, &frames, &grid, Noise({2, 3, 24, 24}, kF32),
                                    placements, tile_frames));
  EXPECT_EQ(placements[1].source[0], 16);

  // Both tiles see the object at 16 to 22, and the first is surer.
  const twincv_tensor* logits = Holding<float>({2, 1, 2}, {3, 0, 2, 0});
  twincv_detect_options options = {.struct_size = sizeof(options),
                                   .layout = "detr",
                                   .score_threshold = 0.5,
                                   .iou_threshold = 0.5};
  options.query_boxes =
      Holding<float>({2, 1, 4}, {19 / 24.0, 0.5, 0.25, 0.5, 0.125, 0.5, 0.25, 0.5});
  const twincv_detections tiles = {sizeof(tiles), Noise({2}, kI32), Noise({2, 1, 4}, kF32),
                                   Noise({2, 1}, kF32)};
  const twincv_detections whole = {sizeof(whole), Noise({1}, kI32), Noise({1, 2, 4}, kF32)};
  EXPECT_DONE(twincv_detect(handle, logits, placements, &tiles, &options));
  EXPECT_DONE(twincv_merge(handle, &tiles, tile_frames, &whole, &options));
  float boxes[8];
  ASSERT_OK(context().Copy(boxes, whole.boxes->data, sizeof(boxes)));
  for (int i = 0; const float expected : {16.0f, 6.0f, 22.0f, 18.0f, 0.0f, 0.0f, 0.0f, 0.0f})
    EXPECT_NEAR(boxes[i++], expected, 1e-4);
}

TEST_P(CApiTest, LabelsDepthsAndMasks) {
  const twincv_placement placement = {{0, 0, 10, 4}, {0, 2, 8, 4}, {0, 2, 8, 4}};
  const Placement placed[] = {{{0, 0, 10, 4}, {0, 2, 8, 4}, {0, 2, 8, 4}}};
  const std::vector<float> values = {1, -2, 3, -1, 0, 2, -3, 1};
  twincv_maps maps = {sizeof(maps), Holding({1, 2, 2, 2}, values), nullptr, &placement, 8, 8};
  const TensorView view = {maps.values->data, {1, 2, {2, 2}}, device().memory()};
  const twincv_tensor* out = Noise({4, 10});
  ExpectSame(
      out, [&] { return twincv_segment(handle, &maps, out); },
      [&] { return Segment(context(), view, View(out, {10, 4}, kGray), {{8, 8}, placed}); });

  twincv_tensor* counts = Noise({1}, kI32);
  counts->data = device().UploadList(std::vector{1});
  const twincv_detections found = {.struct_size = sizeof(found),
                                   .counts = counts,
                                   .boxes = Holding<float>({1, 1, 4}, {0, 1, 9, 4}),
                                   .extras = Holding<float>({1, 1, 2}, {1, 0})};
  const twincv_mask_options options = {sizeof(options), nullptr, 0, Noise({1, 1, 4}, kI32)};
  EXPECT_DONE(twincv_make_masks(handle, &maps, &found, out, &options));
  EXPECT_EQ(device().Download(options.rects->data, 16), BytesOf(std::vector{0, 1, 9, 3}));
  const int32_t all[] = {0, 0, 10, 4};
  const char* text = "";
  EXPECT_DONE(twincv_coco_counts(device().Download(out->data, 40).data(), all, 10, 4, &text));
  EXPECT_EQ(text, CocoCounts(std::vector<int64_t>{1, 3, 1, 3, 1, 3, 1, 3, 1, 3, 2, 2, 16}));

  maps.values = Holding({1, 1, 2, 2}, values);
  out = Noise({4, 10}, kF32);
  ExpectSame(
      out, [&] { return twincv_restore(handle, &maps, out, nullptr); },
      [&] {
        return Restore(context(), {view.data, {1, 1, {2, 2}}, view.memory},
                       View(out, {10, 4}, kGray, kF32), {{8, 8}, placed});
      });
  maps.tensor_height = 4;
  EXPECT_REFUSED(twincv_restore(handle, &maps, out, nullptr), "tensor_size of 8x4");
}

TEST_P(CApiTest, AnUprightShapeOfEachKindGivesItsBoxsCrop) {
  const twincv_images frames = ImagesOf(Noise({40, 50, 3}));
  const twincv_tensor* out = Noise({1, 3, 24, 24}, kF32);
  const auto crop = [&](const twincv_tensor* shapes) {
    const twincv_crops crops = {sizeof(crops), shapes};
    EXPECT_DONE(twincv_plan_crop(plan, handle, &frames, &crops, out));
    return device().Download(out->data, DenseBytes(*out));
  };
  const auto matrices = [&](int64_t rows) {
    twincv_tensor* tensor = tensors.Add({1, rows, 3}, kF32, device().memory());
    tensor->dtype.bits = 64;
    tensor->data = device().UploadList(std::vector<Homography>(1));
    return tensor;
  };
  const Bytes expected = crop(Holding<float>({1, 4}, {4, 8, 28, 32}));
  const twincv_tensor* affine = matrices(2);
  const twincv_tensor* homography = matrices(3);
  const twincv_tensor* corners = Holding<float>({1, 4, 2}, {4, 8, 28, 8, 28, 32, 4, 32});
  EXPECT_DONE(
      twincv_fit_shapes(handle, Holding<float>({1, 5}, {16, 20, 24, 24, 0}), 24, 24, affine));
  EXPECT_TRUE(SameBytes(crop(affine), expected));
  EXPECT_DONE(twincv_fit_shapes(handle, corners, 24, 24, homography));
  EXPECT_TRUE(SameBytes(crop(homography), expected));
  const float places[] = {0, 0, 24, 0, 24, 24, 0, 24};
  EXPECT_DONE(twincv_fit_landmarks(handle, corners, places, affine = matrices(2)));
  EXPECT_TRUE(SameBytes(crop(affine), expected));
  EXPECT_REFUSED(twincv_fit_shapes(handle, corners, 24, 24, affine), "(N, 3, 3)");
}

TEST_P(CApiTest, StructsOfOtherReleasesAndMistakes) {
  twincv_tensor* in = Noise({6, 10, 3});
  const twincv_tensor* out = Noise({1, 3, 24, 24}, kF32);
  struct {
    twincv_images images;
    int64_t later = 0;
  } newer = {ImagesOf(in, "unread")};
  const auto run = [&] { return twincv_plan_run(plan, handle, &newer.images, out, nullptr); };
  newer.images.struct_size = offsetof(twincv_images, format);
  EXPECT_DONE(run());
  newer.images.struct_size = sizeof(newer);
  EXPECT_REFUSED(run(), "unread");
  newer.images.format = nullptr;
  newer.images.matrix = "bt709";
  EXPECT_DONE(run());
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "YUV", twincv_last_message());
  newer.later = 1;
  EXPECT_REFUSED(run(), "came after this release");
  newer = {ImagesOf(in)};
  int64_t strides[] = {0, 3, 1};
  in->strides = strides;
  EXPECT_REFUSED(run(), "broadcast");
  strides[0] = 30, strides[2] = -1;
  EXPECT_REFUSED(run(), "images[0] has the stride -1 on axis 2; expected 1");
  in->strides = nullptr;
  in->dtype.bits = 64;
  EXPECT_REFUSED(run(), "with 64 bits");
  newer.images.struct_size = 0;
  EXPECT_REFUSED(run(), "struct_size is 0");
  EXPECT_REFUSED(twincv_plan_run(plan, nullptr, nullptr, nullptr, nullptr), "context is null");
  twincv_plan* other = nullptr;
  EXPECT_REFUSED(twincv_plan_from_json("{", 1, &other), "cut short");
  EXPECT_EQ(twincv_plan_load("/no/such/plan.json", &other), TWINCV_UNREADABLE_FILE);
  EXPECT_EQ(other, nullptr);
}

}  // namespace
}  // namespace twincv::test
