// COCO's run lengths go down the columns, and masks lie in rows. So each row is compared with the
// one above it, and the few places where they differ are then sorted.

#include <algorithm>
#include <cstring>

#include "common/guard.h"
#include "common/image_check.h"
#include "cv/validate.h"
#include "twincv/segment.h"

namespace twincv {
namespace {

using namespace internal;  // NOLINT(google-build-using-namespace)

// The places, in the order of the columns, whose pixel differs from the one above it in `part`.
// Beyond `part` all is 0.
std::vector<int64_t> FindChanges(const uint8_t* mask, const Rect& part, int64_t height) {
  constexpr int32_t kAtOnce = 32;
  std::vector<int64_t> changes;
  const std::vector<uint8_t> zeros(part.width);
  const uint8_t* above = zeros.data();
  for (int64_t y = 0; y <= part.height; ++y) {
    const uint8_t* row = y < part.height ? mask + y * part.width : zeros.data();
    for (int32_t left = 0; left < part.width; left += kAtOnce) {
      if (left + kAtOnce <= part.width && std::memcmp(row + left, above + left, kAtOnce) == 0)
        continue;
      for (int32_t x = left; x < Min(left + kAtOnce, part.width); ++x) {
        if ((row[x] != 0) != (above[x] != 0)) changes.push_back((part.x + x) * height + part.y + y);
      }
    }
    above = row;
  }
  std::ranges::sort(changes);
  return changes;
}

}  // namespace

Result<std::vector<int64_t>> RunLengths(const uint8_t* mask, const Rect& part, Size size) {
  return Guard([&]() -> Result<std::vector<int64_t>> {
    TWINCV_RETURN_IF_ERROR(CheckSize({"size"}, size));
    if (Min(Min(part.x, part.y), Min(part.width, part.height)) < 0 ||
        part.x > size.width - part.width || part.y > size.height - part.height)
      return Invalid("part is ", part, "; expected it to lie inside ", size);
    TWINCV_RETURN_IF_ERROR(CheckList("mask", mask, part.width > 0 && part.height > 0));
    const std::vector<int64_t> changes = FindChanges(mask, part, size.height);
    const int64_t pixels = int64_t{size.width} * size.height;
    std::vector<int64_t> runs;
    int64_t start = 0;
    for (size_t i = 0; i < changes.size() && changes[i] < pixels; ++i) {
      if (i + 1 < changes.size() && changes[i + 1] == changes[i]) {
        ++i;  // A run goes on from the foot of one column to the top of the next.
      } else {
        runs.push_back(changes[i] - start);
        start = changes[i];
      }
    }
    runs.push_back(pixels - start);
    return runs;
  });
}

// From the fourth on, a run is stored as its difference from the last but one. A character has five
// bits of that, from the lowest, and a sixth that says whether more follow.
std::string CocoCounts(Span<const int64_t> run_lengths) {
  std::string text;
  for (size_t i = 0; i < run_lengths.size(); ++i) {
    int64_t rest = run_lengths[i] - (i > 2 ? run_lengths[i - 2] : 0);
    for (bool more = true; more;) {
      const int64_t bits = rest & 31;
      rest >>= 5;
      more = rest != (bits >= 16 ? -1 : 0);
      text += static_cast<char>('0' + bits + (more ? 32 : 0));
    }
  }
  return text;
}

}  // namespace twincv
