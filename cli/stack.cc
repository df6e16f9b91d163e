#include "cli/stack.h"

#include <stdexcept>
#include <utility>

namespace twincv::cli {
namespace {

constexpr int64_t kMostChannels = 4;

std::string AxesOf(const std::vector<int64_t>& shape) {
  if (shape.size() < 3) return std::string("HW").substr(2 - shape.size());
  const std::string batch = shape.size() == 4 ? "N" : "";
  if (shape.back() <= kMostChannels) return batch + "HWC";
  return shape.size() == 4 || shape[0] <= kMostChannels ? batch + "CHW" : "NHW";
}

}  // namespace

Stack::Stack(NpyArray array) : array_(std::move(array)) {
  if (array_.values.empty() || array_.shape.size() > 4) {
    throw std::runtime_error("has the shape " + ShapeText(array_.shape) +
                             "; expected some values, on up to 4 axes");
  }
  axes_ = AxesOf(array_.shape);
  for (size_t i = 0; i < axes_.size(); ++i) {
    const auto member = axes_[i] == 'N'   ? &Index::image
                        : axes_[i] == 'C' ? &Index::channel
                        : axes_[i] == 'H' ? &Index::y
                                          : &Index::x;
    sides_.*member = array_.shape[i];
    strides_.*member = array_.strides[i];
  }
}

}  // namespace twincv::cli
