// JSON documents, with errors that name the field. All of these throw a Refusal.

#ifndef TWINCV_CV_JSON_H_
#define TWINCV_CV_JSON_H_

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "cv/refusal.h"

namespace twincv::internal {

using Json = nlohmann::ordered_json;

// Also refuses a key that is repeated, and nesting or keys beyond what any settings have.
Json ParseJson(std::string_view text);

// Indented, with lists of plain values filling their lines.
std::string PrintJson(const Json& json);

// Short, and in printable ASCII, for a message.
std::string Shown(std::string_view text);

// A value, and its name in the document, such as "plan.fit.size".
class Field {
 public:
  explicit Field(const Json& value, std::string name = {})
      : value_(&value), name_(std::move(name)) {}

  const Json& json() const { return *value_; }
  const std::string& name() const { return name_; }

  bool Has(const std::string& key) const;  // A member that is not null.
  Field operator[](const std::string& key) const;
  std::vector<Field> Items() const;
  // That this is an object without other members.
  void CheckKeys(const std::vector<std::string>& known) const;

  bool Flag() const;
  double Number() const;
  int64_t Whole(int64_t lowest, int64_t highest) const;
  int32_t Int() const { return static_cast<int32_t>(Whole(INT32_MIN, INT32_MAX)); }
  const std::string& Text() const;
  std::vector<int32_t> Ints(size_t count) const;
  std::vector<float> Floats() const;  // One number, or a list of them.

  template <typename Enum>
  Enum Named() const {
    const Result<Enum> named = Parse<Enum>(Shown(Text()));
    if (!named.ok()) Refuse(name_, ": ", named.status().message());
    return *named;
  }

  [[noreturn]] void Reject(std::string_view expected) const;

 private:
  std::string NameOf(const std::string& key) const;

  const Json* value_;
  std::string name_;
};

}  // namespace twincv::internal

#endif  // TWINCV_CV_JSON_H_
