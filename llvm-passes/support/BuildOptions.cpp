#include "support/BuildOptions.h"

#include "approx/Contract.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace approx {
namespace {

constexpr StringLiteral CommandLine = "llvm.commandline";

MDNode *nodeOf(LLVMContext &Context, StringRef Text) {
  return MDNode::get(Context, MDString::get(Context, Text));
}

} // namespace

BuildOptions::BuildOptions(Module &M) {
  NamedMDNode *Recorded = M.getNamedMetadata(CommandLine);
  StringRef Text =
      Recorded ? cast<MDString>(Recorded->getOperand(0)->getOperand(0))->getString() : "";
  if (!Text.consume_front(OptionsMark))
    return;
  std::tie(Lines, Text) = Text.split("\n\n");
  if (Text.empty())
    M.eraseNamedMetadata(Recorded);
  else
    Recorded->setOperand(0, nodeOf(M.getContext(), Text));
}

SmallVector<StringRef> BuildOptions::all(StringRef Name) const {
  SmallVector<StringRef> Values;
  for (const StringRef Line : split(Lines, '\n'))
    if (const auto [Key, Value] = Line.split('='); Key == Name)
      Values.push_back(Value);
  return Values;
}

StringRef BuildOptions::text(StringRef Name) const {
  const SmallVector<StringRef> Values = all(Name);
  return Values.empty() ? "" : Values.front();
}

unsigned BuildOptions::number(StringRef Name) const {
  unsigned Value = 0;
  return to_integer(text(Name), Value) ? Value : 0;
}

void BuildOptions::saveIn(Module &M) const {
  std::string Text = OptionsMark;
  for (const StringRef Line : split(Lines, '\n'))
    if (!Line.starts_with("host-ir="))
      Text += (Line + "\n").str();
  NamedMDNode *Recorded = M.getOrInsertNamedMetadata(CommandLine);
  Recorded->clearOperands();
  Recorded->addOperand(nodeOf(M.getContext(), Text + '\n'));
}

} // namespace approx
