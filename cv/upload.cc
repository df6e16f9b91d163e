#include "twincv/upload.h"

#include "cv/context_state.h"
#include "cv/sender.h"

namespace twincv {

using namespace internal;  // NOLINT(google-build-using-namespace)

namespace {

template <typename Add>
Status Send(Context& host, Context& device, const Add& add) {
  return ContextState::Use(device, [&](ContextState& state) {
    TWINCV_RETURN_IF_ERROR(CheckHostContext(host));
    Sender sender(ContextState::BackendOf(host), *state.backend);
    TWINCV_RETURN_IF_ERROR(add(sender));
    return sender.Flush();
  });
}

Status CheckPair(int64_t index, const ImageView& source, const ImageView& destination,
                 Memory memory) {
  TWINCV_RETURN_IF_ERROR(CheckView({"sources", index}, source, Memory::Host()));
  TWINCV_RETURN_IF_ERROR(CheckView({"destinations", index}, destination, memory));
  if (destination.size == source.size && destination.format == source.format &&
      destination.type == source.type)
    return {};
  return Invalid("destinations[", index, "] is ", destination.size, ' ', destination.format, " of ",
                 destination.type, "; expected its source's ", source.size, ' ', source.format,
                 " of ", source.type);
}

}  // namespace

Status Upload(Context& host, Context& device, const ImageBatch& sources,
              const MutableImageBatch& destinations) {
  return Send(host, device, [&](Sender& sender) {
    TWINCV_RETURN_IF_ERROR(CheckBatch("sources", sources));
    TWINCV_RETURN_IF_ERROR(CheckBatch("destinations", destinations));
    if (destinations.size() != sources.size()) {
      return Invalid("destinations counts ", destinations.size(), " images; expected ",
                     sources.size(), ", as in sources");
    }
    for (int64_t i = 0; i < sources.size(); ++i)
      TWINCV_RETURN_IF_ERROR(CheckPair(i, sources[i], destinations[i], device.memory()));
    for (int64_t i = 0; i < sources.size(); ++i)
      TWINCV_RETURN_IF_ERROR(sender.AddImage(sources[i], destinations[i]));
    return Status();
  });
}

Status Upload(Context& host, Context& device, const void* source, void* destination, size_t bytes) {
  return Send(host, device, [&](Sender& sender) {
    // As rows, which the host's threads share out.
    constexpr int64_t kRow = 1 << 14;
    if (bytes > uint64_t{kRow} * kMaxSide * kMaxSide ||
        (bytes > 0 && (source == nullptr || destination == nullptr)))
      return Invalid("source or destination is null, or bytes is ", bytes,
                     "; expected memory of that size");
    const auto* from = static_cast<const uint8_t*>(source);
    auto* to = static_cast<uint8_t*>(destination);
    for (auto left = static_cast<int64_t>(bytes); left > 0;) {
      const int64_t row = Min(left, kRow);
      const auto rows = static_cast<int32_t>(Min<int64_t>(left / row, kMaxSide));
      TWINCV_RETURN_IF_ERROR(sender.AddRows(from, row, to, row, row, rows));
      from += rows * row;
      to += rows * row;
      left -= rows * row;
    }
    return Status();
  });
}

}  // namespace twincv
