// Asks upstream's interfaces about an op of any dialect.
#include "dialect.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/CastInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;
using namespace skewer;

namespace {
enum class Role : uint32_t { Call, Callable, RegionBranch, RegionTerminator, Loop, Cast, SymbolTable };

// The twin of `ffi::Flow`. `count` operands of `from` become as many arguments of `to`, or results if it is null.
struct Flow {
  MlirOperation from;
  MlirRegion to;
  size_t firstOperand, firstInput, count;
};

struct Use {
  MlirValue value;
  MlirOperation user;
};

bool crossesIsolation(Value value, Operation *user) {
  Region *home = value.getParentRegion();
  for (Region *region = user->getParentRegion(); region != home; region = region->getParentRegion())
    if (!region || region->getParentOp()->hasTrait<OpTrait::IsIsolatedFromAbove>())
      return true;
  return false;
}
} // namespace

extern "C" {

bool skewerOpPlays(MlirOperation raw, Role role) {
  Operation *op = unwrap(raw);
  switch (role) {
  case Role::Call:
    return isa<CallOpInterface>(op);
  case Role::Callable:
    return isa<CallableOpInterface>(op);
  case Role::RegionBranch:
    return isa<RegionBranchOpInterface>(op);
  case Role::RegionTerminator:
    return isa<RegionBranchTerminatorOpInterface>(op);
  case Role::Loop:
    return isa<LoopLikeOpInterface>(op);
  case Role::Cast:
    return isa<CastOpInterface>(op);
  case Role::SymbolTable:
    return op->hasTrait<OpTrait::SymbolTable>();
  }
}

// The place of the first use whose value is not in sight there, or the length of the list.
size_t skewerFirstHiddenUse(Slice<Use> uses) {
  DominanceInfo dominance;
  auto isHidden = [&](const Use &use) {
    Value value = unwrap(use.value);
    Operation *user = unwrap(use.user);
    // A graph region lets an op use its own result, but upstream's folders then go round for ever.
    return value.getDefiningOp() == user || crossesIsolation(value, user) || !dominance.properlyDominates(value, user);
  };
  return llvm::find_if(uses, isHidden) - uses.begin();
}

// Says whether the op has told of all its edges.
bool skewerRegionFlows(MlirOperation raw, Sink<Flow> flows) {
  auto op = cast<RegionBranchOpInterface>(unwrap(raw));
  for (RegionBranchPoint point : op.getAllRegionBranchPoints()) {
    SmallVector<RegionSuccessor> successors;
    op.getSuccessorRegions(point, successors);
    for (RegionSuccessor successor : successors) {
      OperandRange operands = op.getSuccessorOperands(point, successor);
      ValueRange inputs = successor.getSuccessorInputs();
      if (operands.size() != inputs.size())
        return false;
      Operation *from = point.isParent() ? op.getOperation() : point.getTerminatorPredecessorOrNull();
      Flow flow{wrap(from), wrap(successor.getSuccessor()), 0, 0, inputs.size()};
      if (flow.count) {
        auto argument = dyn_cast<BlockArgument>(inputs[0]);
        flow.firstOperand = operands.getBeginOperandIndex();
        flow.firstInput = argument ? argument.getArgNumber() : cast<OpResult>(inputs[0]).getResultNumber();
      }
      flows.push(flows.list, flow);
    }
  }
  return true;
}

void skewerEntryRegions(MlirOperation op, Slice<MlirAttribute> constants, Sink<MlirRegion> regions) {
  SmallVector<RegionSuccessor> successors;
  ArrayRef<Attribute> known(reinterpret_cast<const Attribute *>(constants.data), constants.size);
  cast<RegionBranchOpInterface>(unwrap(op)).getEntrySuccessorRegions(known, successors);
  for (RegionSuccessor successor : successors)
    regions.push(regions.list, wrap(successor.getSuccessor()));
}

// Says whether the effects are known.
bool skewerEffects(MlirOperation op, Sink<Effect> effects) {
  auto all = getEffectsRecursively(unwrap(op));
  if (!all)
    return false;
  for (const MemoryEffects::EffectInstance &effect : *all) {
    MemoryEffects::Effect *kind = effect.getEffect();
    effects.push(effects.list, {isa<MemoryEffects::Read>(kind)       ? Effect::Read
                                : isa<MemoryEffects::Allocate>(kind) ? Effect::Allocate
                                : isa<MemoryEffects::Free>(kind)     ? Effect::Free
                                                                     : Effect::Write,
                                wrap(effect.getValue())});
  }
  return true;
}

MlirValue skewerViewSource(MlirValue value) {
  auto view = unwrap(value).getDefiningOp<ViewLikeOpInterface>();
  return wrap(view && view.getViewDest() == unwrap(value) ? view.getViewSource() : Value());
}

bool skewerInferTypes(MlirOperation raw, Sink<MlirType> types) {
  auto op = dyn_cast<InferTypeOpInterface>(unwrap(raw));
  SmallVector<Type> inferred;
  if (!op || failed(op.inferReturnTypes(op->getContext(), std::nullopt, op->getOperands(), op->getRawDictionaryAttrs(),
                                        op->getPropertiesStorage(), op->getRegions(), inferred)))
    return false;
  for (Type type : inferred)
    types.push(types.list, wrap(type));
  return true;
}

// Whether the op's dialect lets it move to another function.
bool skewerMayInline(MlirOperation raw) {
  Operation *op = unwrap(raw);
  IRMapping mapping;
  auto *inliner = op->getDialect() ? op->getDialect()->getRegisteredInterface<DialectInlinerInterface>() : nullptr;
  return inliner && inliner->isLegalToInline(op, op->getParentRegion(), true, mapping);
}

MlirType skewerCallableType(MlirOperation op) {
  auto callable = dyn_cast<CallableOpInterface>(unwrap(op));
  return wrap(callable ? FunctionType::get(callable->getContext(), callable.getArgumentTypes(), callable.getResultTypes()) : Type());
}

// `tables` remembers each table that it has read.
MlirOperation skewerLookupSymbol(SymbolTableCollection *tables, MlirOperation raw, MlirStringRef name) {
  Operation *table = unwrap(raw);
  return wrap(tables->lookupSymbolIn(table, StringAttr::get(table->getContext(), unwrap(name))));
}
}
