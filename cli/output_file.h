// A file that appears whole or not at all.
#ifndef TWINCV_CLI_OUTPUT_FILE_H_
#define TWINCV_CLI_OUTPUT_FILE_H_

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <string>

namespace twincv::cli {

// Written beside its path under a hidden name, which is removed on failure or on a signal.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  std::FILE* stream() const { return stream_; }
  void Write(const void* data, size_t bytes);

  // Close every file before committing any: it is closing that finds a full disk.
  void Close();
  void Commit();

 private:
  std::filesystem::path path_;      // As given.
  std::filesystem::path resolved_;  // Behind any links.
  std::string temporary_;
  std::FILE* stream_ = nullptr;
};

}  // namespace twincv::cli

#endif  // TWINCV_CLI_OUTPUT_FILE_H_
