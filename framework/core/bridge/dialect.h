// The tables through which Rust describes a dialect. `dialect/register.rs` has their twins.
#pragma once

#include "common.h"

namespace skewer {

// The bits of `dialect::Traits`.
enum Traits : uint32_t {
  Effectless = 1 << 0,
  Speculatable = 1 << 1,
  Reads = 1 << 2,
  Writes = 1 << 3,
  Allocates = 1 << 4,
  RecursiveEffects = 1 << 5,
  Terminator = 1 << 6,
  Branch = 1 << 7,
  Commutative = 1 << 8,
  Isolated = 1 << 9,
  Constant = 1 << 10,
  Symbol = 1 << 11,
  Function = 1 << 12,
  Call = 1 << 13,
  Return = 1 << 14,
  NoTerminator = 1 << 15,
  LoopLike = 1 << 16,
  HasSymbolTable = 1 << 17,
  IsAffineScope = 1 << 18,
  RegionBranch = 1 << 19,
  IsCast = 1 << 20,
  InfersTypes = 1 << 21,
  UsesSymbols = 1 << 22,
  ValueEffects = 1 << 23,
  Bufferizes = 1 << 24,
  Elementwise = 1 << 25,
  FollowsOds = 1 << 26,
};

struct OpTable {
  MlirStringRef name;
  uint32_t traits;
  // For a cast, or an op that infers types, a number that no other op of this shared object has.
  uint32_t slot;
  const void *definition;
};

struct ParametricTable {
  MlirStringRef name;
  const void *definition;
};

struct DialectTable {
  MlirStringRef name;
  Slice<MlirStringRef> uses;
  Slice<OpTable> ops;
  Slice<ParametricTable> types;
  Slice<ParametricTable> attributes;
  // The op that only branches, which stands in for a return that is inlined; empty if there is none.
  MlirStringRef jump;
  const void *definition;
};

struct FoldResult {
  MlirValue value;
  MlirAttribute constant;
};

// Where the operands for one successor stand; `segment` is negative if the op has no `operandSegmentSizes`.
struct ForwardedRange {
  size_t start, count;
  intptr_t segment;
};

// What an op does to the memory of one value; a null value stands for any. The twin of `ffi::Effect`.
struct Effect {
  enum Kind : uint32_t { Read, Write, Allocate, Free } kind;
  MlirValue value;
};

// How Rust hands over the items of a list.
template <typename T> struct Sink {
  void (*push)(void *list, T item);
  void *list;
  Sink(llvm::SmallVectorImpl<T> &items)
      : push([](void *list, T item) { static_cast<llvm::SmallVectorImpl<T> *>(list)->push_back(item); }), list(&items) {}
};

// These take an op of a dialect of this shared object.
const OpTable &tableOf(mlir::OperationName name);
inline const OpTable &tableOf(mlir::Operation *op) { return tableOf(op->getName()); }
const DialectTable &dialectOf(mlir::Operation *op);

void addModels(mlir::detail::InterfaceMap &map, const OpTable &table);
void addBufferizationModel(mlir::detail::InterfaceMap &map);
void addBytecodeModel(mlir::detail::InterfaceMap &map);
bool hasProperties(const OpTable &table);
mlir::LogicalResult takeProperties(mlir::OperationName name, mlir::OpaqueProperties storage, mlir::Attribute given,
                                   llvm::function_ref<mlir::InFlightDiagnostic()> error);
mlir::LogicalResult verifyModels(mlir::Operation *op);

mlir::ParseResult parseOp(const OpTable &table, mlir::OpAsmParser &parser, mlir::OperationState &state);

} // namespace skewer

FROM_RUST bool skewerRustVerify(const void *definition, MlirOperation op);
FROM_RUST bool skewerRustFold(const void *definition, MlirOperation op, skewer::Slice<MlirAttribute> constants, skewer::FoldResult *result);
FROM_RUST bool skewerRustMayInline(const void *definition, MlirOperation op);
FROM_RUST skewer::ForwardedRange skewerRustForwarded(const void *definition, MlirOperation op, size_t successor);
FROM_RUST bool skewerRustVerifyParameters(const void *definition, MlirLocation location, MlirAttribute parameters);
FROM_RUST MlirOperation skewerRustMaterialize(const void *definition, void *rewriter, MlirBlock block, MlirOperation before,
                                              MlirAttribute value, MlirType type, MlirLocation location);
FROM_RUST void skewerRustEffects(const void *definition, MlirOperation op, skewer::Sink<skewer::Effect> effects);
FROM_RUST bool skewerRustConverts(const void *definition, MlirType from, MlirType to);
// Gives the parameters, or null after an error. It reads nothing unless it sets `isOwn`.
FROM_RUST MlirAttribute skewerRustParseParameters(const void *definition, mlir::AsmParser *parser, MlirLocation location, bool *isOwn);
FROM_RUST bool skewerRustPrintParameters(const void *definition, mlir::AsmPrinter *printer, MlirAttribute parameters);
FROM_RUST void skewerRustPrint(const void *definition, MlirOperation op, mlir::OpAsmPrinter *printer);
