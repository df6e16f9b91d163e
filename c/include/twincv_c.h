// twincv's stable binary interface, for C99 and for other languages.
//
// A program that was built with one release runs with every later one. Functions are only added,
// and a struct that starts with `struct_size` only grows at its end. Set that member to the
// struct's size and all that you do not need to zero, which is each one's default.
//
// Choices are names in any letter case, such as "nv12" or "pillow_bicubic"; docs/operations.md
// lists them. Pointers to options may be null. Nothing that is passed in is kept after a call, but
// for the hooks and, until a GPU has done the work, the tensors' data.
#ifndef TWINCV_C_H_
#define TWINCV_C_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(readability-identifier-naming, performance-enum-size)

// DLPack's DLTensor. Include <dlpack/dlpack.h> first to use that very type.
#ifdef DLPACK_DLPACK_H_
typedef DLTensor twincv_tensor;
#else
typedef struct twincv_tensor {
  void* data;
  struct {
    int32_t device_type;  // 1 for the CPU, 2 for CUDA, 3 for pinned and 13 for managed memory.
    int32_t device_id;
  } device;
  int32_t ndim;
  struct {
    uint8_t code;  // 0 for signed and 1 for unsigned integers, 2 for floats, 4 for bfloat.
    uint8_t bits;
    uint16_t lanes;  // 1
  } dtype;
  int64_t* shape;
  int64_t* strides;  // In values, or null if it is dense.
  uint64_t byte_offset;
} twincv_tensor;
#endif

// ---- Results

typedef int32_t twincv_status;
enum {
  TWINCV_OK = 0,
  TWINCV_INVALID_ARGUMENT = 1,  // The outputs are untouched.
  TWINCV_UNAVAILABLE = 2,
  TWINCV_OUT_OF_MEMORY = 3,
  TWINCV_BACKEND_ERROR = 4,
  TWINCV_UNREADABLE_FILE = 6
};

// Of this thread's last call that returned a status, and valid until its next. After a failure it
// names the argument and what is accepted. After a success it is empty, or has warnings.
const char* twincv_last_message(void);

const char* twincv_version(void);  // Such as "0.2.0".

// ---- Contexts. Each serves one thread at a time.

typedef struct twincv_context twincv_context;

typedef struct twincv_context_options {
  size_t struct_size;
  const char* backend;  // "cpu", which is the default, "cuda" or "reference".
  int32_t threads;      // The most on the CPU. 0 is all.
  int32_t device;
  void* stream;  // A cudaStream_t. Calls are queued on it, and can be captured in a graph.
} twincv_context_options;

twincv_status twincv_context_create(const twincv_context_options* options,
                                    twincv_context** context);
void twincv_context_destroy(twincv_context* context);  // Takes null too.
twincv_status twincv_context_set_stream(twincv_context* context, void* stream);
twincv_status twincv_context_synchronize(twincv_context* context);

// Calls task(task_data, i) once for each i below `count`, on any threads, and returns when all are
// done. Tasks never wait for each other.
typedef void (*twincv_parallel_for)(void* user, size_t count, void (*task)(void*, size_t),
                                    void* task_data);
// All work on the CPU then runs on the host program's threads. A null function undoes it.
twincv_status twincv_context_set_thread_pool(twincv_context* context, int32_t threads,
                                             twincv_parallel_for parallel_for, void* user);

// A call releases its blocks before it returns, the last one first. On a GPU, only later work on
// that stream may then reuse them. Any alignment serves; null gives TWINCV_OUT_OF_MEMORY.
typedef void* (*twincv_allocate)(void* user, size_t bytes, void* stream);
typedef void (*twincv_release)(void* user, void* data, size_t bytes, void* stream);
twincv_status twincv_context_set_scratch_allocator(twincv_context* context,
                                                   twincv_allocate allocate, twincv_release release,
                                                   void* user);

// ---- Images

// A list of entries of any sizes. Each is one image, or has a first axis for a batch:
//
//   (H, W), or (H, W, C)     Grey and packed formats. A batch has all four axes.
//   (3, H, W)                "rgb_planar", "bgr_planar", "i444" and "i410"
//   (H * 3 / 2, W)           YUV 4:2:0 with even sides, plane after plane; (H * 2, W) for 4:2:2
//   `planes` tensors         Any format with planes, each as (rows, values) or (rows, pairs, 2).
//                            These have no axis for a batch.
//
// The values of a row are dense. All other strides are free, and may be negative.
typedef struct twincv_images {
  size_t struct_size;
  const twincv_tensor* tensors;
  int64_t count;   // Of entries.
  int32_t planes;  // Tensors for each entry. 0 stands for 1.
  // By default it follows from the channels: grey, or RGB with or without alpha. For a plan, the
  // order is its input_order.
  const char* format;
  const char* matrix;  // These three are for YUV: by default "bt601", "limited" and "opencv".
  const char* range;
  const char* converter;
} twincv_images;

// ---- Plans. They are immutable, and threads can share them.

typedef struct twincv_plan twincv_plan;

// From a plan file, or its text. That of a processor is refused.
twincv_status twincv_plan_load(const char* path, twincv_plan** plan);
twincv_status twincv_plan_from_json(const char* json, size_t length, twincv_plan** plan);
void twincv_plan_destroy(twincv_plan* plan);  // Takes null too.

// 16 hexadecimal digits: the hash of the plan's results for built-in images, when the file was
// saved and in this context. The first is empty if the file has none, and lives as long as the
// plan.
const char* twincv_plan_saved_hash(const twincv_plan* plan);
twincv_status twincv_plan_output_hash(const twincv_plan* plan, twincv_context* context,
                                      char hash[17]);

// Describes the dense tensor that those images need, and points it at `shape`. Its data and its
// device are left for the caller to set. The images' data is not looked at.
twincv_status twincv_plan_output(const twincv_plan* plan, const twincv_images* images,
                                 twincv_tensor* tensor, int64_t shape[4]);

// Where an image landed. Each rectangle is x, y, width and height.
typedef struct twincv_placement {
  int32_t source[4];   // The part of the image that was used.
  int32_t resized[4];  // That part after resizing, in the tensor's pixels.
  int32_t content[4];  // The tensor's pixels that come from the image.
} twincv_placement;

// `placements` is null, or host memory with an entry for each image. A GPU's context also takes
// images in host memory, outside a graph.
twincv_status twincv_plan_run(const twincv_plan* plan, twincv_context* context,
                              const twincv_images* images, const twincv_tensor* tensor,
                              twincv_placement* placements);

// A slot of the tensor for each of N shapes, which are dense: float32 (N, 4) of x1, y1, x2, y2, or
// float64 (N, 2, 3) or (N, 3, 3) of matrices. docs/warps.md explains them. The tensors are in the
// context's memory and are read when the work runs, so an invalid shape gives the fill value.
typedef struct twincv_crops {
  size_t struct_size;
  const twincv_tensor* shapes;
  const twincv_tensor* frames;  // int32 (N). If null, the frames have equal shares, in order.
  // int32: how many slots are in use. One count with `frames`, and otherwise one for each frame.
  const twincv_tensor* counts;
  const char* border;  // For matrices. By default "constant".
} twincv_crops;

twincv_status twincv_plan_crop(const twincv_plan* plan, twincv_context* context,
                               const twincv_images* frames, const twincv_crops* crops,
                               const twincv_tensor* tensor);

// The float64 matrices of N dense float32 shapes, both in the context's memory. Rotated boxes (N,
// 5) give (N, 2, 3), and quadrilaterals (N, 4, 2) give (N, 3, 3), for crops of this size.
twincv_status twincv_fit_shapes(twincv_context* context, const twincv_tensor* shapes, int32_t width,
                                int32_t height, const twincv_tensor* matrices);
// The same for landmarks (N, P, 2 or 3). `places` is host memory with P pairs of x and y.
twincv_status twincv_fit_landmarks(twincv_context* context, const twincv_tensor* landmarks,
                                   const float* places, const twincv_tensor* matrices);

typedef struct twincv_tile_grid {
  size_t struct_size;
  int32_t width;  // Of a tile in its frame.
  int32_t height;
  double overlap;  // A share of those, from 0 to below 1.
  int32_t whole;   // Whether a frame of several tiles is also one more.
} twincv_tile_grid;

// The frames' data is not looked at.
twincv_status twincv_count_tiles(const twincv_images* frames, const twincv_tile_grid* grid,
                                 int64_t* count);
// The last two are host memory with an entry for each tile, for twincv_detect and twincv_merge.
twincv_status twincv_plan_run_tiles(const twincv_plan* plan, twincv_context* context,
                                    const twincv_images* frames, const twincv_tile_grid* grid,
                                    const twincv_tensor* tensor, twincv_placement* placements,
                                    int32_t* tile_frames);

// ---- Single operations. Each destination gives its own size, format and type.

// The interpolation is "linear" by default.
twincv_status twincv_resize(twincv_context* context, const twincv_images* sources,
                            const twincv_images* destinations, const char* interpolation);

typedef struct twincv_color_options {
  size_t struct_size;
  const char* chroma;       // For YUV destinations: "mean", which is the default, or "top_left".
  const float* background;  // Red, green and blue to blend onto. By default alpha is dropped.
} twincv_color_options;

twincv_status twincv_convert_color(twincv_context* context, const twincv_images* sources,
                                   const twincv_images* destinations,
                                   const twincv_color_options* options);

// (x / divisor - mean) / deviation. Each list has `values` entries, or is null.
typedef struct twincv_tensor_options {
  size_t struct_size;
  const char* source_layout;  // "nhwc", which is the default, or "nchw".
  const char* layout;         // By default the source's.
  int32_t values;             // 1, or one for each of up to 4 channels.
  const float* divisor;
  const float* mean;
  const float* deviation;
  const int32_t* order;  // For each of up to 4 channels of the destination, the source's.
  const int32_t* crop;   // x, y, width and height.
} twincv_tensor_options;

// Both have four axes.
twincv_status twincv_convert_tensor(twincv_context* context, const twincv_tensor* source,
                                    const twincv_tensor* destination,
                                    const twincv_tensor_options* options);

typedef struct twincv_warp_options {
  size_t struct_size;
  const char* interpolation;  // By default "linear".
  const char* border;         // By default "constant".
  float border_value[4];
  int32_t inverse;  // Whether a matrix leads from the destination to the source.
  // For maps: their kind, "absolute" by default; the filter between their entries, "nearest" by
  // default; and for the normalised kinds, whether corners are aligned.
  const char* map_kind;
  const char* map_interpolation;
  int32_t align_corners;
} twincv_warp_options;

// `matrices` is dense float64 on the host: (2, 3) for an affine warp and (3, 3) for a perspective
// one, with a first axis if each image has its own.
twincv_status twincv_warp(twincv_context* context, const twincv_images* sources,
                          const twincv_images* destinations, const twincv_tensor* matrices,
                          const twincv_warp_options* options);

// `maps` has float32 of (H, W, 2): one for all images, or one for each.
twincv_status twincv_remap(twincv_context* context, const twincv_images* sources,
                           const twincv_images* destinations, const twincv_images* maps,
                           const twincv_warp_options* options);

// ---- Detection

// Dense tensors in the context's memory, for B images and up to K boxes each, best first. Entries
// past an image's count are set to 0. Any but `counts` may be null.
typedef struct twincv_detections {
  size_t struct_size;
  const twincv_tensor* counts;   // int32 (B)
  const twincv_tensor* boxes;    // float32 (B, K, 4): x1, y1, x2, y2; or rotated (B, K, 5)
  const twincv_tensor* scores;   // float32 (B, K)
  const twincv_tensor* classes;  // int32 (B, K)
  const twincv_tensor* indices;  // int32 (B, K): the row of the head, or the candidate
  const twincv_tensor* dropped;  // int32 (B): the candidates beyond max_candidates
  const twincv_tensor* extras;   // float32 (B, K, E)
} twincv_detections;

// docs/detection.md explains these. The thresholds have no defaults, so options are required.
typedef struct twincv_detect_options {
  size_t struct_size;
  const char* layout;     // By default "yolov8".
  float score_threshold;  // Ultralytics has 0.25,
  double iou_threshold;   // and 0.7.
  const char* method;     // "greedy", or "one_pass", which is the default for rotated boxes.
  int32_t class_agnostic;
  int32_t multi_label;
  int32_t num_classes;  // If above 0, a row's further values are extras.
  int32_t keypoint_values;
  int32_t max_candidates;  // By default 30000.
  int32_t class_count;     // If above 0, only `classes` are kept.
  const int32_t* classes;
  // For "detr" and "detr_sigmoid", whose head has the logits: their dense (B, N, 4), and as in C++.
  const twincv_tensor* query_boxes;
  int32_t top_k;
  int32_t tensor_width;
  int32_t tensor_height;
  const char* metric;  // For twincv_merge: "ios", which is the default, or "iou".
} twincv_detect_options;

// `head` has three axes. `placements` is null, or host memory with an entry for each image, through
// which boxes are mapped back. twincv_decode leaves out NMS.
twincv_status twincv_detect(twincv_context* context, const twincv_tensor* head,
                            const twincv_placement* placements, const twincv_detections* results,
                            const twincv_detect_options* options);
twincv_status twincv_decode(twincv_context* context, const twincv_tensor* head,
                            const twincv_placement* placements, const twincv_detections* results,
                            const twincv_detect_options* options);

// The candidates need `boxes` and `scores`, and may have `classes` and `counts`.
twincv_status twincv_nms(twincv_context* context, const twincv_detections* candidates,
                         const twincv_detections* results, const twincv_detect_options* options);

// From tiles to their frames. `tile_frames` is host memory with an entry for each tile. Of the
// options, iou_threshold, metric and class_agnostic count.
twincv_status twincv_merge(twincv_context* context, const twincv_detections* tiles,
                           const int32_t* tile_frames, const twincv_detections* results,
                           const twincv_detect_options* options);

// ---- Labels, depths and masks. docs/segmentation.md explains them.

// A model's output of four axes, and where the frames lay in its input.
typedef struct twincv_maps {
  size_t struct_size;
  const twincv_tensor* values;
  const char* layout;                  // "nchw", which is the default, or "nhwc".
  const twincv_placement* placements;  // Null, or host memory with an entry for each image.
  int32_t tensor_width;                // These two are needed with placements, and for masks.
  int32_t tensor_height;
} twincv_maps;

// `labels` lists an (H, W) of int32 or uint8 for each image, and `results` one of float32. The
// interpolation is "cubic" by default, or "linear".
twincv_status twincv_segment(twincv_context* context, const twincv_maps* logits,
                             const twincv_tensor* labels);
twincv_status twincv_restore(twincv_context* context, const twincv_maps* maps,
                             const twincv_tensor* results, const char* interpolation);

typedef struct twincv_mask_options {
  size_t struct_size;
  const char* form;  // "bytes", which is the default, "bits" or "cropped".
  float threshold;
  const twincv_tensor*
      rects;  // Unless null, dense int32 (B, K, 4): x, y, width, height of each box.
} twincv_mask_options;

// `masks` lists dense uint8 of any shape for each image, which gets as many masks as fit. `found`
// needs `boxes` and `extras`.
twincv_status twincv_make_masks(twincv_context* context, const twincv_maps* prototypes,
                                const twincv_detections* found, const twincv_tensor* masks,
                                const twincv_mask_options* options);

// COCO's "counts" for an image of this size. `mask` is host memory with the dense rows of `rect`,
// outside of which all is 0. The text is valid until this thread's next such call.
twincv_status twincv_coco_counts(const uint8_t* mask, const int32_t rect[4], int32_t width,
                                 int32_t height, const char** counts);

// NOLINTEND(readability-identifier-naming, performance-enum-size)

#ifdef __cplusplus
}
#endif

#endif  // TWINCV_C_H_
