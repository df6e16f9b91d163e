#include "python/call.h"

#include "python/contexts.h"

namespace twincv::python {
namespace {

BackendKind ToBackend(nb::handle name) {
  ToText("backend", name);
  const nb::object lower = name.attr("lower")();
  for (const BackendKind kind : {BackendKind::kReference, BackendKind::kCpu, BackendKind::kCuda}) {
    if (ToText("backend", lower) == Name(kind)) return kind;
  }
  Raise(PyExc_ValueError, "backend is \"{}\"; expected one of reference, cpu, cuda", name);
}

Context* Usable(BackendKind backend, int device) {
  Context& context = ContextFor(backend, device);
  if (const Status status = context.status(); !status.ok()) {
    Check({status.code(),
           std::string("backend \"") + Name(backend) + "\" is not usable: " + status.message()});
  }
  return &context;
}

}  // namespace

Call::Call(const Array* first, nb::handle backend, nb::handle stream)
    : framework_(first != nullptr ? first->framework : Array::Numpy()),
      home_(first != nullptr ? first->memory : Memory::Host()) {
  const bool on_host = home_ == Memory::Host();
  const BackendKind kind = !backend.is_none() ? ToBackend(backend)
                           : on_host          ? BackendKind::kCpu
                                              : BackendKind::kCuda;
  const int device = on_host ? Context::kCurrentDevice : home_.device;
  context_ = Usable(kind, device);
  moves_ = on_host == (kind == BackendKind::kCuda);
  if (!on_host || moves_) {
    cuda_ = Usable(BackendKind::kCuda, device);
    UseStream(stream);
  } else if (!stream.is_none()) {
    Raise(PyExc_ValueError, "stream is {!r}; expected None for work on the CPU", stream);
  }
}

void Call::UseStream(nb::handle stream) {
  const nb::object chosen =
      framework_.attr("choose_stream")(home_ == Memory::Host() ? -1 : home_.device, stream);
  Check(cuda_->SetStream(static_cast<CudaStream>(PyLong_AsVoidPtr(nb::object(chosen[0]).ptr()))));
  if (nb::object scope = chosen[1]; !scope.is_none()) {
    scope.attr("__enter__")();
    scope_ = std::move(scope);
  }
}

Call::~Call() {
  if (!scope_.is_valid()) return;
  try {
    scope_.attr("__exit__")(nb::none(), nb::none(), nb::none());
  } catch (nb::python_error& error) {
    error.discard_as_unraisable(scope_);
  }
}

uint8_t* Call::Twin(const Array& dense) {
  return static_cast<uint8_t*>(
      buffers_.emplace_back(Check(context_->Allocate(dense.bytes()))).data());
}

void Call::Transfer(void* destination, const void* source, size_t bytes) {
  WithoutGil([&] { return cuda_->Copy(destination, source, bytes); });
}

Array Call::Input(const Array& array, int row_axes) {
  if (array.memory != home_) {
    Raise(PyExc_ValueError, "the inputs are on {} and {}; expected one device", DeviceName(home_),
          DeviceName(array.memory));
  }
  inputs_.push_back(array);
  if (!moves_ && array.HasPitches(row_axes)) return array;
  Array dense = array.Dense();
  copies_.push_back(dense.data);
  if (moves_) {
    const uint8_t* original = std::exchange(dense.address, Twin(dense));
    Transfer(dense.address, original, dense.bytes());
  }
  return dense;
}

Array Call::Checked(nb::handle out, const Axes& shape, DataType type) const {
  Array array = Array::From({"out"}, out, true);
  if (array.type != type)
    Raise(PyExc_TypeError, "out has dtype {}; expected {}", Name(array.type), Name(type));
  if (array.shape != shape)
    Raise(PyExc_ValueError, "out has shape {}; expected {}", array.shape.Tuple(), shape.Tuple());
  if (array.memory != home_) {
    Raise(PyExc_ValueError, "out is on {}; expected the input's device, {}",
          DeviceName(array.memory), DeviceName(home_));
  }
  if (!array.writable)
    Raise(PyExc_ValueError, "out is read-only or requires grad; expected a writable array");
  return array;
}

Array Call::Output(nb::handle out, const Axes& shape, DataType type, int row_axes, Writes writes) {
  Array array =
      out.is_none() ? Array::Empty(framework_, shape, type, home_) : Checked(out, shape, type);
  const bool direct = !moves_ && array.HasPitches(row_axes);
  // Where the library sees a copy, it cannot make these checks.
  if (!out.is_none() && array.bytes() > 0 && (!direct || !copies_.empty())) {
    const auto spoils = [&](const Array& input) {
      const bool same = &input == inputs_.data() && input.address == array.address &&
                        input.strides == array.strides;
      return !(writes == Writes::kInPlace && same) && array.Overlaps(input);
    };
    if (array.OverlapsItself() || std::ranges::any_of(inputs_, spoils)) {
      Raise(PyExc_ValueError, "out overlaps itself or an input; expected separate memory");
    }
  }
  if (writes == Writes::kSome && out.is_none()) array.data[nb::ellipsis()] = nb::int_(0);
  if (direct) return array;
  const Array dense = out.is_none() ? array : Array::Empty(array.framework, shape, type, home_);
  array.address = moves_ ? Twin(dense) : dense.address;
  array.strides = dense.strides;
  if (writes == Writes::kSome) {
    if (!out.is_none()) dense.data[nb::ellipsis()] = array.data;
    if (moves_) Transfer(array.address, dense.address, dense.bytes());
  }
  detours_.push_back({array.address, dense, array.data});
  return array;
}

void Call::Finish() {
  for (auto& [written, dense, out] : detours_) {
    if (moves_) Transfer(dense.address, written, dense.bytes());
    if (!out.is(dense.data)) out[nb::ellipsis()] = dense.data;
  }
}

nb::object Call::AsImage(const Array& output) const {
  return framework_.is(Array::Numpy()) ? output.data : framework_.attr("as_image")(output.data);
}

}  // namespace twincv::python
