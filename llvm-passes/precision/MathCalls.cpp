// A math routine is swapped for its `float` version. Its body is never narrowed: a polynomial made
// for double is neither fast nor right in float.
#include "precision/Precision.h"
#include "support/Emitter.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace approx {
namespace {

/// By their names for double, without a vendor's prefix. Each library has the float versions of all
/// it has.
const StringSet<> &routines() {
  static const StringSet<> Names = {
      "acos",      "acosh",      "asin",    "asinh", "atan",   "atan2",  "atanh",   "cbrt",
      "ceil",      "copysign",   "cos",     "cosh",  "cospi",  "erf",    "erfc",    "erfcinv",
      "erfcx",     "erfinv",     "exp",     "exp10", "exp2",   "expm1",  "fabs",    "fdim",
      "floor",     "fma",        "fmax",    "fmin",  "fmod",   "frexp",  "hypot",   "ilogb",
      "j0",        "j1",         "jn",      "ldexp", "lgamma", "llrint", "llround", "log",
      "log10",     "log1p",      "log2",    "logb",  "lrint",  "lround", "modf",    "nearbyint",
      "nextafter", "nexttoward", "normcdf", "pow",   "powi",   "pown",   "rcbrt",   "remainder",
      "remquo",    "rint",       "round",   "rsqrt", "scalbn", "sin",    "sincos",  "sincospi",
      "sinh",      "sinpi",      "sqrt",    "tan",   "tanh",   "tgamma", "trunc",   "y0",
      "y1",        "yn"};
  return Names;
}

/// On a CPU these are not the C library's, or not in every dialect, so a program may have its own.
bool isOnlyOnGpus(StringRef Name) {
  return is_contained({"cospi", "erfcinv", "erfcx", "erfinv", "j0", "j1", "jn", "normcdf", "powi",
                       "pown", "rcbrt", "rsqrt", "sincospi", "sinpi", "y0", "y1", "yn"},
                      Name);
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
  const bool IsKnown =
      routines().contains(Name) && !(Library == Vendor::Host && isOnlyOnGpus(Name));
  return IsKnown ? std::optional(Routine{Library, Name}) : std::nullopt;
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

/// The quick power is exp2(y log2 x), and `Magnitude` is that for |x|. This adds what pow means for
/// the other bases.
Value *completePower(Value *Magnitude, Value *Base, Value *Exponent, IRBuilder<> &Build) {
  const IRBuilder<>::FastMathFlagGuard Restore(Build);
  Build.clearFastMathFlags();
  const auto Number = [&](double Value) { return ConstantFP::get(Base->getType(), Value); };
  const auto IsWhole = [&](Value *V) {
    return Build.CreateFCmpOEQ(Build.CreateUnaryIntrinsic(Intrinsic::trunc, V), V);
  };
  Value *IsOne = Build.CreateOr(
      Build.CreateFCmpOEQ(Exponent, Number(0)),
      Build.CreateFCmpOEQ(Build.CreateUnaryIntrinsic(Intrinsic::fabs, Base), Number(1)));
  Value *Even = Build.CreateSelect(IsOne, Number(1), Magnitude);
  Value *OfWhole = Build.CreateSelect(IsWhole(Build.CreateFMul(Exponent, Number(0.5))), Even,
                                      Build.CreateCopySign(Even, Base));
  Value *OfFraction = Build.CreateSelect(Build.createIsFPClass(Base, fcNegNormal | fcNegSubnormal),
                                         ConstantFP::getNaN(Base->getType()), Even);
  return Build.CreateSelect(IsWhole(Exponent), OfWhole, OfFraction);
}

} // namespace

Value *emitNextAfter(Value *From, Value *Toward, IRBuilder<> &Build) {
  const IRBuilder<>::FastMathFlagGuard Restore(Build);
  Build.clearFastMathFlags();
  Type *Real = From->getType();
  IntegerType *Bits = Build.getIntNTy(Real->getScalarSizeInBits());
  Value *Zero = ConstantFP::get(Real, 0), *Rises = Build.CreateFCmpOLT(From, Toward);
  const auto Smallest = [&](bool Negative) {
    return ConstantFP::get(Real, APFloat::getSmallest(Real->getFltSemantics(), Negative));
  };
  // A number's bits count its distance from zero.
  Value *Step = Build.CreateSelect(Build.CreateICmpEQ(Rises, Build.CreateFCmpOGT(From, Zero)),
                                   ConstantInt::get(Bits, 1), ConstantInt::getSigned(Bits, -1));
  Value *Next = Build.CreateSelect(
      Build.CreateFCmpOEQ(From, Zero), Build.CreateSelect(Rises, Smallest(false), Smallest(true)),
      Build.CreateBitCast(Build.CreateAdd(Build.CreateBitCast(From, Bits), Step), Real));
  return Build.CreateSelect(Build.CreateFCmpONE(From, Toward), Next,
                            Build.CreateSelect(Build.CreateFCmpUNO(From, From), From, Toward));
}

bool isMathRoutine(const Function &F) { return identify(F) || isComplexRoutine(F); }

FunctionCallee siblingRoutine(CallBase &Call, StringRef Name) {
  Module &M = *Call.getModule();
  Type *Real = Call.getType();
  const char *Suffix = Real->isFloatTy() ? "f" : Real->isDoubleTy() ? "" : "l";
  const std::string Symbol =
      vendorOf(M) == Vendor::Amd
          ? ("__ocml_" + Name + (Real->isFloatTy() ? "_f32" : "_f64")).str()
          : ((vendorOf(M) == Vendor::Nvidia ? "__nv_" : "") + Name + Suffix).str();
  return M.getOrInsertFunction(Symbol, Real, Real);
}

StringRef mathNameOf(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || Call.arg_empty() || !Call.getArgOperand(0)->getType()->isFloatingPointTy())
    return "";
  if (Callee->isIntrinsic())
    return Call.getType()->isFloatingPointTy() || Call.getType()->isStructTy()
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
  // Under -fno-builtin the name may be the program's own.
  if (!R || (R->Library == Vendor::Host && Call.isNoBuiltin()))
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

  Value *const Base = Arguments.front();
  const bool IsQuickPower = floatName(*R, Fast) == "__nv_fast_powf";
  if (IsQuickPower)
    Arguments.front() = Build.CreateUnaryIntrinsic(Intrinsic::fabs, Base);

  LLVMContext &Context = Call.getContext();
  Type *Result = Call.getType()->isFloatingPointTy() ? Build.getFloatTy() : Call.getType();
  const AttributeList Effects =
      AttributeList().addFnAttributes(Context, AttrBuilder(Context)
                                                   .addMemoryAttr(Call.getMemoryEffects())
                                                   .addAttribute(Attribute::NoUnwind));
  CallInst *Copy =
      Build.CreateCall(Call.getModule()->getOrInsertFunction(
                           floatName(*R, Fast), FunctionType::get(Result, Types, false)),
                       Arguments);
  Copy->setAttributes(Effects);
  for (const auto &[Narrow, Destination] : Results)
    Build.CreateStore(
        Build.CreateFPExt(Round(Build.CreateLoad(Build.getFloatTy(), Narrow)), WideType),
        Destination);
  return IsQuickPower ? completePower(Copy, Base, Arguments.back(), Build) : Copy;
}

} // namespace approx
