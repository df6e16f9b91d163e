#include "cpu/reference/resize_float64.h"

#include <vector>

namespace twincv::internal::reference {

void ResizeImageInFloat64(const Float64Job& job) {
  const Axis& first = job.rows_first ? job.rows : job.columns;
  const Axis& second = job.rows_first ? job.columns : job.rows;
  VisitFloat64JobType(job.type, [&]<typename T>(T) {
    std::vector<T> lines(second.source_length);
    for (int32_t i = 0; i < first.resized_length; ++i) {
      const Window across(first, i);
      for (int32_t line = 0; line < second.source_length; ++line)
        lines[line] = FirstFloat64Pass<T>(job, across, line);
      for (int32_t j = 0; j < second.resized_length; ++j) {
        const Window window(second, j);
        double sum = EmptyFloat64Sum(second);
        for (int32_t tap = 0; tap < window.reach().count(); ++tap)
          sum += lines[window.reach().first + tap] * Float64Weight(second, window, tap);
        Store(RoundFloat64Sum<T>(sum),
              job.target.Row(0, job.rows_first ? i : j) + (job.rows_first ? j : i) * sizeof(T));
      }
    }
  });
}

}  // namespace twincv::internal::reference
