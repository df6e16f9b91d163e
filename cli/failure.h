// How the command line warns, and how it fails: by an exception that main prints.
#ifndef TWINCV_CLI_FAILURE_H_
#define TWINCV_CLI_FAILURE_H_

#include <twincv/twincv.h>

#include <cstdio>
#include <filesystem>
#include <set>
#include <stdexcept>
#include <string>

namespace twincv::cli {

// Keeps control characters in a file's name from acting on the terminal.
inline std::string Printable(std::string text) {
  for (char& c : text) {
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7F') c = '?';
  }
  return text;
}

// Prints each text once.
inline void Warn(const std::string& text) {
  static std::set<std::string> printed;
  if (printed.insert(text).second)
    std::fprintf(stderr, "twincv: warning: %s\n", Printable(text).c_str());
}

inline void Require(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
  for (const char* warning : status.warnings()) Warn(warning);
}

template <typename T>
T Require(Result<T> result) {
  Require(result.status());
  return *std::move(result);
}

// Runs `function`, and puts the file's name in front of any failure.
template <typename Function>
auto AboutFile(const std::filesystem::path& path, const Function& function) {
  try {
    return function();
  } catch (const std::system_error& error) {
    throw std::runtime_error(path.string() + ": " + error.code().message());
  } catch (const std::bad_alloc&) {
    throw std::runtime_error(path.string() + ": out of memory");
  } catch (const std::exception& error) {
    throw std::runtime_error(path.string() + ": " + error.what());
  }
}

}  // namespace twincv::cli

#endif  // TWINCV_CLI_FAILURE_H_
