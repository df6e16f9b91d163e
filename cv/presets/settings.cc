#include <cmath>

#include "cv/presets/internal.h"

namespace twincv::internal {
namespace {

using presets::Setting;

std::string Text(std::monostate /*null*/) { return "null"; }
std::string Text(bool value) { return value ? "true" : "false"; }
std::string Text(double value) { return Concat(value); }
std::string Text(const std::string& value) { return Concat('"', value, '"'); }

std::string Text(const std::vector<double>& values) {
  std::string text;
  for (const double value : values) text += Concat(text.empty() ? "" : ", ", value);
  return "[" + text + "]";
}

template <typename T>
Status ReadAs(const Setting& setting, T& value, const char* expected) {
  if (!std::holds_alternative<T>(setting.value)) return BadSetting(setting, expected);
  value = std::get<T>(setting.value);
  return {};
}

bool IsWhole(const Setting& setting, double lowest, double highest) {
  const double* number = std::get_if<double>(&setting.value);
  return number != nullptr && *number >= lowest && *number <= highest &&
         *number == std::floor(*number);
}

}  // namespace

Status BadSetting(const Setting& setting, std::string_view expected) {
  return Invalid(setting.name, " is ",
                 std::visit([](const auto& value) { return Text(value); }, setting.value),
                 "; expected ", expected);
}

Status Read(const Setting& setting, bool& value) { return ReadAs(setting, value, "true or false"); }
Status Read(const Setting& setting, double& value) { return ReadAs(setting, value, "a number"); }
Status Read(const Setting& setting, std::string& value) { return ReadAs(setting, value, "a name"); }

Status Read(const Setting& setting, int32_t& value) {
  if (!IsWhole(setting, 1, kMaxSide))
    return BadSetting(setting, Concat("a whole number from 1 to ", kMaxSide));
  value = static_cast<int32_t>(std::get<double>(setting.value));
  return {};
}

Status Read(const Setting& setting, ChannelValues& value) {
  const double* one = std::get_if<double>(&setting.value);
  const auto* list = std::get_if<std::vector<double>>(&setting.value);
  if (one == nullptr && (list == nullptr || (list->size() != 1 && list->size() != 3)))
    return BadSetting(setting, "one number, or three");
  value = one != nullptr ? ChannelValues{static_cast<float>(*one)}
                         : ChannelValues(std::vector<float>(list->begin(), list->end()));
  return {};
}

Status Read(const Setting& setting, Resample& value) {
  if (IsWhole(setting, 0, static_cast<int>(Resample::kHamming))) {
    value = static_cast<Resample>(static_cast<int>(std::get<double>(setting.value)));
    return {};
  }
  const auto* name = std::get_if<std::string>(&setting.value);
  const Result<Resample> named = Parse<Resample>(name != nullptr ? *name : "");
  value = *named;
  return named.ok() ? Status()
                    : BadSetting(setting,
                                 "nearest, lanczos, bilinear, bicubic, box or hamming, or 0 to 5");
}

}  // namespace twincv::internal
