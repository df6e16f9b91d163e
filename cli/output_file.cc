#include "cli/output_file.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <random>
#include <system_error>
#include <utility>

#include "cli/failure.h"

namespace twincv::cli {
namespace {

namespace fs = std::filesystem;

// The temporary names of the files that are open. No command has more than these.
std::atomic<const char*> unfinished[4];

void ReplaceUnfinished(const char* old_name, const char* new_name) {
  for (std::atomic<const char*>& slot : unfinished) {
    const char* expected = old_name;
    if (slot.compare_exchange_strong(expected, new_name)) return;
  }
}

extern "C" void RemoveUnfinishedAndDie(int signal) {
  for (const std::atomic<const char*>& slot : unfinished) {
    if (const char* name = slot) unlink(name);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void ThrowErrnoUnless(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : path_(path) {
  for (const int signal : {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM}) {
    if (std::signal(signal, RemoveUnfinishedAndDie) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // The write then fails, with a message.
  AboutFile(path_, [&] {
    resolved_ = fs::weakly_canonical(fs::absolute(path_));
    if (fs::exists(resolved_) && !fs::is_regular_file(resolved_)) {
      throw std::runtime_error("exists and is not a regular file");
    }
    temporary_ = resolved_.parent_path() / (".twincv-" + std::to_string(std::random_device()()));
    stream_ = std::fopen(temporary_.c_str(), "wbx");
    ThrowErrnoUnless(stream_ != nullptr);
  });
  ReplaceUnfinished(nullptr, temporary_.c_str());
}

OutputFile::~OutputFile() {
  if (stream_ != nullptr) std::fclose(stream_);
  unlink(temporary_.c_str());
  ReplaceUnfinished(temporary_.c_str(), nullptr);
}

void OutputFile::Write(const void* data, size_t bytes) {
  AboutFile(path_, [&] { ThrowErrnoUnless(std::fwrite(data, 1, bytes, stream_) == bytes); });
}

void OutputFile::Close() {
  AboutFile(path_, [&] { ThrowErrnoUnless(std::fclose(std::exchange(stream_, nullptr)) == 0); });
}

void OutputFile::Commit() {
  AboutFile(path_, [&] { fs::rename(temporary_, resolved_); });
}

}  // namespace twincv::cli
