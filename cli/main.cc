// The twincv command: parses its arguments and runs a subcommand.

#include <fcntl.h>
#include <twincv/twincv.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <string>
#include <system_error>

#include "cli/diff.h"
#include "cli/failure.h"
#include "cli/identify.h"
#include "cli/plan_flags.h"
#include "cli/preprocess.h"
#include "cli/process.h"
#include "cli/verify.h"

namespace twincv::cli {
namespace {

Context OpenContext(const std::string& backend, int threads) {
  if (backend == "reference") return Context::Reference();
  if (backend == "cpu") return Context::Cpu(threads);
  Context cuda = Context::Cuda();
  if (cuda.status().ok()) return cuda;
  if (backend == "auto") return Context::Cpu(threads);
  throw std::runtime_error("--backend cuda is not usable: " + cuda.status().message());
}

void ShowInfo() {
  std::string targets;
  for (const char* target : SimdTargets())
    targets.append(targets.empty() ? "" : ", ").append(target);
  const Context best = Context::Best();
  const bool has_cuda = best.backend() == BackendKind::kCuda;
  std::printf("twincv %s\nreference: usable\n", TWINCV_VERSION);
  std::printf("cpu:       usable, as %s\n", Context::Cpu().Description().c_str());
  std::printf("simd:      %s\n", targets.c_str());
  std::printf("cuda:      %s%s\n", has_cuda ? "usable, as " : "not usable: ",
              (has_cuda ? best.Description() : best.fallback_reason()).c_str());
  std::printf("auto:      %s\n", Name(best.backend()));
}

int Report(const std::exception& error, int status) {
  std::fflush(stdout);
  std::fprintf(stderr, "twincv: %s\n", Printable(error.what()).c_str());
  return status;
}

// A file that is opened takes the lowest free descriptor. If that were a closed standard error, the
// progress would be written into it.
void OpenClosedStreams() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
      throw std::system_error(errno, std::generic_category(), "/dev/null");
  }
}

void FlushOutput() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw std::runtime_error("the standard output could not be written");
}

// The arguments that belong to no flag, and then those after "--". As a positional option's values,
// CLI11 would split a name such as [2024] into a list.
std::vector<std::string> PathsOf(const CLI::App& command, Span<char*> after_dashes) {
  std::vector<std::string> paths = command.remaining();
  for (const std::string& path : paths) {
    if (path.size() > 1 && path[0] == '-' && (path[1] < '0' || path[1] > '9'))
      throw CLI::ExtrasError(std::vector{path});
  }
  paths.insert(paths.end(), after_dashes.begin(), after_dashes.end());
  if (paths.empty()) throw CLI::RequiredError("IMAGE");
  return paths;
}

struct WhereFlags {
  void AddTo(CLI::App& app) {
    app.add_option("--backend", backend, "Where to run; auto prefers cuda")
        ->transform(CLI::IsMember({"auto", "reference", "cpu", "cuda"}, CLI::ignore_case))
        ->capture_default_str();
    app.add_option("--threads", threads, "The most CPU threads to use; 0 is all")
        ->transform(DropLeadingZeros)
        ->check(CLI::Range(0, 1 << 16));
  }

  template <typename Command>
  void Run(void (*run)(const Command&, Context&, Context&), const Command& command) const {
    Context context = OpenContext(backend, threads);
    Context cpu = Context::Cpu(threads);
    run(command, context.memory() == Memory::Host() ? context : cpu, context);
  }

  std::string backend = "auto";
  int threads = 0;
};

void AddProcess(CLI::App& app, Span<char*> after_dashes, WhereFlags& where,
                ProcessCommand& command) {
  CLI::App& process =
      *app.add_subcommand("process", "Give the results of a processor of transformers");
  process.allow_extras()->footer("The other arguments, IMAGE..., are as for preprocess.");
  process.add_option("--config", command.config, "The model's JSON file, or its folder");
  process.add_option("--set", command.changes, "A JSON object of settings to change");
  process.add_flag("--video", command.options.video,
                   "Take the images as all the frames of a video");
  process.add_option_function<std::string>(
      "--pipeline",
      [&](const std::string& name) { command.options.pipeline = Require(Parse<Pipeline>(name)); },
      "torchvision (the default) or pillow");
  process
      .add_option("--pillow", command.options.pillow, "Its major version: 12 (the default) or 13")
      ->transform(DropLeadingZeros);
  process.add_option_function<std::string>(
      "--dtype",
      [&](const std::string& name) { command.options.type = Require(Parse<DataType>(name)); },
      "Of the pixel values: float16 or float32");
  process.add_option("--plan", command.plan, "A processor's plan file, in place of --config")
      ->excludes("--config", "--video", "--pipeline", "--pillow", "--dtype");
  where.AddTo(process);
  process.add_option("--out", command.out, "The folder that gets a .npy file for each key")
      ->required();
  process.callback([&, after_dashes] {
    if (process.count("--config") == 0 && command.plan.empty())
      throw CLI::RequiredError("--config or --plan");
    command.paths = PathsOf(process, after_dashes);
    where.Run(RunProcess, command);
  });
}

int Main(int argc, char** argv) {
  CLI::App app("Image kernels for inference, with the same bytes on every backend.", "twincv");
  app.set_version_flag("--version", TWINCV_VERSION);
  app.require_subcommand(1);
  app.add_subcommand("info", "Show the backends, the SIMD targets, and whether CUDA is usable")
      ->callback(ShowInfo);

  const bool has_paths = argc > 1 && std::string_view(argv[1]).ends_with("process");
  const auto parsed =
      has_paths ? static_cast<int>(std::find(argv, argv + argc, std::string_view("--")) - argv)
                : argc;
  const int first_path = std::min(parsed + 1, argc);
  const Span<char*> after_dashes = {argv + first_path, static_cast<size_t>(argc - first_path)};
  PreprocessCommand command;
  WhereFlags where;
  CLI::App& preprocess =
      *app.add_subcommand("preprocess", "Turn images into a model's input tensor");
  preprocess.allow_extras()->footer(
      "The other arguments, IMAGE..., are JPEG, PNG, WebP, TIFF, BMP or GIF files, or folders of "
      "them.");
  PlanFlags preprocess_plan(preprocess);
  where.AddTo(preprocess);
  preprocess.add_option("--out", command.out, "The .npy file to write")->required();
  preprocess.add_option("--preview", command.preview, "A PNG of the first 16 results to write");
  preprocess.add_option("--mask", command.mask,
                        "A .npy file to write, with 0 for padding and 1 elsewhere");
  preprocess.callback([&] {
    command.paths = PathsOf(preprocess, after_dashes);
    command.arguments.assign(argv, argv + argc);
    const std::optional<Preset> preset = preprocess_plan.GetPreset();
    if (!preset) throw CLI::RequiredError("--preset or --plan");
    command.preset = *preset;
    command.decoding = preprocess_plan.GetDecoding(preset);
    if (command.out.empty()) throw std::runtime_error("--out is empty; expected a file name");
    where.Run(RunPreprocess, command);
  });
  ProcessCommand process_command;
  AddProcess(app, after_dashes, where, process_command);

  VerifyOptions verify_options;
  bool as_json = false;
  CLI::App& verify =
      *app.add_subcommand("verify", "Check that every backend here gives the release's bytes");
  verify.add_flag("--json", as_json, "Print the report as JSON");
  verify.add_option("--seed", verify_options.seed, "Of the cases that follow the fixed ones")
      ->transform(DropLeadingZeros)
      ->capture_default_str();
  verify.add_option("--seconds", verify_options.seconds, "Go on with further seeds for this long");
  std::optional<std::string> verified_plan;
  verify.add_option("--plan", verified_plan, "Check that they give this plan file's bytes instead")
      ->excludes("--seed", "--seconds");

  DiffCommand diff_command;
  CLI::App& diff = *app.add_subcommand("diff", "Show how two tensors or images differ, and why");
  diff.add_option("FIRST", diff_command.first, "A .npy file or an image; with a plan, the source")
      ->required();
  diff.add_option("SECOND", diff_command.second, "Another")->required();
  diff.add_option("--heatmap", diff_command.heatmap, "A PNG of the differences to write");
  PlanFlags diff_plan(diff);
  diff.add_option("--source", diff_command.source, "The image that both were made of")
      ->excludes("--plan", "--preset");

  IdentifyCommand identify_command;
  CLI::App& identify = *app.add_subcommand(
      "identify", "Say what a pipeline did to an image, and how a plan differs");
  identify.add_option("SOURCE", identify_command.source, "An image, or a .npy file of one")
      ->required();
  identify.add_option("TENSOR", identify_command.tensor, "What the pipeline made of it")
      ->required();
  PlanFlags identify_plan(identify);

  try {
    app.parse(parsed, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (verify.parsed()) return RunVerify(verify_options, verified_plan, as_json) ? 0 : 1;
  const auto compare = [](PlanFlags& flags, auto& comparison, const auto& run) {
    const std::optional<Preset> preset = flags.GetPreset();
    if (preset) comparison.plan = preset->plan.preprocess;
    comparison.decoding = flags.GetDecoding(preset);
    const bool equal = run(comparison);
    FlushOutput();
    return equal ? 0 : 1;
  };
  try {
    if (identify.parsed()) return compare(identify_plan, identify_command, RunIdentify);
    return diff.parsed() ? compare(diff_plan, diff_command, RunDiff) : 0;
  } catch (const std::exception& error) {
    return Report(error, 2);  // As for cmp, 1 means that they differ.
  }
}

}  // namespace
}  // namespace twincv::cli

int main(int argc, char** argv) {
  try {
    twincv::cli::OpenClosedStreams();
    const int status = twincv::cli::Main(argc, argv);
    if (status == 0) twincv::cli::FlushOutput();
    return status;
  } catch (const std::exception& error) {
    return twincv::cli::Report(error, 1);
  }
}
