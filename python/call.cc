#include "python/call.h"

#include "python/contexts.h"

namespace twincv::python {
namespace {

BackendKind ToBackend(nb::handle name) {
  ToText("backend", name);
  const nb::object lower = CallMethod(name, "lower");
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

void Assign(nb::handle array, nb::handle values) {
  ParkingAtExit([&] { array[nb::ellipsis()] = values; });
}

}  // namespace

Call::Call(const Array* first, nb::handle backend, nb::handle stream)
    : framework_(first != nullptr ? first->framework : Array::Numpy()),
      home_(first != nullptr ? first->memory : Memory::Host()) {
  LastKernels().clear();
  const bool on_host = home_ == Memory::Host();
  const BackendKind kind = !backend.is_none() ? ToBackend(backend)
                           : on_host          ? BackendKind::kCpu
                                              : BackendKind::kCuda;
  const int device = on_host ? Context::kCurrentDevice : home_.device;
  context_ = Usable(kind, device);
  moves_ = on_host == (kind == BackendKind::kCuda);
  if (!on_host || moves_) {
    cuda_ = Usable(BackendKind::kCuda, device);
    stream_ = Join(framework_, stream);
    Check(cuda_->SetStream(static_cast<CudaStream>(PyLong_AsVoidPtr(stream_.ptr()))));
  } else if (!stream.is_none()) {
    Raise(PyExc_ValueError, "stream is {!r}; expected None for work on the CPU", stream);
  }
}

nb::object Call::Join(nb::handle framework, nb::handle stream) {
  const nb::object chosen =
      CallMethod(framework, "choose_stream", home_ == Memory::Host() ? -1 : home_.device, stream);
  if (nb::object scope = chosen[1]; !scope.is_none()) {
    CallMethod(scope, "__enter__");
    scopes_.push_back(std::move(scope));
  }
  return chosen[0];
}

// Choosing the stream again also orders it after arrays that have been borrowed since.
void Call::Join(const Array& array) {
  if (home_ == Memory::Host()) return;
  const bool is_new = !array.framework.is(framework_) && !array.framework.is(joined_);
  if (is_new) joined_ = array.framework;
  if (is_new || HasLoans()) Join(array.framework, stream_);
}

Call::~Call() {
  try {
    // The lender knows nothing of our stream, and may reuse the memory as soon as it is given back.
    if (HasLoans()) {
      nb::object loans = CallMethod(nb::module_::import_("twincv._foreign"), "take_loans");
      if (home_ != Memory::Host() && nb::len(loans) > 0)
        static_cast<void>(cuda_->Hold(ShareAcrossThreads(std::move(loans))));
    }
    for (; !scopes_.empty(); scopes_.pop_back())
      CallMethod(scopes_.back(), "__exit__", nb::none(), nb::none(), nb::none());
  } catch (nb::python_error& error) {
    error.discard_as_unraisable("twincv");
  }
}

uint8_t* Call::Twin(const Array& dense) {
  return static_cast<uint8_t*>(
      buffers_.emplace_back(Check(context_->Allocate(dense.bytes()))).data());
}

void Call::Transfer(void* destination, const void* source, size_t bytes) {
  Check(WithoutGil([&] { return cuda_->Copy(destination, source, bytes); }));
}

Array Call::Input(const Array& array, int row_axes) {
  if (array.memory != home_) {
    Raise(PyExc_ValueError, "the inputs are on {} and {}; expected one device", DeviceName(home_),
          DeviceName(array.memory));
  }
  Join(array);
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
  Array array = Array::From({.name = "out", .least_axes = std::min(shape.size(), 2)}, out, true);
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

Array Call::Destination(nb::handle out, const Axes& shape, DataType type, Writes writes) const {
  if (!out.is_none()) return Checked(out, shape, type);
  Array array = Array::Empty(framework_, shape, type, home_);
  if (writes == Writes::kSome) Assign(array.data, nb::int_(0));
  return array;
}

// Where more than 64 inputs interleave with an output, it is compared with the nearest.
bool Call::OverlapsAnInput(const Array& output, Writes writes) {
  constexpr ptrdiff_t kNeighbours = 64;
  if (extents_.empty()) {
    for (size_t i = 0; i < inputs_.size(); ++i)
      extents_.push_back({inputs_[i].Extent().first, i, i});
    std::ranges::sort(extents_, {}, &Extent::begin);
    for (size_t i = 1; i < extents_.size(); ++i) {
      const size_t before = extents_[i - 1].furthest;
      if (inputs_[before].Extent().second > inputs_[extents_[i].input].Extent().second)
        extents_[i].furthest = before;
    }
  }
  const auto spoils = [&](size_t index) {
    const Array& input = inputs_[index];
    const bool same =
        index == 0 && input.address == output.address && input.strides == output.strides;
    return !(writes == Writes::kInPlace && same) && input.bytes() > 0 && output.Overlaps(input);
  };
  const auto [begin, end] = output.Extent();
  const auto starts_at = [&](const uint8_t* address) {
    return std::ranges::lower_bound(extents_, address, {}, &Extent::begin) - extents_.begin();
  };
  const ptrdiff_t middle = starts_at(begin);
  const ptrdiff_t last = std::min(starts_at(end), middle + kNeighbours);
  if (middle > 0 && spoils(extents_[middle - 1].furthest)) return true;
  for (ptrdiff_t i = std::max<ptrdiff_t>(middle - kNeighbours, 0); i < last; ++i) {
    if (spoils(extents_[i].input)) return true;
  }
  return false;
}

Array Call::Output(nb::handle out, const Axes& shape, DataType type, int row_axes, Writes writes) {
  Array array = Destination(out, shape, type, writes);
  Join(array);
  if (!out.is_none() && !array.framework.is(Array::Numpy())) given_outputs_.push_back(array);
  const bool direct = !moves_ && array.HasPitches(row_axes) && (out.is_none() || !in_steps_);
  // Where the library sees a copy, it cannot make these checks.
  if (!out.is_none() && array.bytes() > 0 && (!direct || !copies_.empty())) {
    if (array.OverlapsItself() || OverlapsAnInput(array, writes)) {
      Raise(PyExc_ValueError, "out overlaps itself or an input; expected separate memory");
    }
  }
  if (direct) return array;
  const Array dense = out.is_none() ? array : Array::Empty(array.framework, shape, type, home_);
  array.address = moves_ ? Twin(dense) : dense.address;
  array.strides = dense.strides;
  if (writes == Writes::kSome) {
    if (!out.is_none()) Assign(dense.data, array.data);
    if (moves_) Transfer(array.address, dense.address, dense.bytes());
  }
  detours_.push_back({array.address, dense, array.data});
  return array;
}

void Call::Finish() {
  for (auto& [written, dense, out] : detours_) {
    if (moves_) Transfer(dense.address, written, dense.bytes());
    if (!out.is(dense.data)) Assign(out, dense.data);
  }
  for (const Array& output : given_outputs_) CallMethod(output.framework, "written", output.data);
}

nb::object Call::AsImage(const Array& output) const {
  return framework_.is(Array::Numpy()) ? output.data
                                       : CallMethod(framework_, "as_image", output.data);
}

}  // namespace twincv::python
