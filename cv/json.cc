#include "cv/json.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <set>

namespace twincv::internal {
namespace {

constexpr size_t kDeepest = 32;
constexpr size_t kMostKeys = 1024;  // Of one object, whose members are searched in turn.
constexpr size_t kLineWidth = 100;

// Reads a text without keeping it, and knows which field it has reached.
class Checker final : public Json::json_sax_t {
 public:
  explicit Checker(size_t length) : length_(length) {}

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_array(size_t count) override { return start_object(count); }
  bool end_array() override { return end_object(); }

  bool start_object(size_t /*count*/) override {
    if (levels_.size() == kDeepest) Refuse("the JSON is nested too deep", Where());
    levels_.emplace_back();
    return true;
  }

  bool end_object() override {
    levels_.pop_back();
    return true;
  }

  bool key(string_t& key) override {
    Level& level = levels_.back();
    level.key = key;
    if (!level.keys.insert(key).second) Refuse("the JSON repeats a key", Where());
    if (level.keys.size() > kMostKeys) Refuse("the JSON has too many keys", Where());
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const Json::exception& error) override {
    if (position > length_) Refuse("the JSON is cut short", Where());
    const std::string_view what = error.what();
    Refuse("the text is not JSON in UTF-8", Where(), ": ", Shown(what.substr(what.find(' ') + 1)));
  }

 private:
  struct Level {
    std::string key;
    std::set<std::string> keys;
  };

  std::string Where() const {
    std::string name;
    for (const Level& level : levels_) {
      if (!level.key.empty()) name += (name.empty() ? " at " : ".") + Shown(level.key);
    }
    return name;
  }

  size_t length_;
  std::vector<Level> levels_;
};

bool IsPlainList(const Json& json) {
  return json.is_array() && std::ranges::none_of(json, &Json::is_structured);
}

void Print(const Json& json, const std::string& indent, std::string& text) {
  if (!json.is_structured() || json.empty()) {
    text += json.dump();
    return;
  }
  const std::string inner = indent + "  ";
  const bool fills_lines = IsPlainList(json);
  size_t line_start = text.rfind('\n') + 1;
  text += json.is_array() ? '[' : '{';
  for (auto item = json.begin(); item != json.end(); ++item) {
    const bool is_first = item == json.begin();
    if (!is_first) text += ',';
    if (!fills_lines) {
      text += '\n' + inner + (json.is_object() ? Json(item.key()).dump() + ": " : "");
      Print(*item, inner, text);
      continue;
    }
    const std::string value = item->dump();
    if (text.size() - line_start + value.size() + 3 > kLineWidth) {
      line_start = text.size() + 1;
      text += '\n' + inner;
    } else if (!is_first) {
      text += ' ';
    }
    text += value;
  }
  if (!fills_lines) text += '\n' + indent;
  text += json.is_array() ? ']' : '}';
}

}  // namespace

Json ParseJson(std::string_view text) {
  Checker checker(text.size());
  Json::sax_parse(text, &checker);
  return Json::parse(text);
}

std::string PrintJson(const Json& json) {
  std::string text;
  Print(json, "", text);
  return text + '\n';
}

std::string Shown(std::string_view text) {
  constexpr size_t kLongest = 160;
  std::string shown(text.substr(0, kLongest));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return text.size() > kLongest ? shown + "..." : shown;
}

std::string Field::NameOf(const std::string& key) const {
  return name_ + (name_.empty() ? "" : ".") + Shown(key);
}

void Field::Reject(std::string_view expected) const {
  Refuse(name_.empty() ? "the JSON" : name_, " is ", Shown(value_->dump()), "; expected ",
         expected);
}

bool Field::Has(const std::string& key) const {
  return value_->contains(key) && !value_->at(key).is_null();
}

Field Field::operator[](const std::string& key) const {
  if (!value_->is_object()) Reject("an object");
  if (!value_->contains(key)) Refuse(NameOf(key), " is missing");
  return Field(value_->at(key), NameOf(key));
}

std::vector<Field> Field::Items() const {
  if (!value_->is_array() || value_->size() > kMostKeys) Reject("a short list");
  std::vector<Field> items;
  for (const Json& item : *value_) items.emplace_back(item, Concat(name_, "[", items.size(), "]"));
  return items;
}

void Field::CheckKeys(const std::vector<std::string>& known) const {
  if (!value_->is_object()) Reject("an object");
  for (const auto& [key, value] : value_->items()) {
    if (std::ranges::count(known, key) == 0)
      Refuse(NameOf(key), " is no field that this version of twincv has");
  }
}

bool Field::Flag() const {
  if (!value_->is_boolean()) Reject("true or false");
  return value_->get<bool>();
}

double Field::Number() const {
  if (!value_->is_number()) Reject("a number");
  return value_->get<double>();
}

int64_t Field::Whole(int64_t lowest, int64_t highest) const {
  const double number = value_->is_number() ? value_->get<double>() : NAN;
  if (number != std::floor(number) || number < static_cast<double>(lowest) ||
      number > static_cast<double>(highest))
    Reject(Concat("a whole number from ", lowest, " to ", highest));
  return static_cast<int64_t>(number);
}

const std::string& Field::Text() const {
  if (!value_->is_string()) Reject("a name");
  return value_->get_ref<const std::string&>();
}

std::vector<int32_t> Field::Ints(size_t count) const {
  if (!value_->is_array() || value_->size() != count) Reject(Concat(count, " whole numbers"));
  std::vector<int32_t> numbers;
  for (const Field& item : Items()) numbers.push_back(item.Int());
  return numbers;
}

std::vector<float> Field::Floats() const {
  if (!value_->is_number() && (!value_->is_array() || value_->empty())) Reject("numbers");
  std::vector<float> numbers;
  for (const Json& item : *value_) {  // A number iterates as a list of itself.
    if (!item.is_number() || std::fabs(item.get<double>()) > FLT_MAX)
      Reject("numbers that float32 can hold");
    numbers.push_back(item.get<float>());
  }
  return numbers;
}

}  // namespace twincv::internal
