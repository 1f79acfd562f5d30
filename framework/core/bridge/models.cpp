// Upstream's interfaces for control flow, symbols and types, as Rust ops implement them.
#include "dialect.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/CastInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include <atomic>

using namespace mlir;
using namespace skewer;

namespace {
// The twin of `dialect::models::RawEdge`: a null region stands for the code after the op.
struct Edge {
  MlirRegion to;
  size_t carried;
};
} // namespace

// With a null `from`, the edges by which the op is entered. Rust has checked that the target has room for what is carried.
FROM_RUST void skewerRustRegionEdges(const void *definition, MlirOperation op, MlirRegion from, Slice<MlirAttribute> constants, Sink<Edge> edges);
FROM_RUST bool skewerRustVerifySymbols(const void *dialect, const void *definition, MlirOperation op, SymbolTableCollection *tables);
FROM_RUST bool skewerRustInferTypes(const void *definition, MlirLocation location, bool reports, Slice<MlirValue> operands,
                                    MlirAttribute attributes, Sink<MlirType> types);

namespace {

SmallVector<Edge> edgesOf(Operation *op, Region *from, ArrayRef<Attribute> constants = {}) {
  SmallVector<Edge> edges;
  skewerRustRegionEdges(tableOf(op).definition, wrap(op), wrap(from),
                        {reinterpret_cast<const MlirAttribute *>(constants.data()), constants.size()}, edges);
  return edges;
}

struct BranchingOp : Op<BranchingOp, RegionBranchOpInterface::Trait> {
  using Op::Op;
  using RegionBranchOpInterfaceTrait::getSuccessorRegions;
  static bool classof(Operation *) { return true; }

  void add(ArrayRef<Edge> edges, SmallVectorImpl<RegionSuccessor> &successors) {
    for (auto [to, carried] : edges)
      if (Region *region = unwrap(to))
        successors.emplace_back(region, region->getArguments().take_back(carried));
      else
        successors.emplace_back(getOperation(), (*this)->getResults().take_back(carried));
  }
  void getSuccessorRegions(RegionBranchPoint point, SmallVectorImpl<RegionSuccessor> &successors) {
    add(edgesOf(*this, point.isParent() ? nullptr : point.getTerminatorPredecessorOrNull()->getParentRegion()), successors);
  }
  void getEntrySuccessorRegions(ArrayRef<Attribute> constants, SmallVectorImpl<RegionSuccessor> &successors) {
    add(edgesOf(*this, nullptr, constants), successors);
  }
  // Callers do not always fill in the inputs of `successor`.
  OperandRange getEntrySuccessorOperands(RegionSuccessor successor) {
    for (auto [to, carried] : edgesOf(*this, nullptr))
      if (unwrap(to) == successor.getSuccessor())
        return (*this)->getOperands().take_back(carried);
    return (*this)->getOperands().take_back(0);
  }
};

struct ReturningOp : Op<ReturningOp, RegionBranchTerminatorOpInterface::Trait> {
  using Op::Op;
  static bool classof(Operation *) { return true; }

  MutableOperandRange getMutableSuccessorOperands(RegionSuccessor successor) {
    Operation *parent = (*this)->getParentOp();
    size_t count = (*this)->getNumOperands();
    if (parent && parent->getDialect() == (*this)->getDialect() && (tableOf(parent).traits & RegionBranch))
      for (auto [to, carried] : edgesOf(parent, (*this)->getParentRegion()))
        if (unwrap(to) == successor.getSuccessor() && carried <= count)
          return MutableOperandRange(*this, count - carried, carried);
    return MutableOperandRange(*this);
  }
  void getSuccessorRegions(ArrayRef<Attribute>, SmallVectorImpl<RegionSuccessor> &successors) {
    if (auto parent = dyn_cast_if_present<RegionBranchOpInterface>((*this)->getParentOp()))
      parent.getSuccessorRegions(cast<RegionBranchTerminatorOpInterface>(getOperation()), successors);
  }
};

struct LoopingOp : Op<LoopingOp, LoopLikeOpInterface::Trait> {
  using Op::Op;
  static bool classof(Operation *) { return true; }
  SmallVector<Region *> getLoopRegions() { return llvm::to_vector(llvm::make_pointer_range((*this)->getRegions())); }
};

struct SymbolUsingOp : Op<SymbolUsingOp, SymbolUserOpInterface::Trait> {
  using Op::Op;
  static bool classof(Operation *) { return true; }
  LogicalResult verifySymbolUses(SymbolTableCollection &tables) {
    return success(skewerRustVerifySymbols(dialectOf(*this).definition, tableOf(*this).definition, wrap(getOperation()), &tables));
  }
};

// The methods of these two interfaces are static, and are not told of which op they speak. So each op gets functions of
// its own, from a fixed stock. `dialect::models::SLOTS` is its size.
constexpr size_t Slots = 256;
std::atomic<const void *> slotted[Slots];

[[gnu::noinline]] bool converts(size_t slot, TypeRange from, TypeRange to) {
  return from.size() == 1 && to.size() == 1 && skewerRustConverts(slotted[slot], wrap(from[0]), wrap(to[0]));
}

[[gnu::noinline]] LogicalResult infer(size_t slot, MLIRContext *context, std::optional<Location> location, ValueRange operands,
                                      DictionaryAttr attributes, SmallVectorImpl<Type> &types) {
  auto values = llvm::map_to_vector(operands, [](Value value) { return wrap(value); });
  SmallVector<MlirType> inferred;
  if (!skewerRustInferTypes(slotted[slot], wrap(location.value_or(UnknownLoc::get(context))), location.has_value(),
                            {values.data(), values.size()}, wrap(attributes ? attributes : DictionaryAttr::get(context)), inferred))
    return failure();
  types.clear();
  for (MlirType type : inferred)
    types.push_back(unwrap(type));
  return success();
}

template <size_t... Slot> void addSlottedModels(detail::InterfaceMap &map, const OpTable &table, std::index_sequence<Slot...>) {
  struct CastModel : CastOpInterface::Concept {
    using Interface = CastOpInterface;
  };
  struct InferModel : InferTypeOpInterface::Concept {
    using Interface = InferTypeOpInterface;
  };
  static constexpr decltype(CastModel::areCastCompatible) casts[] = {[](TypeRange from, TypeRange to) { return converts(Slot, from, to); }...};
  static constexpr decltype(InferModel::inferReturnTypes) inferences[] = {
      [](MLIRContext *context, std::optional<Location> location, ValueRange operands, DictionaryAttr attributes, OpaqueProperties,
         RegionRange, SmallVectorImpl<Type> &types) { return infer(Slot, context, location, operands, attributes, types); }...};
  slotted[table.slot] = table.definition;
  if (table.traits & IsCast) {
    map.insertModels<CastModel>();
    map.lookup<CastOpInterface>()->areCastCompatible = casts[table.slot];
  }
  if (table.traits & InfersTypes) {
    map.insertModels<InferModel>();
    auto *model = map.lookup<InferTypeOpInterface>();
    model->inferReturnTypes = model->refineReturnTypes = inferences[table.slot];
    model->isCompatibleReturnTypes = [](TypeRange one, TypeRange other) { return one == other; };
  }
}

} // namespace

void skewer::addModels(detail::InterfaceMap &map, const OpTable &table) {
  if (table.traits & RegionBranch)
    map.insertModels<RegionBranchOpInterface::Model<BranchingOp>>();
  if (table.traits & Return)
    map.insertModels<RegionBranchTerminatorOpInterface::Model<ReturningOp>>();
  if (table.traits & LoopLike)
    map.insertModels<LoopLikeOpInterface::Model<LoopingOp>>();
  if (table.traits & (Call | UsesSymbols))
    map.insertModels<SymbolUserOpInterface::Model<SymbolUsingOp>>();
  if (table.traits & (IsCast | InfersTypes))
    addSlottedModels(map, table, std::make_index_sequence<Slots>());
}

LogicalResult skewer::verifyModels(Operation *op) {
  uint32_t traits = tableOf(op).traits;
  return failure(((traits & RegionBranch) && failed(detail::verifyRegionBranchOpInterface(op))) ||
                 ((traits & HasSymbolTable) && failed(detail::verifySymbolTable(op))));
}
