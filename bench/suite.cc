// Times each workload on each backend, in turns with its floor.
//
// Each result is labelled with the kernels that ran. It takes Google Benchmark's flags, and one of
// these:
//
//   --export=DIR  Writes each job's input and output to DIR/WORKLOAD.PLACE.in, .extra and .out, so
//                 that other libraries can be given the same.
//   --next-row    Also times the row of the table that would run without the first kernel, and adds
//                 workloads for the kernels that no other reaches.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <string>

#include "bench/machine.h"
#include "bench/workloads.h"
#include "cv/internal.h"

namespace twincv::bench {
namespace {

// A GPU's calls rotate over enough jobs to move this much, several times any L2 cache.
constexpr double kGpuWorkingSet = 200e6;

struct Runner {
  std::string name;
  Context context;
  std::unique_ptr<Machine> machine;

  bool is_gpu() const { return context.backend() == BackendKind::kCuda; }
};

void Export(const std::string& path, const std::vector<uint8_t>& bytes) {
  std::ofstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
}

// A workload, checked and ready to time.
struct Trial {
  Trial(const Workload& workload, int batch, Runner& runner, const std::string& export_dir) {
    do {
      jobs.push_back(std::make_unique<Job>(workload, batch, runner.context));
      const Traffic traffic = jobs.back()->Floor();
      floors.push_back(runner.machine->Floor(traffic));
      bytes = static_cast<double>(traffic.write.size);
      for (const ByteRange& range : traffic.reads) bytes += static_cast<double>(range.size);
    } while (runner.is_gpu() && bytes * static_cast<double>(jobs.size()) < kGpuWorkingSet);
    // Enough to dwarf the clock's own cost.
    calls = runner.is_gpu() ? std::max<size_t>(jobs.size(), 8) : bytes < 1e5 ? 1000 : 4;

    // The reference is too slow for a whole batch. It checks the start, and the CPU all of it.
    Context reference = Context::Reference();
    Context cpu = Context::Cpu();
    jobs[0]->Run();  // The floor may have written over its output.
    const std::vector<uint8_t> output = jobs[0]->Output();
    const std::vector<uint8_t> first = Job(workload, 1, reference).Output();
    if (!std::equal(first.begin(), first.end(), output.begin()) ||
        output != Job(workload, batch, cpu).Output()) {
      throw std::runtime_error(workload.name + " differs from the reference on " + runner.name);
    }
    if (export_dir.empty()) return;
    const std::string stem = export_dir + "/" + workload.name + "." + runner.name;
    Export(stem + ".in", jobs[0]->input());
    Export(stem + ".extra", jobs[0]->extra());
    Export(stem + ".out", output);
  }

  std::vector<std::unique_ptr<Job>> jobs;
  std::vector<Work> floors;
  double bytes = 0;  // That one call must move.
  size_t calls = 0;  // In one timing.
};

// Runs the job, and names its kernels.
std::string KernelsOf(Job& job, const Context& context) {
  job.Run();
  std::string names;
  for (const char* name : context.last_kernels())
    names.append(names.empty() ? "" : " ").append(name);
  return names;
}

void Time(benchmark::State& state, Trial& trial, Runner& runner, bool next_row) {
  Machine& machine = *runner.machine;
  std::string label = KernelsOf(*trial.jobs[0], runner.context);
  const char* const first = runner.context.last_kernels()[0];
  const char*& skipped = internal::BackendOf(runner.context).chooser().override.skipped;
  if (next_row) {
    skipped = first;
    next_row = trial.jobs[0]->TryRun().ok() && runner.context.last_kernels()[0] != first;
    if (next_row) label += ", or else " + KernelsOf(*trial.jobs[0], runner.context);
    skipped = nullptr;
  }
  state.SetLabel(label);
  const auto per_call = [&](const auto& call) {
    const auto all = [&] {
      for (size_t i = 0; i < trial.calls; ++i) call(i % trial.jobs.size());
    };
    return machine.Seconds(all) / static_cast<double>(trial.calls);
  };
  std::vector<double> ours;
  std::vector<double> floors;
  std::vector<double> others;
  for ([[maybe_unused]] auto iteration : state) {
    ours.push_back(per_call([&](size_t i) { trial.jobs[i]->Run(); }));
    floors.push_back(per_call([&](size_t i) { trial.floors[i](); }));
    state.SetIterationTime(ours.back());
    if (!next_row) continue;
    skipped = first;
    others.push_back(per_call([&](size_t i) { trial.jobs[i]->Run(); }));
    skipped = nullptr;
  }
  const auto median = [](std::vector<double>& seconds) {
    std::ranges::sort(seconds);
    return seconds[seconds.size() / 2];
  };
  state.SetBytesProcessed(static_cast<int64_t>(trial.bytes) * state.iterations());
  state.counters["median_us"] = median(ours) * 1e6;
  state.counters["floor_us"] = median(floors) * 1e6;
  state.counters["floor_GBps"] = trial.bytes / median(floors) / 1e9;
  state.counters["x_floor"] = median(ours) / median(floors);
  if (next_row) state.counters["x_next_row"] = median(others) / median(ours);
}

// Counts the bytes read and the bytes written.
void TimeCopy(benchmark::State& state, Runner& runner) {
  const size_t bytes = runner.is_gpu() ? size_t{1} << 29 : size_t{1} << 22;
  const Result<Buffer> buffer = runner.context.Allocate(2 * bytes);
  Require(buffer.status());
  auto* data = static_cast<uint8_t*>(buffer->data());
  runner.machine->Copy(data, data + bytes, bytes);
  for ([[maybe_unused]] auto iteration : state) {
    state.SetIterationTime(
        runner.machine->Seconds([&] { runner.machine->Copy(data + bytes, data, bytes); }));
  }
  state.SetBytesProcessed(2 * static_cast<int64_t>(bytes) * state.iterations());
}

template <typename Function>
void Register(const std::string& name, const Runner& runner, const Function& function) {
  benchmark::RegisterBenchmark((name + "/" + runner.name).c_str(), function)
      ->UseManualTime()
      ->Iterations(41)
      ->Unit(benchmark::kMicrosecond);
}

int Main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  std::string export_dir;
  if (const std::string flag = "--export="; argc == 2 && std::string(argv[1]).starts_with(flag)) {
    export_dir = argv[--argc] + flag.size();
  }
  const bool next_row = argc == 2 && std::string(argv[1]) == "--next-row";
  if (next_row) --argc;
  std::vector<Workload> workloads = Workloads();
  if (next_row)
    workloads.insert(workloads.end(), NarrowWorkloads().begin(), NarrowWorkloads().end());
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;

  std::vector<Runner> runners;
  runners.push_back({"cpu1", Context::Cpu(1), CpuMachine(1)});
  runners.push_back({"cpu", Context::Cpu(), CpuMachine(0)});
  for (size_t i = 1; i + 1 < SimdTargets().size(); ++i) {  // Between the best and the baseline.
    runners.push_back({SimdTargets()[i], Context::Cpu(1, SimdTargets()[i]), CpuMachine(1)});
  }
#ifdef TWINCV_BENCH_CUDA
  if (Context cuda = Context::Cuda(); cuda.status().ok()) {
    runners.push_back({"cuda", std::move(cuda), CudaMachine()});
  }
#endif

  for (Runner& runner : runners) {
    benchmark::AddCustomContext(runner.name, runner.context.Description());
    Register("copy", runner, [&runner](benchmark::State& state) { TimeCopy(state, runner); });
    for (const Workload& workload : workloads) {
      const int batch = runner.is_gpu() ? workload.gpu_batch : workload.cpu_batch;
      if (batch == 0) continue;
      Register(workload.name, runner, [&, batch](benchmark::State& state) {
        Trial trial(workload, batch, runner, export_dir);
        Time(state, trial, runner, next_row);
      });
    }
  }
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}

}  // namespace
}  // namespace twincv::bench

int main(int argc, char** argv) {
  try {
    return twincv::bench::Main(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
