// Size rules that fit an image to a budget of pixels or of patches. They follow transformers'
// float64 operations as those of sizes.h do.

#ifndef TWINCV_CV_PROCESSORS_BUDGETS_H_
#define TWINCV_CV_PROCESSORS_BUDGETS_H_

#include "cv/processors/row.h"

namespace twincv::internal {

struct PixelBudget {
  // With "size" as the budget, and blocks of patches as the multiple.
  static PixelBudget Of(const Settings& settings);

  double multiple;
  double least;
  double most;
  double frames = 1;  // That share the budget.
};

// Qwen's smart_resize: both sides round to the multiple, and are scaled if that leaves the budget.
Size SmartResize(Size image, const PixelBudget& budget);
// The same for GLM and Qwen3-VL, which first let a thin image grow.
Size SmartResizeGrowing(Size image, const PixelBudget& budget);

Size QwenSize(const Settings& settings, Size image);
Size GlmSize(const Settings& settings, Size image);
Size GlmImageSize(const Settings& settings, Size image);
Size PaddleVlSize(const Settings& settings, Size image);
Size OvisSize(const Settings& settings, Size image);
Size ApertusSize(const Settings& settings, Size image);
Size Emu3Size(const Settings& settings, Size image);
Size KimiSize(const Settings& settings, Size image);
Size MuseSize(const Settings& settings, Size image);
Size NeoMmeSize(const Settings& settings, Size image);
Size Siglip2Size(const Settings& settings, Size image);
Size Gemma4Size(const Settings& settings, Size image);
Size Lfm2Size(const Settings& settings, Size image);
Size NemotronSize(const Settings& settings, Size image, int32_t images_in_batch);

// GLM-5 pads what it has resized.
struct PaddedSize {
  Size resized;
  Size padded;
};
PaddedSize Glm5Size(const Settings& settings, Size image);

}  // namespace twincv::internal

#endif  // TWINCV_CV_PROCESSORS_BUDGETS_H_
