// Forwards to MLIR's importer of LLVM IR, and lists what a module has that the importer may drop. src/import declares
// both. The last functions, which src/weights declares, reach the bytes of constants. None has a C API.

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMIRToLLVMTranslation.h"
#include "mlir/Target/LLVMIR/Import.h"

extern "C" MlirModule skewerImportLlvm(MlirContext context, LLVMModuleRef module) {
  mlir::registerLLVMDialectImport(*unwrap(context));
  for (const char *dialect : {"llvm", "dlti"})
    unwrap(context)->getOrLoadDialect(dialect);
  std::unique_ptr<llvm::Module> owned(llvm::unwrap(module));
  auto imported = mlir::translateLLVMIRToModule(std::move(owned), unwrap(context), /*emitExpensiveWarnings=*/false,
                                                /*dropDICompositeTypeElements=*/true, /*loadAllDialects=*/false,
                                                /*preferUnregisteredIntrinsics=*/false);
  return wrap(imported.release());
}

namespace {

// As `Kind` in src/import/audit.rs.
enum Kind : unsigned { CallAttribute, ValueAttribute, Convention, Bundle, Attachment, Property, ModuleFlag };

// `owner` is null for the module itself, and `call` for all but a call.
using Visitor = void (*)(void *data, Kind kind, MlirStringRef name, MlirStringRef value, LLVMValueRef owner,
                         LLVMValueRef call);

struct Lister {
  Visitor visitor;
  void *data;
  llvm::GlobalValue *owner = nullptr;
  llvm::CallBase *call = nullptr;

  void give(Kind kind, llvm::StringRef name, llvm::StringRef value = "") {
    visitor(data, kind, wrap(name), wrap(value), llvm::wrap(owner), llvm::wrap(call));
  }

  void attributes(Kind kind, llvm::AttributeSet set) {
    for (llvm::Attribute attribute : set) {
      if (attribute.isStringAttribute())
        give(kind, attribute.getKindAsString(), attribute.getValueAsString());
      else
        give(kind, llvm::Attribute::getNameFromAttrKind(attribute.getKindAsEnum()));
    }
  }

  void signature(llvm::CallingConv::ID convention, llvm::AttributeList list, unsigned count) {
    give(Convention, std::to_string(convention));
    attributes(ValueAttribute, list.getRetAttrs());
    for (unsigned index = 0; index < count; index++)
      attributes(ValueAttribute, list.getParamAttrs(index));
  }

  void function(llvm::Function &function) {
    signature(function.getCallingConv(), function.getAttributes(), function.arg_size());
    if (function.hasPrefixData())
      give(Property, "prefix");
    if (function.hasPrologueData())
      give(Property, "prologue");
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      if (!(call = llvm::dyn_cast<llvm::CallBase>(&instruction)))
        continue;
      signature(call->getCallingConv(), call->getAttributes(), call->arg_size());
      attributes(CallAttribute, call->getAttributes().getFnAttrs());
      if (call->getIntrinsicID() != llvm::Intrinsic::assume)
        for (unsigned index = 0; index < call->getNumOperandBundles(); index++)
          give(Bundle, call->getOperandBundleAt(index).getTagName());
    }
    call = nullptr;
  }
};

} // namespace

extern "C" void skewerListLlvm(LLVMModuleRef wrapped, Visitor visitor, void *data) {
  llvm::Module &module = *llvm::unwrap(wrapped);
  Lister lister{visitor, data};
  llvm::SmallVector<llvm::Module::ModuleFlagEntry> flags;
  module.getModuleFlagsMetadata(flags);
  for (auto &flag : flags) {
    auto *number = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(flag.Val);
    lister.give(ModuleFlag, flag.Key->getString(), number && number->isZero() ? "0" : "");
  }
  llvm::SmallVector<llvm::StringRef> kinds;
  module.getMDKindNames(kinds);
  for (llvm::GlobalValue &value : module.global_values()) {
    lister.owner = &value;
    if (value.hasPartition())
      lister.give(Property, "partition");
    if (value.isTagged())
      lister.give(Property, "sanitize_memtag");
    llvm::SmallVector<std::pair<unsigned, llvm::MDNode *>> attachments;
    if (auto *object = llvm::dyn_cast<llvm::GlobalObject>(&value))
      object->getAllMetadata(attachments);
    for (auto &attachment : attachments)
      lister.give(Attachment, kinds[attachment.first]);
    if (auto *function = llvm::dyn_cast<llvm::Function>(&value))
      lister.function(*function);
  }
}

// How MLIR stores `dense<...>` or `dense_resource<...>`, without a copy. Empty for anything else.
extern "C" MlirStringRef skewerElementBytes(MlirAttribute attribute) {
  llvm::ArrayRef<char> bytes;
  if (auto dense = llvm::dyn_cast_if_present<mlir::DenseIntOrFPElementsAttr>(unwrap(attribute)))
    bytes = dense.getRawData();
  else if (auto resource = llvm::dyn_cast_if_present<mlir::DenseResourceElementsAttr>(unwrap(attribute)))
    bytes = resource.getData();
  return {bytes.data(), bytes.size()};
}

// Tells `note` where the elements are of each such attribute that an op in `root` has, however deeply it is nested.
extern "C" void skewerListElementBytes(MlirOperation root, void (*note)(const char *, void *), void *state) {
  unwrap(root)->walk([&](mlir::Operation *op) {
    op->getAttrDictionary().walk([&](mlir::Attribute attribute) {
      if (MlirStringRef bytes = skewerElementBytes(wrap(attribute)); bytes.length > 0)
        note(bytes.data, state);
    });
  });
}

// Has the resource `name`, if the context knows it, stand for bytes that the caller keeps.
extern "C" void skewerLendResource(MlirContext context, MlirStringRef name, MlirStringRef bytes, size_t alignment) {
  auto &resources = mlir::DenseResourceElementsHandle::getManagerInterface(unwrap(context)).getBlobManager();
  if (auto *entry = resources.lookup(unwrap(name)))
    entry->setBlob(mlir::UnmanagedAsmResourceBlob::allocateWithAlign({bytes.data, bytes.length}, alignment));
}
