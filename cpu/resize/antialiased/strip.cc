#include "cpu/resize/antialiased/strip.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "cpu/resize/antialiased/transpose.h"
#include "cpu/resize/separable/strips.h"

namespace twincv::internal::cpu {
namespace {

// A window that starts at the second tap of a pair has one more term.
constexpr int32_t MostTerms(int32_t taps) { return taps / 2 + 1; }

// Writes a window's weights as pairs, after `lead` zeros, and fills the last term with zeros.
void PairWeights(const uint32_t* weights, int32_t taps, int32_t lead, int32_t terms, int parts,
                 uint32_t* pairs) {
  constexpr uint32_t kLow = (1 << kLowWeightBits) - 1;
  for (int32_t tap = -lead; tap < 2 * terms - lead; tap += 2) {
    const uint32_t first = tap >= 0 && tap < taps ? weights[tap] : 0;
    const uint32_t second = tap + 1 < taps ? weights[tap + 1] : 0;
    if (parts == 1) {
      *pairs++ = (first & 0xFFFF) | second << 16;
    } else {
      *pairs++ = (first & kLow) | (second & kLow) << 16;
      *pairs++ = (first >> kLowWeightBits & 0xFFFF) | second >> kLowWeightBits << 16;
    }
  }
}

// A strip's horizontal windows. Pairs count from its first source column, and the last window is
// repeated up to a multiple of kColumnsAtOnce.
struct ColumnPairs {
  const int32_t* starts;
  const uint32_t* weights;
  int32_t terms;
  int32_t columns;
};

ColumnPairs PairColumns(const WindowTable& windows, int parts, Arena& arena) {
  const int32_t columns = DivideRoundingUp(windows.count, kColumnsAtOnce) * kColumnsAtOnce;
  const int32_t left = windows.span().first;
  int32_t terms = 0;
  for (int32_t x = 0; x < windows.count; ++x)
    terms = Max(terms, ((windows.reaches[x].first - left) % 2 + windows.stride + 1) / 2);
  auto* starts = reinterpret_cast<int32_t*>(arena.Take(4 * columns));
  auto* weights = reinterpret_cast<uint32_t*>(arena.Take(4 * columns * terms * parts));
  for (ptrdiff_t i = 0; i < columns; ++i) {
    const ptrdiff_t x = Min<ptrdiff_t>(i, windows.count - 1);
    const int32_t first = windows.reaches[x].first - left;
    starts[i] = first / 2;
    PairWeights(windows.weights + x * windows.stride, windows.stride, first % 2, terms, parts,
                weights + i * terms * parts);
  }
  return {starts, weights, terms, columns};
}

struct Scratch {
  // The outputs of a chunk are less than a window apart.
  static constexpr int32_t kChunkPixels =
      kPairChunkPixels + (kColumnsAtOnce + 1) * kMaxPairTaps + 4 * kTransposedPixels;
  static constexpr int32_t kTableWords =
      kTableWeights + 3 * kStripValues + kColumnsAtOnce * (kMaxPairTaps + 3) + 2 * kMaxLanes;

  TableCache<Axis, ColumnPairs, sizeof(uint32_t) * kTableWords> columns;
  alignas(kVectorBytes) uint32_t column_pairs[kChunkPixels / 2 * kMaxChannels * kMaxLanes];
  alignas(kVectorBytes) uint32_t row_pairs[kPairRingWords + kVectorBytes];
  RunBuffer converted[kMaxLanes];
  RunBuffer sampled;
};

// Pairs of rows in the ring: those of the tallest window that is still open, and of one group.
int32_t RingPairs(int32_t taps, int lanes) {
  return (DivideRoundingUp(MostTerms(taps), lanes / 2) + 1) * (lanes / 2);
}

bool Converts(const Reader& reader) { return reader.conversion != Conversion::kNone; }

class PairStrip {
 public:
  explicit PairStrip(const Strip& strip)
      : strip_(strip),
        job_(strip.job),
        passes_(*static_cast<const PairPasses*>(strip.argument)),
        scratch_(strip.workspace.Get<Scratch>()),
        lanes_(strip.workspace.simd.lanes),
        channels_(job_.reader.channels),
        interleaves_(strip.writer.Interleaves()),
        span_(strip.horizontal.span()),
        columns_(scratch_.columns.Get(strip.columns,
                                      [&](Arena& arena) {
                                        return PairColumns(strip.horizontal,
                                                           WeightPartsOf(strip.columns), arena);
                                      })),
        plane_pitch_(interleaves_ ? 0 : DivideRoundingUp(columns_.columns, kMaxLanes) * kMaxLanes),
        // An odd number of cache lines, so that the rows do not compete for the same sets.
        pair_pitch_((DivideRoundingUp(columns_.columns, kMaxLanes) * channels_ | 1) * kMaxLanes),
        ring_pairs_(RingPairs(strip.vertical.stride, lanes_)) {}

  void Run() {
    const WindowTable& windows = strip_.vertical;
    const Reach rows = windows.span();
    for (int32_t top = rows.first, y = 0; top < rows.end; top += lanes_) {
      SumGroup(top, rows.end, PairOfRows((top - rows.first) / 2));
      for (; y < windows.count && windows.reaches[y].end <= top + lanes_; ++y) SumRow(y);
    }
  }

 private:
  uint32_t* PairOfRows(int32_t pair) const {
    return scratch_.row_pairs + ptrdiff_t{pair % ring_pairs_} * pair_pitch_;
  }

  // The reader's channel that is summed as channel `c`.
  int SourceOf(int c) const { return interleaves_ ? job_.reader.output_channel_from[c] : c; }

  // Lists the rows from `top` on, as packed pixels or for each channel. Returns how many lists.
  int ListRows(int32_t top, int32_t end, GroupRows* groups) const {
    const Reader& reader = job_.reader;
    if (Converts(reader)) {
      RowReader rows(strip_.workspace.simd, job_.source, reader, strip_.workspace.read);
      for (int c = 0; c < channels_; ++c) groups[c] = {{}, INT32_MAX, 1, 1, {}};
      ReadRow row = {};
      for (int r = 0; r < lanes_; ++r) {
        if (top + r < end)
          row = rows.Read(span_.first, top + r, span_.count(), false, scratch_.converted[r]);
        for (int c = 0; c < channels_; ++c) groups[c].rows[r] = row.planes[SourceOf(c)];
      }
      return channels_;
    }
    const int count = reader.IsPacked() ? 1 : channels_;
    for (int g = 0; g < count; ++g) {
      const Component component = reader.components[SourceOf(g)];
      GroupRows& group = groups[g];
      const int32_t left = span_.first * component.step;
      group.row_bytes = job_.source.row_bytes[component.plane] - left;
      group.step = component.step;
      group.channels = channels_ / count;
      for (int c = 0; c < channels_; ++c) group.offsets[c] = reader.components[SourceOf(c)].offset;
      for (int r = 0; r < lanes_; ++r)
        group.rows[r] = job_.source.Row(component, Min(top + r, end - 1)) + left;
    }
    return count;
  }

  // `rows` has room for a group of each channel.
  RowPrefetches ListPrefetches(int32_t top, int32_t end, int lists, const uint8_t** rows) const {
    const int step = job_.reader.components[0].step;
    const uint8_t** next = rows;
    for (int g = 0; g < lists && !Converts(job_.reader); ++g) {
      for (int32_t y = top; y < Min(top + lanes_, end); ++y)
        *next++ = job_.source.Row(job_.reader.components[g], y) + ptrdiff_t{span_.first} * step;
    }
    const int32_t bytes = span_.count() * step;
    const int32_t steps = Max(columns_.columns / kColumnsAtOnce / (lists * lanes_), 1);
    return {rows, next, bytes, DivideRoundingUp(bytes, steps), 0};
  }

  // The horizontal pass, in chunks whose pairs of columns stay in the L1 cache.
  void SumGroup(int32_t top, int32_t end, uint32_t* out) const {
    GroupRows groups[kMaxChannels];
    const int lists = ListRows(top, end, groups);
    const uint8_t* next_rows[kMaxChannels * kMaxLanes];
    RowPrefetches prefetches = ListPrefetches(top + lanes_, end, lists, next_rows);
    const int parts = WeightPartsOf(strip_.columns);
    const auto fitting =
        static_cast<int32_t>(Min<double>(kPairChunkPixels / strip_.columns.step, columns_.columns));
    const int32_t chunk = Max(fitting / kColumnsAtOnce, 1) * kColumnsAtOnce;
    const ptrdiff_t pair_words = ptrdiff_t{channels_} * lanes_;
    uint32_t* const pairs = scratch_.column_pairs;
    Reach held = {0, 0};  // The pairs that `pairs` has.
    for (int32_t x = 0; x < columns_.columns; x += chunk) {
      const int32_t count = Min(chunk, columns_.columns - x);
      const int32_t first = Min(columns_.starts[x], held.end);
      std::memmove(pairs, pairs + (first - held.first) * pair_words,
                   (held.end - first) * pair_words * sizeof(uint32_t));
      const int32_t needed =
          Min(2 * (columns_.starts[x + count - 1] + columns_.terms), span_.count());
      const int32_t pixels =
          DivideRoundingUp(Max(needed - 2 * held.end, 0), kTransposedPixels) * kTransposedPixels;
      for (int g = 0; g < lists; ++g) {
        TransposeToPairs(strip_.workspace.simd, groups[g], 2 * held.end, pixels, channels_,
                         pairs + (held.end - first) * pair_words + ptrdiff_t{g} * lanes_);
      }
      held = {first, held.end + pixels / 2};
      passes_.sum_columns(
          {pairs, first, columns_.starts + x,
           columns_.weights + ptrdiff_t{x} * columns_.terms * parts, columns_.terms, count,
           channels_, parts, job_.column_shift, out + ptrdiff_t{x} * (interleaves_ ? channels_ : 1),
           pair_pitch_, plane_pitch_},
          prefetches);
    }
  }

  // The vertical pass.
  void SumRow(int32_t y) const {
    const WindowTable& windows = strip_.vertical;
    const int32_t first = windows.reaches[y].first - windows.span().first;
    const int32_t taps = windows.reaches[y].count();
    const uint32_t* pairs[MostTerms(kMaxPairTaps)];
    uint32_t weights[2 * MostTerms(kMaxPairTaps)];
    const RowSums sums = {pairs, weights, (first % 2 + taps + 1) / 2, WeightPartsOf(job_.rows),
                          job_.row_shift};
    PairWeights(windows.weights + ptrdiff_t{y} * windows.stride, taps, first % 2, sums.terms,
                sums.parts, weights);
    const uint32_t* const ring_end = scratch_.row_pairs + ptrdiff_t{ring_pairs_} * pair_pitch_;
    const uint32_t* pair = PairOfRows(first / 2);
    for (int32_t t = 0; t < sums.terms; ++t) {
      pairs[t] = pair;
      pair += pair_pitch_;
      if (pair == ring_end) pair = scratch_.row_pairs;
    }

    RowWriter& writer = strip_.writer;
    const int32_t x = strip_.columns.begin;
    const int32_t width = strip_.horizontal.count;
    const int32_t values = interleaves_ ? width * channels_ : width;
    if (uint8_t* out = writer.InPlace(interleaves_, x, strip_.top + y))
      return passes_.sum_rows(sums, 0, values, out);
    SampledRow row = {DataType::kU8, interleaves_, {}};
    for (int p = 0; p < (interleaves_ ? 1 : channels_); ++p) {
      uint8_t* plane = scratch_.sampled.bytes + ptrdiff_t{p} * RoundUpToVector(values);
      passes_.sum_rows(sums, p * plane_pitch_, RoundUpToVector(values), plane);
      row.planes[p] = plane;
    }
    writer.Write(row, x, strip_.top + y, width);
  }

  const Strip& strip_;
  const ResizeJob& job_;
  const PairPasses& passes_;
  Scratch& scratch_;
  const int lanes_;
  const int channels_;
  const bool interleaves_;
  const Reach span_;  // Of source columns.
  const ColumnPairs columns_;
  const int32_t plane_pitch_;
  const int32_t pair_pitch_;
  const int32_t ring_pairs_;
};

}  // namespace

bool CanSumPairs(const ResizeCase& which) {
  const ResizeJob& job = which.job;
  return job.RoundsEachPass() && !job.IsUnchanged() && job.columns.source_length >= kBlockBytes &&
         Max(MaxTaps(job.columns), MaxTaps(job.rows)) <= kMaxPairTaps;
}

void ReservePairs(Workspace& workspace) { ReserveSeparable<Scratch>(workspace); }

void SumPairs(const PairPasses& passes, const ResizeJob& job, RowWriter& writer,
              Workspace& workspace) {
  const int32_t ring_pairs = RingPairs(MaxTaps(job.rows), workspace.simd.lanes);
  int32_t columns = kPairRingWords / ring_pairs / job.reader.channels - 2 * kMaxLanes;
  if (Converts(job.reader)) {
    // A strip's source columns must fit a RunBuffer, also where the horizontal pass comes second.
    const double step = Max(job.columns.step, 1.0);
    columns = Min(columns, Max(static_cast<int32_t>((kStripValues - 3 * kMaxPairTaps) / step), 1));
  }
  ForEachStrip({.run = [](const Strip& strip) { PairStrip(strip).Run(); },
                .max_columns = columns,
                .argument = &passes},
               job, writer, workspace);
}

}  // namespace twincv::internal::cpu
