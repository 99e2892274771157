#include "Models.h"

#include "clauses/Config.h"
#include "tools/fit/Fit.h"
#include "tools/trials/Outputs.h"
#include "tools/trials/Setup.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

#include <filesystem>

using namespace llvm;

namespace approx::tune {
namespace {

/// Pools those of all devices and processes.
Expected<fit::Samples> readSamples(const std::string &Folder, const std::string &Label) {
  fit::Samples All;
  for (const std::string &Path : filesIn(Folder, ".samples")) {
    const auto File = MemoryBuffer::getFile(Path);
    if (!File || (*File)->getBufferSize() < sizeof(model::Recording))
      return createStringError("cannot read the samples in '" + Path + "'");
    const auto &Head = *reinterpret_cast<const model::Recording *>((*File)->getBufferStart());
    const int Columns = Head.Keys + Head.Results;
    const uint64_t Rows = std::min(Head.Visits, model::Recording::capacity(Columns));
    if ((*File)->getBuffer().substr(sizeof Head + Rows * Columns * 8) != Label)
      continue;
    if (Head.IsUneven ||
        (!All.Rows.empty() && (All.Keys != Head.Keys || All.Results != Head.Results)))
      return fit::Samples();
    All = {Head.Keys, Head.Results, std::vector<bool>(Head.IsSmooth, Head.IsSmooth + Columns),
           std::move(All.Rows)};
    for (const double *Row = reinterpret_cast<const double *>(&Head + 1),
                      *End = Row + Rows * Columns;
         Row != End; Row += Columns)
      All.Rows.emplace_back(Row, Row + Columns);
  }
  return All;
}

} // namespace

std::vector<std::string> modelsIn(const std::string &Folder, const std::string &Label) {
  std::multimap<double, std::string> ByError;
  for (const std::string &Path : filesIn(Folder, ".model"))
    if (ModelFile Model; !Model.read(Path) && Model.Label == Label)
      ByError.emplace(Model.Error, Path);
  const auto Paths = make_second_range(ByError);
  return {Paths.begin(), Paths.end()};
}

bool hasFixedInput(const std::string &Path) {
  ModelFile Model;
  if (Model.read(Path))
    return false;
  const auto &Shape = *reinterpret_cast<const model::Network *>(Model.Network.data());
  return Shape.Inputs < Shape.Keys;
}

Error fitModels(const std::string &Folder, const ModelRequest &Wanted) {
  Expected<fit::Samples> Recorded = readSamples(Folder, Wanted.Label);
  if (!Recorded)
    return Recorded.takeError();
  auto Found = decltype(fit::fitNetworks({}, 0, 0))(
      "it has too many results, or its visits do not all have the same lists");
  if (!Recorded->Rows.empty())
    Found = fit::fitNetworks(std::move(*Recorded), Wanted.Accuracy, Wanted.Seconds);
  if (const auto *Why = std::get_if<std::string>(&Found)) {
    errs() << "region '" << Wanted.Label << "' gets no model: " << *Why << '\n';
    return Error::success();
  }
  for (const auto &[Width, Own, Network] : std::get<0>(Found)) {
    errs() << "region '" << Wanted.Label << "': a model of width " << Width << " errs by "
           << percent(Own) << " on samples that it has not seen\n";
    // The study knows a run by its configuration, so another network needs another name.
    const std::string Text = ModelFile{"", Wanted.Label, Wanted.Code, Own, Network}.text();
    if (Error Fault = writeWhole(
            formatv("{0}/width{1}-{2:x-8}.model", Folder, Width, uint32_t(xxh3_64bits(Text))).str(),
            Text))
      return Fault;
  }
  return Error::success();
}

std::string withModelPath(StringRef Clauses,
                          function_ref<std::string(const std::string &)> Change) {
  for (StringRef Literal : splitClauses(Clauses))
    if (Literal.consume_front("memo(model:") && Literal.consume_back(")"))
      return std::string(Clauses.begin(), Literal.begin()) +
             toLiteral(Change(fromLiteral(Literal))) + std::string(Literal.end(), Clauses.end());
  return Clauses.str();
}

Error keepModels(Settings &Winner, const std::string &Configuration) {
  const std::filesystem::path Beside =
      std::filesystem::absolute(isSpecialFile(Configuration) ? "tuned" : Configuration)
          .lexically_normal();
  std::map<std::string, std::string> Copies;
  for (auto &[Label, Clauses] : Winner)
    Clauses = withModelPath(Clauses, [&, Name = Label](const std::string &Path) mutable {
      std::replace_if(Name.begin(), Name.end(), [](char C) { return !isAlnum(C); }, '-');
      std::string Copy =
          Beside.parent_path() / (Beside.stem().string() + "-" + Name.substr(0, 100));
      while (!Copies.emplace(Copy + ".model", Path).second)
        Copy += '-';
      return Copy + ".model";
    });
  for (const auto &[Copy, Path] : Copies) {
    std::string Text;
    if (const Fault Failed = readSmallFile(Path, "model", Text))
      return createStringError(*Failed);
    if (Error Failed = writeWhole(Copy, Text))
      return Failed;
  }
  return Error::success();
}

} // namespace approx::tune
