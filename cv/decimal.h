// Floats as people write them.
#ifndef TWINCV_CV_DECIMAL_H_
#define TWINCV_CV_DECIMAL_H_

#include <charconv>
#include <string>

namespace twincv::internal {

// The shortest text that reads back as this float32.
inline std::string ShortestText(float value) {
  char text[32];
  return {text, std::to_chars(text, std::end(text), value).ptr};
}

// The value of that text.
inline double ShortestDecimal(float value) {
  const std::string text = ShortestText(value);
  double decimal = 0;
  std::from_chars(text.data(), text.data() + text.size(), decimal);
  return decimal;
}

}  // namespace twincv::internal

#endif  // TWINCV_CV_DECIMAL_H_
