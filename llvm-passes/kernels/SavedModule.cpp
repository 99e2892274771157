#include "kernels/SavedModule.h"

#include "approx/Kernels.h"
#include "support/Emitter.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/GlobalStatus.h"

using namespace llvm;

namespace approx {
namespace {

/// Their names, in the order of the table of addresses.
constexpr StringLiteral SharedNames = "approx.shared";

bool pointsToShared(const Constant &C, const GlobalVariable &Holder) {
  if (const auto *Variable = dyn_cast<GlobalVariable>(&C))
    return Variable != &Holder && (!Variable->isConstant() || Variable->isDeclaration() ||
                                   Variable->getInitializer()->needsRelocation());
  return !isa<GlobalValue>(C) && any_of(C.operand_values(), [&](const Value *Part) {
    return pointsToShared(*cast<Constant>(Part), Holder);
  });
}

bool isShared(const GlobalVariable &Variable) {
  const StringRef Name = Variable.getName();
  if (Variable.getAddressSpace() == SharedAddressSpace || Variable.isThreadLocal() ||
      Name.empty() ||
      any_of(openmp::VariablePrefixes, [&](StringRef Start) { return Name.starts_with(Start); }) ||
      any_of(openmp::EnvironmentSuffixes, [&](StringRef End) { return Name.ends_with(End); }))
    return false;
  if (!Variable.hasDefinitiveInitializer())
    return true;
  // What never changes is better copied, so that its values fold.
  GlobalStatus Status;
  const bool NeverChanges =
      Variable.isConstant() ||
      (Variable.hasLocalLinkage() && !Variable.getInitializer()->needsRelocation() &&
       !GlobalStatus::analyzeGlobal(&Variable, Status) &&
       Status.StoredType == GlobalStatus::NotStored);
  return !NeverChanges || pointsToShared(*Variable.getInitializer(), Variable);
}

/// The size of the bitcode, and then the bitcode compressed.
std::string pack(const Module &M) {
  std::string Bitcode;
  raw_string_ostream Stream(Bitcode);
  WriteBitcodeToFile(M, Stream);
  SmallVector<uint8_t> Packed;
  compression::zlib::compress(arrayRefFromStringRef(Bitcode), Packed,
                              compression::zlib::BestSpeedCompression);
  std::string Bytes(sizeof(uint64_t), 0);
  support::endian::write64le(Bytes.data(), Bitcode.size());
  return Bytes + toStringRef(Packed).str();
}

} // namespace

GlobalVariable *saveModule(Module &M, ArrayRef<Function *> Kernels,
                           ArrayRef<GlobalValue *> AlsoShared, const BuildOptions &Options) {
  SetVector<GlobalValue *> Reached, Shared;
  for (Function *Kernel : Kernels)
    Reached.set_union(globalsReachedBy(*Kernel));
  for (GlobalValue *Global : Reached)
    if (auto *Variable = dyn_cast<GlobalVariable>(Global); Variable && isShared(*Variable))
      Shared.insert(Variable);
  Shared.insert(AlsoShared.begin(), AlsoShared.end());

  // A device's module holds the libraries that Clang linked into it, and little else.
  ValueToValueMapTy Copies;
  const std::unique_ptr<Module> Saved = CloneModule(M, Copies, [&](const GlobalValue *Global) {
    auto *Own = const_cast<GlobalValue *>(Global);
    return !Shared.count(Own) && (Reached.count(Own) || isDeviceModule(M));
  });
  StripDebugInfo(*Saved);
  NamedMDNode *Names = Saved->getOrInsertNamedMetadata(SharedNames);
  SmallVector<Constant *> Addresses;
  for (GlobalValue *Global : Shared) {
    Names->addOperand(
        MDNode::get(M.getContext(), MDString::get(M.getContext(), Global->getName())));
    Addresses.push_back(generic(Global));
  }
  for (GlobalValue *Global : SmallVector<GlobalValue *>(make_pointer_range(Saved->global_values())))
    if (Global->removeDeadConstantUsers(); Global->isDeclaration() && Global->use_empty() &&
                                           !Shared.count(M.getNamedValue(Global->getName())))
      Global->eraseFromParent();
  Saved->setModuleInlineAsm("");
  Options.saveIn(*Saved);

  const std::string Bytes = pack(*Saved);
  const XXH128_hash_t Digest = xxh3_128bits(arrayRefFromStringRef(Bytes));
  Constant *Content = structOf<SavedModule>(
      M, {word(M, Digest.low64), word(M, Digest.high64), constantBytes(M, Bytes),
          word(M, Bytes.size()),
          Addresses.empty() ? nullPointer(M) : privateConstant(M, anonymousStruct(M, Addresses)),
          word(M, Addresses.size()), nullPointer(M), word(M, 0)});
  return new GlobalVariable(M, Content->getType(), false, GlobalValue::InternalLinkage, Content,
                            SavedModuleName);
}

Expected<std::unique_ptr<Module>> loadSavedModule(StringRef Bytes, LLVMContext &Context) {
  if (Bytes.size() < sizeof(uint64_t))
    return createStringError("the saved IR is cut short");
  SmallVector<uint8_t> Bitcode;
  if (Error Failed =
          compression::zlib::decompress(arrayRefFromStringRef(Bytes.drop_front(sizeof(uint64_t))),
                                        Bitcode, support::endian::read64le(Bytes.data())))
    return Failed;
  return parseBitcodeFile(MemoryBufferRef(toStringRef(Bitcode), "saved IR"), Context);
}

void bindSharedVariables(Module &Loaded) {
  const NamedMDNode *Names = Loaded.getNamedMetadata(SharedNames);
  Type *Pointer = nullPointer(Loaded)->getType(),
       *Row = ArrayType::get(Pointer, Names->getNumOperands() + 1);
  auto *Table = new GlobalVariable(Loaded, Row, false, GlobalValue::ExternalLinkage,
                                   Constant::getNullValue(Row), specialized::Addresses);
  Table->setVisibility(GlobalValue::ProtectedVisibility);
  for (const auto &[Index, Name] : enumerate(Names->operands())) {
    GlobalValue *Global = Loaded.getNamedValue(cast<MDString>(Name->getOperand(0))->getString());
    if (!Global)
      continue;
    convertUsersOfConstantsToInstructions(Global);
    DenseMap<Function *, Value *> InFunction;
    for (Use &U : make_early_inc_range(Global->uses())) {
      auto *I = dyn_cast<Instruction>(U.getUser());
      if (!I)
        continue;
      Value *&Address = InFunction[I->getFunction()];
      if (!Address) {
        Emitter Emit(&*I->getFunction()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        LoadInst *Entry = Emit.CreateLoad(Pointer, Emit.at(generic(Table), Index * sizeof(void *)));
        Entry->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(Loaded.getContext(), {}));
        Address = vendorOf(Loaded) == Vendor::Host
                      ? Entry
                      : Emit.CreateAddrSpaceCast(Entry, Emit.getPtrTy(GlobalAddressSpace));
        Address = Emit.CreateAddrSpaceCast(Address, Global->getType());
      }
      U.set(Address);
    }
    if (Global->removeDeadConstantUsers(); Global->use_empty())
      Global->eraseFromParent();
  }
}

} // namespace approx
