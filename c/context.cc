#include <strings.h>

#include "c/boundary.h"

using namespace twincv;     // NOLINT(google-build-using-namespace)
using namespace twincv::c;  // NOLINT(google-build-using-namespace)

twincv_status twincv_context_create(const twincv_context_options* options,
                                    twincv_context** context) {
  return Call([&] {
    Present("context", context);
    const twincv_context_options given = Sized("options", options);
    const char* backend = given.backend != nullptr ? given.backend : Name(BackendKind::kCpu);
    const auto is = [&](BackendKind kind) { return strcasecmp(backend, Name(kind)) == 0; };
    auto made = std::make_unique<twincv_context>();
    if (is(BackendKind::kCuda)) {
      made->context = Context::Cuda(static_cast<CudaStream>(given.stream), given.device);
      made->host = Context::Cpu(given.threads);
      if (!made->host.status().ok()) return made->host.status();
    } else if (!is(BackendKind::kCpu) && !is(BackendKind::kReference)) {
      Reject("backend is \"", backend, "\"; expected cpu, cuda or reference");
    } else if (given.stream != nullptr) {
      Reject("backend is ", backend, "; only cuda takes a stream");
    } else {
      made->context = is(BackendKind::kCpu) ? Context::Cpu(given.threads) : Context::Reference();
    }
    Status status = made->context.status();
    if (status.ok()) *context = made.release();
    return status;
  });
}

void twincv_context_destroy(twincv_context* context) { delete context; }

twincv_status twincv_context_set_stream(twincv_context* context, void* stream) {
  return Call([&] { return ContextOf(context).SetStream(static_cast<CudaStream>(stream)); });
}

twincv_status twincv_context_synchronize(twincv_context* context) {
  return Call([&] { return ContextOf(context).Synchronize(); });
}

twincv_status twincv_context_set_thread_pool(twincv_context* context, int32_t threads,
                                             twincv_parallel_for parallel_for, void* user) {
  return Call([&] {
    using Task = std::function<void(int)>;
    const auto run = [=](int count, const Task& task) {
      const auto one = [](void* data, size_t index) {
        (*static_cast<Task*>(data))(static_cast<int>(index));
      };
      parallel_for(user, count, one, const_cast<Task*>(&task));
    };
    Context& host =
        ContextOf(context).memory() == Memory::Host() ? context->context : context->host;
    return host.SetThreadPool(parallel_for != nullptr ? ThreadPool{threads, run} : ThreadPool());
  });
}

twincv_status twincv_context_set_scratch_allocator(twincv_context* context,
                                                   twincv_allocate allocate, twincv_release release,
                                                   void* user) {
  return Call([&] {
    ScratchAllocator allocator;
    if (allocate != nullptr) allocator.allocate = std::bind_front(allocate, user);
    if (release != nullptr) allocator.release = std::bind_front(release, user);
    return ContextOf(context).SetScratchAllocator(std::move(allocator));
  });
}
