#include "cli/preprocess.h"

#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <cstring>

#include "cli/failure.h"
#include "cli/group.h"
#include "cli/npy.h"
#include "cli/output_checks.h"
#include "cli/output_file.h"

namespace twincv::cli {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kPreviewImages = 16;
// A group has up to this many images, unless their results or raw frames would pass these bytes.
constexpr int64_t kGroupImages = 32;
constexpr int64_t kGroupBytes = int64_t{80} << 20;

// FNV-1a, 64 bits: enough to compare two runs by eye.
struct Hash {
  uint64_t value = 0xCBF29CE484222325;

  void Add(const std::vector<uint8_t>& bytes) {
    for (const uint8_t byte : bytes) value = (value ^ byte) * 0x100000001B3;
  }
};

std::vector<int64_t> Sides(const TensorShape& shape) {
  const auto [width, height] = shape.size;
  if (shape.layout == Layout::kNhwc) return {shape.batch, height, width, shape.channels};
  return {shape.batch, shape.channels, height, width};
}

// The first images as the model gets them, before normalisation, in a grid.
class Preview {
 public:
  Preview(const fs::path& path, const PreprocessOptions& options, const TensorShape& shape)
      : path_(path),
        file_(path),
        cell_(shape.size),
        count_(std::min(shape.batch, kPreviewImages)),
        columns_(static_cast<int64_t>(std::ceil(std::sqrt(count_)))) {
    ChannelValues fill = options.fill_mode == FillMode::kPixel ? options.fill : ChannelValues{0};
    if (options.channels == PixelFormat::kBgr) fill = {fill[2], fill[1], fill[0]};
    plan_ = Require(Preprocess::Create({.geometry = options.geometry,
                                        .interpolation = options.interpolation,
                                        .fill = fill,
                                        .type = DataType::kU8,
                                        .layout = Layout::kNhwc,
                                        .canvas = options.canvas}));
    const int64_t rows = (count_ + columns_ - 1) / columns_;
    sheet_ = AboutFile(path, [&] {
      return Picture(columns_ * cell_.width, rows * cell_.height, PixelFormat::kRgb);
    });
    std::memset(sheet_.pixels.get(), 0, sheet_.bytes());
  }

  // `first` is the index of the group's first image.
  void Add(int64_t first, Group& group) {
    if (first >= count_) return;
    const std::vector<uint8_t>& pixels = group.Run(plan_);
    const int64_t row_bytes = int64_t{3} * cell_.width;
    for (int64_t row = 0; row < std::ssize(pixels) / row_bytes; ++row) {
      const int64_t index = first + row / cell_.height;
      if (index >= count_) break;
      std::memcpy(sheet_.Row(index / columns_ * cell_.height + row % cell_.height) +
                      index % columns_ * row_bytes,
                  &pixels[row * row_bytes], row_bytes);
    }
  }

  void Commit() {
    AboutFile(path_, [&] { WritePng(sheet_, file_.stream()); });
    file_.Close();
    file_.Commit();
  }

 private:
  fs::path path_;
  OutputFile file_;
  Size cell_;
  int64_t count_;
  int64_t columns_;
  Preprocess plan_;
  Picture sheet_;
};

void RefuseToOverwriteInputs(const PreprocessCommand& command, const std::vector<Input>& inputs) {
  std::vector<fs::path> files = command.preset.files;
  for (const Input& input : inputs) files.push_back(input.path);
  CheckOutputs({{"--out", command.out, FileKind::kNpy},
                {"--preview", command.preview, FileKind::kOwnPng},
                {"--mask", command.mask, FileKind::kNpy}},
               files, command.arguments);
}

// The width and height that hold every output. Where those depend on the images, all their headers
// are read to find out.
Size CanvasFor(const Preprocess& plan, const std::vector<Input>& inputs, Group& group) {
  if (const std::optional<Size> size = plan.fixed_size()) return *size;
  Size canvas;
  for (const Input& input : inputs) {
    const Frame first[] = {{&input, 0}};
    group.Load(first);
    const Size size = group.OutputShape(plan).size;
    canvas = {std::max(canvas.width, size.width), std::max(canvas.height, size.height)};
  }
  return canvas;
}

// A terminal gets one line that changes, and a log a line for each image.
void ShowProgress(int64_t done, int64_t total, const fs::path& path) {
  if (total == 1) return;
  const bool terminal = isatty(STDERR_FILENO) != 0;
  std::fprintf(stderr, "%s[%" PRId64 "/%" PRId64 "] %s%s", terminal ? "\r\033[K" : "", done, total,
               Printable(terminal ? path.filename() : path).c_str(),
               terminal && done < total ? "\r" : "\n");
}

}  // namespace

void RunPreprocess(const PreprocessCommand& command, Context& host, Context& context) {
  PreprocessOptions options = command.preset.plan.preprocess.options();
  if (options.type == DataType::kBF16)
    throw std::runtime_error("the plan's dtype is bfloat16, which NumPy lacks; expected another");
  const std::optional<RawFormat>& raw = command.decoding.raw;
  const std::vector<Input> inputs = ListInputs(command.paths, raw);
  RefuseToOverwriteInputs(command, inputs);
  int64_t total = 0;
  for (const Input& input : inputs) total += input.frames;
  Group group(command.decoding, host, context);
  options.canvas = CanvasFor(command.preset.plan.preprocess, inputs, group);
  const Preprocess plan = Require(Preprocess::Create(options));
  const TensorShape shape = {total, options.channels == PixelFormat::kGray ? 1 : 3, *options.canvas,
                             options.type, options.layout};

  const auto start = [](OutputFile& file, DataType type, const std::vector<int64_t>& sides) {
    const std::string header = NpyHeader(Name(type), SizeOf(type), sides);
    file.Write(header.data(), header.size());
  };
  OutputFile out(command.out);
  start(out, shape.type, Sides(shape));
  std::optional<OutputFile> mask;
  if (!command.mask.empty())
    start(mask.emplace(command.mask), DataType::kU8, {total, shape.size.height, shape.size.width});
  std::optional<Preview> preview;
  if (!command.preview.empty()) preview.emplace(command.preview, options, shape);
  const int64_t image_bytes = std::max(TensorShape{1, 3, shape.size, shape.type}.bytes(),
                                       raw ? ImageBytes(raw->size, raw->format) : 1);
  const int64_t most = std::clamp<int64_t>(kGroupBytes / image_bytes, 1, kGroupImages);
  Hash hash;
  int64_t done = 0;
  std::vector<Frame> frames;
  for (const Input& input : inputs) {
    for (int64_t index = 0; index < input.frames; ++index) {
      frames.push_back({&input, index});
      if (std::ssize(frames) < std::min(most, total - done)) continue;
      group.Load(frames);
      if (preview) preview->Add(done, group);
      const std::vector<uint8_t>& values = group.Run(plan);
      hash.Add(values);
      out.Write(values.data(), values.size());
      if (mask) {
        const std::vector<uint8_t>& bytes = group.Mask(shape.size);
        mask->Write(bytes.data(), bytes.size());
      }
      for (const Frame& frame : frames) ShowProgress(++done, total, frame.input->path);
      frames.clear();
    }
  }
  out.Close();
  if (mask) mask->Close();
  if (preview) preview->Commit();
  if (mask) mask->Commit();
  out.Commit();
  std::printf("%s: %s %s on %s, hash %016" PRIx64 "\n", Printable(command.out).c_str(),
              Name(shape.type), ShapeText(Sides(shape)).c_str(), context.Description().c_str(),
              hash.value);
}

}  // namespace twincv::cli
