// Checks that plan files give here, on the CPU and on any GPU, what they gave when they were saved.
//
//   check_plans plan.json...

#include <twincv/twincv.h>

#include <iostream>

int main(int argc, char** argv) {
  twincv::Context contexts[] = {twincv::Context::Cpu(), twincv::Context::Cuda()};
  bool all_agree = argc > 1;
  for (int i = 1; i < argc; ++i) {
    const twincv::Result<twincv::PlanFile> file = twincv::PlanFile::Load(argv[i]);
    if (!file.ok()) {
      std::cerr << file.status().message() << '\n';
      return 2;
    }
    for (twincv::Context& context : contexts) {
      if (!context.status().ok()) continue;
      const twincv::Result<std::string> hash = file->OutputHash(context);
      std::cout << (hash.ok() ? *hash : hash.status().message()) << ' ' << Name(context.backend())
                << ' ' << argv[i] << '\n';
      all_agree = all_agree && !hash->empty() && *hash == file->output_hash;
    }
  }
  return all_agree ? 0 : 1;
}
