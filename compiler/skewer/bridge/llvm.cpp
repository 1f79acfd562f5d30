// Forwards to MLIR's importer of LLVM IR, which has no C API. src/import.rs declares it.

#include "llvm/IR/Module.h"
#include "mlir/CAPI/IR.h"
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
