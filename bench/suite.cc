// Times each workload on each backend, in turns with its floor.
//
// Besides Google Benchmark's flags, --export=DIR writes each job's input and output to
// DIR/WORKLOAD.PLACE.in, .extra and .out, so that other libraries can be given the same.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdio>
#include <fstream>

#include <string>

#include "bench/machine.h"
#include "bench/workloads.h"

namespace twincv::bench {
namespace {

// A GPU's calls rotate over enough jobs to move this much, several times any L2 cache.
constexpr double kGpuWorkingSet = 200e6;

struct Place {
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
  Trial(const Workload& workload, int batch, Place& place, const std::string& export_dir) {
    do {
      jobs.push_back(std::make_unique<Job>(workload, batch, place.context));
      const Traffic traffic = jobs.back()->Floor();
      floors.push_back(place.machine->Floor(traffic));
      bytes = static_cast<double>(traffic.write.size);
      for (const ByteRange& range : traffic.reads) bytes += static_cast<double>(range.size);
    } while (place.is_gpu() && bytes * static_cast<double>(jobs.size()) < kGpuWorkingSet);
    // Enough to dwarf the clock's own cost.
    calls = place.is_gpu() ? std::max<size_t>(jobs.size(), 8) : bytes < 1e5 ? 1000 : 4;

    // The reference is too slow for a whole batch. It checks the start, and the CPU all of it.
    Context reference = Context::Reference();
    Context cpu = Context::Cpu();
    jobs[0]->Run();  // The floor may have written over its output.
    const std::vector<uint8_t> output = jobs[0]->Output();
    const std::vector<uint8_t> first = Job(workload, 1, reference).Output();
    if (!std::equal(first.begin(), first.end(), output.begin()) ||
        output != Job(workload, batch, cpu).Output()) {
      throw std::runtime_error(workload.name + " differs from the reference on " + place.name);
    }
    if (export_dir.empty()) return;
    const std::string stem = export_dir + "/" + workload.name + "." + place.name;
    Export(stem + ".in", jobs[0]->input());
    Export(stem + ".extra", jobs[0]->extra());
    Export(stem + ".out", output);
  }

  std::vector<std::unique_ptr<Job>> jobs;
  std::vector<Work> floors;
  double bytes = 0;  // That one call must move.
  size_t calls = 0;  // In one timing.
};

void Time(benchmark::State& state, Trial& trial, Machine& machine) {
  const auto per_call = [&](const auto& call) {
    const auto all = [&] {
      for (size_t i = 0; i < trial.calls; ++i) call(i % trial.jobs.size());
    };
    return machine.Seconds(all) / static_cast<double>(trial.calls);
  };
  std::vector<double> ours;
  std::vector<double> floors;
  for ([[maybe_unused]] auto iteration : state) {
    ours.push_back(per_call([&](size_t i) { trial.jobs[i]->Run(); }));
    floors.push_back(per_call([&](size_t i) { trial.floors[i](); }));
    state.SetIterationTime(ours.back());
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
}

// Counts the bytes read and the bytes written.
void TimeCopy(benchmark::State& state, Place& place) {
  const size_t bytes = place.is_gpu() ? size_t{1} << 29 : size_t{1} << 22;
  const Result<Buffer> buffer = place.context.Allocate(2 * bytes);
  Require(buffer.status());
  auto* data = static_cast<uint8_t*>(buffer->data());
  place.machine->Copy(data, data + bytes, bytes);
  for ([[maybe_unused]] auto iteration : state) {
    state.SetIterationTime(
        place.machine->Seconds([&] { place.machine->Copy(data + bytes, data, bytes); }));
  }
  state.SetBytesProcessed(2 * static_cast<int64_t>(bytes) * state.iterations());
}

template <typename Function>
void Register(const std::string& name, const Place& place, const Function& function) {
  benchmark::RegisterBenchmark((name + "/" + place.name).c_str(), function)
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
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;

  std::vector<Place> places;
  places.push_back({"cpu1", Context::Cpu(1), CpuMachine(1)});
  places.push_back({"cpu", Context::Cpu(), CpuMachine(0)});
  for (size_t i = 1; i + 1 < SimdTargets().size(); ++i) {  // Between the best and the baseline.
    places.push_back({SimdTargets()[i], Context::Cpu(1, SimdTargets()[i]), CpuMachine(1)});
  }
#ifdef TWINCV_BENCH_CUDA
  if (Context cuda = Context::Cuda(); cuda.status().ok()) {
    places.push_back({"cuda", std::move(cuda), CudaMachine()});
  }
#endif

  for (Place& place : places) {
    benchmark::AddCustomContext(place.name, place.context.Description());
    Register("copy", place, [&place](benchmark::State& state) { TimeCopy(state, place); });
    for (const Workload& workload : Workloads()) {
      const int batch = place.is_gpu() ? workload.gpu_batch : workload.cpu_batch;
      if (batch == 0) continue;
      Register(workload.name, place, [&, batch](benchmark::State& state) {
        Trial trial(workload, batch, place, export_dir);
        Time(state, trial, *place.machine);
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
