// A processor's settings, by the names that transformers gives them.

#ifndef TWINCV_CV_PROCESSORS_SETTINGS_H_
#define TWINCV_CV_PROCESSORS_SETTINGS_H_

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "cv/refusal.h"

namespace twincv::internal {

// transformers' SizeDict. What is absent is 0.
struct SizeFields {
  double height = 0;
  double width = 0;
  double shortest_edge = 0;
  double longest_edge = 0;
  double max_height = 0;
  double max_width = 0;
  double min_pixels = 0;
  double max_pixels = 0;
};

// Each getter refuses a setting that is absent or of another kind, by name. Whole numbers come as
// doubles, since recipes follow Python's arithmetic.
class Settings {
 public:
  struct Entry {
    // Null is monostate, and a list of pairs is flattened. Any other shape is kept only as text.
    std::variant<std::monostate, bool, double, std::string, std::vector<double>, SizeFields> value;
    std::string json;
    bool is_read = true;  // Whether the class has such a setting. If not, the getters never see it.
  };

  bool Has(std::string_view name) const { return Find(name) != nullptr; }
  bool Flag(std::string_view name) const;  // What is absent is false.
  double Number(std::string_view name) const;
  double Whole(std::string_view name, double lowest = 1, double highest = kMaxSide) const;
  int32_t Int(std::string_view name, int32_t lowest = 1, int32_t highest = kMaxSide) const {
    return static_cast<int32_t>(Whole(name, lowest, highest));
  }
  // For a count of pixels, which may exceed a side.
  double Budget(std::string_view name) const { return Whole(name, 1, 0x1p50); }
  const std::string& Text(std::string_view name) const;
  std::array<double, 3> Colors(std::string_view name) const;  // One number stands for three.
  std::vector<Size> Sizes(std::string_view name) const;       // From pairs of height and width.
  const SizeFields& Fields(std::string_view name) const;
  // One field, which must be there.
  double Field(std::string_view name, double SizeFields::* field, const char* field_name) const;
  Size SizeOf(std::string_view name) const;   // A height and a width, or one number for both.
  int32_t Side(std::string_view name) const;  // The same where they must be equal.
  Resample Filter(std::string_view name) const;

  // Names the setting and its value.
  [[noreturn]] void RefuseValue(std::string_view name, std::string_view expected) const;

  std::map<std::string, Entry, std::less<>> entries;

 private:
  const Entry* Find(std::string_view name) const;
  template <typename T>
  const T* FindAs(std::string_view name) const;
};

}  // namespace twincv::internal

#endif  // TWINCV_CV_PROCESSORS_SETTINGS_H_
