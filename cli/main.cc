// The twincv command: parses its arguments and runs a subcommand.

#include <twincv/twincv.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <string>

#include "cli/diff.h"
#include "cli/failure.h"
#include "cli/flags.h"
#include "cli/preprocess.h"
#include "cli/preset.h"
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

int Main(int argc, char** argv) {
  CLI::App app("Image kernels for inference, with the same bytes on every backend.", "twincv");
  app.set_version_flag("--version", TWINCV_VERSION);
  app.require_subcommand(1);
  app.add_subcommand("info", "Show the backends, the SIMD targets, and whether CUDA is usable")
      ->callback(ShowInfo);

  PreprocessCommand command;
  PresetFlags preset;
  std::string size;
  std::string matrix = Name(YuvEncoding().matrix);
  std::string range = Name(YuvEncoding().range);
  std::string backend = "auto";
  std::string raw;
  int threads = 0;
  CLI::App& preprocess =
      *app.add_subcommand("preprocess", "Turn images into a model's input tensor");
  preprocess.add_option("IMAGE", command.paths, "JPEG or PNG files, or folders of them")
      ->required();
  preprocess.add_option("--preset", preset.name, "The training pipeline to match")
      ->required()
      ->transform(
          CLI::IsMember({"ultralytics", "torchvision", "torchvision-v2", "timm", "huggingface"},
                        CLI::ignore_case));
  preprocess.add_option(
      "--size", size,
      "The model's input: a side, or WIDTHxHEIGHT (ultralytics: 640, torchvision: 224)");
  preprocess.add_option("--resize", preset.resize,
                        "For torchvision: the short side before the crop (256)");
  preprocess.add_option("--config", preset.config,
                        "For timm and huggingface: the model's JSON file, or its folder");
  preprocess.add_option("--processor", preset.processor,
                        "For huggingface: torchvision (the default) or pillow");
  preprocess.add_option("--backend", backend, "Where to run; auto prefers cuda")
      ->transform(CLI::IsMember({"auto", "reference", "cpu", "cuda"}, CLI::ignore_case))
      ->capture_default_str();
  preprocess.add_option("--threads", threads, "The most CPU threads to use; 0 is all")
      ->check(CLI::Range(0, 1 << 16));
  preprocess.add_option("--raw", raw, "Read files of headerless frames, such as nv12:1920x1080");
  preprocess.add_option("--matrix", matrix, "Of raw YUV: bt601, bt709 or bt2020")
      ->needs("--raw")
      ->capture_default_str();
  preprocess.add_option("--range", range, "Of raw YUV: limited or full")
      ->needs("--raw")
      ->capture_default_str();
  preprocess.add_option("--out", command.out, "The .npy file to write")->required();
  preprocess.add_option("--preview", command.preview, "A PNG of the first 16 results to write");
  preprocess.add_option("--mask", command.mask,
                        "A .npy file to write, with 0 for padding and 1 elsewhere");
  preprocess.callback([&] {
    if (preprocess.count("--size") > 0) preset.size = ParseSize("--size", size);
    command.options = OptionsOf(preset);
    command.yuv = {Require(Parse<YuvMatrix>(matrix)), Require(Parse<YuvRange>(range))};
    if (preprocess.count("--raw") > 0) command.raw = ParseRaw(raw);
    if (command.out.empty()) throw std::runtime_error("--out is empty; expected a file name");
    Context context = OpenContext(backend, threads);
    RunPreprocess(command, context);
  });

  VerifyOptions verify_options;
  bool as_json = false;
  CLI::App& verify =
      *app.add_subcommand("verify", "Check that every backend here gives the release's bytes");
  verify.add_flag("--json", as_json, "Print the report as JSON");
  verify.add_option("--seed", verify_options.seed, "Of the cases that follow the fixed ones")
      ->capture_default_str();
  verify.add_option("--seconds", verify_options.seconds, "Go on with further seeds for this long");

  DiffCommand diff_command;
  CLI::App& diff =
      *app.add_subcommand("diff", "Show how two .npy files differ, and a likely cause");
  diff.add_option("FIRST", diff_command.first, "A .npy file")->required();
  diff.add_option("SECOND", diff_command.second, "Another")->required();
  diff.add_option("--heatmap", diff_command.heatmap, "A PNG of the differences to write");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (verify.parsed()) return RunVerify(verify_options, as_json) ? 0 : 1;
  try {
    return diff.parsed() && !RunDiff(diff_command) ? 1 : 0;
  } catch (const std::exception& error) {
    return Report(error, 2);  // As for cmp, 1 means that they differ.
  }
}

}  // namespace
}  // namespace twincv::cli

int main(int argc, char** argv) {
  try {
    return twincv::cli::Main(argc, argv);
  } catch (const std::exception& error) {
    return twincv::cli::Report(error, 1);
  }
}
