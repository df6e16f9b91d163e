// Tensors for the C API's tests.

#ifndef TWINCV_TESTS_C_TENSORS_H_
#define TWINCV_TESTS_C_TENSORS_H_

#include <twincv/twincv.h>
#include <twincv_c.h>

#include <deque>
#include <numeric>
#include <vector>

namespace twincv::test {

// Keeps the tensors and their shapes.
class CTensors {
 public:
  // Dense, and without data.
  twincv_tensor* Add(const std::vector<int64_t>& shape, DataType type, Memory memory) {
    const std::string_view name = Name(type);
    const uint8_t code = name[0] == 'i' ? 0 : name[0] == 'u' ? 1 : name[0] == 'f' ? 2 : 4;
    return &tensors_.emplace_back(twincv_tensor{nullptr,
                                                {memory == Memory::Host() ? 1 : 2, memory.device},
                                                static_cast<int32_t>(shape.size()),
                                                {code, static_cast<uint8_t>(8 * SizeOf(type)), 1},
                                                Keep(shape),
                                                nullptr,
                                                0});
  }

  int64_t* Keep(const std::vector<int64_t>& numbers) { return lists_.emplace_back(numbers).data(); }

 private:
  std::deque<twincv_tensor> tensors_;
  std::deque<std::vector<int64_t>> lists_;
};

inline size_t DenseBytes(const twincv_tensor& tensor) {
  return std::accumulate(tensor.shape, tensor.shape + tensor.ndim, int64_t{tensor.dtype.bits / 8},
                         std::multiplies());
}

inline twincv_images ImagesOf(const twincv_tensor* tensor, const char* format = nullptr) {
  return {sizeof(twincv_images), tensor, 1, 0, format, nullptr, nullptr, nullptr};
}

}  // namespace twincv::test

#endif  // TWINCV_TESTS_C_TENSORS_H_
