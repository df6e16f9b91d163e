#include "c/tensors.h"

namespace twincv::c {
namespace {

using enum PixelFormat;

constexpr int32_t kOnCpu = 1, kOnCuda = 2, kPinned = 3, kManaged = 13;
// No address space is as large, and so no product of a few sizes overflows.
constexpr int64_t kMostBytes = int64_t{1} << 56;

constexpr std::pair<DataType, uint8_t> kCodes[] = {
    {DataType::kU8, kUnsignedCode}, {DataType::kI8, kSignedCode},  {DataType::kU16, kUnsignedCode},
    {DataType::kI16, kSignedCode},  {DataType::kI32, kSignedCode}, {DataType::kF16, kFloatCode},
    {DataType::kBF16, 4},           {DataType::kF32, kFloatCode}};

// Wraps, and leaves null as it is: the library has yet to check the address.
void* Offset(void* data, uint64_t bytes) {
  if (data == nullptr) return nullptr;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(data) + bytes);
}

// A dense image, whose pitches say how many planes a format has, and the bytes of their rows.
MutableImageView Model(Size size, PixelFormat format, DataType type = DataType::kU8) {
  return MutableImageView::Dense(nullptr, size, format, {}, type);
}

int PlanesOf(PixelFormat format) {
  const MutableImageView model = Model({2, 2}, format);
  return static_cast<int>(
      std::ranges::count_if(model.planes, [](auto plane) { return plane.pitch > 0; }));
}

int64_t ChromaRows(const MutableImageView& model) {
  const int64_t bytes = ImageBytes(model.size, model.format, model.type);
  return (bytes - model.planes[0].pitch * model.size.height) /
         (model.planes[1].pitch + model.planes[2].pitch);
}

// An entry's first image, and how many follow it at which distance.
struct Entry {
  MutableImageView first;
  int64_t count = 1;
  int64_t pitch = 0;
};

Entry Packed(const Array& array, std::optional<PixelFormat> given, PixelFormat order) {
  if (array.rank < 2) array.RejectShape("(H, W), (H, W, C) or (N, H, W, C)");
  const int columns = array.rank == 2 ? 1 : 2;
  const int64_t channels = array.rank == 2 ? 1 : array.Length(1);
  const PixelFormat by_channels[] = {kGray, kGrayAlpha, order, order == kRgb ? kRgba : kBgra};
  const PixelFormat format = given.value_or(by_channels[std::clamp<int64_t>(channels, 1, 4) - 1]);
  const Size size = {array.Side(columns), array.Side(columns + 1)};
  if (Model(size, format, array.Type()).planes[0].pitch !=
      size.width * channels * array.value_bytes)
    array.RejectShape(given ? std::string("whole pixels of ") + Name(format)
                            : "1 to 4 channels last, or a format");
  array.CheckDense(columns);
  return {{size, format, array.Type(), array.memory, {{array.data, array.Pitch(columns + 1)}}},
          array.Length(4),
          array.Pitch(4)};
}

Entry Planar(const Array& array, PixelFormat format) {
  if (array.Length(3) != 3) array.RejectShape("(3, H, W) or (N, 3, H, W)");
  array.CheckDense(1);
  MutableImageView view = {{array.Side(1), array.Side(2)}, format, array.Type(), array.memory, {}};
  for (int p = 0; p < 3; ++p)
    view.planes[p] = {Offset(array.data, p * array.Pitch(3)), array.Pitch(2)};
  return {view, array.Length(4), array.Pitch(4)};
}

Entry Stacked(const Array& array, PixelFormat format) {
  const int rows_for_two = 2 + static_cast<int>(ChromaRows(Model({2, 2}, format)));
  if (array.rank < 2 || array.rank > 3 || array.Length(1) % 2 != 0 ||
      2 * array.Length(2) % rows_for_two != 0)
    array.RejectShape(std::string(rows_for_two == 3 ? "(H * 3 / 2, W)" : "(H * 2, W)") +
                      " with even sides, or planes");
  // Two rows of U or V share one of the tensor's, which therefore has no padding.
  array.CheckDense(PlanesOf(format) == 3 ? 2 : 1);
  const Size size = {array.Side(1), 2 * array.Side(2) / rows_for_two};
  return {MutableImageView::Pitched(array.data, array.Pitch(2), size, format, array.memory,
                                    array.Type()),
          array.Length(3), array.Pitch(3)};
}

Entry Separate(const std::vector<Array>& planes, PixelFormat format) {
  const Array& luma = planes[0];
  if (luma.rank != 2) luma.RejectShape("(H, W)");
  MutableImageView view = Model({luma.Side(1), luma.Side(2)}, format, luma.Type());
  const int64_t chroma_rows = ChromaRows(view);
  view.memory = luma.memory;
  for (int p = 0; const Array& plane : planes) {
    const int64_t rows = p == 0 ? view.size.height : chroma_rows;
    const int64_t values = view.planes[p].pitch / SizeOf(view.type);
    if (plane.Type() != view.type || plane.memory != view.memory)
      Reject(plane.name, " has another type or device than its format or its first plane");
    if (plane.rank < 2 || plane.rank > 3 || plane.shape[0] != rows ||
        plane.shape[1] * (plane.rank == 3 ? plane.shape[2] : 1) != values)
      plane.RejectShape(std::to_string(rows) + " rows of " + std::to_string(values) + " values");
    plane.CheckDense(plane.rank - 1);
    view.planes[p++] = {plane.data, plane.pitches[0]};
  }
  return {view};
}

Entry EntryOf(const std::vector<Array>& arrays, std::optional<PixelFormat> format,
              PixelFormat order) {
  if (arrays.size() > 1) return Separate(arrays, *format);
  if (!format || PlanesOf(*format) == 1) return Packed(arrays[0], format, order);
  const MutableImageView model = Model({2, 2}, *format);
  return model.planes[2].pitch == model.planes[0].pitch ? Planar(arrays[0], *format)
                                                        : Stacked(arrays[0], *format);
}

}  // namespace

Array::Array(std::string label, const twincv_tensor* tensor, Memory context_memory)
    : name(std::move(label)) {
  const twincv_tensor& given = Present(name.c_str(), tensor);
  const auto [device, index] = given.device;
  if (device != kOnCpu && device != kOnCuda && device != kPinned && device != kManaged)
    Reject(name, " has the device type ", device, "; expected the CPU or CUDA");
  memory = device == kOnCuda  ? Memory::Cuda(index)
           : device == kOnCpu ? Memory::Host()
                              : context_memory;
  if (given.dtype.lanes != 1 || given.dtype.bits == 0 || given.dtype.bits % 8 != 0)
    Reject(name, " has ", given.dtype.lanes, " lanes of ", +given.dtype.bits,
           " bits; expected 1 of whole bytes");
  if (given.ndim < 1 || given.ndim > 4 || given.shape == nullptr)
    Reject(name, " has ", given.ndim, " axes, or no shape; expected 1 to 4");
  data = Offset(given.data, given.byte_offset);
  code = given.dtype.code;
  value_bytes = given.dtype.bits / 8;
  rank = given.ndim;
  std::copy_n(given.shape, rank, shape);
  int64_t dense = value_bytes;
  for (int axis = rank; axis-- > 0;) {
    const int64_t length = std::max<int64_t>(shape[axis], 1);
    if (shape[axis] < 0 || length > kMostBytes / dense)
      RejectShape("sizes from 0 that fit into memory");
    // The stride of an axis of length 1 means nothing.
    const int64_t stride =
        given.strides != nullptr && length > 1 ? given.strides[axis] : dense / value_bytes;
    const int64_t most = kMostBytes / value_bytes / length;
    if (stride > most || stride < -most)
      Reject(name, " has the stride ", stride, "; expected one that fits into memory");
    // The library would take a pitch of 0 for that of a dense tensor.
    if (stride == 0) Reject(name, " has the stride 0; expected a copy of a broadcast tensor");
    pitches[axis] = stride * value_bytes;
    dense *= length;
  }
}

DataType Array::Type() const {
  for (const auto& [type, its_code] : kCodes) {
    if (its_code == code && SizeOf(type) == value_bytes) return type;
  }
  Reject(name, " has the type code ", +code, " with ", 8 * value_bytes,
         " bits; expected uint8, int8, uint16, int16, int32, float16, bfloat16 or float32");
}

void Array::CheckDense(int axes) const {
  int64_t dense = value_bytes;
  for (int axis = 1; axis <= std::min(axes, rank); dense *= std::max<int64_t>(Length(axis++), 1)) {
    if (Pitch(axis) != dense)
      Reject(name, " has the stride ", Pitch(axis) / value_bytes, " on axis ", rank - axis,
             "; expected ", dense / value_bytes);
  }
}

void Array::RejectShape(std::string_view expected) const {
  std::string lengths;
  for (int axis = 0; axis < rank; ++axis)
    lengths += (axis > 0 ? ", " : "") + std::to_string(shape[axis]);
  Reject(name, " has the shape (", lengths, "); expected ", expected);
}

int32_t Array::Side(int from_end) const {
  if (Length(from_end) < 1 || Length(from_end) > kMaxSide) RejectShape("sides from 1 to 2^20");
  return static_cast<int32_t>(Length(from_end));
}

void SetType(twincv_tensor& tensor, DataType type) {
  const uint8_t code =
      std::ranges::find(kCodes, type, &std::pair<DataType, uint8_t>::first)->second;
  tensor.dtype = {code, static_cast<uint8_t>(8 * SizeOf(type)), 1};
}

TensorView TensorOf(const Array& array, Layout layout) {
  const bool planar = layout == Layout::kNchw;
  if (array.rank != 4) array.RejectShape(planar ? "(N, C, H, W)" : "(N, H, W, C)");
  const int columns = planar ? 1 : 2;
  array.CheckDense(columns);
  const Size size = {array.Side(columns), array.Side(columns + 1)};
  return {array.data,
          {array.shape[0], array.Side(planar ? 3 : 1), size, array.Type(), layout},
          array.memory,
          array.Pitch(columns + 1),
          planar ? array.Pitch(3) : 0,
          array.shape[0] > 1 ? array.Pitch(4) : 0};
}

template <typename Void>
std::vector<BasicImageView<Void>> ViewsOf(const char* name, const twincv_images* given,
                                          Memory memory, PixelFormat order) {
  const twincv_images images = Sized(name, &Present(name, given));
  if (images.count < 0 || images.count > kMaxBatch ||
      (images.count > 0 && images.tensors == nullptr))
    Reject(name, " counts ", images.count, ", or has no tensors; expected 0 to ", kMaxBatch);
  std::optional<PixelFormat> format;
  if (images.format != nullptr) format = Require(Parse<PixelFormat>(images.format));
  const int planes = images.planes == 0 ? 1 : images.planes;
  if (planes != 1 && planes != PlanesOf(format.value_or(kGray)))
    Reject(name, ".planes is ", planes, "; expected 1, or as many as the format has");
  const YuvEncoding usual;
  const YuvEncoding yuv = {Named(images.matrix, usual.matrix), Named(images.range, usual.range),
                           Named(images.converter, usual.converter)};
  std::vector<BasicImageView<Void>> views;
  std::vector<Array> arrays;
  for (int64_t index = 0; index < images.count * planes; arrays.clear()) {
    for (int p = 0; p < planes; ++p, ++index)
      arrays.emplace_back(std::string(name) + '[' + std::to_string(index) + ']',
                          &images.tensors[index], memory);
    auto [first, count, pitch] = EntryOf(arrays, format, order);
    if (first.type != arrays[0].Type())
      Reject(arrays[0].name, " is uint8; expected uint16 for 10 bits");
    if (count > kMaxBatch - std::ssize(views))
      Reject(name, " has more than ", kMaxBatch, " images");
    first.yuv = yuv;
    const MutableImageBatch batch = MutableImageBatch::Strided(first, count, pitch);
    for (int64_t i = 0; i < count; ++i) views.push_back(batch[i]);
  }
  return views;
}

template std::vector<ImageView> ViewsOf(const char*, const twincv_images*, Memory, PixelFormat);
template std::vector<MutableImageView> ViewsOf(const char*, const twincv_images*, Memory,
                                               PixelFormat);

// The first list that has an axis gives its length, and all others must agree.
Detections DetectionsOf(const std::string& name, const twincv_detections* given, Memory memory) {
  const twincv_detections lists = Sized(name.c_str(), &Present(name.c_str(), given));
  Detections found = {.memory = memory};
  int64_t batch = -1, capacity = -1, corners = 4, extras = -1;
  const auto add = [&]<typename T>(T*& list, const char* member, const twincv_tensor* tensor,
                                   std::initializer_list<int64_t*> lengths) {
    if (tensor == nullptr) return;
    const Array array(name + "." + member, tensor, memory);
    const DataType type = std::is_same_v<T, int32_t> ? DataType::kI32 : DataType::kF32;
    if (array.Type() != type || array.memory != memory)
      Reject(array.name, " has another type or device; expected ", Name(type),
             " in the context's memory");
    bool fits = array.rank == std::ssize(lengths);
    for (int axis = 0; int64_t* length : lengths) {
      if (*length < 0) *length = array.shape[axis];
      fits = fits && array.shape[axis++] == *length && *length <= kMaxSide;
    }
    if (!fits) array.RejectShape("that which twincv_detections names, with sizes up to 2^20");
    if (array.data == nullptr &&
        std::ranges::none_of(lengths, [](const int64_t* length) { return *length == 0; }))
      Reject(array.name, " has no data");
    array.CheckDense(array.rank);
    list = static_cast<T*>(array.data);
  };
  add(found.counts, "counts", lists.counts, {&batch});
  if (lists.boxes != nullptr && Array(name + ".boxes", lists.boxes, memory).Length(1) == 5) {
    corners = 5;
    add(found.rotated_boxes, "boxes", lists.boxes, {&batch, &capacity, &corners});
  } else {
    add(found.boxes, "boxes", lists.boxes, {&batch, &capacity, &corners});
  }
  add(found.scores, "scores", lists.scores, {&batch, &capacity});
  add(found.classes, "classes", lists.classes, {&batch, &capacity});
  add(found.indices, "indices", lists.indices, {&batch, &capacity});
  add(found.dropped, "dropped", lists.dropped, {&batch});
  add(found.extras, "extras", lists.extras, {&batch, &capacity, &extras});
  if (capacity < 0) Reject(name, " has no list of boxes, scores, classes or indices");
  found.batch = batch;
  found.capacity = static_cast<int32_t>(capacity);
  found.extra_values = static_cast<int32_t>(std::max<int64_t>(extras, 0));
  return found;
}

std::vector<Placement> PlacementsOf(const twincv_placement* placements, int64_t count) {
  std::vector<Placement> list(placements != nullptr ? count : 0);
  if (!list.empty())
    std::memcpy(static_cast<void*>(list.data()), placements, list.size() * sizeof(Placement));
  return list;
}

int64_t Array::CheckList(uint8_t own_code, int bytes, std::initializer_list<int64_t> last,
                         Memory expected, std::string_view description) const {
  const auto axes = static_cast<int>(last.size());
  if (code != own_code || value_bytes != bytes || rank <= axes || memory != expected ||
      !std::equal(last.begin(), last.end(), shape + rank - axes))
    Reject(name, " has another type, shape or device; expected ", description,
           " in the context's memory");
  CheckDense(rank);
  int64_t count = 1;
  for (int axis = 0; axis < rank - axes; ++axis) count *= shape[axis];
  return count;
}

}  // namespace twincv::c
