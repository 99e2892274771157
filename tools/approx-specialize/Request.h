// What a running program asks for, as runtime/host/Specializer.cpp writes it in JSON.
#ifndef APPROX_TOOLS_APPROX_SPECIALIZE_REQUEST_H
#define APPROX_TOOLS_APPROX_SPECIALIZE_REQUEST_H

#include "kernels/Specialize.h"

#include "llvm/Support/Error.h"

namespace approx::specializer {

struct Request {
  std::string Kernel;
  KernelRequest Code;
  /// By the way to a pointer: a parameter's position, and then the offset of each member.
  std::map<std::vector<int64_t>, FloatFormat> Formats;

  static llvm::Expected<Request> parse(llvm::StringRef Json);
};

} // namespace approx::specializer

#endif
