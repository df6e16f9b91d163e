// Version 1 of the C API, on 64-bit Linux. This compiles and links for as long as it holds.

#include <twincv_c.h>

#define MEMBER(type, name, offset, size) \
  _Static_assert(offsetof(type, name) == (offset) && sizeof(((type*)0)->name) == (size), #name)

MEMBER(twincv_tensor, data, 0, 8);
MEMBER(twincv_tensor, device.device_type, 8, 4);
MEMBER(twincv_tensor, device.device_id, 12, 4);
MEMBER(twincv_tensor, ndim, 16, 4);
MEMBER(twincv_tensor, dtype.code, 20, 1);
MEMBER(twincv_tensor, dtype.bits, 21, 1);
MEMBER(twincv_tensor, dtype.lanes, 22, 2);
MEMBER(twincv_tensor, shape, 24, 8);
MEMBER(twincv_tensor, strides, 32, 8);
MEMBER(twincv_tensor, byte_offset, 40, 8);
MEMBER(twincv_context_options, struct_size, 0, 8);
MEMBER(twincv_context_options, backend, 8, 8);
MEMBER(twincv_context_options, threads, 16, 4);
MEMBER(twincv_context_options, device, 20, 4);
MEMBER(twincv_context_options, stream, 24, 8);
MEMBER(twincv_images, struct_size, 0, 8);
MEMBER(twincv_images, tensors, 8, 8);
MEMBER(twincv_images, count, 16, 8);
MEMBER(twincv_images, planes, 24, 4);
MEMBER(twincv_images, format, 32, 8);
MEMBER(twincv_images, matrix, 40, 8);
MEMBER(twincv_images, range, 48, 8);
MEMBER(twincv_images, converter, 56, 8);
MEMBER(twincv_placement, source, 0, 16);
MEMBER(twincv_placement, resized, 16, 16);
MEMBER(twincv_placement, content, 32, 16);
MEMBER(twincv_color_options, struct_size, 0, 8);
MEMBER(twincv_color_options, chroma, 8, 8);
MEMBER(twincv_color_options, background, 16, 8);
MEMBER(twincv_tensor_options, struct_size, 0, 8);
MEMBER(twincv_tensor_options, source_layout, 8, 8);
MEMBER(twincv_tensor_options, layout, 16, 8);
MEMBER(twincv_tensor_options, values, 24, 4);
MEMBER(twincv_tensor_options, divisor, 32, 8);
MEMBER(twincv_tensor_options, mean, 40, 8);
MEMBER(twincv_tensor_options, deviation, 48, 8);
MEMBER(twincv_tensor_options, order, 56, 8);
MEMBER(twincv_tensor_options, crop, 64, 8);
MEMBER(twincv_warp_options, struct_size, 0, 8);
MEMBER(twincv_warp_options, interpolation, 8, 8);
MEMBER(twincv_warp_options, border, 16, 8);
MEMBER(twincv_warp_options, border_value, 24, 16);
MEMBER(twincv_warp_options, inverse, 40, 4);
MEMBER(twincv_warp_options, map_kind, 48, 8);
MEMBER(twincv_warp_options, map_interpolation, 56, 8);
MEMBER(twincv_warp_options, align_corners, 64, 4);
MEMBER(twincv_detections, struct_size, 0, 8);
MEMBER(twincv_detections, counts, 8, 8);
MEMBER(twincv_detections, boxes, 16, 8);
MEMBER(twincv_detections, scores, 24, 8);
MEMBER(twincv_detections, classes, 32, 8);
MEMBER(twincv_detections, indices, 40, 8);
MEMBER(twincv_detections, dropped, 48, 8);
MEMBER(twincv_detections, extras, 56, 8);
MEMBER(twincv_detect_options, struct_size, 0, 8);
MEMBER(twincv_detect_options, layout, 8, 8);
MEMBER(twincv_detect_options, score_threshold, 16, 4);
MEMBER(twincv_detect_options, iou_threshold, 24, 8);
MEMBER(twincv_detect_options, method, 32, 8);
MEMBER(twincv_detect_options, class_agnostic, 40, 4);
MEMBER(twincv_detect_options, multi_label, 44, 4);
MEMBER(twincv_detect_options, num_classes, 48, 4);
MEMBER(twincv_detect_options, keypoint_values, 52, 4);
MEMBER(twincv_detect_options, max_candidates, 56, 4);
MEMBER(twincv_detect_options, class_count, 60, 4);
MEMBER(twincv_detect_options, classes, 64, 8);

_Static_assert(sizeof(twincv_tensor) == 48 && sizeof(twincv_placement) == 48, "These cannot grow.");
_Static_assert(TWINCV_OK == 0 && TWINCV_INVALID_ARGUMENT == 1 && TWINCV_UNAVAILABLE == 2 &&
                   TWINCV_OUT_OF_MEMORY == 3 && TWINCV_BACKEND_ERROR == 4 &&
                   TWINCV_UNREADABLE_FILE == 6,
               "statuses");

// A declaration that differs from the header's is an error.
typedef int32_t twincv_status;
typedef void (*twincv_parallel_for)(void*, size_t, void (*)(void*, size_t), void*);
typedef void* (*twincv_allocate)(void*, size_t, void*);
typedef void (*twincv_release)(void*, void*, size_t, void*);
const char* twincv_last_message(void);
const char* twincv_version(void);
twincv_status twincv_context_create(const twincv_context_options*, twincv_context**);
void twincv_context_destroy(twincv_context*);
twincv_status twincv_context_set_stream(twincv_context*, void*);
twincv_status twincv_context_synchronize(twincv_context*);
twincv_status twincv_context_set_thread_pool(twincv_context*, int32_t, twincv_parallel_for, void*);
twincv_status twincv_context_set_scratch_allocator(twincv_context*, twincv_allocate, twincv_release,
                                                   void*);
twincv_status twincv_plan_load(const char*, twincv_plan**);
twincv_status twincv_plan_from_json(const char*, size_t, twincv_plan**);
void twincv_plan_destroy(twincv_plan*);
const char* twincv_plan_saved_hash(const twincv_plan*);
twincv_status twincv_plan_output_hash(const twincv_plan*, twincv_context*, char[17]);
twincv_status twincv_plan_output(const twincv_plan*, const twincv_images*, twincv_tensor*,
                                 int64_t[4]);
twincv_status twincv_plan_run(const twincv_plan*, twincv_context*, const twincv_images*,
                              const twincv_tensor*, twincv_placement*);
twincv_status twincv_resize(twincv_context*, const twincv_images*, const twincv_images*,
                            const char*);
twincv_status twincv_convert_color(twincv_context*, const twincv_images*, const twincv_images*,
                                   const twincv_color_options*);
twincv_status twincv_convert_tensor(twincv_context*, const twincv_tensor*, const twincv_tensor*,
                                    const twincv_tensor_options*);
twincv_status twincv_warp(twincv_context*, const twincv_images*, const twincv_images*,
                          const twincv_tensor*, const twincv_warp_options*);
twincv_status twincv_remap(twincv_context*, const twincv_images*, const twincv_images*,
                           const twincv_images*, const twincv_warp_options*);
twincv_status twincv_detect(twincv_context*, const twincv_tensor*, const twincv_placement*,
                            const twincv_detections*, const twincv_detect_options*);
twincv_status twincv_decode(twincv_context*, const twincv_tensor*, const twincv_placement*,
                            const twincv_detections*, const twincv_detect_options*);
twincv_status twincv_nms(twincv_context*, const twincv_detections*, const twincv_detections*,
                         const twincv_detect_options*);

void* volatile functions[] = {twincv_last_message,
                              twincv_version,
                              twincv_context_create,
                              twincv_context_destroy,
                              twincv_context_set_stream,
                              twincv_context_synchronize,
                              twincv_context_set_thread_pool,
                              twincv_context_set_scratch_allocator,
                              twincv_plan_load,
                              twincv_plan_from_json,
                              twincv_plan_destroy,
                              twincv_plan_saved_hash,
                              twincv_plan_output_hash,
                              twincv_plan_output,
                              twincv_plan_run,
                              twincv_resize,
                              twincv_convert_color,
                              twincv_convert_tensor,
                              twincv_warp,
                              twincv_remap,
                              twincv_detect,
                              twincv_decode,
                              twincv_nms};

int main(void) { return functions[0] == NULL; }
