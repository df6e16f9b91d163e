// Turns a photo into a model's input with a plan that Python has saved.
//
//   serve_plan plan.json photo.jpg tensor.bin

#include <twincv/io.h>
#include <twincv/twincv.h>

#include <fstream>
#include <iostream>
#include <vector>

#include "require.h"

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: serve_plan plan.json photo.jpg tensor.bin\n";
    return 2;
  }
  // At start-up: this machine must give what the plan gave when it was saved.
  const twincv::PlanFile file = Require(twincv::PlanFile::Load(argv[1]));
  twincv::Context host = twincv::Context::Cpu();
  twincv::Context device = twincv::Context::Best();
  if (Require(file.OutputHash(device)) != file.output_hash) {
    std::cerr << "the plan gives other bytes here\n";
    return 1;
  }
  twincv::ReadOptions reading;
  if (file.input_order == twincv::PixelFormat::kBgr) reading.reader = twincv::ImageReader::kOpenCv;
  reading.background = file.background;

  // For each request.
  const std::vector<twincv::ImageSource> paths = {std::filesystem::path(argv[2])};
  twincv::ImageFiles photos = Require(twincv::ImageFiles::Open(host, paths, reading));
  const twincv::TensorShape shape = Require(photos.OutputShape(file.preprocess));
  const twincv::Buffer tensor = Require(device.Allocate(shape.bytes()));
  Require(photos.Run(file.preprocess, host, device, {tensor.data(), shape, device.memory()}));

  std::vector<char> bytes(tensor.size());
  Require(device.Copy(bytes.data(), tensor.data(), bytes.size()));
  std::ofstream out(argv[3], std::ios::binary);
  return out.write(bytes.data(), shape.bytes()).flush() ? 0 : 1;
}
