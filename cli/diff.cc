#include "cli/diff.h"

#include <algorithm>
#include <cinttypes>
#include <cmath>

#include "cli/cause.h"
#include "cli/failure.h"
#include "cli/identify.h"
#include "cli/output_checks.h"
#include "cli/output_file.h"
#include "cli/picture.h"

namespace twincv::cli {
namespace {

// Two NaNs are equal, and one is infinitely far from any number.
double Distance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isnan(a) || std::isnan(b) ? INFINITY : std::fabs(a - b);
}

struct Summary {
  int64_t count = 0;
  double sum = 0;
  double largest = 0;
  double largest_finite = 0;
  Index worst = {};
  Index first = {INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX};
  Index last = {};
};

Summary Summarize(const Stack& a, const Stack& b) {
  Summary summary;
  a.ForEach([&](const Index& at) {
    const double distance = Distance(a[at], b[at]);
    if (distance == 0) return;
    ++summary.count;
    summary.sum += distance;
    if (distance > summary.largest) {
      summary.largest = distance;
      summary.worst = at;
    }
    if (std::isfinite(distance))
      summary.largest_finite = std::max(summary.largest_finite, distance);
    for (const auto axis : {&Index::image, &Index::channel, &Index::y, &Index::x}) {
      summary.first.*axis = std::min(summary.first.*axis, at.*axis);
      summary.last.*axis = std::max(summary.last.*axis, at.*axis);
    }
  });
  return summary;
}

Stack Announced(const std::string& path, Stack stack) {
  std::printf("%s: %s %s%s%s\n", Printable(path).c_str(), stack.array().type.c_str(),
              ShapeText(stack.array().shape).c_str(), stack.axes().empty() ? "" : ", read as ",
              stack.axes().c_str());
  return stack;
}

// Each pixel's largest difference in any image and channel: black for none, then purple to yellow.
void WriteHeatmap(const std::string& path, const Stack& a, const Stack& b, double largest) {
  Picture picture =
      AboutFile(path, [&] { return Picture(a.sides().x, a.sides().y, PixelFormat::kRgb); });
  std::fill_n(picture.pixels.get(), picture.bytes(), 0);
  a.ForEach([&](const Index& at) {
    const double distance = Distance(a[at], b[at]);
    if (distance == 0) return;
    const auto heat = static_cast<uint8_t>(distance < largest ? distance / largest * 255 : 255);
    uint8_t* pixel = picture.Row(at.y) + 3 * at.x;
    if (heat < pixel[1]) return;
    pixel[0] = static_cast<uint8_t>(128 + heat / 2);
    pixel[1] = heat;
    pixel[2] = static_cast<uint8_t>(255 - heat);
  });
  OutputFile file(path);
  AboutFile(path, [&] { WritePng(picture, file.stream()); });
  file.Close();
  file.Commit();
}

void Print(const Summary& summary, const Stack& a, const Stack& b) {
  const int64_t total = std::ssize(a.array().values);
  if (summary.count == 0) {
    std::printf("All %" PRId64 " values are equal.\n", total);
    return;
  }
  const auto count = static_cast<double>(summary.count);
  std::printf("%" PRId64 " of %" PRId64
              " values differ (%.3g%%), by %g on average and %g at most.\n",
              summary.count, total, 100 * count / static_cast<double>(total), summary.sum / count,
              summary.largest);
  const auto range = [&](int64_t Index::* axis) {
    const std::string first = std::to_string(summary.first.*axis);
    return summary.first.*axis == summary.last.*axis
               ? first
               : first + " to " + std::to_string(summary.last.*axis);
  };
  std::printf("They lie in image %s, channel %s, y %s, x %s.\n", range(&Index::image).c_str(),
              range(&Index::channel).c_str(), range(&Index::y).c_str(), range(&Index::x).c_str());
  const Index& at = summary.worst;
  std::printf("The largest is in image %" PRId64 ", channel %" PRId64 ", y %" PRId64 ", x %" PRId64
              ": %.9g and %.9g.\n",
              at.image, at.channel, at.y, at.x, a[at], b[at]);
}

// Says what made the second of the source, and how that differs from what made the first.
void PrintCauses(Context& context, const DiffCommand& command, const Source& source, const Stack& a,
                 const Stack& b) {
  std::optional<Preprocess> plan = command.plan;
  ImageView image = source.view();
  if (!plan) {
    const Identification first = IdentifyStack(context, source, command.first, a, std::nullopt);
    std::printf("\nThe first:\n%s", first.Text().c_str());
    if (first.is_found && first.plan.OutputShape(image).ok()) plan = first.plan;
    if (first.is_found) image.yuv = first.yuv;
  }
  const Tensor tensor = AboutFile(command.second, [&] { return Tensor(context, b); });
  const Identification second =
      Require(Identify(context, image, tensor.view(), {plan, source.OtherReadings()}));
  std::printf("\nThe second%s:\n%s", command.plan || !plan ? "" : ", with the first as the plan",
              second.Text().c_str());
}

}  // namespace

bool RunDiff(const DiffCommand& command) {
  CheckOutputs({{"--heatmap", command.heatmap, FileKind::kOwnPng}},
               {command.first, command.second, command.source}, {});
  Context context = Context::Cpu();
  std::optional<Source> source;
  if (command.plan || !command.source.empty())
    source.emplace(context, command.plan ? command.first : command.source, command.decoding);
  const Stack a = command.plan
                      ? Announced("the plan", RunToStack(context, *command.plan, source->view()))
                      : Announced(command.first, ReadStack(context, command.first));
  const Stack b = Announced(command.second, ReadStack(context, command.second));
  if (a.sides() != b.sides()) {
    if (!source || !command.heatmap.empty())
      throw std::runtime_error("the shapes are " + ShapeText(a.array().shape) + " and " +
                               ShapeText(b.array().shape) +
                               "; expected the same images, channels, height and width");
    PrintCauses(context, command, *source, a, b);
    return false;
  }
  const Summary summary = Summarize(a, b);
  Print(summary, a, b);
  if (summary.count > 0 && source) {
    PrintCauses(context, command, *source, a, b);
  } else if (summary.count > 0) {
    const std::string cause = LikelyCause(a, b, summary.largest);
    std::printf(
        "%s%s.\n",
        cause.empty() ? "No usual cause fits. With --source, more can be found" : "Likely cause: ",
        cause.c_str());
  }
  if (!command.heatmap.empty()) WriteHeatmap(command.heatmap, a, b, summary.largest_finite);
  return summary.count == 0;
}

}  // namespace twincv::cli
