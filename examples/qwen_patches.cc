// Turns a photo into the patches that Qwen2-VL to Qwen3-VL take.
//
//   qwen_patches preprocessor_config.json photo.jpg

#include <twincv/io.h>
#include <twincv/twincv.h>

#include <fstream>
#include <iostream>
#include <sstream>
#include <vector>

#include "require.h"

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: qwen_patches preprocessor_config.json photo.jpg\n";
    return 2;
  }
  std::ostringstream config;
  config << std::ifstream(argv[1]).rdbuf();
  const twincv::Processor processor = Require(twincv::Processor::FromJson(config.str()));

  // The patches go to a GPU if there is one.
  twincv::Context host = twincv::Context::Cpu();
  twincv::Context device = twincv::Context::Best();
  const std::vector<twincv::ImageSource> paths = {std::filesystem::path(argv[2])};
  twincv::ReadOptions reading;
  reading.upright = true;
  twincv::ImageFiles files = Require(twincv::ImageFiles::Open(host, paths, reading));
  Require(files.status(0));
  const std::vector<twincv::Size> sizes = {files.size(0)};
  const twincv::Buffer pixels = Require(device.Allocate(ImageBytes(sizes[0], files.format())));
  const auto photo =
      twincv::MutableImageView::Dense(pixels.data(), sizes[0], files.format(), device.memory());
  Require(files.Read(host, device, photo));

  // The shapes and the grid follow from the size alone.
  const twincv::FeatureBatch batch = Require(processor.Measure(sizes));
  std::vector<twincv::Buffer> results;
  std::vector<void*> outputs;
  for (const twincv::Feature& feature : batch.features()) {
    results.push_back(feature.is_written ? Require(device.Allocate(feature.bytes()))
                                         : twincv::Buffer());
    outputs.push_back(results.back().data());
  }
  Require(batch.Run(device, twincv::ImageView(photo), outputs));
  Require(device.Synchronize());

  for (const twincv::Feature& feature : batch.features()) {
    std::cout << feature.key << ": " << Name(feature.type) << ", shape";
    for (const int64_t side : feature.shapes[0]) std::cout << ' ' << side;
    if (!feature.is_written) std::cout << ", values";
    for (const double value : feature.values) std::cout << ' ' << value;
    std::cout << '\n';
  }
}
