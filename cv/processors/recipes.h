// The recipes that rows are made of. Each is named for what it makes, or for the first model that
// had it.

#ifndef TWINCV_CV_PROCESSORS_RECIPES_H_
#define TWINCV_CV_PROCESSORS_RECIPES_H_

#include "cv/processors/row.h"

namespace twincv::internal::recipes {

// one_view.cc: resize, crop and pad, as far as the row's traits say.
void OneView(Builder& builder);
void ConvNext(Builder& builder);
void Perceiver(Builder& builder);
void BridgeTower(Builder& builder);
void Dpt(Builder& builder);
void Donut(Builder& builder);
void Sapiens(Builder& builder);
void Llava(Builder& builder);
void Janus(Builder& builder);
void TwoResolutions(Builder& builder);
void OcrDetector(Builder& builder);
void OcrRecognizer(Builder& builder);
void VideoLlava(Builder& builder);
void Fuyu(Builder& builder);
void Clips(Builder& builder);  // Nested lists are videos.

// tiles.cc: several views of each image, in one list.
void InternVl(Builder& builder);
void Cohere(Builder& builder);
void Ovis2(Builder& builder);
void Gemma3(Builder& builder);
void Llama4(Builder& builder);
void Aria(Builder& builder);
void Eomt(Builder& builder);
void DeepseekOcr(Builder& builder);
void Step3(Builder& builder);

// samples.cc: views along an axis of their own, for each image or each sample.
void LlavaNext(Builder& builder);
void LlavaOnevision(Builder& builder);
void Idefics2(Builder& builder);
void Idefics3(Builder& builder);
void Granite(Builder& builder);
void Mllama(Builder& builder);
void PerceptionLm(Builder& builder);
void Phi4(Builder& builder);

// patches.cc: a row for each patch.
void Qwen(Builder& builder);
void VideoLlama(Builder& builder);
void Kimi(Builder& builder);
void Glm5(Builder& builder);
void NeoMme(Builder& builder);
void Nemotron(Builder& builder);
void Inkling(Builder& builder);
void Inkling2(Builder& builder);
void Siglip2(Builder& builder);
void Gemma4(Builder& builder);

// tiled_patches.cc: the patches of several views.
void Lfm2(Builder& builder);
void MiniCpm(Builder& builder);
void Molmo(Builder& builder);

}  // namespace twincv::internal::recipes

#endif  // TWINCV_CV_PROCESSORS_RECIPES_H_
