#include "twincv/presets.h"

namespace twincv::presets {

PreprocessOptions Ultralytics(Size size, int32_t stride) {
  return {.geometry = {Letterbox{.size = size, .stride = stride}},
          .fill = {114},
          .normalization = {.before = Scaling::Divide({255})}};
}

PreprocessOptions Ultralytics(int32_t side) { return Ultralytics({side, side}); }

}  // namespace twincv::presets
