#include "cli/flags.h"

#include <charconv>

#include "cli/failure.h"

namespace twincv::cli {

Size ParseSize(const char* flag, std::string_view text) {
  const auto side = [&](std::string_view digits) {
    int32_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc() || end != digits.end()) {
      throw std::runtime_error(std::string(flag) + " has the size \"" + std::string(text) +
                               "\"; expected one side, such as 640, or WIDTHxHEIGHT");
    }
    return value;
  };
  const size_t cross = text.find_first_of("xX");
  const Size size = {side(text.substr(0, cross)),
                     side(text.substr(cross == text.npos ? 0 : cross + 1))};
  AboutFile(flag, [&] { CheckPictureSize(size.width, size.height); });
  return size;
}

RawFormat ParseRaw(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == text.npos) {
    throw std::runtime_error("--raw is \"" + std::string(text) +
                             "\"; expected FORMAT:WIDTHxHEIGHT, such as nv12:1920x1080");
  }
  return {AboutFile("--raw", [&] { return Require(Parse<PixelFormat>(text.substr(0, colon))); }),
          ParseSize("--raw", text.substr(colon + 1))};
}

}  // namespace twincv::cli
