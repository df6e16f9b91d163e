#include "python/encodings.h"

#include <strings.h>

#include <algorithm>
#include <string>

#include "python/array.h"

namespace twincv::python {

Encodings::Encodings(const nb::tuple& names) {
  const auto read = [&]<typename Enum>(const char* name, nb::handle given,
                                       std::vector<Enum>& list) {
    if (IsDefault(given)) return;
    if (!nb::isinstance<nb::list>(given) && !nb::isinstance<nb::tuple>(given))
      return list.push_back(ToEnum<Enum>(name, given));
    for (const nb::handle each : given) list.push_back(ToEnum<Enum>(name, each));
    lengths_.push_back(std::ssize(list));
  };
  read("matrix", names[0], matrices_);
  read("range", names[1], ranges_);
  read("converter", names[2], converters_);
}

PixelFormat Encodings::ReadFormat(const char* name, nb::handle text) {
  std::string spelled(ToText(name, text));
  if (strncasecmp(spelled.c_str(), "yuvj", 4) != 0) return Check(Parse<PixelFormat>(spelled));
  if (ranges_.empty()) ranges_ = {YuvRange::kFull};
  return Check(Parse<PixelFormat>(spelled.erase(3, 1)));
}

void Encodings::CheckCount(int64_t frames) const {
  for (const int64_t length : lengths_) {
    if (length != frames) {
      Raise(PyExc_ValueError,
            "matrix, range or converter lists {} names; expected one name, or one for each of {} "
            "frames",
            length, frames);
    }
  }
}

YuvEncoding Encodings::For(int64_t frame, YuvEncoding own) const {
  const auto pick = [&](const auto& list, auto otherwise) {
    return list.empty() ? otherwise : list[std::min<size_t>(frame, list.size() - 1)];
  };
  return {pick(matrices_, own.matrix), pick(ranges_, own.range), pick(converters_, own.converter)};
}

}  // namespace twincv::python
