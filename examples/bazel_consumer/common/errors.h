// This project's own common/errors.h. twincv has a file of that name too, and the two never meet.

#ifndef TWINCV_EXAMPLES_DETECTOR_COMMON_ERRORS_H_
#define TWINCV_EXAMPLES_DETECTOR_COMMON_ERRORS_H_

#include <cstdlib>
#include <iostream>
#include <string>

[[noreturn]] inline void Die(const std::string& message) {
  std::cerr << message << '\n';
  std::exit(1);
}

#endif  // TWINCV_EXAMPLES_DETECTOR_COMMON_ERRORS_H_
