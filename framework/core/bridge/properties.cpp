// Reads the properties of a Rust op, from the generic form or from bytecode, into its dictionary of attributes.
//
// MLIR hands the hook for text the storage of the properties, and not the op. So an op with attributes has one word of
// storage, from which the op is found. Once initialised, the word holds its own address.
#include "dialect.h"
#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"

using namespace mlir;
using namespace skewer;

namespace {
// The twin of `dialect::properties::Property`.
struct Property {
  MlirStringRef name;
  bool isOptional;
  // For `operandSegmentSizes`, their number; otherwise 0.
  size_t segments;
};
} // namespace

// In the order of their names.
FROM_RUST void skewerRustProperties(const void *definition, Sink<Property> properties);

namespace {
// Stands in bytecode for the properties of an op that keeps all in its dictionary, and so can gain attributes later.
constexpr uint64_t AllInDictionary = 0x736b'6577'6572;
// From this version of bytecode on, the sizes of segments come last, and as plain numbers.
constexpr uint64_t PlainSegmentsVersion = 6;

SmallVector<Property> propertiesOf(const OpTable &table) {
  SmallVector<Property> properties;
  skewerRustProperties(table.definition, properties);
  return properties;
}

SmallVector<Property> inStoredOrder(const OpTable &table, bool plainSegments) {
  SmallVector<Property> properties = propertiesOf(table);
  if (plainSegments)
    llvm::stable_sort(properties, [](const Property &one, const Property &other) { return one.segments < other.segments; });
  return properties;
}

struct StoredOp : Op<StoredOp, BytecodeOpInterface::Trait> {
  using Op::Op;
  static bool classof(Operation *) { return true; }

  static LogicalResult readProperties(DialectBytecodeReader &reader, OperationState &state) {
    const OpTable &table = tableOf(state.name);
    if (!(table.traits & FollowsOds)) {
      uint64_t mark;
      if (succeeded(reader.readVarInt(mark)) && mark == AllInDictionary)
        return success();
      return reader.emitError() << "'" << state.name << "' was stored by another definition of the op: declare it with `ods`";
    }
    bool plainSegments = reader.getBytecodeVersion() >= PlainSegmentsVersion;
    for (auto [name, isOptional, segments] : inStoredOrder(table, plainSegments)) {
      Attribute value;
      if (segments && plainSegments) {
        SmallVector<int32_t> sizes(segments);
        if (failed(reader.readSparseArray(MutableArrayRef(sizes))))
          return failure();
        value = DenseI32ArrayAttr::get(state.getContext(), sizes);
      } else if (failed(isOptional ? reader.readOptionalAttribute(value) : reader.readAttribute(value))) {
        return failure();
      }
      if (value)
        state.attributes.set(unwrap(name), value);
    }
    return success();
  }

  void writeProperties(DialectBytecodeWriter &writer) {
    const OpTable &table = tableOf(getOperation());
    if (!(table.traits & FollowsOds))
      return writer.writeVarInt(AllInDictionary);
    bool plainSegments = uint64_t(writer.getBytecodeVersion()) >= PlainSegmentsVersion;
    for (auto [name, isOptional, segments] : inStoredOrder(table, plainSegments)) {
      Attribute value = (*this)->getAttr(unwrap(name));
      // What a malformed op lacks is written as something that its verifier refuses.
      if (segments && plainSegments) {
        auto sizes = dyn_cast_if_present<DenseI32ArrayAttr>(value);
        writer.writeSparseArray(sizes ? sizes.asArrayRef() : ArrayRef<int32_t>());
      } else if (isOptional) {
        writer.writeOptionalAttribute(value);
      } else {
        writer.writeAttribute(value ? value : UnitAttr::get(getContext()));
      }
    }
  }
};

// How far the storage lies behind the start of an op. It is the same for every Rust op that has any.
ptrdiff_t measureOffset(OperationName name) {
  Operation *sample = Operation::create(OperationState(UnknownLoc::get(name.getContext()), name));
  ptrdiff_t offset = sample->getPropertiesStorage().as<char *>() - reinterpret_cast<char *>(sample);
  sample->destroy();
  return offset;
}
} // namespace

bool skewer::hasProperties(const OpTable &table) { return !propertiesOf(table).empty(); }

void skewer::addBytecodeModel(detail::InterfaceMap &map) { map.insertModels<BytecodeOpInterface::Model<StoredOp>>(); }

LogicalResult skewer::takeProperties(OperationName name, OpaqueProperties storage, Attribute given, function_ref<InFlightDiagnostic()> error) {
  auto entries = dyn_cast_if_present<DictionaryAttr>(given);
  if (!entries)
    return error() << "properties must be a dictionary";
  // The C API infers types with storage that is in no op, and passes the attributes as well.
  if (storage && *storage.as<void **>() != storage.as<void *>())
    return success();
  SmallVector<Property> known = propertiesOf(tableOf(name));
  for (NamedAttribute entry : entries) {
    if (llvm::none_of(known, [&](const Property &property) { return entry.getName() == unwrap(property.name); }))
      return error() << "the op has no property " << entry.getName();
    static const ptrdiff_t offset = measureOffset(name);
    reinterpret_cast<Operation *>(storage.as<char *>() - offset)->setDiscardableAttr(entry.getName(), entry.getValue());
  }
  return success();
}
