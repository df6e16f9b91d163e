#include "cpu/reference/restore.h"

#include <algorithm>

namespace twincv::internal::reference {

void RestoreImage(const RestoreJob& job) {
  const PlacedMaps& maps = job.maps;
  const auto value_at = [&](int32_t x, int32_t y) { return maps.Value(0, x, y); };
  for (int32_t y = 0; y < job.target.size.height; ++y) {
    const RestoreTaps row = maps.rows.TapsAt(y);
    for (int32_t x = 0; x < job.target.size.width; ++x) {
      const RestoreTaps column = maps.columns.TapsAt(x);
      job.HasLabels() ? job.StoreLabel(x, y, maps.Label(column, row))
                      : job.StoreValue(x, y, maps.Sample(column, row, value_at));
    }
  }
}

void MakeImageMasks(const InstanceJob& job) {
  const PlacedMaps& maps = job.maps;
  job.WriteRects();
  int64_t used = 0;
  for (int32_t entry = 0; entry < job.Count(); ++entry) {
    const Rect rect = job.RectOf(entry);
    uint8_t* mask = job.data + used;
    used += job.BytesOf(rect);
    if (used > job.room) return;
    std::fill_n(mask, job.BytesOf(rect), 0);
    const auto product_at = [&](int32_t x, int32_t y) {
      return maps.Product(job.CoefficientsOf(entry), x, y);
    };
    for (int32_t y = rect.y; y < rect.y + rect.height; ++y) {
      const RestoreTaps row = maps.rows.TapsAt(y);
      for (int32_t x = rect.x; x < rect.x + rect.width; ++x) {
        if (maps.Covers(x, y) &&
            maps.Sample(maps.columns.TapsAt(x), row, product_at) > job.threshold)
          *job.ByteOf(mask, rect, x, y) |= job.form == MaskForm::kBits ? 0x80 >> x % 8 : 1;
      }
    }
  }
}

}  // namespace twincv::internal::reference
