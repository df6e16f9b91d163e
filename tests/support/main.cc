#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <charconv>
#include <cstdio>
#include <string_view>

#include "tests/support/backends.h"

int main(int argc, char** argv) {
  using twincv::test::kArenaThreads;
  testing::InitGoogleTest(&argc, argv);
  twincv::test::Flags& flags = twincv::test::GetFlags();
  for (int i = 1; i < argc; ++i) {
    const std::string_view argument = argv[i];
    const auto read = [&](std::string_view flag, auto& value) {
      return argument.starts_with(flag) &&
             std::from_chars(argument.begin() + flag.size(), argument.end(), value).ec ==
                 std::errc();
    };
    if (argument == "--require-gpu") {
      flags.require_gpu = true;
    } else if (!read("--seed=", flags.seed) &&
               !(read("--percent=", flags.percent) && flags.percent > 0)) {
      std::fprintf(stderr,
                   "%s is unknown; expected --require-gpu, --seed=N, --percent=N or --gtest_*\n",
                   argv[i]);
      return 2;
    }
  }
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, kArenaThreads);
  return tbb::task_arena(kArenaThreads).execute([] { return RUN_ALL_TESTS(); });
}
