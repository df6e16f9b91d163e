// Prints a plan file's hash, and that of its tensor for one frame, as `twincv preprocess` does.
//
//   plan_hash plan.json 1366 768 < frame.nv12

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <twincv_c.h>

static void Require(twincv_status status) {
  if (status == TWINCV_OK) return;
  fprintf(stderr, "%s\n", twincv_last_message());
  exit(1);
}

int main(int argc, char** argv) {
  if (argc != 4) return fputs("usage: plan_hash plan.json WIDTH HEIGHT < frame.nv12\n", stderr), 2;
  twincv_plan* plan;
  twincv_context* context;
  Require(twincv_plan_load(argv[1], &plan));
  Require(twincv_context_create(NULL, &context));

  // This machine must give what the plan gave when it was saved.
  char hash[17];
  Require(twincv_plan_output_hash(plan, context, hash));
  if (strcmp(hash, twincv_plan_saved_hash(plan)) != 0) return 1;

  int64_t frame_shape[] = {atoi(argv[3]) * 3 / 2, atoi(argv[2])};
  twincv_tensor frame = {.device = {1, 0}, .ndim = 2, .dtype = {1, 8, 1}, .shape = frame_shape};
  const twincv_images images = {sizeof(images), &frame, 1, .format = "nv12"};
  int64_t shape[4];
  twincv_tensor tensor = {.device = frame.device};
  Require(twincv_plan_output(plan, &images, &tensor, shape));

  const size_t frame_bytes = frame_shape[0] * frame_shape[1];
  const size_t bytes = shape[0] * shape[1] * shape[2] * shape[3] * tensor.dtype.bits / 8;
  frame.data = malloc(frame_bytes);
  tensor.data = malloc(bytes);
  if (frame.data == NULL || fread(frame.data, frame_bytes, 1, stdin) != 1) return 1;
  Require(twincv_plan_run(plan, context, &images, &tensor, NULL));

  uint64_t fnv1a = 0xCBF29CE484222325;
  for (size_t i = 0; i < bytes; ++i) fnv1a = (fnv1a ^ ((uint8_t*)tensor.data)[i]) * 0x100000001B3;
  printf("%s %016" PRIx64 "\n", hash, fnv1a);
  free(frame.data);
  free(tensor.data);
  twincv_context_destroy(context);
  twincv_plan_destroy(plan);
  return 0;
}
