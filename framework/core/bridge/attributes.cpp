// The attributes and types of upstream's dialects that MLIR's C API can neither make nor take apart.
#include "dialect.h"
#include "mlir/Dialect/Index/IR/IndexAttrs.h"
#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/Dialect/OpenMP/OpenMPOpsAttributes.h"
// The dialect's own header is slow to compile.
#include "mlir/Dialect/Vector/IR/VectorEnums.h.inc"
#define GET_ATTRDEF_CLASSES
#include "mlir/Dialect/Vector/IR/VectorAttributes.h.inc"

using namespace mlir;

namespace {
template <typename Wrapper> auto valueOf(Wrapper attr) { return attr.getValue(); }
auto valueOf(LLVM::CConvAttr attr) { return attr.getCallingConv(); }
auto valueOf(LLVM::FramePointerKindAttr attr) { return attr.getFramePointerKind(); }
auto valueOf(LLVM::LinkageAttr attr) { return attr.getLinkage(); }
auto valueOf(LLVM::TailCallKindAttr attr) { return attr.getTailCallKind(); }

// No enum below has a case with a greater number.
constexpr unsigned LastCase = 127;

template <typename Wrapper> Attribute withKeyword(MLIRContext *context, StringRef keyword) {
  using Enum = decltype(valueOf(Wrapper()));
  for (unsigned number = 0; number <= LastCase && !keyword.empty(); number++)
    if (stringifyEnum(Enum(number)) == keyword)
      return Wrapper::get(context, Enum(number));
  return {};
}

template <typename... Wrappers> struct Enums {
  static StringRef keyword(Attribute attr) {
    StringRef found = "";
    ((isa<Wrappers>(attr) && (found = stringifyEnum(valueOf(cast<Wrappers>(attr))), true)) || ...);
    return found;
  }

  static Attribute get(MLIRContext *context, StringRef name, StringRef keyword) {
    Attribute made;
    if (context->getLoadedDialect(name.split('.').first))
      ((name == Wrappers::name && (made = withKeyword<Wrappers>(context, keyword))) || ...);
    return made;
  }
};

using Known = Enums<index::IndexCmpPredicateAttr, LLVM::CConvAttr, LLVM::FramePointerKindAttr, LLVM::LinkageAttr,
                    LLVM::TailCallKindAttr, omp::ClauseBindKindAttr, omp::ClauseCancellationConstructTypeAttr,
                    omp::ClauseDependAttr, omp::ClauseMemoryOrderKindAttr, omp::ClauseProcBindKindAttr,
                    omp::ClauseScheduleKindAttr, omp::ClauseTaskDependAttr, omp::DataSharingClauseTypeAttr,
                    omp::ReductionModifierAttr, omp::ScheduleModifierAttr, vector::CombiningKindAttr,
                    vector::PrintPunctuationAttr>;
} // namespace

extern "C" {

MlirStringRef skewerAttrKindName(MlirAttribute attr) { return wrap(unwrap(attr).getAbstractAttribute().getName()); }

// Empty for any other attribute.
MlirStringRef skewerEnumKeyword(MlirAttribute attr) { return wrap(Known::keyword(unwrap(attr))); }

// Null if there is no such attribute, or its dialect is not loaded.
MlirAttribute skewerEnumAttr(MlirContext context, MlirStringRef name, MlirStringRef keyword) {
  return wrap(Known::get(unwrap(context), unwrap(name), unwrap(keyword)));
}

void skewerInnerAttrs(MlirAttribute attr, skewer::Sink<MlirAttribute> found) {
  unwrap(attr).walkImmediateSubElements([&](Attribute inner) { found.push(found.list, wrap(inner)); }, [](Type) {});
}

void skewerInnerTypes(MlirType type, skewer::Sink<MlirType> found) {
  unwrap(type).walkImmediateSubElements([](Attribute) {}, [&](Type inner) { found.push(found.list, wrap(inner)); });
}

MlirAttribute skewerDataLayoutEntry(MlirAttribute attr, MlirStringRef key) {
  auto spec = dyn_cast<DataLayoutSpecInterface>(unwrap(attr));
  auto entry = spec ? spec.getSpecForIdentifier(StringAttr::get(spec.getContext(), unwrap(key))) : nullptr;
  return wrap(entry ? entry.getValue() : Attribute());
}

// Each of the next three gives -1 for anything else.
int64_t skewerLlvmFastMathBits(MlirAttribute attr) {
  auto flags = dyn_cast<LLVM::FastmathFlagsAttr>(unwrap(attr));
  return flags ? int64_t(flags.getValue()) : -1;
}

int64_t skewerLlvmBlockTag(MlirAttribute attr) {
  auto address = dyn_cast<LLVM::BlockAddressAttr>(unwrap(attr));
  auto tag = address ? address.getTag() : dyn_cast<LLVM::BlockTagAttr>(unwrap(attr));
  return tag ? int64_t(tag.getId()) : -1;
}

int64_t skewerLlvmAddressSpace(MlirType type) {
  auto pointer = dyn_cast<LLVM::LLVMPointerType>(unwrap(type));
  return pointer ? int64_t(pointer.getAddressSpace()) : -1;
}

uint64_t skewerLlvmArrayCount(MlirType type) { return cast<LLVM::LLVMArrayType>(unwrap(type)).getNumElements(); }

bool skewerLlvmIsVariadic(MlirType type) { return cast<LLVM::LLVMFunctionType>(unwrap(type)).isVarArg(); }

bool skewerHasLlvmDialect(MlirContext context) { return unwrap(context)->getLoadedDialect("llvm"); }

MlirAttribute skewerLlvmZeroAttr(MlirContext context) { return wrap(LLVM::ZeroAttr::get(unwrap(context))); }

// Each of these gives null if a part cannot stand where it does.
MlirType skewerLlvmArrayType(MlirType element, uint64_t count) {
  Type type = unwrap(element);
  return wrap(LLVM::LLVMArrayType::isValidElementType(type) ? LLVM::LLVMArrayType::get(type, count) : Type());
}

MlirType skewerLlvmStructType(MlirContext context, skewer::Slice<Type> fields, bool isPacked) {
  if (!llvm::all_of(fields, LLVM::LLVMStructType::isValidElementType))
    return {};
  return wrap(LLVM::LLVMStructType::getLiteral(unwrap(context), {fields.data, fields.size}, isPacked));
}

MlirType skewerLlvmFunctionType(MlirType result, skewer::Slice<Type> inputs, bool isVariadic) {
  using Function = LLVM::LLVMFunctionType;
  if (!Function::isValidResultType(unwrap(result)) || !llvm::all_of(inputs, Function::isValidArgumentType))
    return {};
  return wrap(Function::get(unwrap(result), {inputs.data, inputs.size}, isVariadic));
}
}
