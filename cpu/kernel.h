// A row of one of the CPU backend's tables. common/kernel_table.h says how a row is chosen.

#ifndef TWINCV_CPU_KERNEL_H_
#define TWINCV_CPU_KERNEL_H_

#include <cstdint>

#include "common/kernel_table.h"
#include "cpu/workspace.h"

namespace twincv::internal::cpu {

template <typename... Scratch>
void Reserve([[maybe_unused]] Workspace& workspace) {
  (workspace.Get<Scratch>(), ...);
}

template <typename Case, typename Function>
struct Kernel {
  const char* name;
  uint32_t needs = 0;
  bool (*can_run)(const Case&);
  bool (*is_faster)(const Case&) = Always;
  // Makes all the scratch that `run` will ask for, so that no call allocates.
  void (*reserve)(Workspace&) = Reserve<>;
  Function* run;
};

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_KERNEL_H_
