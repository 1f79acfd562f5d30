// What the files of the bridge share. The bridge only forwards calls: it holds no compiler logic.
#pragma once

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"
#include "llvm/ADT/StringSet.h"
#include <mutex>

// Declares a function that Rust implements. Each plugin has its own, which must not stand in for another's.
#define FROM_RUST extern "C" __attribute__((visibility("hidden")))

namespace skewer {

// A Rust slice, as `ffi::Slice` lays it out.
template <typename T> struct Slice {
  const T *data;
  size_t size;
  const T *begin() const { return data; }
  const T *end() const { return data + size; }
};

// The parts of an op, as `ffi::NewOp` lays them out.
struct NewOp {
  MlirStringRef name;
  MlirLocation location;
  Slice<MlirValue> operands;
  Slice<MlirType> results;
  Slice<MlirNamedAttribute> attributes;
  Slice<MlirBlock> successors;
  size_t regions;

  // Adds all but the regions to `state`.
  void addTo(mlir::OperationState &state) const {
    for (MlirValue operand : operands)
      state.operands.push_back(unwrap(operand));
    for (MlirType result : results)
      state.types.push_back(unwrap(result));
    for (MlirNamedAttribute attribute : attributes)
      state.addAttribute(unwrap(attribute.name), unwrap(attribute.attribute));
    for (MlirBlock successor : successors)
      state.addSuccessors(unwrap(successor));
  }
};

// A copy of `text` that lasts as long as the process.
inline llvm::StringRef intern(const llvm::Twine &text) {
  static llvm::StringSet<> &texts = *new llvm::StringSet<>;
  static std::mutex lock;
  std::lock_guard<std::mutex> guard(lock);
  return texts.insert(text.str()).first->getKey();
}

// A TypeID that every shared object in the process agrees on, although each has its own statics.
inline mlir::TypeID idOf(llvm::StringRef kind, llvm::StringRef name) {
  struct Resolver : mlir::detail::FallbackTypeIDResolver {
    using FallbackTypeIDResolver::registerImplicitTypeID;
  };
  return Resolver::registerImplicitTypeID(intern("skewer." + kind + "." + name));
}

} // namespace skewer
