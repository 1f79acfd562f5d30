// Questions about IR, and edits of it, that MLIR's C API lacks.
#include "common.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using skewer::NewOp;
using skewer::Slice;

namespace {
enum class Property : uint32_t { Terminator, Isolated, Commutative, Effectless, Speculatable, Removable, ReadOnly };

struct FoldResult {
  MlirValue value;
  MlirAttribute constant;
};

struct Note {
  MlirLocation location;
  MlirStringRef message;
};

Block::iterator position(MlirBlock block, MlirOperation before) {
  return before.ptr ? unwrap(before)->getIterator() : unwrap(block)->end();
}

RewriterBase::Listener *listenerOf(RewriterBase *rewriter) {
  return dyn_cast_if_present<RewriterBase::Listener>(rewriter->getListener());
}

bool isUsed(Block *block) {
  return !block->use_empty() || !llvm::all_of(block->getArguments(), [](Value value) { return value.use_empty(); });
}
} // namespace

extern "C" {

MlirModule skewerParse(MlirContext context, MlirStringRef source, MlirStringRef name) {
  return wrap(parseSourceString<ModuleOp>(unwrap(source), ParserConfig(unwrap(context)), unwrap(name)).release());
}

bool skewerIsThreaded(MlirContext context) { return unwrap(context)->isMultithreadingEnabled(); }

bool skewerIsYetToLoad(MlirContext context, MlirStringRef dialect) {
  MLIRContext *owner = unwrap(context);
  return !owner->getLoadedDialect(unwrap(dialect)) && owner->getDialectRegistry().getDialectAllocator(unwrap(dialect));
}

void skewerEmit(MlirLocation location, uint32_t severity, MlirStringRef message, Slice<Note> notes) {
  Diagnostic diagnostic(unwrap(location), static_cast<DiagnosticSeverity>(severity));
  diagnostic << Twine(unwrap(message));
  for (const Note &note : notes)
    diagnostic.attachNote(unwrap(note.location)) << Twine(unwrap(note.message));
  unwrap(location).getContext()->getDiagEngine().emit(std::move(diagnostic));
}

MlirLocation skewerFileLocation(MlirLocation location) {
  FileLineColLoc found = unwrap(location)->findInstanceOf<FileLineColLoc>();
  return found ? wrap(Location(found)) : MlirLocation{nullptr};
}

MlirStringRef skewerOpName(MlirOperation op) { return wrap(unwrap(op)->getName().getStringRef()); }

MlirOperation skewerOpPrevious(MlirOperation op) { return wrap(unwrap(op)->getPrevNode()); }

MlirOperation skewerBlockLast(MlirBlock block) { return wrap(unwrap(block)->empty() ? nullptr : &unwrap(block)->back()); }

MlirOperation skewerRegionOwner(MlirRegion region) { return wrap(unwrap(region)->getParentOp()); }

MlirOperation skewerDefiningOp(MlirValue value) { return wrap(unwrap(value).getDefiningOp()); }

// The checks of one op that look neither at its neighbours nor, unless `deep`, into its regions.
bool skewerVerifyOp(MlirOperation raw, bool deep) {
  Operation *op = unwrap(raw);
  return succeeded(deep ? verify(op) : op->getName().verifyInvariants(op));
}

void skewerRemoveAttr(MlirOperation raw, MlirStringRef name) {
  Operation *op = unwrap(raw);
  if (!op->removeAttr(unwrap(name)) || op->getPropertiesStorageSize() == 0)
    return;
  // An op's accessors take a property that has a default to be there. Initialising a copy fills those in.
  SmallVector<std::max_align_t> storage(llvm::divideCeil(op->getPropertiesStorageSize(), sizeof(std::max_align_t)));
  op->getName().initOpProperties(storage.data(), op->getPropertiesStorage());
  op->copyProperties(storage.data());
  op->getName().destroyOpProperties(storage.data());
}

bool skewerOpHas(MlirOperation raw, Property property) {
  Operation *op = unwrap(raw);
  switch (property) {
  case Property::Terminator:
    return op->hasTrait<OpTrait::IsTerminator>();
  case Property::Isolated:
    return op->hasTrait<OpTrait::IsIsolatedFromAbove>();
  case Property::Commutative:
    return op->hasTrait<OpTrait::IsCommutative>();
  case Property::Effectless:
    return isMemoryEffectFree(op);
  case Property::Speculatable:
    return isSpeculatable(op);
  case Property::Removable:
    return wouldOpBeTriviallyDead(op);
  case Property::ReadOnly:
    auto effects = getEffectsRecursively(op);
    return effects && llvm::all_of(*effects, [](auto &effect) { return isa<MemoryEffects::Read>(effect.getEffect()); });
  }
}

MlirAttribute skewerConstantOf(MlirValue value) {
  Attribute constant;
  return wrap(matchPattern(unwrap(value), m_Constant(&constant)) ? constant : Attribute());
}

bool skewerForwardedOperands(MlirOperation op, size_t successor, size_t *start, size_t *count) {
  auto branch = dyn_cast<BranchOpInterface>(unwrap(op));
  if (!branch)
    return false;
  SuccessorOperands operands = branch.getSuccessorOperands(successor);
  *count = operands.getForwardedOperands().size();
  *start = *count ? operands.getForwardedOperands().getBeginOperandIndex() : 0;
  return operands.getProducedOperandCount() == 0;
}

// Folds a copy, because a folder may edit its op in place. `results` has room for one entry per result.
bool skewerFold(MlirOperation raw, Slice<MlirAttribute> constants, FoldResult *results) {
  Operation *op = unwrap(raw), *copy = op->cloneWithoutRegions();
  op->getBlock()->getOperations().insert(op->getIterator(), copy);
  SmallVector<Attribute, 4> known;
  for (MlirAttribute constant : constants)
    known.push_back(unwrap(constant));
  SmallVector<OpFoldResult, 2> folded;
  bool whole = succeeded(copy->fold(known, folded)) && folded.size() == op->getNumResults();
  for (size_t index = 0; whole && index < folded.size(); ++index) {
    Value value = dyn_cast<Value>(folded[index]);
    whole = !value || value.getDefiningOp() != copy;
    results[index] = {wrap(value), wrap(dyn_cast<Attribute>(folded[index]))};
  }
  copy->erase();
  return whole;
}

size_t skewerAttrWords(MlirAttribute attribute, uint64_t *words, size_t room) {
  APInt bits;
  if (auto integer = dyn_cast<IntegerAttr>(unwrap(attribute)))
    bits = integer.getValue();
  else if (auto real = dyn_cast<FloatAttr>(unwrap(attribute)))
    bits = real.getValue().bitcastToAPInt();
  else
    return 0;
  std::copy_n(bits.getRawData(), std::min<size_t>(room, bits.getNumWords()), words);
  return bits.getNumWords();
}

MlirAttribute skewerAttrFromWords(MlirType raw, uint32_t width, Slice<uint64_t> words) {
  APInt bits(width, ArrayRef<uint64_t>(words.data, words.size));
  if (auto real = dyn_cast<FloatType>(unwrap(raw)))
    return wrap(FloatAttr::get(real, APFloat(real.getFloatSemantics(), bits)));
  return wrap(IntegerAttr::get(unwrap(raw), bits));
}

MlirAttribute skewerAttrElement(MlirAttribute attribute, size_t index) {
  auto values = cast<ElementsAttr>(unwrap(attribute)).tryGetValues<Attribute>();
  return wrap(values ? Attribute(*(values->begin() + index)) : Attribute());
}

MlirStringRef skewerAttrBytes(MlirAttribute attribute) {
  ArrayRef<char> bytes;
  if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(unwrap(attribute)))
    bytes = dense.getRawData();
  else if (auto resource = dyn_cast<DenseResourceElementsAttr>(unwrap(attribute)))
    bytes = resource.getData();
  return {bytes.data(), bytes.size()};
}

int64_t skewerFastMathBits(MlirAttribute attribute) {
  auto flags = dyn_cast<arith::FastMathFlagsAttr>(unwrap(attribute));
  return flags ? static_cast<int64_t>(flags.getValue()) : -1;
}

MlirAttribute skewerFastMathAttr(MlirContext context, uint32_t bits) {
  return wrap(arith::FastMathFlagsAttr::get(unwrap(context), static_cast<arith::FastMathFlags>(bits)));
}

RewriterBase *skewerRewriterCreate(MlirContext context) { return new IRRewriter(unwrap(context)); }

void skewerRewriterDestroy(RewriterBase *rewriter) { delete static_cast<IRRewriter *>(rewriter); }

MlirOperation skewerCreate(RewriterBase *rewriter, MlirBlock block, MlirOperation before, const NewOp *parts) {
  auto name = RegisteredOperationName::lookup(unwrap(parts->name), rewriter->getContext());
  if (!name)
    return {nullptr};
  OperationState state(unwrap(parts->location), *name);
  parts->addTo(state);
  for (size_t index = 0; index < parts->regions; ++index)
    state.addRegion();
  rewriter->setInsertionPoint(unwrap(block), position(block, before));
  return wrap(rewriter->create(state));
}

MlirOperation skewerClone(RewriterBase *rewriter, MlirBlock block, MlirOperation before, MlirOperation op) {
  rewriter->setInsertionPoint(unwrap(block), position(block, before));
  return wrap(rewriter->clone(*unwrap(op)));
}

MlirOperation skewerMaterialize(RewriterBase *rewriter, MlirBlock block, MlirOperation before, MlirOperation folded,
                                MlirAttribute value, MlirType type) {
  Dialect *dialect = unwrap(folded)->getDialect();
  rewriter->setInsertionPoint(unwrap(block), position(block, before));
  Location location = unwrap(folded)->getLoc();
  return wrap(dialect ? dialect->materializeConstant(*rewriter, unwrap(value), unwrap(type), location) : nullptr);
}

void skewerMove(RewriterBase *rewriter, MlirBlock block, MlirOperation before, MlirOperation op) {
  rewriter->moveOpBefore(unwrap(op), unwrap(block), position(block, before));
}

void skewerMoveBlock(RewriterBase *rewriter, MlirRegion region, MlirBlock before, MlirBlock block) {
  rewriter->moveBlockBefore(unwrap(block), unwrap(region), before.ptr ? unwrap(before)->getIterator() : unwrap(region)->end());
}

void skewerReplaceUses(RewriterBase *rewriter, MlirValue from, MlirValue to) {
  rewriter->replaceAllUsesWith(unwrap(from), unwrap(to));
}

void skewerReplaceBlockUses(RewriterBase *rewriter, MlirBlock from, MlirBlock to) {
  rewriter->replaceAllUsesWith(unwrap(from), unwrap(to));
}

void skewerModified(RewriterBase *rewriter, MlirOperation op) { rewriter->modifyOpInPlace(unwrap(op), [] {}); }

// Takes an op out of the IR without freeing it, so that handles to it stay valid until `skewerFree`.
void skewerUnlink(RewriterBase *rewriter, MlirOperation raw) {
  Operation *op = unwrap(raw);
  auto notify = [&, listener = listenerOf(rewriter)] {
    if (listener)
      op->walk([&](Operation *nested) { listener->notifyOperationErased(nested); });
  };
  notify();
  op->dropAllReferences();
  op->remove();
  // Hearing of a user, a driver queues the ops that feed it, which may be nested in `op` too.
  if (op->getNumRegions())
    notify();
}

// Frees unlinked ops and empty blocks. If live IR still refers to any of them, it frees nothing and returns false.
bool skewerFree(Slice<MlirOperation> ops, Slice<MlirBlock> blocks) {
  for (MlirOperation op : ops)
    unwrap(op)->dropAllReferences();
  for (MlirBlock block : blocks)
    unwrap(block)->dropAllReferences();
  bool used = false;
  auto check = [&](Operation *op) {
    used |= !op->use_empty();
    for (Region &region : op->getRegions())
      for (Block &block : region)
        used |= isUsed(&block);
  };
  for (MlirOperation op : ops)
    unwrap(op)->walk(check);
  for (MlirBlock block : blocks) {
    used |= isUsed(unwrap(block));
    unwrap(block)->walk(check);
  }
  if (used)
    return false;
  for (MlirOperation op : ops)
    unwrap(op)->destroy();
  for (MlirBlock block : blocks)
    delete unwrap(block);
  return true;
}
}
