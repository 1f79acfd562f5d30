// Upstream's `BufferizableOpInterface`, for the Rust ops that implement `Bufferize`.
#include "dialect.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"

using namespace mlir;
using namespace mlir::bufferization;
using namespace skewer;

// The operand whose buffer the result is computed in; negative if there is none.
FROM_RUST intptr_t skewerRustUpdatedOperand(MlirOperation op, size_t result);
FROM_RUST bool skewerRustBufferize(MlirOperation op, void *rewriter, Slice<MlirValue> operands, Sink<MlirValue> results);

namespace {
struct BufferizingOp : Op<BufferizingOp, BufferizableOpInterface::Trait> {
  using Op::Op;
  static bool classof(Operation *) { return true; }

  intptr_t updatedFor(OpResult result) { return skewerRustUpdatedOperand(wrap(getOperation()), result.getResultNumber()); }

  bool bufferizesToAllocation(Value value) { return isa<OpResult>(value) && updatedFor(cast<OpResult>(value)) < 0; }
  bool bufferizesToMemoryRead(OpOperand &, const AnalysisState &) { return true; }
  bool bufferizesToMemoryWrite(OpOperand &operand, const AnalysisState &state) {
    return getAliasingValues(operand, state).getNumAliases() > 0;
  }

  AliasingValueList getAliasingValues(OpOperand &operand, const AnalysisState &) {
    for (OpResult result : (*this)->getResults())
      if (updatedFor(result) == intptr_t(operand.getOperandNumber()))
        return {{result, BufferRelation::Equivalent}};
    return {};
  }

  LogicalResult bufferize(RewriterBase &rewriter, const BufferizationOptions &options, BufferizationState &state) {
    SmallVector<MlirValue> operands, results;
    for (Value operand : (*this)->getOperands()) {
      FailureOr<Value> buffer = isa<TensorType>(operand.getType()) ? getBuffer(rewriter, operand, options, state) : operand;
      if (failed(buffer))
        return failure();
      operands.push_back(wrap(*buffer));
    }
    if (!skewerRustBufferize(wrap(getOperation()), &rewriter, {operands.data(), operands.size()}, results))
      return failure();
    rewriter.setInsertionPoint(getOperation());
    replaceOpWithBufferizedValues(rewriter, getOperation(), llvm::map_to_vector(results, [](MlirValue value) { return unwrap(value); }));
    return success();
  }
};
} // namespace

void skewer::addBufferizationModel(mlir::detail::InterfaceMap &map) { map.insertModels<BufferizableOpInterface::Model<BufferizingOp>>(); }
