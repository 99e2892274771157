// A math routine is swapped for its `float` twin. Its body is never narrowed: a polynomial made for
// double is neither fast nor right in float.
#include "Emitter.h"
#include "Precision.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace approx {
namespace {

/// By their names for double, without a vendor's prefix. Each library has the twins of all it has.
const StringSet<> &routines() {
  static const StringSet<> Names = {
      "acos",    "acosh",    "asin",   "asinh",  "atan",   "atan2",     "atanh",   "cbrt",
      "ceil",    "copysign", "cos",    "cosh",   "cospi",  "erf",       "erfc",    "erfcinv",
      "erfcx",   "erfinv",   "exp",    "exp10",  "exp2",   "expm1",     "fabs",    "fdim",
      "floor",   "fma",      "fmax",   "fmin",   "fmod",   "frexp",     "hypot",   "ilogb",
      "j0",      "j1",       "jn",     "ldexp",  "lgamma", "llrint",    "llround", "log",
      "log10",   "log1p",    "log2",   "logb",   "lrint",  "lround",    "modf",    "nearbyint",
      "normcdf", "pow",      "powi",   "pown",   "rcbrt",  "remainder", "remquo",  "rint",
      "round",   "rsqrt",    "scalbn", "sin",    "sincos", "sincospi",  "sinh",    "sinpi",
      "sqrt",    "tan",      "tanh",   "tgamma", "trunc",  "y0",        "y1",      "yn"};
  return Names;
}

struct Routine {
  Vendor Library;
  StringRef Name;
};

std::optional<Routine> identify(const Function &F) {
  StringRef Name = F.getName();
  Vendor Library = Vendor::Host;
  if (Name.consume_front("__nv_"))
    Library = Vendor::Nvidia;
  else if (Name.consume_front("__ocml_") &&
           (Name.consume_back("_f64") || Name.consume_back("_f32")))
    Library = Vendor::Amd;
  else if (!F.isDeclarationForLinker())
    return std::nullopt;
  if (!routines().contains(Name) && (Name.ends_with("f") || Name.ends_with("l")))
    Name = Name.drop_back();
  return routines().contains(Name) ? std::optional(Routine{Library, Name}) : std::nullopt;
}

/// A GPU's headers define their own, whose bodies are narrowed as any others.
bool isComplexRoutine(const Function &F) {
  return F.isDeclaration() && vendorOf(*F.getParent()) == Vendor::Host &&
         is_contained({"__divdc3", "__muldc3", "cabs", "cacos", "carg", "casin", "catan", "ccos",
                       "ccosh", "cexp", "clog", "cpow", "csin", "csinh", "csqrt", "ctan", "ctanh"},
                      F.getName());
}

std::string floatName(const Routine &R, bool Fast) {
  const auto Has = [&](std::initializer_list<StringRef> Quick) {
    return Fast && is_contained(Quick, R.Name);
  };
  const std::string Name = R.Name.str();
  if (R.Library == Vendor::Nvidia)
    return (Has({"exp", "exp10", "log", "log2", "log10", "sin", "cos", "sincos", "tan", "pow"})
                ? "__nv_fast_"
                : "__nv_") +
           Name + "f";
  if (R.Library == Vendor::Amd)
    return (Has({"exp", "exp2", "log", "log2", "log10", "sin", "cos", "sqrt", "rsqrt"})
                ? "__ocml_native_"
                : "__ocml_") +
           Name + "_f32";
  return Name + "f";
}

} // namespace

bool isMathRoutine(const Function &F) { return identify(F) || isComplexRoutine(F); }

StringRef mathNameOf(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || Call.arg_empty() || !Call.getArgOperand(0)->getType()->isFloatingPointTy())
    return "";
  if (Callee->isIntrinsic())
    return Call.getType()->isFloatingPointTy()
               ? Intrinsic::getBaseName(Callee->getIntrinsicID()).rsplit('.').second
               : "";
  const std::optional<Routine> Known = identify(*Callee);
  return Known ? Known->Name : isComplexRoutine(*Callee) ? Callee->getName() : "";
}

// On x86-64 a complex double is two arguments and a struct, but a complex float is one vector.
Value *emitComplexMath(CallBase &Call, IRBuilder<> &Build, function_ref<Value *(Value *)> Round) {
  const Function &Wide = *Call.getCalledFunction();
  if (!isComplexRoutine(Wide))
    return nullptr;
  const bool IsOperator = Wide.getName().ends_with("dc3");
  Type *Pair = FixedVectorType::get(Build.getFloatTy(), 2);
  SmallVector<Value *> Arguments;
  for (const auto &[Position, Part] : enumerate(Call.args())) {
    if (IsOperator || Position % 2 == 0)
      Arguments.push_back(PoisonValue::get(Pair));
    Arguments.back() = IsOperator
                           ? Round(Part)
                           : Build.CreateInsertElement(Arguments.back(), Round(Part), Position % 2);
  }
  const std::string Name =
      IsOperator ? (Wide.getName().drop_back(3) + "sc3").str() : (Wide.getName() + "f").str();
  Value *Narrow = Emitter(&Call).call(
      Name, Call.getType()->isStructTy() ? Pair : Build.getFloatTy(), Arguments);
  const auto Widen = [&](Value *Part) {
    return Build.CreateFPExt(Round(Part), Build.getDoubleTy());
  };
  if (!Call.getType()->isStructTy())
    return Widen(Narrow);
  Value *Result = PoisonValue::get(Call.getType());
  for (const unsigned Part : {0, 1})
    Result = Build.CreateInsertValue(Result, Widen(Build.CreateExtractElement(Narrow, Part)), Part);
  return Result;
}

Value *emitFastOperation(Instruction &I, ArrayRef<Value *> Operands, IRBuilder<> &Build) {
  // The other back ends choose such instructions from the fast-math flags.
  if (vendorOf(*I.getModule()) != Vendor::Nvidia || !Operands.front()->getType()->isFloatTy())
    return nullptr;
  const auto *Call = dyn_cast<CallBase>(&I);
  const std::optional<Routine> Called = Call ? identify(*Call->getCalledFunction()) : std::nullopt;
  if (I.getOpcode() == Instruction::FDiv && !isa<Constant>(Operands[1]))
    return Build.CreateIntrinsic(Intrinsic::nvvm_div_approx_ftz_f, {}, Operands);
  if ((Called && Called->Name == "sqrt") || (Call && Call->getIntrinsicID() == Intrinsic::sqrt))
    return Build.CreateIntrinsic(Intrinsic::nvvm_sqrt_approx_ftz_f, {}, Operands);
  return nullptr;
}

Value *emitFloatMath(CallBase &Call, bool Fast, IRBuilder<> &Build,
                     function_ref<Value *(Value *)> Round) {
  const Function &Wide = *Call.getCalledFunction();
  const std::optional<Routine> R = identify(Wide);
  if (!R)
    return nullptr;
  const bool PointsToReals = R->Name.starts_with("sincos") || R->Name == "modf";
  Type *WideType = Call.getArgOperand(0)->getType();

  SmallVector<Value *> Arguments;
  SmallVector<Type *> Types;
  SmallVector<std::pair<Value *, Value *>> Results;
  for (Value *Argument : Call.args()) {
    Value *Passed = Round(Argument);
    if (PointsToReals && Argument->getType()->isPointerTy()) {
      Passed =
          Build.CreateAddrSpaceCast(Emitter(&Call).local(Build.getFloatTy()), Argument->getType());
      Results.emplace_back(Passed, Argument);
    }
    Arguments.push_back(Passed);
    Types.push_back(Passed->getType());
  }
  if (Value *Quick = Fast ? emitFastOperation(Call, Arguments, Build) : nullptr)
    return Quick;

  LLVMContext &Context = Call.getContext();
  Type *Result = Call.getType()->isFloatingPointTy() ? Build.getFloatTy() : Call.getType();
  const AttributeList Effects =
      AttributeList().addFnAttributes(Context, AttrBuilder(Context)
                                                   .addMemoryAttr(Call.getMemoryEffects())
                                                   .addAttribute(Attribute::NoUnwind));
  CallInst *Twin =
      Build.CreateCall(Call.getModule()->getOrInsertFunction(
                           floatName(*R, Fast), FunctionType::get(Result, Types, false)),
                       Arguments);
  Twin->setAttributes(Effects);
  for (const auto &[Narrow, Destination] : Results)
    Build.CreateStore(
        Build.CreateFPExt(Round(Build.CreateLoad(Build.getFloatTy(), Narrow)), WideType),
        Destination);
  return Twin;
}

} // namespace approx
