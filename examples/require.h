// Ends an example with the message of a call that has failed.
#ifndef TWINCV_EXAMPLES_REQUIRE_H_
#define TWINCV_EXAMPLES_REQUIRE_H_

#include <twincv/status.h>

#include <cstdlib>
#include <iostream>

inline void Require(const twincv::Status& status) {
  if (status.ok()) return;
  std::cerr << status.message() << '\n';
  std::exit(1);
}

template <typename T>
T Require(twincv::Result<T> result) {
  Require(result.status());
  return *std::move(result);
}

#endif  // TWINCV_EXAMPLES_REQUIRE_H_
