#include "common/errors.h"

namespace twincv::internal {

void Print(std::ostream& out, Size size) { out << size.width << 'x' << size.height; }

void Print(std::ostream& out, const Rect& rect) {
  Print(out, rect.size());
  out << " at (" << rect.x << ", " << rect.y << ')';
}

void Print(std::ostream& out, Memory memory) {
  out << (memory.space == MemorySpace::kHost ? "host" : "cuda");
  if (memory != Memory::Host()) out << ':' << memory.device;
}

void Print(std::ostream& out, const TensorShape& shape) {
  out << Name(shape.type) << ' ' << Name(shape.layout) << " (" << shape.batch;
  if (shape.layout == Layout::kNchw) out << ", " << shape.channels;
  out << ", " << shape.size.height << ", " << shape.size.width;
  if (shape.layout != Layout::kNchw) out << ", " << shape.channels;
  out << ')';
}

void Print(std::ostream& out, Argument argument) {
  out << argument.name;
  if (argument.index >= 0) out << '[' << argument.index << ']';
  out << argument.field;
}

}  // namespace twincv::internal
