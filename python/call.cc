#include "python/call.h"

#include <tuple>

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

Call::Call(const Array* first, const Where& where, Crossing crossing)
    : framework_(first != nullptr ? first->framework : Array::Numpy()),
      source_(first != nullptr ? first->memory : Memory::Host()),
      home_(source_),
      gpu_(source_),
      holder_(framework_) {
  LastKernels().clear();
  if (!where.device.is_none() || (!where.out.is_none() && !IsSurelyIn(source_, where.out))) {
    std::tie(framework_, home_) = FindDestination(where.device, where.out, framework_, source_);
    takes_host_inputs_ = !where.device.is_none() || home_ != source_;
  }
  if (home_ != Memory::Host()) {
    if (source_ != Memory::Host() && source_ != home_) {
      Raise(PyExc_ValueError, "the input is on {} and the result is to be on {}; expected one GPU",
            DeviceName(source_), DeviceName(home_));
    }
    gpu_ = home_;
    holder_ = framework_;
  }
  const bool has_gpu = gpu_ != Memory::Host();
  const bool prefers_host =
      !has_gpu || (source_ == Memory::Host() && crossing == Crossing::kResults);
  const BackendKind kind = !where.backend.is_none() ? ToBackend(where.backend)
                           : prefers_host           ? BackendKind::kCpu
                                                    : BackendKind::kCuda;
  const int device = has_gpu ? gpu_.device : Context::kCurrentDevice;
  context_ = Usable(kind, device);
  shares_ = crossing == Crossing::kShared && home_ != Memory::Host();
  if (has_gpu || kind == BackendKind::kCuda) {
    cuda_ = Usable(BackendKind::kCuda, device);
    stream_ = Join(holder_, where.stream);
    Check(cuda_->SetStream(static_cast<CudaStream>(PyLong_AsVoidPtr(stream_.ptr()))));
  } else if (!where.stream.is_none()) {
    Raise(PyExc_ValueError, "stream is {!r}; expected None for work on the CPU", where.stream);
  }
}

Context& Call::host() {
  return memory() == Memory::Host() ? *context_ : *Usable(BackendKind::kCpu, 0);
}

nb::object Call::Join(nb::handle framework, nb::handle stream) {
  const nb::object chosen =
      CallMethod(framework, "choose_stream", gpu_ == Memory::Host() ? -1 : gpu_.device, stream);
  if (nb::object scope = chosen[1]; !scope.is_none()) {
    CallMethod(scope, "__enter__");
    scopes_.push_back(std::move(scope));
  }
  return chosen[0];
}

// Choosing the stream again also orders it after arrays that have been borrowed since.
void Call::Join(const Array& array) {
  if (array.memory == Memory::Host()) return;
  const bool is_new = !array.framework.is(holder_) && !array.framework.is(joined_);
  if (is_new) joined_ = array.framework;
  if (is_new || HasLoans()) Join(array.framework, stream_);
}

Call::~Call() {
  try {
    // The lender knows nothing of our stream, and may reuse the memory as soon as it is given back.
    if (HasLoans()) {
      nb::object loans = CallMethod(nb::module_::import_("twincv._foreign"), "take_loans");
      if (gpu_ != Memory::Host() && nb::len(loans) > 0)
        static_cast<void>(cuda_->Hold(ShareAcrossThreads(std::move(loans))));
    }
    for (; !scopes_.empty(); scopes_.pop_back())
      CallMethod(scopes_.back(), "__exit__", nb::none(), nb::none(), nb::none());
  } catch (nb::python_error& error) {
    error.discard_as_unraisable("twincv");
  }
}

uint8_t* Call::Twin(const Array& dense) {
  if (memory() == gpu_ && gpu_ != Memory::Host()) {  // A framework's allocator does not wait.
    const Array twin = Array::Empty(holder_, dense.shape, dense.type, gpu_);
    copies_.push_back(twin.data);
    return twin.address;
  }
  return static_cast<uint8_t*>(
      buffers_.emplace_back(Check(context_->Allocate(dense.bytes()))).data());
}

void Call::Transfer(void* destination, const void* source, size_t bytes, Memory from) {
  Context* cpu = from == Memory::Host() ? &host() : nullptr;
  Check(WithoutGil([&] {
    return cpu != nullptr ? Upload(*cpu, *cuda_, source, destination, bytes)
                          : cuda_->Copy(destination, source, bytes);
  }));
}

Array Call::Input(const Array& array, int row_axes) {
  const bool on_host = array.memory == Memory::Host();
  if (array.memory != source_ && array.memory != home_ && !(on_host && takes_host_inputs_)) {
    Raise(PyExc_ValueError, "the inputs are on {} and {}; expected one device", DeviceName(source_),
          DeviceName(array.memory));
  }
  Join(array);
  inputs_.push_back(array);
  const bool moves = array.memory != memory() && !(on_host && shares_);
  if (!moves && array.HasPitches(row_axes)) return array;
  Array dense = array.Dense();
  copies_.push_back(dense.data);
  if (moves) {
    const uint8_t* original = std::exchange(dense.address, Twin(dense));
    Transfer(dense.address, original, dense.bytes(), std::exchange(dense.memory, memory()));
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
    Raise(PyExc_ValueError, "out is on {}; expected {}, where the results go",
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
  const bool moves = home_ != memory();
  const bool direct = !moves && array.HasPitches(row_axes) && (out.is_none() || !in_steps_);
  // Where the library sees a copy, it cannot make these checks.
  if (!out.is_none() && array.bytes() > 0 && (!direct || !copies_.empty())) {
    if (array.OverlapsItself() || OverlapsAnInput(array, writes)) {
      Raise(PyExc_ValueError, "out overlaps itself or an input; expected separate memory");
    }
  }
  if (direct) return array;
  // A twin is only copied back once all has gone well, so a dense `out` can take it.
  const bool is_own = out.is_none() || (moves && array.IsDense());
  const Array dense = is_own ? array : Array::Empty(array.framework, shape, type, home_);
  array.address = moves ? Twin(dense) : dense.address;
  array.memory = memory();
  array.strides = dense.strides;
  if (writes == Writes::kSome) {
    if (!is_own) Assign(dense.data, array.data);
    if (moves) Transfer(array.address, dense.address, dense.bytes(), home_);
  }
  detours_.push_back({array.address, dense, array.data});
  return array;
}

Array Call::DenseOutput(const nb::tuple& shape, std::string_view dtype, int64_t bytes) {
  const bool on_host = home_ == Memory::Host();
  const nb::handle framework = on_host ? Array::Numpy() : framework_;
  if (dtype == "bfloat16") dtype = "int16";
  const nb::object data =
      on_host ? CallMethod(nb::module_::import_("twincv._spare"), "empty", shape, dtype)
              : CallMethod(framework, "empty", shape, dtype, home_.device);
  auto* address =
      static_cast<uint8_t*>(PyLong_AsVoidPtr(CallMethod(framework, "address", data).ptr()));
  Array array = {data, framework, home_, address, DataType::kU8, {bytes}, {1}, true};
  if (home_ == memory() || bytes == 0) return array;
  detours_.push_back(
      {static_cast<uint8_t*>(buffers_.emplace_back(Check(context_->Allocate(bytes))).data()), array,
       data});
  array.address = detours_.back().written;
  return array;
}

void Call::Finish() {
  for (auto& [written, dense, out] : detours_) {
    if (home_ != memory()) Transfer(dense.address, written, dense.bytes(), memory());
    if (!out.is(dense.data)) Assign(out, dense.data);
  }
  for (const Array& output : given_outputs_) CallMethod(output.framework, "written", output.data);
}

nb::object Call::AsImage(const Array& output) const {
  return framework_.is(Array::Numpy()) ? output.data
                                       : CallMethod(framework_, "as_image", output.data);
}

}  // namespace twincv::python
