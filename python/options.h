// A plan's options, from and to the arguments of twincv.Preprocess.

#ifndef TWINCV_PYTHON_OPTIONS_H_
#define TWINCV_PYTHON_OPTIONS_H_

#include "python/casts.h"

namespace twincv::python {

Normalization ToNormalization(nb::handle normalization);
// One for each four of that many channels.
std::vector<Normalization> ToNormalizations(nb::handle normalization, int32_t channels);
PreprocessOptions ToOptions(const nb::dict& arguments);
nb::dict FromOptions(const PreprocessOptions& options);

}  // namespace twincv::python

#endif  // TWINCV_PYTHON_OPTIONS_H_
