// Plans and processors as files. docs/plan-files.md has the format.
#ifndef TWINCV_PLAN_FILE_H_
#define TWINCV_PLAN_FILE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "twincv/context.h"
#include "twincv/preprocess.h"
#include "twincv/processor.h"
#include "twincv/status.h"

namespace twincv {

inline constexpr int64_t kMaxPlanFileBytes = int64_t{128} << 20;

struct PlanFile {
  // A file that is cut, edited or of a newer format is an error that names the field.
  static Result<PlanFile> Load(const std::string& path);
  static Result<PlanFile> FromJson(std::string_view json);

  // The file appears whole or not at all. Both work out the hash that it gets, on the CPU.
  Status Save(const std::string& path) const;
  Result<std::string> ToJson() const;

  // Of the results for the built-in probe images, in that context: 16 hexadecimal digits. It is
  // empty if no probe suits the plan, or all would give more than 256 MiB.
  Result<std::string> OutputHash(Context& context) const;

  // One of these two is empty.
  Preprocess preprocess = {};
  Processor processor = {};

  // How Python and the command take images for `preprocess`. Arrays have this order, kBgr or kRgb,
  // and files are read as by OpenCV for the first and as by Pillow for the second.
  PixelFormat input_order = PixelFormat::kBgr;
  // Red, green and blue that transparent pixels are blended onto. By default alpha is dropped.
  std::optional<ChannelValues> background = std::nullopt;

  // What OutputHash gave when a loaded file was saved.
  std::string output_hash = {};

  bool has_processor() const { return processor != Processor(); }
};

}  // namespace twincv

#endif  // TWINCV_PLAN_FILE_H_
