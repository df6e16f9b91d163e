#include "cv/processors/settings.h"

#include <algorithm>
#include <cmath>

#include "common/host_device.h"

namespace twincv::internal {
namespace {

bool IsWhole(double value, double lowest, double highest) {
  return value >= lowest && value <= highest && value == std::floor(value);
}

}  // namespace

const Settings::Entry* Settings::Find(std::string_view name) const {
  const auto found = entries.find(name);
  if (found == entries.end() || !found->second.is_read) return nullptr;
  return std::holds_alternative<std::monostate>(found->second.value) ? nullptr : &found->second;
}

template <typename T>
const T* Settings::FindAs(std::string_view name) const {
  const Entry* entry = Find(name);
  return entry == nullptr ? nullptr : std::get_if<T>(&entry->value);
}

void Settings::RefuseValue(std::string_view name, std::string_view expected) const {
  constexpr size_t kShown = 200;
  const Entry* entry = Find(name);
  Refuse(name, " is ", entry == nullptr ? "null" : entry->json.substr(0, kShown), "; expected ",
         expected);
}

bool Settings::Flag(std::string_view name) const {
  if (!Has(name)) return false;
  if (const bool* flag = FindAs<bool>(name)) return *flag;
  RefuseValue(name, "true or false");
}

double Settings::Number(std::string_view name) const {
  if (const auto* number = FindAs<double>(name)) return *number;
  RefuseValue(name, "a number");
}

double Settings::Whole(std::string_view name, double lowest, double highest) const {
  if (const auto* number = FindAs<double>(name);
      number != nullptr && IsWhole(*number, lowest, highest))
    return *number;
  RefuseValue(name, Concat("a whole number from ", static_cast<int64_t>(lowest), " to ",
                           static_cast<int64_t>(highest)));
}

const std::string& Settings::Text(std::string_view name) const {
  if (const auto* text = FindAs<std::string>(name)) return *text;
  RefuseValue(name, "a name");
}

std::array<double, 3> Settings::Colors(std::string_view name) const {
  if (const auto* one = FindAs<double>(name)) return {*one, *one, *one};
  const auto* list = FindAs<std::vector<double>>(name);
  if (list == nullptr || (list->size() != 1 && list->size() != 3))
    RefuseValue(name, "one number, or three");
  return {list->front(), (*list)[list->size() / 2], list->back()};
}

std::vector<Size> Settings::Sizes(std::string_view name) const {
  const auto* list = FindAs<std::vector<double>>(name);
  if (list == nullptr || list->empty() || list->size() % 2 != 0 ||
      !std::ranges::all_of(*list, [](double side) { return IsWhole(side, 0, kMaxSide); }))
    RefuseValue(name, "pairs of whole numbers");
  std::vector<Size> sizes;
  for (size_t i = 0; i < list->size(); i += 2)
    sizes.push_back({static_cast<int32_t>((*list)[i + 1]), static_cast<int32_t>((*list)[i])});
  return sizes;
}

const SizeFields& Settings::Fields(std::string_view name) const {
  if (const auto* fields = FindAs<SizeFields>(name)) return *fields;
  RefuseValue(name, "a size with whole numbers above 0, such as {\"height\": 224, \"width\": 224}");
}

double Settings::Field(std::string_view name, double SizeFields::* field,
                       const char* field_name) const {
  if (const double value = Fields(name).*field; value > 0) return value;
  RefuseValue(name, Concat("a size with ", field_name));
}

Size Settings::SizeOf(std::string_view name) const {
  if (FindAs<double>(name) != nullptr) return {Int(name), Int(name)};
  const SizeFields& fields = Fields(name);
  if (fields.height == 0 || Max(fields.height, fields.width) > kMaxSide)
    RefuseValue(name, Concat("a height and a width of up to ", kMaxSide));
  return {static_cast<int32_t>(fields.width), static_cast<int32_t>(fields.height)};
}

int32_t Settings::Side(std::string_view name) const {
  const Size size = SizeOf(name);
  if (size.width != size.height) RefuseValue(name, "a square");
  return size.width;
}

Resample Settings::Filter(std::string_view name) const {
  if (const auto* number = FindAs<double>(name);
      number != nullptr && IsWhole(*number, 0, static_cast<int>(Resample::kHamming)))
    return static_cast<Resample>(static_cast<int>(*number));
  const auto* text = FindAs<std::string>(name);
  if (const Result<Resample> named = Parse<Resample>(text != nullptr ? *text : ""); named.ok())
    return *named;
  RefuseValue(name, "nearest, lanczos, bilinear, bicubic, box or hamming, or 0 to 5");
}

}  // namespace twincv::internal
