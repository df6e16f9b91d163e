// Image files. twincv/_files.py has made each the bytes of its contents or the text of its path.

#include <twincv/io.h>

#include "python/bindings.h"
#include "python/contexts.h"
#include "python/plan.h"

namespace twincv::python {
namespace {

// `given` is a Reading of the package.
ReadOptions ToReadOptions(nb::handle given) {
  ReadOptions options = {ToFlag(given.attr("like_opencv")) ? ImageReader::kOpenCv
                                                           : ImageReader::kPillow};
  if (!given.attr("upright").is_none()) options.upright = ToFlag(given.attr("upright"));
  if (!given.attr("background").is_none())
    options.background = ToValues("background", given.attr("background"));
  if (!given.attr("max_pixels").is_none())
    options.max_pixels = ToInteger("max_pixels", given.attr("max_pixels"));
  options.skip_bad_files = !given.attr("on_error").is_none();
  options.hardware = ToFlag(given.attr("hardware"));
  return options;
}

// `views` has an image for each entry that is no file.
ImageFiles Open(Context& host, const nb::list& entries, const ImageBatch& views,
                nb::handle reading) {
  std::vector<ImageSource> sources;
  for (int64_t next_view = 0; const nb::handle entry : entries) {
    if (!IsFile(entry)) {
      sources.emplace_back(views[next_view++]);
    } else if (nb::isinstance<nb::bytes>(entry)) {
      const auto bytes = nb::borrow<nb::bytes>(entry);
      sources.emplace_back(Span(static_cast<const uint8_t*>(bytes.data()), bytes.size()));
    } else {
      const auto path = nb::steal<nb::bytes>(PyUnicode_EncodeFSDefault(entry.ptr()));
      if (!path.is_valid()) throw nb::python_error();
      sources.emplace_back(std::filesystem::path(std::string(path.c_str(), path.size())));
    }
  }
  const ReadOptions options = ToReadOptions(reading);
  return Check(WithoutGil([&] { return ImageFiles::Open(host, sources, options); }));
}

// Gives each bad file to the reading, which raises unless it has an on_error.
void Report(const ImageFiles& files, const Status& status, const nb::list& entries,
            nb::handle reading) {
  for (int64_t i = 0; i < files.count(); ++i) {
    if (files.decoder(i) != nullptr) NoteKernel(files.decoder(i));
  }
  if (status.code() != StatusCode::kUnreadableFile) Check(status);
  for (int64_t i = 0; i < files.count(); ++i) {
    const std::string& reason = files.status(i).message();
    if (!reason.empty())
      CallMethod(reading, "report", i, nb::object(entries[i]),
                 nb::bytes(reason.data(), reason.size()));
  }
}

nb::list ReadFiles(const nb::list& entries, nb::handle reading, nb::handle stream,
                   nb::handle backend, nb::handle device) {
  Call call(nullptr, {nb::none(), stream, backend, device});
  Context& host = call.host();
  ImageFiles files = Open(host, entries, {}, reading);
  if (reading.attr("on_error").is_none()) Report(files, {}, entries, reading);
  std::vector<Array> arrays(files.count());
  std::vector<MutableImageView> views(files.count());
  for (int64_t i = 0; i < files.count(); ++i) {
    if (!files.status(i).ok()) continue;
    const Size size = files.size(i);
    arrays[i] = call.Output(nb::none(), {size.height, size.width, 3}, DataType::kU8, 2);
    views[i] = MutableImageView::Dense(arrays[i].address, size, files.format(), call.memory());
  }
  Report(files, call.TryRun([&] { return files.Read(host, call.context(), views); }), entries,
         reading);
  nb::list results;
  for (int64_t i = 0; i < files.count(); ++i)
    results.append(files.status(i).ok() ? arrays[i].data : nb::none());
  return results;
}

nb::tuple RunOnFiles(const Plan& plan, const nb::tuple& images, nb::handle reading, bool with_mask,
                     nb::handle out, nb::handle stream, nb::handle backend, nb::handle device) {
  const auto entries = nb::cast<nb::list>(images[0]);
  FrameList arrays = plan.ReadImages("images", images, true);
  Call call(arrays.first(), {out, stream, backend, device}, Crossing::kShared);
  arrays.PlaceAsInput(call);
  Context& host = call.host();
  ImageFiles files = Open(host, entries, Views<const void>(arrays).batch(), reading);
  const Result<TensorShape> shape = files.OutputShape(plan.preprocess);
  if (!shape.ok()) Report(files, shape.status(), entries, reading);
  PlanOutputs outputs(call, out, Check(shape), with_mask);
  const Status status = call.TryRun([&] {
    return outputs.WriteMask(call, files.Run(plan.preprocess, host, call.context(),
                                             outputs.tensor.view, outputs.placements));
  });
  Report(files, status, entries, reading);
  return outputs.Results(plan);
}

}  // namespace

void BindFiles(nb::module_& module) {
  Define(module, "read_files", ReadFiles);
  Define(module, "run_on_files", RunOnFiles);
}

}  // namespace twincv::python
