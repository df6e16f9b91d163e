#include "cli/npy.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <regex>
#include <stdexcept>
#include <string_view>

namespace twincv::cli {
namespace {

constexpr uint64_t kLongestHeader = 4096;

std::string Read(std::istream& file, uint64_t count) {
  // In pieces, so that a lying header costs no more memory than the file has bytes.
  constexpr uint64_t kPiece = 1 << 24;
  std::string bytes;
  while (bytes.size() < count) {
    const uint64_t piece = std::min(count - bytes.size(), kPiece);
    bytes.resize(bytes.size() + piece);
    if (!file.read(&bytes[bytes.size() - piece], static_cast<std::streamsize>(piece)))
      throw std::runtime_error("ends early; expected a whole .npy file");
  }
  return bytes;
}

uint64_t Unsigned(std::string_view bytes, bool big_endian = false) {
  uint64_t value = 0;
  for (size_t i = 0; i < bytes.size(); ++i)
    value = value << 8 | static_cast<uint8_t>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  return value;
}

std::smatch Field(const std::string& header, const std::regex& pattern, const char* otherwise) {
  std::smatch match;
  if (!std::regex_search(header, match, pattern)) throw std::runtime_error(otherwise);
  return match;
}

double HalfValue(uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  const double magnitude = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                           : exponent == 0 ? std::ldexp(fraction, -24)
                                           : std::ldexp(1024 + fraction, exponent - 25);
  return bits >> 15 != 0 ? -magnitude : magnitude;
}

double ValueOf(uint64_t bits, char kind, int size) {
  const int spare = 64 - 8 * size;
  if (kind == 'i') return static_cast<double>(static_cast<int64_t>(bits << spare) >> spare);
  if (kind != 'f') return static_cast<double>(bits);
  if (size == 2) return HalfValue(bits);
  return size == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                   : std::bit_cast<double>(bits);
}

}  // namespace

NpyArray ReadNpy(std::istream& file) {
  const std::string start = Read(file, kNpyMagic.size() + 2);
  if (start.starts_with("PK"))
    throw std::runtime_error("is an archive, such as .npz or .pt; expected one from numpy.save");
  if (!start.starts_with(kNpyMagic)) throw std::runtime_error("is not a .npy file");
  const uint64_t length = Unsigned(Read(file, start[kNpyMagic.size()] == 1 ? 2 : 4));
  if (length > kLongestHeader) throw std::runtime_error("has a header too long for plain numbers");
  const std::string header = Read(file, length);

  static const std::regex kType(R"('descr': *'([<>|=])(b1|[ui][1248]|f[248])')");
  static const std::regex kOrder("'fortran_order': *(True|False)");
  static const std::regex kShape(R"('shape': *\(((?: *\d{1,18} *(?:,|(?=\)))){0,32}) *\))");
  static const std::regex kDigits(R"(\d+)");
  const std::smatch type =
      Field(header, kType, "holds no plain numbers; expected integers or floats");
  const char kind = type.str(2)[0];
  const int size = type.str(2)[1] - '0';
  const bool big_endian = type[1] == ">";
  const bool fortran = Field(header, kOrder, "has a damaged header")[1] == "True";
  const std::string sides = Field(header, kShape, "has a damaged shape")[1];

  NpyArray array;
  array.type = kind == 'b' ? "bool"
                           : (kind == 'f'   ? "float"
                              : kind == 'u' ? "uint"
                                            : "int") +
                                 std::to_string(8 * size);
  for (std::sregex_iterator side(sides.begin(), sides.end(), kDigits), end; side != end; ++side)
    array.shape.push_back(std::stoll(side->str()));
  array.strides.resize(array.shape.size());
  int64_t count = 1;
  for (size_t i = 0; i < array.shape.size(); ++i) {
    const size_t axis = fortran ? i : array.shape.size() - 1 - i;
    array.strides[axis] = count;
    if (__builtin_mul_overflow(count, array.shape[axis], &count) || count > INT64_MAX / 8)
      throw std::runtime_error("claims the shape " + ShapeText(array.shape) +
                               ", which is too large");
  }

  const std::string bytes = Read(file, count * size);
  array.values.resize(count);
  for (int64_t i = 0; i < count; ++i) {
    array.values[i] =
        ValueOf(Unsigned({&bytes[i * size], static_cast<size_t>(size)}, big_endian), kind, size);
  }
  return array;
}

std::string ShapeText(const std::vector<int64_t>& shape) {
  std::string text = "(";
  for (const int64_t side : shape)
    text.append(text.size() > 1 ? ", " : "").append(std::to_string(side));
  return text + (shape.size() == 1 ? ",)" : ")");
}

// Version 1.0 of the format. The header's length is fixed at 128 bytes.
std::string NpyHeader(std::string_view type, int bytes, const std::vector<int64_t>& shape) {
  std::string header = std::string(kNpyMagic).append("\x01\x00\x76\x00", 4);
  header +=
      std::string("{'descr': '") + (bytes == 1 ? '|' : '<') + type[0] + std::to_string(bytes) + "'";
  header += ", 'fortran_order': False, 'shape': " + ShapeText(shape) + "}";
  header.resize(127, ' ');
  return header + '\n';
}

}  // namespace twincv::cli
