// Sizes that affect speed and scratch memory, never a result.
#ifndef TWINCV_CPU_TUNING_H_
#define TWINCV_CPU_TUNING_H_

#include <cstddef>
#include <cstdint>

namespace twincv::internal::cpu {

// Outputs are made in strips of at most this many columns, which bounds each thread's scratch. Up
// to 1080p a row is one strip, so the hardware prefetcher sees whole rows.
inline constexpr int32_t kStripColumns = 2048;

// A loop that streams through an image prefetches this far ahead. That saved up to a
// quarter of a conversion on a Skylake, and nothing on a newer Xeon.
inline constexpr int kPrefetchedBytes = 2048;

// A resize with two taps prefetches the source of the output row that is this many pixels on. That
// is at most this many output rows, and at least this many source rows.
inline constexpr int32_t kTwoTapPixelsAhead = 512;
inline constexpr int32_t kMaxRowsAhead = 8;
inline constexpr int32_t kMinRowsAhead = 2;
// It works out the taps of this many rows at a time.
inline constexpr int32_t kListedRows = 256;

// It converts a whole run of columns if that is no longer than this share of those that it samples.
inline constexpr int32_t kRunPercent = 150;

// A cache keeps this many tables, in about this much memory, and starts afresh when it has run out
// of either. Pages that no table has needed are never touched.
inline constexpr int kCachedTables = 32;
inline constexpr size_t kTableBytes = size_t{1} << 20;

// Rows of floats are converted this many columns at a time, so that each step finds the last one's
// results in the L1 cache.
inline constexpr int32_t kFloatColumns = 256;

// The strips of all but 8-bit resizes with two taps have up to this many values. Narrower ones,
// which fit the L1 cache, were up to 50% slower: each piece of a row starts a new stream from
// memory.
inline constexpr int32_t kStripValues = 6144;

// A cubic or Lanczos resize that shrinks colour by more than this is faster as a separable one.
inline constexpr double kCubicColourStep = 1.25;

// Windows over 16-bit or float values are faster transposed if they have more taps than this, or if
// the values need converting and shrink by more than the second figure.
inline constexpr int32_t kMaxValueTaps = 16;
inline constexpr double kConvertedValueStep = 4;

// A vector of taps is permuted out of up to this many runs of values. Beyond that, loading only the
// blocks that hold a tap is faster.
inline constexpr int32_t kMaxPermutedRuns = 4;

// Where one channel of floats shrinks, loading whole windows beats shuffling their taps. It
// replaces permutes beyond this step, which takes a second run: it is about level with two runs,
// and beats three.
inline constexpr double kPermutedBlockStep = 2;

// With two taps, one pass across and down repeats the sums of any source row that two outputs
// share. That pays for 16-bit values where none is shared, and for float32, which waits for memory,
// from this step on.
inline constexpr double kFloatOneLoopStep = 1.25;

// Pillow's and PyTorch's filters are summed in pairs of taps up to this many. About this many
// source pixels are transposed at a time, 15 KB of colour with AVX-512. The ring of summed rows has
// this many words, and a taller window makes the strips narrower.
inline constexpr int32_t kMaxPairTaps = 512;
inline constexpr int32_t kPairChunkPixels = 160;
inline constexpr int32_t kPairRingWords = 1 << 17;

// Windows of up to this many taps over 8-bit colour are summed a pixel to a block.
inline constexpr int32_t kMaxBlockTaps = 32;

// A windowed resize keeps two groups of rows of sums. Where groups are large, its strips have up to
// this many values, so that they stay in the L2 cache.
inline constexpr int32_t kLargeGroupValues = 2048;

// It transposes about this many source values at a time, 24 KB with AVX-512, and up to the second
// count where windows are wide.
inline constexpr int32_t kChunkValues = 384;
inline constexpr int32_t kMaxChunkValues = 2048;

// Where the vertical pass goes first, about this many bytes of its rows wait for the horizontal
// one, so that they stay in the L2 cache.
inline constexpr int32_t kBetweenPassBytes = 1 << 19;

// A resize in float64 makes this many output rows at a time.
inline constexpr int32_t kFloat64Rows = 128;

// A table of windows has about this many weights, unless one window has more.
inline constexpr int32_t kTableWeights = 1 << 16;

// A warp takes this many pixels through each of its steps, so that they stay in the L1 cache.
inline constexpr int32_t kRunPixels = 256;
// Packed pixels are warped in strips of this many columns.
inline constexpr int32_t kWarpStripColumns = 2048;
// It prefetches the source that it will need this many output rows later.
inline constexpr int kWarpRowsAhead = 4;
// Other formats are converted a tile at a time, if the pixels under the tile fit these bytes and
// are no more than this many for each tap.
inline constexpr int32_t kTileColumns = 128;
inline constexpr int32_t kTileRows = 32;
inline constexpr size_t kTileBytes = size_t{1} << 20;
inline constexpr int kTilePixelsPerTap = 32;
// With 8 bits, single taps are fetched and converted beyond this many. A run also takes single
// taps where more than one pixel in the second count lies at an edge.
inline constexpr int kTilePixelsPerSingleTap = 3;
inline constexpr int kSingleTapsPerEdge = 12;
// Where only some rows are converted, a tile is this much wider and lower, so that reads are long.
inline constexpr int32_t kTileFlatness = 8;

// A head whose rows are its last axis is searched this many rows at a time.
inline constexpr int32_t kHeadRows = 2048;
// NMS often ends early, so only this many candidates are sorted at first, and then four times as
// many.
inline constexpr int64_t kFirstSorted = 1024;

// PyTorch's float resize makes strips of up to this many columns, from up to this many source
// pixels, and keeps this many rows of its first pass. Longer windows take the definition.
inline constexpr int32_t kTorchFloatColumns = 512;
inline constexpr int32_t kTorchFloatPixels = 4096;
inline constexpr int32_t kTorchFloatRows = 64;
inline constexpr int32_t kMaxTorchFloatTerms = 1024;

// A patch of up to this many values in a plane is gathered, and then written in one run.
inline constexpr int32_t kGatheredPatchValues = 8192;

// Maps go back to frames in strips of up to this many columns, from up to this many of the map's.
inline constexpr int32_t kRestoreColumns = 1024;
inline constexpr int32_t kRestoreSpan = 2048;
// The best values and labels of this many outputs stay in the L1 cache while the planes pass.
inline constexpr int32_t kLabelColumns = 256;
inline constexpr int32_t kLabelRows = 8;

// A processor's mask of this size is stored past the caches. That took 18% off SmolVLM on a Xeon.
inline constexpr int64_t kStreamedMaskBytes = 1 << 19;

// Waking a thread costs about as much as making this many output pixels.
inline constexpr int64_t kPixelsPerThread = 16384;

// Padding is cheaper than content and borders are dearer, so threads take bands of rows as they
// become free. A band is made of slices. A thread's share of a call has this many, unless that
// makes them smaller than the second count: each band filters source rows that its neighbour does.
inline constexpr int kSlicesPerThread = 16;
inline constexpr int64_t kPixelsPerSlice = kPixelsPerThread / 4;

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_TUNING_H_
