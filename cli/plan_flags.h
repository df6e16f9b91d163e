// The flags that choose a plan, and say how its images are read. Only main.cc includes this, since
// CLI11 is slow to compile.

#ifndef TWINCV_CLI_PLAN_FLAGS_H_
#define TWINCV_CLI_PLAN_FLAGS_H_

#include <CLI/CLI.hpp>
#include <optional>
#include <string>

#include "cli/failure.h"
#include "cli/flags.h"
#include "cli/preset.h"

namespace twincv::cli {

// CLI11 would read 010 as octal.
inline std::string DropLeadingZeros(std::string text) {
  while (text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9') text.erase(0, 1);
  return text;
}

class PlanFlags {
 public:
  explicit PlanFlags(CLI::App& app) : app_(app) {
    AddPresetFlags(app);
    AddReadingFlags(app);
  }

  // These are for after the parsing.

  std::optional<Preset> GetPreset() {
    if (preset_.name.empty() && !preset_.plan) return std::nullopt;
    if (app_.count("--size") > 0) preset_.size = ParseSize("--size", size_);
    return PresetOf(preset_);
  }

  Decoding GetDecoding(const std::optional<Preset>& preset) const {
    Decoding decoding = {
        std::nullopt,
        {Require(Parse<YuvMatrix>(matrix_)), Require(Parse<YuvRange>(range_)),
         Require(Parse<YuvConverter>(converter_))},
        // Only libjpeg-turbo notices every kind of damage, and the disk limits the command anyway.
        {.max_pixels = max_pixels_, .hardware = false}};
    if (app_.count("--raw") > 0) decoding.raw = ParseRaw(raw_);
    if (reader_.empty() ? preset && preset->plan.input_order == PixelFormat::kBgr
                        : reader_ == "opencv")
      decoding.reading.reader = ImageReader::kOpenCv;
    if (preset) decoding.reading.background = preset->plan.background;
    return decoding;
  }

 private:
  void AddPresetFlags(CLI::App& app) {
    app.add_option("--plan", preset_.plan, "A plan file, in place of a preset");
    app.add_option("--preset", preset_.name, "The training pipeline to match")
        ->transform(
            CLI::IsMember({"ultralytics", "torchvision", "torchvision-v2", "timm", "huggingface"},
                          CLI::ignore_case));
    app.add_option(
        "--size", size_,
        "The model's input: a side, or WIDTHxHEIGHT (ultralytics: 640, torchvision: 224)");
    app.add_option("--resize", preset_.resize,
                   "For torchvision: the short side before the crop (256)")
        ->transform(DropLeadingZeros);
    app.add_option("--config", preset_.config,
                   "For timm and huggingface: the model's JSON file, or its folder");
    app.add_option("--processor", preset_.processor,
                   "For huggingface: torchvision (the default) or pillow");
    app.add_option("--pillow", preset_.pillow,
                   "For presets on Pillow: its major version, 12 (the default) or 13")
        ->transform(DropLeadingZeros);
    app.add_option("--mode", preset_.mode,
                   "For ultralytics: the letterbox of predict (the default) or of val")
        ->transform(CLI::IsMember({"predict", "val"}, CLI::ignore_case));
    app.add_option("--like", preset_.like,
                   "For ultralytics: the division of PyTorch on the cpu (the default) or on cuda")
        ->transform(CLI::IsMember({"cpu", "cuda"}, CLI::ignore_case));
    app.add_flag_callback(
        "--test", [&] { preset_.test = true; },
        "For timm: the size and crop with which it validates");
    app.add_flag_callback(
           "--no-test", [&] { preset_.test = false; }, "For timm: those with which it was trained")
        ->excludes("--test");
    app.add_flag("--drop-alpha", preset_.drop_alpha,
                 "For huggingface: do not blend transparent pixels onto white");
    app.get_option("--plan")->excludes("--preset");
    for (const char* name : {"--size", "--resize", "--config", "--processor", "--pillow", "--mode",
                             "--like", "--test", "--no-test", "--drop-alpha"})
      app.get_option(name)->needs("--preset");
  }

  void AddReadingFlags(CLI::App& app) {
    app.add_option("--raw", raw_, "Read files of headerless frames, such as nv12:1920x1080");
    app.add_option("--matrix", matrix_, "Of raw YUV: bt601, bt709 or bt2020")
        ->needs("--raw")
        ->capture_default_str();
    app.add_option("--range", range_, "Of raw YUV: limited or full")
        ->needs("--raw")
        ->capture_default_str();
    app.add_option("--converter", converter_, "Of raw YUV: the arithmetic of opencv or of ffmpeg")
        ->needs("--raw")
        ->capture_default_str();
    app.add_option("--reader", reader_,
                   "Read files as opencv does (the default for a plan on BGR) or as pillow does")
        ->transform(CLI::IsMember({"opencv", "pillow"}, CLI::ignore_case))
        ->excludes("--raw");
    app.add_option("--max-pixels", max_pixels_, "Refuse a file that has more")
        ->transform(DropLeadingZeros)
        ->check(CLI::Range(int64_t{1}, kMaxFilePixels))
        ->excludes("--raw");
  }

  const CLI::App& app_;
  PresetFlags preset_;
  std::string size_;
  std::string raw_;
  std::string matrix_ = Name(YuvEncoding().matrix);
  std::string range_ = Name(YuvEncoding().range);
  std::string converter_ = Name(YuvEncoding().converter);
  std::string reader_;
  int64_t max_pixels_ = kMaxFilePixels;
};

}  // namespace twincv::cli

#endif  // TWINCV_CLI_PLAN_FLAGS_H_
