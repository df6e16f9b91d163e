#include "cli/process.h"

#include <twincv/io.h>

#include <list>

#include "cli/failure.h"
#include "cli/inputs.h"
#include "cli/npy.h"
#include "cli/output_checks.h"
#include "cli/output_file.h"
#include "cli/preset.h"

namespace twincv::cli {
namespace {

namespace fs = std::filesystem;

Processor ProcessorOf(const ProcessCommand& command) {
  if (!command.plan.empty()) {
    const PlanFile file = Require(PlanFile::Load(command.plan));
    if (!file.has_processor())
      throw std::runtime_error(command.plan + ": holds a plan, which is for twincv preprocess");
    return AboutFile("--set", [&] { return Require(file.processor.With(command.changes)); });
  }
  const std::string json = ProcessorJson(command.config, command.options.video);
  const Processor processor = AboutFile(
      command.config, [&] { return Require(Processor::FromJson(json, command.options)); });
  for (const std::string& name : processor.ignored_settings())
    Warn(processor.name() + " has no setting " + name + ", so that has no effect");
  return AboutFile("--set", [&] { return Require(processor.With(command.changes)); });
}

}  // namespace

void RunProcess(const ProcessCommand& command, Context& host, Context& context) {
  const Processor processor = ProcessorOf(command);
  std::vector<fs::path> paths;
  for (const Input& input : ListInputs(command.paths, std::nullopt)) paths.push_back(input.path);
  // As transformers loads a file. Only libjpeg-turbo notices every kind of damage.
  ImageFiles files =
      Require(ImageFiles::Open(host, std::vector<ImageSource>(paths.begin(), paths.end()),
                               {.upright = true, .hardware = false}));
  std::vector<Size> sizes;
  for (int64_t i = 0; i < files.count(); ++i) {
    AboutFile(paths[i], [&] { Require(files.status(i)); });
    sizes.push_back(files.size(i));
  }
  const FeatureBatch batch = Require(processor.Measure(sizes));
  std::vector<Output> outputs;
  for (const Feature& feature : batch.features()) {
    if (!feature.StackedShape())
      throw std::runtime_error("the images give " + feature.key +
                               " of different shapes; expected one shape, or one image");
    if (feature.type == FeatureType::kBF16)
      throw std::runtime_error(feature.key +
                               " is bfloat16, which NumPy lacks; expected --dtype float32");
    outputs.push_back({"--out", command.out / (feature.key + ".npy"), FileKind::kNpy});
  }

  std::vector<Buffer> pixels;
  std::vector<MutableImageView> images;
  for (const Size size : sizes) {
    const Buffer& buffer =
        pixels.emplace_back(Require(context.Allocate(ImageBytes(size, files.format()))));
    images.push_back(
        MutableImageView::Dense(buffer.data(), size, files.format(), context.memory()));
  }
  Require(files.Read(host, context, images));
  std::vector<Buffer> results;
  std::vector<void*> places;
  for (const Feature& feature : batch.features()) {
    const bool has_pixels = feature.is_written && feature.bytes() > 0;
    places.push_back(
        results.emplace_back(has_pixels ? Require(context.Allocate(feature.bytes())) : Buffer())
            .data());
  }
  Require(batch.Run(context, std::vector<ImageView>(images.begin(), images.end()), places));

  AboutFile(command.out, [&] { fs::create_directories(command.out); });
  CheckOutputs(outputs, paths, {});
  std::list<OutputFile> written;
  std::string report;
  for (size_t i = 0; const Feature& feature : batch.features()) {
    OutputFile& file = written.emplace_back(outputs[i].path);
    const std::vector<int64_t> shape = *feature.StackedShape();
    const std::string header = NpyHeader(Name(feature.type), SizeOf(feature.type), shape);
    file.Write(header.data(), header.size());
    std::vector<uint8_t> bytes = feature.PackedValues();
    bytes.resize(feature.bytes());
    if (places[i] != nullptr) Require(context.Copy(bytes.data(), places[i], bytes.size()));
    file.Write(bytes.data(), bytes.size());
    file.Close();
    report +=
        Printable(outputs[i++].path) + ": " + Name(feature.type) + " " + ShapeText(shape) + "\n";
  }
  for (OutputFile& file : written) file.Commit();
  std::printf("%s%s on %s\n", report.c_str(), processor.name().c_str(),
              context.Description().c_str());
}

}  // namespace twincv::cli
