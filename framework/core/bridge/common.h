// What the files of the bridge share. The bridge only forwards calls: it holds no compiler logic.
#pragma once

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"
#include "llvm/ADT/StringSet.h"
#include <mutex>

namespace skewer {

// A Rust slice, as `ffi::Slice` lays it out.
template <typename T> struct Slice {
  const T *data;
  size_t size;
  const T *begin() const { return data; }
  const T *end() const { return data + size; }
};

// A TypeID that every shared object in the process agrees on, although each has its own statics.
inline mlir::TypeID idOf(llvm::StringRef kind, llvm::StringRef name) {
  struct Resolver : mlir::detail::FallbackTypeIDResolver {
    using FallbackTypeIDResolver::registerImplicitTypeID;
  };
  // The registry keeps the reference, so the text has to outlive it.
  static llvm::StringSet<> &names = *new llvm::StringSet<>;
  static std::mutex lock;
  std::lock_guard<std::mutex> guard(lock);
  return Resolver::registerImplicitTypeID(names.insert(("skewer." + kind + "." + name).str()).first->getKey());
}

} // namespace skewer
