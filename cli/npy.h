// NumPy's .npy files.
#ifndef TWINCV_CLI_NPY_H_
#define TWINCV_CLI_NPY_H_

#include <twincv/twincv.h>

#include <cstdint>
#include <istream>
#include <string>
#include <string_view>
#include <vector>

namespace twincv::cli {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

struct NpyArray {
  std::string type;  // Such as "float32".
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;  // In values.
  std::vector<double> values;
};

// Takes booleans, integers and floats, in either byte order and either order of axes. Throws if the
// file is anything else, or is not as long as its header says.
NpyArray ReadNpy(std::istream& file);

// Such as "(2, 3)".
std::string ShapeText(const std::vector<int64_t>& shape);

// `type` is NumPy's name, and `bytes` the size of a value.
std::string NpyHeader(std::string_view type, int bytes, const std::vector<int64_t>& shape);

}  // namespace twincv::cli

#endif  // TWINCV_CLI_NPY_H_
