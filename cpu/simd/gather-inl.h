// Fetches the bytes that a Gather lists, a vector at a time.

#if defined(TWINCV_CPU_SIMD_GATHER_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_SIMD_GATHER_INL_H_
#undef TWINCV_CPU_SIMD_GATHER_INL_H_
#else
#define TWINCV_CPU_SIMD_GATHER_INL_H_
#endif

#include "cpu/simd/gather.h"
#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {

// Fills each 16-byte block of a vector from its own offset in the row.
template <class D>
HWY_INLINE hn::Vec<D> LoadWindows(D d, const uint8_t* row, const int32_t* windows) {
  constexpr size_t kBlocks = hn::MaxLanes(D()) / kBlockBytes;
  if constexpr (kBlocks == 1) {
    return hn::LoadU(d, row + windows[0]);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, LoadWindows(half, row, windows + kBlocks / 2),
                       LoadWindows(half, row, windows));
  }
}

// Results from `first` on, of each of kRows rows. kLayers is the table's, or 0 for any number.
template <int kLayers, int kRows>
HWY_INLINE void GatherVectors(const Gather& gather, size_t first, const uint8_t* const* rows,
                              hn::Vec<Bytes>* results) {
  const Bytes d;
  const uint8_t* layer = gather.table;
  const int layers = kLayers > 0 ? kLayers : gather.layers;
  for (int r = 0; r < kRows; ++r) results[r] = hn::Zero(d);
  for (int k = 0; k < layers; ++k, layer += Gather::LayerBytes(gather.bytes)) {
    const auto shuffle = hn::Load(d, layer + first);
    const auto* windows =
        reinterpret_cast<const int32_t*>(layer + gather.bytes) + first / kBlockBytes;
    for (int r = 0; r < kRows; ++r) {
      results[r] =
          hn::Or(results[r], hn::TableLookupBytesOr0(LoadWindows(d, rows[r], windows), shuffle));
    }
  }
}

// Prefetches what GatherVectors would take from the rows that lie `ahead` bytes on.
template <int kRows>
HWY_INLINE void PrefetchWindows(const Gather& gather, size_t first, const uint8_t* const* rows,
                                ptrdiff_t ahead) {
  const auto* windows =
      reinterpret_cast<const int32_t*>(gather.table + gather.bytes) + first / kBlockBytes;
  for (int block = 0; block < kBytes / kBlockBytes; block += 2) {
    for (int r = 0; r < kRows; ++r) PrefetchLine(rows[r] + windows[block], ahead);
  }
}

// Calls `function` with the layer count as a constant, which unrolls all but steep reductions.
template <typename Function>
HWY_INLINE void VisitLayers(const Gather& gather, const Function& function) {
  switch (gather.layers) {
    case 1:
      return function(std::integral_constant<int, 1>());
    case 2:
      return function(std::integral_constant<int, 2>());
    case 3:
      return function(std::integral_constant<int, 3>());
    case 4:
      return function(std::integral_constant<int, 4>());
    default:
      return function(std::integral_constant<int, 0>());
  }
}

// Loops take their tables by value, because a store of bytes might otherwise alias them. Values of
// a float type T get the canonical NaN.
template <int kLayers, typename T>
void GatherLoop(Gather gather, const uint8_t* row, ptrdiff_t ahead, int32_t count, uint8_t* out) {
  for (int32_t i = 0; i < count; i += kBytes) {
    PrefetchWindows<1>(gather, i, &row, ahead);
    PrefetchBeyond(out + i);
    hn::Vec<Bytes> bytes;
    GatherVectors<kLayers, 1>(gather, i, &row, &bytes);
    StoreUpTo(WithQuietNans<T>(bytes), Bytes(), count - i, out + i);
  }
}

template <typename T>
void GatherRow(const Gather& gather, const uint8_t* row, ptrdiff_t ahead, int32_t count,
               uint8_t* out) {
  VisitLayers(gather, [&](auto layers) { GatherLoop<layers, T>(gather, row, ahead, count, out); });
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
