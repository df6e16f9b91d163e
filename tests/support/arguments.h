// Draws the arguments of PrepareAnyCall. A spoilt view never claims memory that it lacks, unless
// the claim is one that the library must refuse.
#ifndef TWINCV_TESTS_SUPPORT_ARGUMENTS_H_
#define TWINCV_TESTS_SUPPORT_ARGUMENTS_H_

#include <vector>

#include "tests/support/cases.h"

namespace twincv::test {

// A list, or a strided batch that starts with its one view.
struct TestBatch {
  std::vector<MutableImageView> views;
  std::vector<ImageView> const_views;
  int64_t count = 0;
  std::optional<int64_t> pitch;

  ImageBatch sources() const;
  MutableImageBatch destinations() const;
  Size SizeOf(int64_t index) const { return views[pitch ? 0 : index].size; }
};

struct ImageKind {
  PixelFormat format;
  DataType type;
  YuvEncoding yuv = {};
};

class Arguments {
 public:
  Arguments(Random& source, Device& on, bool hostile)
      : random(source), device(on), hostile_(hostile) {}

  bool Spoils() { return hostile_ && random.Between(0, 63) == 63; }

  // Each of these gives the usual value, unless it spoils it.
  int32_t Whole(int32_t usual);
  int32_t Whole(int32_t lowest, int32_t highest) { return Whole(random.Between(lowest, highest)); }
  float Real(float usual);
  float Real(int32_t lowest, int32_t highest) {  // In quarters.
    return Real(static_cast<float>(random.Between(4 * lowest, 4 * highest)) / 4);
  }
  template <typename Enum>
  Enum Named(Enum usual) {
    return Spoils() ? static_cast<Enum>(random.Between(22, 255)) : usual;
  }
  template <typename Enum>
  Enum UpTo(Enum last) {
    return Named(static_cast<Enum>(random.Between(0, static_cast<int>(last))));
  }
  template <typename T>
  T* Pointer(T* usual) {
    return Spoils() ? nullptr : usual;
  }
  Memory AnyMemory() { return Spoils() ? Memory::Cuda(77) : device.memory(); }

  Size SmallSize();  // Never spoilt.
  Size AnySize();
  Rect AnyRect(Size within);
  ChannelValues Values(int channels, int32_t lowest, int32_t highest);
  Normalization AnyNormalization(int channels);
  Geometry AnyGeometry(Size source);
  PreprocessOptions AnyOptions(Size source, bool warps);
  Affine AnyMatrix();

  ImageKind AnyKind(PixelFormat last);
  // Sizes are those of `like`, or any.
  TestBatch Images(const ImageKind& kind, int64_t count, const TestBatch* like = nullptr);
  // One that is invalid or large is replaced with a small one.
  TensorView Tensor(TensorShape shape, bool noise = false);
  template <typename T>
  T* Blank(int64_t count) {
    return reinterpret_cast<T*>(device.Upload(Bytes(count * sizeof(T), 0xA5)));
  }

  Random& random;
  Device& device;

 private:
  int64_t Pitch(int64_t usual);
  void Spoil(MutableImageView& view);

  const bool hostile_;
};

}  // namespace twincv::test

#endif  // TWINCV_TESTS_SUPPORT_ARGUMENTS_H_
