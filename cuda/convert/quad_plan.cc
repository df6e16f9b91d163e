#include "cuda/convert/quad_plan.h"

#include <algorithm>

namespace twincv::internal::cuda {
namespace {

constexpr int kOpaqueByte = -1;

// `byte_for` takes a byte of the result, and gives one of the 16 or kOpaqueByte.
template <typename ByteFor>
QuadPlan::Shuffle MakeShuffle(const ByteFor& byte_for) {
  QuadPlan::Shuffle shuffle = {};
  for (int i = 0; i < 4; ++i) {
    const int byte = byte_for(i);
    if (byte == kOpaqueByte) {
      shuffle.opaque |= 0xFFu << (8 * i);
      continue;
    }
    (byte < 8 ? shuffle.low : shuffle.high) |= byte % 8 << (4 * i);
    shuffle.both |= (byte < 8 ? i : 4 + i) << (4 * i);
  }
  return shuffle;
}

}  // namespace

QuadPlan MakeQuadPlan(const Reader& reader, const Writer& writer) {
  QuadPlan plan = {};
  int first_byte[kMaxPlanes] = {};
  const Component* end = reader.components + reader.inputs;
  for (uint8_t plane = 0; plane < kMaxPlanes; ++plane) {
    const Component* component =
        std::find_if(reader.components, end, [&](Component c) { return c.plane == plane; });
    if (component == end) continue;
    first_byte[plane] = 4 * plan.word_count;
    const auto quad_bytes = static_cast<uint8_t>((4 >> component->shift_x) * component->step);
    for (uint8_t offset = 0; offset < quad_bytes; offset += 4)
      plan.words[plan.word_count++] = {plane, component->shift_y, quad_bytes, offset};
  }
  const auto source_byte = [&](int c, int pixel) {
    return first_byte[reader.components[c].plane] + reader.components[c].Column(pixel);
  };
  for (int c = 0; c < Min<int>(reader.inputs, 3); ++c)
    plan.inputs[c] = MakeShuffle([&](int i) { return source_byte(c, i); });
  if (reader.ConvertsYuvBytes())
    plan.inputs[1] = MakeShuffle([&](int i) { return source_byte(1 + i % 2, i); });
  for (int word = 0; word < writer.channels; ++word) {
    plan.outputs[word] = MakeShuffle([&](int i) {
      const int pixel = writer.planar ? i : (4 * word + i) / writer.channels;
      const int from =
          reader.output_channel_from[writer.planar ? word : (4 * word + i) % writer.channels];
      if (from == kOpaque) return kOpaqueByte;
      return reader.conversion == Conversion::kNone ? source_byte(from, pixel) : 4 * from + pixel;
    });
  }
  return plan;
}

}  // namespace twincv::internal::cuda
