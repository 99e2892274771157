// What each pointer of a kernel may point to.
#ifndef APPROX_LLVM_PASSES_STORAGE_POINTSTO_H
#define APPROX_LLVM_PASSES_STORAGE_POINTSTO_H

#include "support/CallTree.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Instructions.h"

#include <deque>
#include <map>

namespace approx {

class PointsTo {
public:
  static constexpr int64_t AnyOffset = INT64_MIN;
  /// An offset into each object, by the object's number.
  using Targets = std::map<int, int64_t>;

  struct Object {
    enum Nature {
      Unknown,
      /// Memory of OpenMP's, which holds none of the program's arrays.
      Runtime,
      Local,
      Code,
      Root,
      /// What a root's memory held before it was copied: a root, once it is loaded as a pointer.
      Unread,
    } Kind;
    /// For a root: a parameter's position, or an offset behind the root `Holder`.
    int Holder = -1;
    int64_t Place = 0;
    llvm::Function *Body = nullptr;
    /// For a local: the pointers that it holds, by offset.
    std::map<int64_t, Targets> Contents = {};
    /// Code that cannot be followed has its address.
    bool Escaped = false;
  };

  /// `Code` starts with the kernel.
  explicit PointsTo(const FunctionSet &Code);

  std::deque<Object> Objects;
  /// The loads and casts that give roots which are members, as objects.
  llvm::MapVector<llvm::Instruction *, llvm::SmallSetVector<int, 2>> MemberLoads;
  bool CallsUnknownCode = false;

  Targets of(llvm::Value *V);
  /// The pointers in `Size` bytes. Behind a root they are all `Unread`.
  Targets read(const Targets &From, int64_t Size);

private:
  static constexpr int UnknownObject = 0, RuntimeObject = 1, SharingSpace = 2;

  const llvm::DataLayout &Layout;
  llvm::DenseMap<llvm::Value *, Targets> Known;
  llvm::DenseMap<llvm::Function *, Targets> Returned;
  llvm::DenseMap<llvm::Value *, int> Named;
  std::map<std::tuple<Object::Nature, int, int64_t>, int> Members;
  bool Changed = false;

  Targets objectFor(llvm::Value *Name, Object::Nature Kind);
  int member(Object::Nature Kind, int Holder, int64_t Offset);
  Targets moved(llvm::GEPOperator &Step);
  void merge(Targets &Into, const Targets &More);
  void flow(llvm::Value *To, const Targets &More);
  /// As `flow`, but what was unread becomes a root if `Into` is a pointer.
  void take(llvm::Instruction &Into, const Targets &Words);
  void write(const Targets &To, const Targets &Pointers);
  void escape(const Targets &Pointers);
  void visit(llvm::Instruction &I);
  void visitCopy(llvm::CallBase &Copy);
  void visitCall(llvm::CallBase &Call);
  void visitLibraryCall(llvm::CallBase &Call, llvm::StringRef Name);
  void bind(llvm::Function &Callee, unsigned Parameter, const Targets &Pointers);
};

} // namespace approx

#endif
