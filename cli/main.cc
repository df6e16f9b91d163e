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
#include "cli/flags.h"
#include "cli/preprocess.h"
#include "cli/preset.h"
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

// CLI11 would read 010 as octal.
std::string DropLeadingZeros(std::string text) {
  while (text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9') text.erase(0, 1);
  return text;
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
  process.add_option("--config", command.config, "The model's JSON file, or its folder")
      ->required();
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
  where.AddTo(process);
  process.add_option("--out", command.out, "The folder that gets a .npy file for each key")
      ->required();
  process.callback([&, after_dashes] {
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
  PresetFlags preset;
  std::string size;
  std::string matrix = Name(YuvEncoding().matrix);
  std::string range = Name(YuvEncoding().range);
  std::string converter = Name(YuvEncoding().converter);
  std::string reader;
  WhereFlags where;
  std::string raw;
  CLI::App& preprocess =
      *app.add_subcommand("preprocess", "Turn images into a model's input tensor");
  preprocess.allow_extras()->footer(
      "The other arguments, IMAGE..., are JPEG, PNG, WebP, TIFF, BMP or GIF files, or folders of "
      "them.");
  preprocess.add_option("--preset", preset.name, "The training pipeline to match")
      ->required()
      ->transform(
          CLI::IsMember({"ultralytics", "torchvision", "torchvision-v2", "timm", "huggingface"},
                        CLI::ignore_case));
  preprocess.add_option(
      "--size", size,
      "The model's input: a side, or WIDTHxHEIGHT (ultralytics: 640, torchvision: 224)");
  preprocess
      .add_option("--resize", preset.resize,
                  "For torchvision: the short side before the crop (256)")
      ->transform(DropLeadingZeros);
  preprocess.add_option("--config", preset.config,
                        "For timm and huggingface: the model's JSON file, or its folder");
  preprocess.add_option("--processor", preset.processor,
                        "For huggingface: torchvision (the default) or pillow");
  preprocess
      .add_option("--pillow", preset.pillow,
                  "For presets on Pillow: its major version, 12 (the default) or 13")
      ->transform(DropLeadingZeros);
  preprocess
      .add_option("--mode", preset.mode,
                  "For ultralytics: the letterbox of predict (the default) or of val")
      ->transform(CLI::IsMember({"predict", "val"}, CLI::ignore_case));
  preprocess
      .add_option("--like", preset.like,
                  "For ultralytics: the division of PyTorch on the cpu (the default) or on cuda")
      ->transform(CLI::IsMember({"cpu", "cuda"}, CLI::ignore_case));
  preprocess.add_flag_callback(
      "--test", [&] { preset.test = true; }, "For timm: the size and crop with which it validates");
  preprocess
      .add_flag_callback(
          "--no-test", [&] { preset.test = false; }, "For timm: those with which it was trained")
      ->excludes("--test");
  preprocess.add_flag("--drop-alpha", preset.drop_alpha,
                      "For huggingface: do not blend transparent pixels onto white");
  where.AddTo(preprocess);
  preprocess.add_option("--raw", raw, "Read files of headerless frames, such as nv12:1920x1080");
  preprocess.add_option("--matrix", matrix, "Of raw YUV: bt601, bt709 or bt2020")
      ->needs("--raw")
      ->capture_default_str();
  preprocess.add_option("--range", range, "Of raw YUV: limited or full")
      ->needs("--raw")
      ->capture_default_str();
  preprocess
      .add_option("--converter", converter, "Of raw YUV: the arithmetic of opencv or of ffmpeg")
      ->needs("--raw")
      ->capture_default_str();
  preprocess
      .add_option("--reader", reader,
                  "Read files as opencv does (the default for ultralytics) or as pillow does")
      ->transform(CLI::IsMember({"opencv", "pillow"}, CLI::ignore_case))
      ->excludes("--raw");
  preprocess.add_option("--max-pixels", command.max_pixels, "Refuse a file that has more")
      ->transform(DropLeadingZeros)
      ->check(CLI::Range(int64_t{1}, kMaxFilePixels))
      ->excludes("--raw");
  preprocess.add_option("--out", command.out, "The .npy file to write")->required();
  preprocess.add_option("--preview", command.preview, "A PNG of the first 16 results to write");
  preprocess.add_option("--mask", command.mask,
                        "A .npy file to write, with 0 for padding and 1 elsewhere");
  preprocess.callback([&] {
    command.paths = PathsOf(preprocess, after_dashes);
    command.arguments.assign(argv, argv + argc);
    if (preprocess.count("--size") > 0) preset.size = ParseSize("--size", size);
    command.preset = PresetOf(preset);
    command.yuv = {Require(Parse<YuvMatrix>(matrix)), Require(Parse<YuvRange>(range)),
                   Require(Parse<YuvConverter>(converter))};
    if (reader.empty() ? preset.name == "ultralytics" : reader == "opencv")
      command.reader = ImageReader::kOpenCv;
    if (preprocess.count("--raw") > 0) command.raw = ParseRaw(raw);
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

  DiffCommand diff_command;
  CLI::App& diff =
      *app.add_subcommand("diff", "Show how two .npy files differ, and a likely cause");
  diff.add_option("FIRST", diff_command.first, "A .npy file")->required();
  diff.add_option("SECOND", diff_command.second, "Another")->required();
  diff.add_option("--heatmap", diff_command.heatmap, "A PNG of the differences to write");

  try {
    app.parse(parsed, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (verify.parsed()) return RunVerify(verify_options, as_json) ? 0 : 1;
  try {
    if (!diff.parsed()) return 0;
    const bool equal = RunDiff(diff_command);
    FlushOutput();
    return equal ? 0 : 1;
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
