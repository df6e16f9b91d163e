// The video processors: which frames each takes, the recipes that only they have, and their rows.

#include <algorithm>
#include <cmath>

#include "cv/processors/budgets.h"
#include "cv/processors/recipes.h"
#include "cv/processors/sizes.h"
#include "cv/processors/views.h"

namespace twincv::internal {
namespace {

constexpr double kAssumedFps = 24;  // By Qwen3-VL, where the rate is unknown.

using Frames = std::vector<int64_t>;

// A call's null leaves these two settings to the object.
struct Wanted {
  Wanted(const Settings& settings, const Settings& initial, bool excludes = true) {
    if (excludes && settings.Has("fps") && settings.Has("num_frames"))
      Refuse("both fps and num_frames are given; expected one of them, and null for the other");
    const auto either = [&](const char* name) {
      return settings.Has(name) ? &settings : initial.Has(name) ? &initial : nullptr;
    };
    if (const Settings* own = either("num_frames")) count = own->Whole("num_frames");
    if (const Settings* own = either("fps")) fps = own->Number("fps");
  }

  // How many frames the rate gives.
  double AtRate(const VideoInfo& video) const {
    if (!fps)
      Refuse("neither fps nor num_frames is given; expected one of them with do_sample_frames");
    if (!video.fps) Refuse("the video's rate is unknown; expected its metadata, to sample by fps");
    return static_cast<double>(video.frames) / *video.fps * *fps;
  }

  std::optional<double> count;
  std::optional<double> fps;
};

void CheckCount(double count, const VideoInfo& video) {
  if (!(count >= 1 && count <= static_cast<double>(video.frames)))
    Refuse("the settings sample ", count, " frames; expected 1 to the video's ", video.frames);
}

// torch.arange(start, frames, frames / count).int(). Its float32 values come in vectors of 8, each
// from its own rounded start, as long as two whole vectors are left.
Frames TorchRange(double start, double count, const VideoInfo& video) {
  CheckCount(count, video);
  const auto end = static_cast<double>(video.frames);
  const double step = end / count;
  if (!(start >= 0 && start < end))
    Refuse("the first frame would be ", start, "; expected one of the video's");
  Frames frames(static_cast<size_t>(std::ceil((end - start) / step)));
  for (size_t i = 0; i < frames.size(); ++i) {
    const auto lane = static_cast<double>(i < frames.size() / 16 * 16 ? i % 8 : 0);
    const auto first = static_cast<float>(std::fma(step, static_cast<double>(i) - lane, start));
    frames[i] = static_cast<int64_t>(static_cast<float>(std::fma(step, lane, first)));
    if (frames[i] >= video.frames)
      Refuse("sampling ", count, " of ", video.frames,
             " frames passes the last, as it does in transformers; expected another count");
  }
  return frames;
}

// numpy.linspace, rounded.
Frames EvenlySpaced(double first, double last, double count, bool to_nearest) {
  Frames frames(static_cast<size_t>(count));
  for (size_t i = 0; i < frames.size(); ++i) {
    const double exact = i == 0 ? first
                         : i + 1 == frames.size()
                             ? last
                             : static_cast<double>(i) * ((last - first) / (count - 1)) + first;
    frames[i] = static_cast<int64_t>(to_nearest ? std::rint(exact) : exact);
  }
  return frames;
}

Frames UsualFrames(const Settings& settings, const Settings& initial, const VideoInfo& video) {
  const Wanted wanted(settings, initial);
  const double count = wanted.count ? *wanted.count
                       : wanted.fps ? Max(std::floor(wanted.AtRate(video)), 1.0)
                                    : static_cast<double>(video.frames);
  CheckCount(count, video);
  Frames frames(static_cast<size_t>(count));
  for (int64_t i = 0; i < std::ssize(frames); ++i)
    frames[i] = i * video.frames / std::ssize(frames);
  return frames;
}

Frames Qwen2Frames(const Settings& settings, const Settings& initial, const VideoInfo& video) {
  const Wanted wanted(settings, initial);
  const double times = settings.Whole("temporal_patch_size");
  if (wanted.count) return TorchRange(0, std::rint(*wanted.count / times) * times, video);
  const double most = Min(settings.Whole("max_frames"), static_cast<double>(video.frames));
  return TorchRange(
      0,
      std::floor(Min(Max(wanted.AtRate(video), settings.Whole("min_frames")), most) / times) *
          times,
      video);
}

Frames Qwen3Frames(const Settings& settings, const Settings& initial, const VideoInfo& video) {
  const Wanted wanted(settings, initial);
  const auto frames = static_cast<double>(video.frames);
  const auto limited = [&](double count) {
    return Min(Max(count, initial.Whole("min_frames")), initial.Whole("max_frames"));
  };
  const double count =
      wanted.count ? *wanted.count
      : wanted.fps
          ? Min(limited(std::floor(wanted.AtRate({video.frames, video.fps.value_or(kAssumedFps)}))),
                frames)
          : limited(frames);
  return EvenlySpaced(0, frames - 1, count, true);
}

Frames InternVlFrames(const Settings& settings, const Settings& initial, const VideoInfo& video) {
  const Wanted wanted(settings, initial, false);
  const double count = wanted.count ? *wanted.count : std::floor(wanted.AtRate(video));
  const bool is_flag = std::holds_alternative<bool>(settings.entries.at("initial_shift").value);
  const double shift = !is_flag ? settings.Number("initial_shift")
                       : settings.Flag("initial_shift")
                           ? static_cast<double>(video.frames) / count / 2
                           : 0;
  return TorchRange(shift, count, video);
}

// A long video loses a second at either end.
Frames SmolVlmFrames(const Settings& settings, const Settings& initial, const VideoInfo& video) {
  const Wanted wanted(settings, initial, false);
  if (!wanted.count || !wanted.fps || !video.fps || !video.seconds)
    Refuse(
        "num_frames, fps, or the video's rate or duration is unknown; expected all of them, to "
        "sample");
  const auto frames = static_cast<double>(video.frames);
  const double first = std::floor(*video.fps);
  const double last = Min(std::trunc(frames - *video.fps), frames - 1);
  const bool trims = *video.seconds - 2 > *wanted.count * *wanted.fps && first < last;
  Frames taken =
      EvenlySpaced(trims ? first : 0, trims ? last : frames - 1,
                   Clamp(std::rint(*wanted.fps * *video.seconds), 1.0, *wanted.count), false);
  taken.erase(std::ranges::unique(taken).begin(), taken.end());
  return taken;
}

// `view_of` takes a frame, and the count of its video's.
template <typename ViewOf>
std::vector<Views> EachVideo(Builder& builder, const ViewOf& view_of) {
  std::vector<Views> videos;
  for (const auto [first, count] : builder.Groups()) {
    if (count == 0) Refuse("a video has no frames; expected at least one");
    const Size size = builder.Image(first).size;
    Views& frames = videos.emplace_back();
    for (int32_t i = first; i < first + count; ++i) {
      const Picture frame = builder.Image(i);
      if (frame.size != size) Refuse("its video's first frame is ", size, "; expected one size");
      frames.push_back(builder.settings().Flag("do_resize") ? view_of(frame, count) : frame);
    }
  }
  return videos;
}

// Neighbouring frames share a patch, and the last frame fills what is left of its own.
template <typename SizeOf>
void WriteTubes(Builder& builder, const SizeOf& size_of) {
  PatchLayout layout = LayoutOf(builder);
  const int32_t times = layout.repeats;
  const std::vector<Views> videos = EachVideo(builder, [&](const Picture& frame, int32_t count) {
    return builder.Resize(frame,
                          size_of(frame.size, PixelBudget::Of(builder.settings()), count, times));
  });
  const int32_t grids = builder.AddNumbers("video_grid_thw", FeatureForm::kArray);
  int64_t rows = 0;
  for (const Views& frames : videos) {
    const Size grid = GridOf(frames[0], layout.size);
    const auto depth = DivideRoundingUp<int64_t>(std::ssize(frames), times);
    builder.Append(grids, depth, grid.height, grid.width);
    rows += depth * CountOf(grid);
  }
  Cursor cursor =
      builder.AddPixels("pixel_values_videos", FeatureForm::kArray, {{rows, layout.patch_stride}});
  for (const Views& frames : videos) {
    for (int32_t i = 0; i < std::ssize(frames); ++i) {
      const int32_t time = i % times;
      layout.repeats = i + 1 == std::ssize(frames) ? times - time : 1;
      builder.WritePatches(frames[i], layout,
                           {cursor.feature, cursor.offset + time * layout.time_stride});
      if (time + layout.repeats == times)
        cursor.offset += CountOf(GridOf(frames[i], layout.size)) * layout.patch_stride;
    }
  }
}

// With cap_pixels_per_frame, a frame's budget stays a little above the least.
double CappedPixels(double share, const PixelBudget& budget) {
  return Max(share, std::floor(budget.least * 1.05));
}

void Qwen2Video(Builder& builder) {
  const Settings& settings = builder.settings();
  WriteTubes(builder, [&](Size frame, PixelBudget budget, double count, double times) {
    if (settings.Flag("cap_pixels_per_frame")) {
      const double total =
          std::floor(settings.Budget("max_video_tokens") * budget.multiple * budget.multiple * 0.9);
      budget.most = CappedPixels(Min(budget.most, std::floor(total * times / count)), budget);
    }
    return SmartResize(frame, budget);
  });
}

void Qwen3Video(Builder& builder) {
  const Settings& settings = builder.settings();
  WriteTubes(builder, [&](Size frame, PixelBudget budget, double count, double times) {
    if (count < times)
      Refuse("its video has ", count, " frames; expected at least temporal_patch_size, which is ",
             times);
    if (settings.Flag("cap_pixels_per_frame")) {
      const double cap = settings.Budget("max_video_tokens") * budget.multiple * budget.multiple;
      budget.most = CappedPixels(Min(cap, std::floor(budget.most / count)), budget) * count;
    }
    budget.frames = std::ceil(count / times) * times;
    return SmartResizeGrowing(frame, budget);
  });
}

void SmolVlmVideo(Builder& builder) {
  const Settings& settings = builder.settings();
  std::vector<Views> videos = EachVideo(builder, [&](const Picture& frame, int32_t /*count*/) {
    const double longest = Min(settings.Fields("size").longest_edge, kLongestIdefics3Side);
    const double side =
        builder.initial().Field("max_image_size", &SizeFields::longest_edge, "longest_edge");
    return builder.Resize(builder.Resize(frame, longest > 0 ? Idefics3Size(frame.size, longest)
                                                            : settings.SizeOf("size")),
                          SizeFrom(side, side));
  });
  if (settings.Flag("do_pad")) return WriteSamplesWithMask(builder, std::move(videos), false);
  WriteSamples(builder, "pixel_values", FeatureForm::kArrays, videos);
}

using enum Statistics;
using recipes::Clips;

constexpr uint32_t kClips = kNoPillow | kCrops;

// clang-format off
constexpr ProcessorRow kRows[] = {
    {"InstructBlipVideo", Clips, UsualSize, kClips | kPlainKey, kClip, R"("size": 384)", UsualFrames},
    {"InternVL", Clips, UsualSize, kClips, kClip, R"("size": 384, "initial_shift": true)", InternVlFrames},
    {"LlavaNextVideo", Clips, UsualSize, kClips, kClip,
     R"("size": 224, "default_to_square": false, "do_center_crop": true, "crop_size": 224)", UsualFrames},
    {"LlavaOnevision", Clips, UsualSize, kClips, kClip, R"("size": [384, 384], "default_to_square": false)", UsualFrames},
    {"PerceptionLM", Clips, UsualSize, kClips, kHalf, R"("size": 448, "do_center_crop": false)", UsualFrames},
    {"Qwen2VL", Qwen2Video, nullptr, kNoPillow, kClip,
     R"("size": {"shortest_edge": 100352, "longest_edge": 602112}, "min_pixels": null, "max_pixels": null,
        "patch_size": 14, "temporal_patch_size": 2, "merge_size": 2, "min_frames": 4, "max_frames": 768,
        "cap_pixels_per_frame": null, "max_video_tokens": 128000)", Qwen2Frames},
    {"Qwen3VL", Qwen3Video, nullptr, kNoPillow, kHalf,
     R"("size": {"shortest_edge": 131072, "longest_edge": 786432}, "patch_size": 16, "temporal_patch_size": 2,
        "merge_size": 2, "min_frames": 4, "max_frames": 768, "do_sample_frames": true, "fps": 2,
        "cap_pixels_per_frame": null, "max_video_tokens": 768, "max_image_size": null, "max_duration": null)", Qwen3Frames},
    {"SmolVLM", SmolVlmVideo, nullptr, kNoPillow, kHalf,
     R"("size": {"longest_edge": 1456}, "max_image_size": {"longest_edge": 364}, "resample": 1, "do_pad": true,
        "video_sampling": null)", SmolVlmFrames},
    {"Timesformer", Clips, UsualSize, kClips | kPlainKey, kImageNet,
     R"("size": 224, "default_to_square": false, "resample": 2, "do_center_crop": true, "crop_size": 224)", UsualFrames},
    {"VideoLlava", Clips, UsualSize, kClips, kClip,
     R"("size": 224, "default_to_square": false, "do_center_crop": true, "crop_size": 224)", UsualFrames},
    {"VideoMAE", Clips, UsualSize, kClips | kPlainKey, kHalf,
     R"("size": 224, "default_to_square": false, "resample": 2, "do_center_crop": true, "crop_size": 224)", UsualFrames},
};
// clang-format on

}  // namespace

Span<const ProcessorRow> VideoRows() { return kRows; }

}  // namespace twincv::internal
