// Sizes that affect speed, never a result.

#ifndef TWINCV_CUDA_TUNING_H_
#define TWINCV_CUDA_TUNING_H_

#include <cstddef>
#include <cstdint>

namespace twincv::internal::cuda {

inline constexpr int kWarpSize = 32;
inline constexpr unsigned kAllLanes = ~0u;

// For 8-bit sources, a block makes a tile of the output, with a thread for each column.
inline constexpr int kTileColumns = 128;
inline constexpr int kMaxTileRows = 32;

// Tiles are as tall as gives about this much output. Of 8, 16 and 32 rows on an H200, 8 was the
// fastest for float32 RGB (by 8%), whose stores dominate, and 32 for 8-bit RGB (by 16%).
inline constexpr unsigned kTileBytesPerColumn = 96;
// An unchanged image has less work in a row: to float32 RGB, 16 rows were 10% faster than 8.
inline constexpr unsigned kQuadTileBytesPerColumn = 192;

// The most that sm_75 can hold. It caps a thread at 64 registers.
inline constexpr int kBlocksPerMultiprocessor = 8;

// A thread loads the taps of this many rows before it uses any, which hides the memory's latency.
inline constexpr int kRowsAtOnce = 4;
inline constexpr int kConvertedRowsAtOnce = 2;

// Tall tiles spread the cost of a thread's set-up, but are halved until each multiprocessor gets
// this many. Windows cost more to set up than two taps.
inline constexpr int kTilesPerMultiprocessor = 32;
inline constexpr int kWindowTilesPerMultiprocessor = 16;
inline constexpr int kGeneralTilesPerMultiprocessor = 8;

// A block that must first work out its job from a view or a box takes up to this many rows, while
// that leaves this many blocks. With 16 rows, that set-up was 40% of the time of crops on an H100.
inline constexpr int kMaxLoweredRows = 256;
inline constexpr int kLoweredBlocksPerMultiprocessor = 7;

// A block that slides windows takes up to this many rows. A thread prefetches the source row this
// far ahead.
inline constexpr int kMaxSlidingRows = 128;
inline constexpr int kPrefetchedRows = 4;

// The rows of a tile of 16-bit or float values. On an H100, 8 were as fast and 32 were 4% slower.
inline constexpr int kTwoTapValueRows = 16;
// With more than two taps it has up to this many, as the rows that tiles share are summed twice.
inline constexpr int kMaxValueRows = 64;
// A thread has this many source rows on the way, or twice as many values of longer windows.
inline constexpr int kValueLoads = 8;

// The general resize makes tiles of up to 32x32 pixels, with a warp for every four rows.
inline constexpr int kWindowTileSide = kWarpSize;
inline constexpr int kWindowWarps = 8;
inline constexpr int kWindowBlocks = 3;
// It loads this many words of each line into shared memory, and keeps the weights of windows up to
// this long. With these, it has just under the 48 KB of shared memory that a block gets without
// asking.
inline constexpr int kWindowWords = 128;
inline constexpr int kKeptTaps = 40;

// A block on the tensor cores has this many warps, and a multiprocessor holds up to this many
// blocks.
inline constexpr int kTensorWarps = 8;
inline constexpr int kTensorBlocks = 2;
inline constexpr int kTensorStaticBytes = 1408;
// Its tile has up to this many outputs of the first pass, and this many strips of the second.
inline constexpr int kMaxTensorTileWidth = 128;
inline constexpr int kMaxTensorBandStrips = 64;
// Starting a tile costs as much as this many lines. The second figure scales the square of its
// height.
inline constexpr int kTensorTileOverheadLines = 48;
inline constexpr double kTensorBandStretch = 2;
// Short filters go there only in calls of this many output pixels. If they enlarge or crop, they
// also need more than this many taps, and more still to enlarge into interleaved pixels.
inline constexpr int64_t kMinTensorPixels = 1 << 15;
inline constexpr int kMaxShortTaps = 3;
inline constexpr int kMaxInterleavedShortTaps = 5;
// A launch that writes weights lists this many images, or else up to this many. It has about this
// many blocks for each multiprocessor.
inline constexpr int kFewTensorPlans = 2;
inline constexpr int kManyTensorPlans = 88;
inline constexpr int kTensorWeightBlocks = 6;
// A batch whose weights would take more than this is done in parts.
inline constexpr int64_t kTensorScratchBytes = 120 << 20;
// An image of an indirect batch has room for its weights up to this reduction, and blocks for this
// one.
inline constexpr double kMaxIndirectTensorStep = 12;
inline constexpr double kUsualIndirectStep = 2;
// The general kernel then looks for the images that were left over, with up to this many rows a
// block.
inline constexpr int kLeftoverRows = 1024;

// A tile of the resize in float64 has this many warps.
inline constexpr int kFloat64Warps = 8;

// A warp of threads makes a patch of a warped image that is 32 pixels wide, or 8 if the matrix
// drops by more than this many source rows from a pixel to the next.
inline constexpr float kSteepSlope = 0.1f;
// A tile whose positions lie close together is sampled a square at a time, from a copy in shared
// memory of this many pixels. That holds a cubic's taps at any angle, and an odd number of quads in
// a row spreads a patch over the banks.
inline constexpr int kSquareSide = kMaxTileRows;
inline constexpr int kSharedColumns = 52;
inline constexpr int kSharedRows = 50;
// A multiprocessor holds this many such tiles. They get narrower, down to a square, until it does.
inline constexpr int kSquareTilesPerMultiprocessor = 7;
// A warp of 16-bit or float pixels has tiles of up to this size, and a thread takes at least this
// many of their rows at once.
inline constexpr int kWideTileBytesPerColumn = 128;
inline constexpr int kMaxWideTileRows = 16;
inline constexpr int kWideRowsAtOnce = 2;
// The pixels of a tile that lie at the source's edges are shared out this many at a time.
inline constexpr int kListedEdges = 512;

// The general copy gives a thread one value of each of this many rows.
inline constexpr int kCopyThreads = 256;
inline constexpr int kCopyRows = 8;
// The copy to planes gives it a pixel of each of this many.
inline constexpr int kPlaneCopyRows = 4;

// The search for candidates gives each row a thread, which loads this many scores at once; or,
// where a row's scores are neighbours and there are enough of them, a warp.
inline constexpr int kCandidateThreads = 128;
inline constexpr int kScoresAtOnce = 16;
inline constexpr int kClassesForAWarp = 8;
// NMS sorts up to this many keys at a time, with a thread for each.
inline constexpr int kSortedKeys = 1024;
// Where more boxes than that may come to suppress, blocks of this many threads share an image.
inline constexpr int kSuppressThreads = 128;
// A batch whose scratch would be more than this is done in parts.
inline constexpr size_t kDetectScratchBytes = size_t{64} << 20;
inline constexpr int kPlacementsPerLaunch = 64;

// A tile of PyTorch's float resize has a warp for each row. It keeps this many weights of each
// column's window, and works out any further ones as it goes.
inline constexpr int kTorchFloatWarps = 8;
inline constexpr int kKeptTorchTerms = 64;

// A thread writes four values in each of up to this many rows of patches. Masks have a thread for
// each value of this many rows.
inline constexpr int kPatchThreads = 256;
inline constexpr int kPatchRows = 32;
inline constexpr int kPatchResidentBlocks = 4;
inline constexpr int kPatchBlocksPerMultiprocessor = 2 * kPatchResidentBlocks;
inline constexpr int kMaskThreads = 128;
inline constexpr int kMaskRows = 16;

// On the way back to a frame, a thread has one column of a tile of up to this many rows. Tiles are
// halved, down to the second count, until each multiprocessor gets the third.
inline constexpr int kRestoreRows = 32;
inline constexpr int kFewestRestoreRows = 4;
inline constexpr int kRestoreTilesPerMultiprocessor = 8;
// A thread keeps the best classes of up to this many rows in its registers.
inline constexpr int kLabelRows = 8;
// A tile of a mask keeps up to this many products of prototypes in shared memory.
inline constexpr int kKeptProducts = 2048;
inline constexpr int kInstanceBlocksPerMultiprocessor = 12;

inline constexpr int kFitThreads = 64;

// A list's jobs travel as kernel parameters, this many to a launch.
inline constexpr int kJobsPerLaunch = 32;

// So do crops that are listed in host memory: 256 boxes, or 91 or 64 matrices.
inline constexpr int kListedCropBytes = 5120;
// Blocks beyond a small image end at once. Those for this many pixels cost about one more launch.
inline constexpr int kMaxIdlePixels = 1 << 23;

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_TUNING_H_
