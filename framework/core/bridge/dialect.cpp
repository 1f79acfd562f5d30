// Presents a dialect that Rust describes as a registered MLIR dialect.
#include "dialect.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;
using namespace skewer;

namespace {

// Supplies the methods that MLIR's interface models call. An op gets only the models that its traits ask for.
struct AnyOp : Op<AnyOp, MemoryEffectOpInterface::Trait, ConditionallySpeculatable::Trait, BranchOpInterface::Trait,
                  SymbolOpInterface::Trait, CallableOpInterface::Trait, CallOpInterface::Trait,
                  ArgAndResultAttrsOpInterface::Trait> {
  using Op::Op;
  static bool classof(Operation *) { return true; }
  bool has(Traits trait) { return tableOf(*this).traits & trait; }

  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
    if (has(Reads))
      effects.emplace_back(MemoryEffects::Read::get());
    if (has(Writes))
      effects.emplace_back(MemoryEffects::Write::get());
    if (has(Allocates))
      for (OpResult result : (*this)->getResults())
        effects.emplace_back(MemoryEffects::Allocate::get(), result);
    if (has(ValueEffects))
      addValueEffects(effects);
  }
  void addValueEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
    MemoryEffects::Effect *kinds[] = {MemoryEffects::Read::get(), MemoryEffects::Write::get(), MemoryEffects::Allocate::get(),
                                      MemoryEffects::Free::get()};
    SmallVector<Effect> declared;
    skewerRustEffects(tableOf(*this).definition, wrap(getOperation()), declared);
    for (auto [kind, raw] : declared) {
      Value value = unwrap(raw);
      auto operands = (*this)->getOpOperands();
      if (auto operand = llvm::find_if(operands, [&](OpOperand &it) { return it.get() == value; }); operand != operands.end())
        effects.emplace_back(kinds[kind], operand);
      else if (value)
        effects.emplace_back(kinds[kind], cast<OpResult>(value));
      else
        effects.emplace_back(kinds[kind]);
    }
  }
  Speculation::Speculatability getSpeculatability() { return Speculation::Speculatable; }

  SuccessorOperands getSuccessorOperands(unsigned index) {
    ForwardedRange range = skewerRustForwarded(tableOf(*this).definition, wrap(getOperation()), index);
    SmallVector<MutableOperandRange::OperandSegment, 1> segments;
    if (range.segment >= 0)
      segments.emplace_back(range.segment, *(*this)->getAttrDictionary().getNamed("operandSegmentSizes"));
    return SuccessorOperands(MutableOperandRange(*this, range.start, range.count, segments));
  }

  Region *getCallableRegion() { return (*this)->getRegion(0).empty() ? nullptr : &(*this)->getRegion(0); }
  FunctionType signature() { return cast<FunctionType>((*this)->getAttrOfType<TypeAttr>("function_type").getValue()); }
  ArrayRef<Type> getArgumentTypes() { return signature().getInputs(); }
  ArrayRef<Type> getResultTypes() { return signature().getResults(); }

  CallInterfaceCallable getCallableForCallee() { return (*this)->getAttrOfType<SymbolRefAttr>("callee"); }
  void setCalleeFromCallable(CallInterfaceCallable callee) { (*this)->setAttr("callee", cast<SymbolRefAttr>(callee)); }
  OperandRange getArgOperands() { return (*this)->getOperands(); }
  MutableOperandRange getArgOperandsMutable() { return MutableOperandRange(*this); }

  ArrayAttr getArgAttrsAttr() { return (*this)->getAttrOfType<ArrayAttr>("arg_attrs"); }
  ArrayAttr getResAttrsAttr() { return (*this)->getAttrOfType<ArrayAttr>("res_attrs"); }
  void setArgAttrsAttr(ArrayAttr value) { (*this)->setAttr("arg_attrs", value); }
  void setResAttrsAttr(ArrayAttr value) { (*this)->setAttr("res_attrs", value); }
  Attribute removeArgAttrsAttr() { return (*this)->removeAttr("arg_attrs"); }
  Attribute removeResAttrsAttr() { return (*this)->removeAttr("res_attrs"); }
};

detail::InterfaceMap interfacesFor(const OpTable &table) {
  uint32_t traits = table.traits;
  detail::InterfaceMap map;
  if (traits & (Effectless | Reads | Writes | Allocates | ValueEffects))
    map.insertModels<MemoryEffectOpInterface::Model<AnyOp>>();
  if (traits & Speculatable)
    map.insertModels<ConditionallySpeculatable::Model<AnyOp>>();
  if (traits & Branch)
    map.insertModels<BranchOpInterface::Model<AnyOp>>();
  if (traits & Symbol)
    map.insertModels<SymbolOpInterface::Model<AnyOp>>();
  // A model looks up that of its base interface when it is inserted.
  if (traits & (Function | Call))
    map.insertModels<ArgAndResultAttrsOpInterface::Model<AnyOp>>();
  if (traits & Function)
    map.insertModels<CallableOpInterface::Model<AnyOp>>();
  if (traits & Call)
    map.insertModels<CallOpInterface::Model<AnyOp>>();
  if (traits & Bufferizes)
    addBufferizationModel(map);
  if (hasProperties(table))
    addBytecodeModel(map);
  addModels(map, table);
  return map;
}

// One registered op. Its attributes live in the op's dictionary, also those that are read as properties.
struct RustOp : OperationName::Impl {
  const OpTable &table;
  SmallVector<TypeID, 4> traitIds;
  int propertyBytes = hasProperties(table) ? sizeof(void *) : 0;

  RustOp(const OpTable &table, Dialect *dialect)
      : Impl(unwrap(table.name), dialect, idOf("op", unwrap(table.name)), interfacesFor(table)), table(table) {
    add<OpTrait::IsTerminator>(Terminator);
    add<OpTrait::IsCommutative>(Commutative);
    add<OpTrait::IsIsolatedFromAbove>(Isolated);
    add<OpTrait::ConstantLike>(Constant);
    add<OpTrait::ReturnLike>(Return);
    add<OpTrait::NoTerminator>(NoTerminator);
    add<OpTrait::HasRecursiveMemoryEffects>(RecursiveEffects);
    add<OpTrait::AutomaticAllocationScope>(Function);
    add<OpTrait::SymbolTable>(HasSymbolTable);
    add<OpTrait::AffineScope>(IsAffineScope);
  }
  template <template <typename> class Trait> void add(Traits bit) {
    if (table.traits & bit)
      traitIds.push_back(TypeID::get<Trait>());
  }
  bool hasTrait(TypeID id) final { return llvm::is_contained(traitIds, id); }

  LogicalResult foldHook(Operation *op, ArrayRef<Attribute> operands, SmallVectorImpl<OpFoldResult> &results) final {
    Slice<MlirAttribute> constants{reinterpret_cast<const MlirAttribute *>(operands.data()), operands.size()};
    FoldResult result;
    if (!skewerRustFold(table.definition, wrap(op), constants, &result))
      return failure();
    results.push_back(result.value.ptr ? OpFoldResult(unwrap(result.value)) : OpFoldResult(unwrap(result.constant)));
    return success();
  }
  LogicalResult verifyInvariants(Operation *op) final {
    if (!skewerRustVerify(table.definition, wrap(op)))
      return failure();
    return failure(((table.traits & Terminator) && failed(OpTrait::impl::verifyIsTerminator(op))) ||
                   ((table.traits & Branch) && failed(BranchOpInterface::Trait<AnyOp>::verifyTrait(op))) ||
                   ((table.traits & Symbol) && failed(detail::verifySymbol(op))));
  }
  LogicalResult verifyRegionInvariants(Operation *op) final {
    return failure(((table.traits & Isolated) && failed(OpTrait::impl::verifyIsIsolatedFromAbove(op))) || failed(verifyModels(op)));
  }
  OperationName::ParseAssemblyFn getParseAssemblyFn() final {
    return [this](OpAsmParser &parser, OperationState &state) { return parseOp(table, parser, state); };
  }
  void printAssembly(Operation *op, OpAsmPrinter &printer, StringRef) final { skewerRustPrint(table.definition, wrap(op), &printer); }

  void getCanonicalizationPatterns(RewritePatternSet &, MLIRContext *) final {}
  void populateDefaultAttrs(const OperationName &, NamedAttrList &) final {}
  // MLIR drops from the dictionary of an op with properties each attribute that this claims.
  std::optional<Attribute> getInherentAttr(Operation *op, StringRef name) final {
    return propertyBytes ? std::nullopt : std::optional(op->getDiscardableAttr(name));
  }
  void setInherentAttr(Operation *op, StringAttr name, Attribute value) final { op->setDiscardableAttr(name, value); }
  void populateInherentAttrs(Operation *, NamedAttrList &) final {}
  LogicalResult verifyInherentAttrs(OperationName, NamedAttrList &, function_ref<InFlightDiagnostic()>) final { return success(); }
  int getOpPropertyByteSize() final { return propertyBytes; }
  void initProperties(OperationName, OpaqueProperties storage, OpaqueProperties) final {
    if (propertyBytes)
      *storage.as<void **>() = storage.as<void *>();
  }
  void deleteProperties(OpaqueProperties) final {}
  void populateDefaultProperties(OperationName, OpaqueProperties) final {}
  LogicalResult setPropertiesFromAttr(OperationName name, OpaqueProperties storage, Attribute given,
                                      function_ref<InFlightDiagnostic()> error) final {
    return takeProperties(name, storage, given, error);
  }
  Attribute getPropertiesAsAttr(Operation *) final { return {}; }
  void copyProperties(OpaqueProperties, OpaqueProperties) final {}
  bool compareProperties(OpaqueProperties, OpaqueProperties) final { return true; }
  llvm::hash_code hashProperties(OpaqueProperties) final { return {}; }
};

struct RustInliner : DialectInlinerInterface {
  StringRef jump;
  Slice<OpTable> ops;
  RustInliner(Dialect *dialect, const DialectTable &table) : DialectInlinerInterface(dialect), jump(unwrap(table.jump)), ops(table.ops) {}

  bool allows(Operation *op) const { return op->getDialect() != getDialect() || skewerRustMayInline(tableOf(op).definition, wrap(op)); }
  bool isLegalToInline(Operation *call, Operation *callable, bool) const final {
    Region *body = cast<CallableOpInterface>(callable).getCallableRegion();
    // MLIR takes whatever ends a lone block for a return.
    return body && allows(callable) && (!body->hasOneBlock() || body->front().back().hasTrait<OpTrait::ReturnLike>());
  }
  bool isLegalToInline(Region *into, Region *from, bool, IRMapping &) const final {
    return from->hasOneBlock() || (tableOf(into->getParentOp()).traits & Function);
  }
  bool isLegalToInline(Operation *op, Region *, bool, IRMapping &) const final {
    bool needsJump = op->hasTrait<OpTrait::ReturnLike>() && !op->getParentRegion()->hasOneBlock();
    return allows(op) && !(needsJump && jump.empty());
  }
  void handleTerminator(Operation *op, Block *after) const final {
    if (!op->hasTrait<OpTrait::ReturnLike>())
      return;
    OpBuilder(op).create(OperationState(op->getLoc(), jump, op->getOperands(), TypeRange(), {}, after));
    op->erase();
  }
  void handleTerminator(Operation *op, ValueRange results) const final {
    for (auto [result, returned] : llvm::zip(results, op->getOperands()))
      result.replaceAllUsesWith(returned);
  }
  Operation *materializeCallConversion(OpBuilder &builder, Value input, Type type, Location location) const final {
    Type from = input.getType();
    // For a result, MLIR passes that of the call, and puts the returned value in its place afterwards.
    if (auto call = input.getDefiningOp<CallOpInterface>(); call && from == type)
      from = cast<CallableOpInterface>(call.resolveCallable()).getResultTypes()[cast<OpResult>(input).getResultNumber()];
    for (const OpTable &op : ops)
      if ((op.traits & IsCast) && skewerRustConverts(op.definition, wrap(from), wrap(type)))
        return builder.create(OperationState(location, unwrap(op.name), input, type));
    return nullptr;
  }
};

// A type or an attribute of a Rust dialect is its name and an array of parameters.
template <typename Base> struct Storage : Base {
  using KeyTy = ArrayAttr;
  ArrayAttr parameters;
  explicit Storage(ArrayAttr parameters) : parameters(parameters) {}
  bool operator==(const KeyTy &key) const { return key == parameters; }
  static Storage *construct(StorageUniquer::StorageAllocator &allocator, const KeyTy &key) {
    return new (allocator.allocate<Storage>()) Storage(key);
  }
};
struct AnyType : Type {
  using Type::Type;
  using ImplType = Storage<TypeStorage>;
};
struct AnyAttribute : Attribute {
  using Attribute::Attribute;
  using ImplType = Storage<AttributeStorage>;
};

ArrayAttr parametersOf(Type type) { return static_cast<AnyType::ImplType *>(type.getImpl())->parameters; }
ArrayAttr parametersOf(Attribute value) { return static_cast<AnyAttribute::ImplType *>(value.getImpl())->parameters; }
Type typeWith(TypeID id, ArrayAttr parameters) {
  return detail::TypeUniquer::getWithTypeID<AnyType>(parameters.getContext(), id, parameters);
}
Attribute attributeWith(TypeID id, ArrayAttr parameters) {
  return detail::AttributeUniquer::getWithTypeID<AnyAttribute>(parameters.getContext(), id, parameters);
}

// MLIR keeps only references to these callbacks, so they are functions.
template <typename T> void walkParameters(T whole, function_ref<void(Attribute)> visit, function_ref<void(Type)>) {
  visit(parametersOf(whole));
}
Type replaceInType(Type type, ArrayRef<Attribute> parts, ArrayRef<Type>) {
  return typeWith(type.getTypeID(), cast<ArrayAttr>(parts[0]));
}
Attribute replaceInAttribute(Attribute value, ArrayRef<Attribute> parts, ArrayRef<Type>) {
  return attributeWith(value.getTypeID(), cast<ArrayAttr>(parts[0]));
}

struct RustDialect : Dialect {
  const DialectTable &table;

  RustDialect(const DialectTable &table, MLIRContext *context, TypeID id) : Dialect(unwrap(table.name), context, id), table(table) {
    for (MlirStringRef name : table.uses)
      context->getOrLoadDialect(unwrap(name));
    // Folded constants of builtin types, and fast-math flags, are arith's.
    context->getOrLoadDialect("arith");
    for (const OpTable &op : table.ops)
      RegisteredOperationName::insert(std::make_unique<RustOp>(op, this), {});
    addInterface<RustInliner>(table);
    auto noTraits = [](TypeID) { return false; };
    for (const ParametricTable &type : table.types) {
      TypeID id = idOf("type", unwrap(type.name));
      detail::InterfaceMap interfaces;
      interfaces.insertModels<MemRefElementTypeInterface::Model<AnyType>>();
      addType(id, AbstractType::get(*this, std::move(interfaces), noTraits, walkParameters<Type>, replaceInType, id, unwrap(type.name)));
      detail::TypeUniquer::registerType<AnyType>(context, id);
    }
    for (const ParametricTable &attribute : table.attributes) {
      TypeID id = idOf("attribute", unwrap(attribute.name));
      addAttribute(id, AbstractAttribute::get(*this, {}, noTraits, walkParameters<Attribute>, replaceInAttribute, id,
                                              unwrap(attribute.name)));
      detail::AttributeUniquer::registerAttribute<AnyAttribute>(context, id);
    }
  }

  // A hook that cannot fail its pass leaves this attribute, so that the verifier which follows does.
  LogicalResult verifyOperationAttribute(Operation *op, NamedAttribute attribute) final {
    if (!attribute.getName().getValue().ends_with(".hook_failed"))
      return success();
    return emitError(op->getLoc()) << "stopped, since a hook of the dialect '" << getNamespace() << "' has failed";
  }

  Operation *materializeConstant(OpBuilder &builder, Attribute value, Type type, Location location) final {
    IRRewriter rewriter(builder);
    Block *block = builder.getInsertionBlock();
    // The greedy driver materialises with no insertion point, and places the op itself.
    Block scratch;
    Operation *before = block && builder.getInsertionPoint() != block->end() ? &*builder.getInsertionPoint() : nullptr;
    Operation *made = unwrap(skewerRustMaterialize(table.definition, static_cast<RewriterBase *>(&rewriter),
                                                   wrap(block ? block : &scratch), wrap(before), wrap(value), wrap(type), wrap(location)));
    if (made && !block)
      made->remove();
    return made;
  }

  // Parses `mnemonic` or `mnemonic<parameters>`.
  ArrayAttr parseParameters(DialectAsmParser &parser, Slice<ParametricTable> known, StringRef kind, TypeID &id) const {
    SMLoc start = parser.getCurrentLocation();
    StringRef mnemonic;
    if (parser.parseKeyword(&mnemonic))
      return {};
    for (const ParametricTable &entry : known)
      if (unwrap(entry.name).split('.').second == mnemonic) {
        id = idOf(kind, unwrap(entry.name));
        MlirLocation location = wrap(parser.getEncodedSourceLoc(start));
        bool isOwn = false;
        auto parameters = cast_if_present<ArrayAttr>(unwrap(skewerRustParseParameters(entry.definition, &parser, location, &isOwn)));
        SmallVector<Attribute> parts;
        auto parsePart = [&] { return parser.parseAttribute(parts.emplace_back()); };
        if (!isOwn && succeeded(parser.parseCommaSeparatedList(AsmParser::Delimiter::OptionalLessGreater, parsePart)))
          parameters = ArrayAttr::get(getContext(), parts);
        return parameters && skewerRustVerifyParameters(entry.definition, location, wrap(parameters)) ? parameters : ArrayAttr();
      }
    parser.emitError(start) << "dialect '" << getNamespace() << "' has no " << kind << " '" << mnemonic << "'";
    return {};
  }
  static void printParameters(Slice<ParametricTable> known, StringRef name, ArrayAttr parameters, DialectAsmPrinter &printer) {
    printer << name.split('.').second;
    for (const ParametricTable &entry : known)
      if (unwrap(entry.name) == name && skewerRustPrintParameters(entry.definition, &printer, wrap(parameters)))
        return;
    if (parameters.empty())
      return;
    printer << '<';
    llvm::interleaveComma(parameters, printer, [&](Attribute part) {
      auto integer = dyn_cast<IntegerAttr>(part);
      integer && integer.getType().isSignlessInteger(64) ? printer.printAttributeWithoutType(part) : printer.printAttribute(part);
    });
    printer << '>';
  }

  Type parseType(DialectAsmParser &parser) const final {
    TypeID id;
    ArrayAttr parameters = parseParameters(parser, table.types, "type", id);
    return parameters ? typeWith(id, parameters) : Type();
  }
  Attribute parseAttribute(DialectAsmParser &parser, Type) const final {
    TypeID id;
    ArrayAttr parameters = parseParameters(parser, table.attributes, "attribute", id);
    return parameters ? attributeWith(id, parameters) : Attribute();
  }
  void printType(Type type, DialectAsmPrinter &printer) const final {
    printParameters(table.types, type.getAbstractType().getName(), parametersOf(type), printer);
  }
  void printAttribute(Attribute value, DialectAsmPrinter &printer) const final {
    printParameters(table.attributes, value.getAbstractAttribute().getName(), parametersOf(value), printer);
  }
};

} // namespace

const OpTable &skewer::tableOf(OperationName name) {
  return static_cast<RustOp *>(static_cast<OperationName::Impl *>(name.getAsOpaquePointer()))->table;
}

const DialectTable &skewer::dialectOf(Operation *op) { return static_cast<RustDialect *>(op->getDialect())->table; }

extern "C" {

// `table` must live as long as the process.
void skewerRegisterDialect(MlirDialectRegistry registry, const DialectTable *table) {
  StringRef name = unwrap(table->name);
  TypeID id = idOf("dialect", name);
  unwrap(registry)->insert(id, name, [=](MLIRContext *context) {
    return context->getOrLoadDialect(name, id, [=] { return std::make_unique<RustDialect>(*table, context, id); });
  });
}

void skewerDialectNames(MlirDialectRegistry registry, MlirStringCallback visit, void *data) {
  for (StringRef name : unwrap(registry)->getDialectNames())
    visit(wrap(name), data);
}

// These four take the name of a type or attribute that a Rust dialect declares, and give null for no match.
MlirType skewerTypeGet(MlirStringRef name, MlirAttribute parameters) {
  auto found = AbstractType::lookup(unwrap(name), unwrap(parameters).getContext());
  return wrap(found ? typeWith(found->get().getTypeID(), cast<ArrayAttr>(unwrap(parameters))) : Type());
}

MlirAttribute skewerTypeParameters(MlirStringRef name, MlirType type) {
  return wrap(unwrap(type).getAbstractType().getName() == unwrap(name) ? parametersOf(unwrap(type)) : ArrayAttr());
}

MlirAttribute skewerAttributeGet(MlirStringRef name, MlirAttribute parameters) {
  auto found = AbstractAttribute::lookup(unwrap(name), unwrap(parameters).getContext());
  return wrap(found ? attributeWith(found->get().getTypeID(), cast<ArrayAttr>(unwrap(parameters))) : Attribute());
}

MlirAttribute skewerAttributeParameters(MlirStringRef name, MlirAttribute value) {
  return wrap(unwrap(value).getAbstractAttribute().getName() == unwrap(name) ? parametersOf(unwrap(value)) : ArrayAttr());
}
}
