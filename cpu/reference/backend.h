// The backend that defines every result: plain loops over the formulas in common/.
#ifndef TWINCV_CPU_REFERENCE_BACKEND_H_
#define TWINCV_CPU_REFERENCE_BACKEND_H_

#include <memory>

#include "common/backend.h"

namespace twincv::internal::reference {

std::unique_ptr<Backend> Open();

}  // namespace twincv::internal::reference

#endif  // TWINCV_CPU_REFERENCE_BACKEND_H_
