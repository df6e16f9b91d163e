// What surrounds a plan's fields: the format's version, the checksums, and the file itself.

#include "twincv/plan_file.h"

#include <unistd.h>

#include <bit>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <iomanip>
#include <random>
#include <set>

#include "cv/plan_file/fields.h"
#include "cv/verify/trial.h"

namespace twincv {

using namespace internal;  // NOLINT(google-build-using-namespace)

namespace {

namespace fs = std::filesystem;

constexpr char kFormat[] = "twincv plan";
constexpr int kVersion = 1;

// These two depend on values alone, and not on how a library or a person writes them.
uint64_t HashOfText(std::string_view text) {
  uint64_t hash = 1;
  for (const unsigned char c : text) hash = Mix(hash + c);
  return hash;
}

uint64_t HashOf(const Json& value) {
  if (value.is_number()) return Mix(std::bit_cast<uint64_t>(value.get<double>()) + 2);
  if (value.is_string()) return HashOfText(value.get_ref<const std::string&>());
  if (!value.is_structured()) return value.is_null() ? 3 : 4 + uint64_t{value.get<bool>()};
  uint64_t hash = 6;
  for (auto item = value.begin(); item != value.end(); ++item)
    hash = Mix(hash + HashOf(*item) + (value.is_object() ? HashOfText(item.key()) : 0));
  return hash;
}

struct Checksum {
  std::string field;
  std::string digits;
  bool is_given;  // Whether the file has the field. If not, it has got its default.
};

// One for each member of `fields` that is no object. `given` is the same place in the file.
void AddChecksums(const std::string& name, const Json& fields, const Json* given,
                  std::vector<Checksum>& checksums) {
  if (!fields.is_object()) {
    const uint64_t hash = Mix(HashOfText(name) + HashOf(fields)) >> 32;
    checksums.push_back(
        {name, Concat(std::hex, std::setfill('0'), std::setw(8), hash), given != nullptr});
    return;
  }
  const std::string prefix = name.empty() ? "" : name + '.';
  for (const auto& [key, value] : fields.items()) {
    AddChecksums(prefix + key, value,
                 given != nullptr && given->contains(key) ? &given->at(key) : nullptr, checksums);
  }
}

Json BodyOf(const PlanFile& file, const std::string& output_hash) {
  const bool has_processor = file.has_processor();
  return {{has_processor ? "processor" : "plan",
           has_processor ? ProcessorFields(file.processor) : PlanFields(file)},
          {"output_hash", output_hash}};
}

// A later release may give a processor further settings, which an older file neither has nor sums.
void CheckUnedited(const PlanFile& file, const Field& document) {
  std::multiset<std::string> stored;
  const Field list = document["checksums"];
  if (!list.json().is_array()) list.Reject("a list");
  for (const Json& item : list.json()) stored.insert(Field(item, list.name()).Text());
  std::vector<Checksum> checksums;
  AddChecksums("", BodyOf(file, file.output_hash), &document.json(), checksums);
  std::erase_if(checksums,
                [&](const Checksum& each) { return !stored.extract(each.digits).empty(); });
  constexpr char kAdvice[] =
      " since the file was saved. Save the plan again, or to accept the change remove the fields "
      "checksums and output_hash";
  for (const Checksum& each : checksums) {
    if (each.is_given) Refuse(Shown(each.field), " has been edited", kAdvice);
  }
  if (stored.empty()) return;
  if (checksums.empty()) Refuse("checksums has been edited, or a setting removed,", kAdvice);
  Refuse(Shown(checksums[0].field), " has been removed", kAdvice);
}

PlanFile Read(std::string_view text) {
  if (std::ssize(text) > kMaxPlanFileBytes)
    Refuse("the text has more than ", kMaxPlanFileBytes, " bytes; expected a plan file");
  const Json json = ParseJson(text);
  const Field document(json);
  if (!document.Has("format"))
    Refuse("format is missing; expected a file that twincv has saved, and not a model's settings");
  if (document["format"].Text() != kFormat) document["format"].Reject(Json(kFormat).dump());
  if (document["version"].Whole(1, INT32_MAX) != kVersion)
    document["version"].Reject(Concat(kVersion, ". A later release of twincv saved the file"));
  const bool has_processor = document.Has("processor");
  document.CheckKeys(
      {"format", "version", has_processor ? "processor" : "plan", "output_hash", "checksums"});
  PlanFile file = has_processor ? PlanFile{.processor = ReadProcessor(document["processor"])}
                                : ReadPlan(document["plan"]);
  if (!document.Has("output_hash") && !document.Has("checksums")) {
    BodyOf(file, "");  // It checks what a plan itself does not hold.
    return file;
  }
  file.output_hash = document["output_hash"].Text();
  CheckUnedited(file, document);
  return file;
}

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

void ThrowErrnoUnless(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

// Runs `body`, and gives any failure the path's name.
template <typename Body>
auto AboutFile(const std::string& path, StatusCode code, const Body& body) {
  return Guard([&]() -> decltype(body()) {
    try {
      if (path.find('\0') != std::string::npos) Refuse("the path has a null character");
      return body();
    } catch (const std::system_error& error) {
      return Status(code, Concat(path, ": ", error.code().message()));
    } catch (const Refusal& refusal) {
      return Status(refusal.status.code(), Concat(path, ": ", refusal.status.message()));
    }
  });
}

}  // namespace

Result<PlanFile> PlanFile::FromJson(std::string_view json) {
  return GuardRefusals([&]() -> Result<PlanFile> { return Read(json); });
}

Result<PlanFile> PlanFile::Load(const std::string& path) {
  return AboutFile(path, StatusCode::kUnreadableFile, [&]() -> Result<PlanFile> {
    const File file(std::fopen(path.c_str(), "rbe"), std::fclose);
    ThrowErrnoUnless(file != nullptr);
    std::string text;
    char block[BUFSIZ];
    while (std::feof(file.get()) == 0 && std::ssize(text) <= kMaxPlanFileBytes) {
      text.append(block, std::fread(block, 1, sizeof(block), file.get()));
      ThrowErrnoUnless(std::ferror(file.get()) == 0);
    }
    return Read(text);
  });
}

Result<std::string> PlanFile::ToJson() const {
  return GuardRefusals([&]() -> Result<std::string> {
    Context cpu = Context::Cpu(1);
    const Json body = BodyOf(*this, RefuseUnless(OutputHash(cpu)));
    std::vector<Checksum> checksums;
    AddChecksums("", body, nullptr, checksums);
    Json document = {{"format", kFormat}, {"version", kVersion}};
    document.update(body);
    for (const Checksum& each : checksums) document["checksums"].push_back(each.digits);
    std::string text = PrintJson(document);
    Read(text);  // What could not be loaded is not saved.
    return text;
  });
}

Status PlanFile::Save(const std::string& path) const {
  return AboutFile(path, StatusCode::kUnwritableFile, [&] {
    const std::string text = RefuseUnless(ToJson());
    const fs::path target = fs::weakly_canonical(fs::absolute(path));
    const fs::file_status old = fs::status(target);
    if (fs::exists(old) && !fs::is_regular_file(old))
      throw Refusal(Status(StatusCode::kUnwritableFile, "exists and is not a regular file"));
    const fs::path temporary = target.parent_path() / Concat(".twincv-", std::random_device()());
    const File file(std::fopen(temporary.c_str(), "wbxe"), std::fclose);
    ThrowErrnoUnless(file != nullptr);
    try {
      if (fs::exists(old)) fs::permissions(temporary, old.permissions());
      ThrowErrnoUnless(std::fwrite(text.data(), 1, text.size(), file.get()) == text.size() &&
                       std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0);
      fs::rename(temporary, target);
    } catch (...) {
      unlink(temporary.c_str());
      throw;
    }
    return Status();
  });
}

}  // namespace twincv
