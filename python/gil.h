// Letting go of the GIL, and what happens to a thread that cannot get it back.
//
// Once the interpreter is shutting down, Python before 3.14 ends a daemon thread that asks for the
// GIL by unwinding its stack. Destructors would then touch objects without the GIL, and nanobind's
// handlers would abort the process. Such a thread sleeps until the process is gone instead.

#ifndef TWINCV_PYTHON_GIL_H_
#define TWINCV_PYTHON_GIL_H_

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <exception>
#include <memory>

namespace twincv::python {

namespace nb = nanobind;

// For anything that may ask for the GIL, as all Python code does. A thread's end is no C++
// exception.
template <typename Function>
auto ParkingAtExit(const Function& function) {
  try {
    return function();
  } catch (...) {
    while (std::current_exception() == nullptr) pause();
    throw;
  }
}

template <typename... Arguments>
nb::object CallPython(nb::handle function, const Arguments&... arguments) {
  return ParkingAtExit([&] { return nb::object(function(arguments...)); });
}

template <typename... Arguments>
nb::object CallMethod(nb::handle object, const char* name, const Arguments&... arguments) {
  return ParkingAtExit([&] { return nb::object(object.attr(name)(arguments...)); });
}

template <typename Function>
auto WithoutGil(const Function& function) {
  struct Released {
    PyThreadState* state = PyEval_SaveThread();
    ~Released() {
      ParkingAtExit([&] { PyEval_RestoreThread(state); });
    }
  };
  const Released released;
  return function();
}

// For long work without the GIL: now and then, runs Python's signal handlers. If one raises, as
// that of Ctrl-C does, the exception is left set and this returns true.
bool IsInterrupted();

// A reference that any thread may drop, without the GIL. Python lets go of the object soon after.
std::shared_ptr<void> ShareAcrossThreads(nb::object object);

// To be called when the interpreter exits. Later drops leave their objects alone.
void StopReleasing();

}  // namespace twincv::python

#endif  // TWINCV_PYTHON_GIL_H_
