#include "python/gil.h"

#include <chrono>
#include <mutex>
#include <vector>

namespace twincv::python {
namespace {

struct Dropped {
  std::mutex mutex;
  std::vector<PyObject*> objects;
  bool stopped = false;
};

// Never destroyed, since CUDA's thread may outlive static objects.
Dropped& GetDropped() {
  static auto* const dropped = new Dropped;
  return *dropped;
}

int ReleaseDropped(void* /*unused*/) {
  std::vector<PyObject*> objects;
  {
    const std::scoped_lock lock(GetDropped().mutex);
    objects.swap(GetDropped().objects);
  }
  for (PyObject* object : objects) Py_DECREF(object);
  return 0;
}

void Drop(void* object) {
  Dropped& dropped = GetDropped();
  const std::scoped_lock lock(dropped.mutex);
  if (dropped.stopped) return;
  if (dropped.objects.empty()) Py_AddPendingCall(ReleaseDropped, nullptr);
  dropped.objects.push_back(static_cast<PyObject*>(object));
}

}  // namespace

bool IsInterrupted() {
  // Getting the GIL from a busy thread takes milliseconds.
  constexpr std::chrono::milliseconds kInterval(50);
  thread_local auto last = std::chrono::steady_clock::now();
  const auto now = std::chrono::steady_clock::now();
  if (now - last < kInterval) return false;
  last = now;
  return ParkingAtExit([] {
    const PyGILState_STATE state = PyGILState_Ensure();
    const bool raised = PyErr_CheckSignals() != 0;
    PyGILState_Release(state);
    return raised;
  });
}

std::shared_ptr<void> ShareAcrossThreads(nb::object object) {
  // Only the main thread runs pending calls, and it may be asleep.
  ParkingAtExit([] { return ReleaseDropped(nullptr); });
  return {static_cast<void*>(object.release().ptr()), Drop};
}

void StopReleasing() {
  const std::scoped_lock lock(GetDropped().mutex);
  GetDropped().stopped = true;
}

}  // namespace twincv::python
