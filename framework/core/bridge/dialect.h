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
};

struct OpTable {
  MlirStringRef name;
  uint32_t traits;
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

mlir::ParseResult parseOp(const OpTable &table, mlir::OpAsmParser &parser, mlir::OperationState &state);

} // namespace skewer

FROM_RUST bool skewerRustVerify(const void *definition, MlirOperation op);
FROM_RUST bool skewerRustFold(const void *definition, MlirOperation op, skewer::Slice<MlirAttribute> constants, skewer::FoldResult *result);
FROM_RUST bool skewerRustMayInline(const void *definition, MlirOperation op);
FROM_RUST skewer::ForwardedRange skewerRustForwarded(const void *definition, MlirOperation op, size_t successor);
FROM_RUST bool skewerRustVerifyParameters(const void *definition, MlirLocation location, MlirAttribute parameters);
FROM_RUST MlirOperation skewerRustMaterialize(const void *definition, void *rewriter, MlirBlock block, MlirOperation before,
                                              MlirAttribute value, MlirType type, MlirLocation location);
FROM_RUST void skewerRustPrint(const void *definition, MlirOperation op, mlir::OpAsmPrinter *printer);
