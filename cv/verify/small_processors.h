// Processors of each kind of view and layout, with settings that keep their results small.
// The release's hashes depend on the list and on its order.
#ifndef TWINCV_CV_VERIFY_SMALL_PROCESSORS_H_
#define TWINCV_CV_VERIFY_SMALL_PROCESSORS_H_

#include <string>

#include "common/errors.h"

namespace twincv::internal {

struct SmallProcessor {
  std::string Json() const {
    return Concat(R"({"model_type": ")", name, R"(", "do_convert_rgb": true, )", settings, "}");
  }

  const char* name;
  const char* settings;
  bool has_pillow = true;
  bool video = false;
};

// clang-format off
inline constexpr SmallProcessor kSmallProcessors[] = {
    {"Qwen2VL", R"("min_pixels": 3136, "max_pixels": 12000)"},
    {"Qwen2VL", R"("min_pixels": 900, "max_pixels": 9000, "patch_size": 5, "merge_size": 3)"},
    {"Qwen2VL", R"("min_pixels": 1024, "max_pixels": 9000, "patch_size": 16, "rescale_factor": 0.0039)"},
    {"Qwen2VL", R"("min_pixels": 3136, "max_pixels": 9000, "do_rescale": false, "do_normalize": false)"},
    {"Kimi_K25", R"("max_patches": 64)", false},
    {"MuseGlimmer", R"("max_image_tokens": 12)", false},
    {"NemotronH_Omni_Reasoning_V3", R"("min_num_patches": 16, "max_num_patches": 40)", false},
    {"Inkling", R"("size": [10, 10])", false},
    {"Siglip2", R"("max_num_patches": 30)"},
    {"Gemma4", R"("max_soft_tokens": 70, "patch_size": 4)"},
    {"MiniCPMV4_6", R"("scale_resolution": 56, "max_slice_nums": 4)"},
    {"Molmo2", R"("size": 56, "overlap_margins": [1, 1], "max_crops": 4)", false},
    {"GotOcr2", R"("size": 36, "crop_to_patches": true, "max_patches": 6)"},
    {"Gemma3", R"("size": 40, "do_pan_and_scan": true, "pan_and_scan_min_crop_size": 16,
                  "pan_and_scan_max_num_crops": 3, "pan_and_scan_min_ratio_to_activate": 1.2)"},
    {"Llama4", R"("size": 30, "max_patches": 6)", false},
    {"LlavaNext", R"("size": 32, "crop_size": 32, "image_grid_pinpoints": [[32, 64], [64, 32], [64, 64]])"},
    {"Llava", R"("size": 45, "crop_size": 41, "do_pad": true)"},
    {"SmolVLM", R"("size": {"longest_edge": 90}, "max_image_size": {"longest_edge": 32})"},
    {"Mllama", R"("size": 28)"},
    {"Phi4Multimodal", R"("size": 56, "dynamic_hd": 4)", false},
    {"Pixtral", R"("size": {"longest_edge": 80})"},
    {"Detr", R"("size": {"shortest_edge": 50, "longest_edge": 90})"},
    {"RfDetr", R"("size": [52, 70])", false},
    {"DINOv3ViT", R"("size": 48, "resample": 3)", false},
    {"EfficientNet", R"("size": 50, "rescale_offset": true)"},
    {"Qwen2VL", R"("min_pixels": 3136, "max_pixels": 7000)", false, true},
    {"SmolVLM", R"("size": {"longest_edge": 70}, "max_image_size": {"longest_edge": 32})", false, true},
};
// clang-format on

}  // namespace twincv::internal

#endif  // TWINCV_CV_VERIFY_SMALL_PROCESSORS_H_
