// Brings one call's arrays to its backend, and the results back.

#ifndef TWINCV_PYTHON_CALL_H_
#define TWINCV_PYTHON_CALL_H_

#include <vector>

#include "python/array.h"
#include "python/contexts.h"

namespace twincv::python {

// The arguments that say where a call works and writes. Any may be None.
struct Where {
  nb::handle out;
  nb::handle stream;
  nb::handle backend;
  nb::handle device;
};

// How work on host arrays gets its results to a GPU.
enum class Crossing : uint8_t {
  kInputs,   // They are uploaded, and the GPU works.
  kResults,  // The CPU works, and they are uploaded.
  kShared,   // The work takes host inputs and both contexts.
};

// Arrays are used in place where pitches describe them and the backend reaches them. All inputs are
// placed before any output.
class Call {
 public:
  // `first` is the first input, or null if there is none. Unless `where` says otherwise, it decides
  // the device and the framework of the results.
  Call(const Array* first, const Where& where, Crossing crossing = Crossing::kInputs);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  Context& context() { return *context_; }
  Memory memory() const { return context_->memory(); }
  // The call's context if that is on the host, and otherwise the CPU's.
  Context& host();

  bool takes_host_inputs() const { return takes_host_inputs_; }

  // The array, or a copy, with a dense row over its last `row_axes` axes.
  Array Input(const Array& array, int row_axes);

  enum class Writes : uint8_t {
    kAll,
    kInPlace,  // All, and `out` may be the first input itself.
    kSome,     // The rest keeps its values, or in a new array is 0.
  };
  // `out`, checked, or if that is None a new array.
  Array Destination(nb::handle out, const Axes& shape, DataType type, Writes writes) const;
  // Where the backend should write; its `data` has the values after Run. `out` may be None.
  Array Output(nb::handle out, const Axes& shape, DataType type, int row_axes,
               Writes writes = Writes::kAll);

  // The same for a new array of any shape and dtype, which is described only as so many bytes. On
  // the host it is NumPy's, from twincv/_spare.py. bfloat16 comes as int16.
  Array DenseOutput(const nb::tuple& shape, std::string_view dtype, int64_t bytes);

  // For work of several calls of the library. A later one may refuse, so `out` is written only once
  // all have passed.
  void WriteInSteps() { in_steps_ = true; }

  // Runs `work`, which returns a Status, without the GIL, and then brings the outputs back.
  template <typename Work>
  void Run(const Work& work) {
    Check(TryRun(work));
  }
  template <typename Work>
  Status TryRun(const Work& work) {
    Status status = WithoutGil(work);
    NoteKernels(*context_);
    if (status.ok()) Finish();
    return status;
  }

  // What the caller gets for a new image.
  nb::object AsImage(const Array& output) const;

 private:
  // An output that is written elsewhere first.
  struct Detour {
    uint8_t* written;
    Array dense;
    nb::object out;
  };

  // An input's place among all, in the order of their first bytes.
  struct Extent {
    const uint8_t* begin;
    size_t input;
    size_t furthest;  // Of this input and those before it, the one that ends last.
  };

  // Makes a framework queue its own work on `stream`, and returns that stream's handle.
  nb::object Join(nb::handle framework, nb::handle stream);
  void Join(const Array& array);
  bool OverlapsAnInput(const Array& output, Writes writes);
  Array Checked(nb::handle out, const Axes& shape, DataType type) const;
  uint8_t* Twin(const Array& dense);  // Room for an array in the backend's memory.
  void Transfer(void* destination, const void* source, size_t bytes, Memory from);
  void Finish();

  nb::handle framework_;  // Of new results.
  Memory source_;         // Of the first input.
  Memory home_;           // Of the results.
  Memory gpu_;            // Whichever of those two is not the host, if any,
  nb::handle holder_;     // and its framework.
  bool takes_host_inputs_ = false;
  bool shares_ = false;  // Whether those stay where they are.
  Context* context_ = nullptr;
  Context* cuda_ = nullptr;
  bool in_steps_ = false;
  nb::object stream_;  // A handle.
  nb::handle joined_;  // The one framework besides holder_ that has been given it.
  std::vector<nb::object> scopes_;
  std::vector<Array> inputs_;
  std::vector<Extent> extents_;
  std::vector<Array> given_outputs_;  // Those of frameworks that must hear of the write.
  std::vector<nb::object> copies_;
  std::vector<Buffer> buffers_;
  std::vector<Detour> detours_;
};

}  // namespace twincv::python

#endif  // TWINCV_PYTHON_CALL_H_
