#include "Patch.h"

#include "Models.h"
#include "Space.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <filesystem>
#include <re2/re2.h>
#include <set>

using namespace llvm;

namespace approx::tune {
namespace {

namespace fs = std::filesystem;

/// Each with its own ending.
std::vector<std::string> linesOf(const fs::path &Path) {
  const auto File = MemoryBuffer::getFile(Path.string());
  std::vector<std::string> Lines;
  for (StringRef Rest = File ? (*File)->getBuffer() : ""; !Rest.empty();
       Rest = Rest.drop_front(Lines.back().size()))
    Lines.push_back(Rest.substr(0, std::min(Rest.find('\n'), Rest.size()) + 1).str());
  return Lines;
}

bool continues(StringRef Line) { return Line.rtrim("\r\n").ends_with("\\"); }

struct Edit {
  size_t Removed;
  std::vector<std::string> Added;
};
/// By the index of the first line.
using Edits = std::map<size_t, Edit>;

/// The index of the line on which the region's pragma starts. An implicit region's may be a
/// macro's, and a part has only its statement.
std::optional<size_t> startOf(const std::vector<std::string> &Lines, size_t Number,
                              const RegionReport &Region) {
  static const RE2 Own(R"(^\s*#\s*pragma[\s\\]+approx\b)", RE2::Latin1),
      OfOpenMP(
          R"(^\s*(#\s*pragma[\s\\]+omp\b|_Pragma\b|[A-Z_][A-Za-z0-9_]*\s*(\(|$|//|/\*|for\b)))",
          RE2::Latin1);
  if (!Number || Number > Lines.size())
    return std::nullopt;
  size_t Start = Number - 1;
  while (Start && continues(Lines[Start - 1]))
    --Start;
  const std::string Text = join(ArrayRef(Lines).slice(Start, Number - Start), "");
  return Region.offers("part") ||
                 RE2::PartialMatch(Text, Region.offers("implicit") ? OfOpenMP : Own)
             ? std::optional(Start)
             : std::nullopt;
}

/// The compiler knew the path from the folder that it ran in, which may be any under the root.
Expected<fs::path> findSource(const fs::path &Root, const fs::path &Given,
                              function_ref<bool(const fs::path &)> Fits) {
  std::error_code Fault;
  std::set<fs::path> Found;
  const auto Try = [&](const fs::path &Folder) {
    if (const fs::path Path = fs::canonical(Folder / Given, Fault); !Fault && Fits(Path))
      Found.insert(Path.lexically_relative(Root));
  };
  Try(Root);
  if (Found.empty() && Given.is_relative())
    for (const fs::directory_entry &Entry : fs::recursive_directory_iterator(
             Root, fs::directory_options::skip_permission_denied, Fault))
      if (Entry.is_directory(Fault))
        Try(Entry.path());
  if (Found.size() == 1 && *Found.begin()->begin() != "..")
    return *Found.begin();
  return createStringError(
      Found.empty() ? "no '" + Given.string() + "' under '" + Root.string() +
                          "' has the pragma there; if the source is unchanged, give --source-root"
      : Found.size() > 1
          ? "several files under '" + Root.string() + "' could be '" + Given.string() +
                "'; give --source-root"
          : "'" + Given.string() + "' lies outside '" + Root.string() + "'; give --source-root");
}

/// In the style of the line below it, and continued where it would be long.
std::vector<std::string> layOut(StringRef Directive, StringRef Below) {
  constexpr size_t Width = 100;
  const std::string Indent = Below.take_while([](char C) { return C == ' ' || C == '\t'; }).str(),
                    Ending = Below.ends_with("\r\n") ? "\r\n" : "\n";
  std::vector<std::string> Lines = {Indent};
  for (const StringRef Word : split(Directive, ' '))
    if (Lines.back().size() + Word.size() + 3 > Width && Lines.back().size() > Indent.size() + 20 &&
        !Directive.contains('"')) {
      Lines.back() += " \\" + Ending;
      Lines.push_back(Indent + "    " + Word.str());
    } else {
      Lines.back() += (Lines.back() == Indent ? "" : " ") + Word.str();
    }
  Lines.back() += Ending;
  return Lines;
}

std::string diffOf(const std::string &Path, const std::vector<std::string> &Lines,
                   const Edits &All) {
  constexpr size_t Context = 3;
  // The tab ends a name that has spaces in it.
  std::string Text = "--- a/" + Path + "\t\n+++ b/" + Path + "\t\n";
  ptrdiff_t Shift = 0;
  for (auto Next = All.begin(); Next != All.end();) {
    const size_t First = Next->first - std::min(Next->first, Context);
    size_t At = First, Added = 0, Removed = 0;
    std::string Hunk;
    const auto Put = [&](char Mark, const std::string &Line) {
      Hunk +=
          Mark + Line + (StringRef(Line).ends_with("\n") ? "" : "\n\\ No newline at end of file\n");
    };
    for (bool IsFirst = true; Next != All.end() && (IsFirst || Next->first <= At + 2 * Context);
         ++Next, IsFirst = false) {
      while (At < Next->first)
        Put(' ', Lines[At++]);
      for (; At < Next->first + Next->second.Removed; ++Removed)
        Put('-', Lines[At++]);
      for (const std::string &Line : Next->second.Added)
        Put('+', Line), ++Added;
    }
    for (const size_t End = std::min(At + Context, Lines.size()); At < End;)
      Put(' ', Lines[At++]);
    Text += formatv("@@ -{0},{1} +{2},{3} @@\n", First + 1, At - First,
                    ptrdiff_t(First) + 1 + Shift, At - First + Added - Removed)
                .str() +
            Hunk;
    Shift += ptrdiff_t(Added) - ptrdiff_t(Removed);
  }
  return Text;
}

} // namespace

Expected<std::string> patchOf(const Findings &Found, const std::string &GivenRoot) {
  const fs::path Root = fs::weakly_canonical(fs::absolute(GivenRoot));
  std::map<fs::path, Edits> ByFile;
  for (const RegionReport &Region :
       Found.Gain ? ArrayRef(Found.Regions) : ArrayRef<RegionReport>()) {
    const StringRef Chosen = Found.Winner.at(Region.Label);
    if (Chosen == AsWritten || (Chosen == "off" && Region.offers("auto")) ||
        Found.directivesFor(Region) == std::vector{"#pragma approx " + Region.Clauses})
      continue;
    const bool IsImplicit = Region.offers("implicit");
    const auto [Given, Digits] = StringRef(Region.Location).rsplit(':');
    const size_t Number = std::atol(Digits.str().c_str());
    Expected<fs::path> Path = findSource(Root, Given.str(), [&](const fs::path &Own) {
      return startOf(linesOf(Own), Number, Region).has_value();
    });
    if (!Path)
      return createStringError("cannot patch " + Region.Location + ": " +
                               toString(Path.takeError()));
    const std::vector<std::string> Lines = linesOf(Root / *Path);
    const size_t Start = *startOf(Lines, Number, Region);
    Edit Own = {!IsImplicit, {}};
    while (Own.Removed && Start + Own.Removed < Lines.size() &&
           continues(Lines[Start + Own.Removed - 1]))
      ++Own.Removed;
    for (const std::string &Directive : Found.directivesFor(Region))
      append_range(
          Own.Added,
          layOut(withModelPath(Directive,
                               [&](const fs::path &Model) {
                                 return fs::proximate(Model, (Root / *Path).parent_path()).string();
                               }),
                 Lines[Start]));
    ByFile[*Path].emplace(Start, Own);
  }
  std::string Text;
  for (const auto &[Path, All] : ByFile)
    Text += diffOf(Path, linesOf(Root / Path), All);
  return Text;
}

} // namespace approx::tune
