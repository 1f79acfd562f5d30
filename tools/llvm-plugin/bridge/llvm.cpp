// Forwards between LLVM's pass manager and diagnostics, which have no C API, and src/.

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

extern "C" bool skewerRaiseNests(LLVMModuleRef);
extern "C" bool skewerLinkNests(LLVMModuleRef);

namespace {

constexpr const char *passName = "skewer";

template <bool (*change)(LLVMModuleRef), const char *title> struct Pass : PassInfoMixin<Pass<change, title>> {
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    return change(wrap(&module)) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
  static StringRef name() { return title; }
  // Calls of a raised nest need its code, whatever -opt-bisect-limit says.
  static bool isRequired() { return change == skewerLinkNests; }
};

constexpr char raiseTitle[] = "skewer-raise", linkTitle[] = "skewer-link";
using Raise = Pass<skewerRaiseNests, raiseTitle>;
using Link = Pass<skewerLinkNests, linkTitle>;

} // namespace

extern "C" {

void skewerRegisterPasses(PassBuilder &builder) {
  builder.registerPipelineEarlySimplificationEPCallback([](ModulePassManager &passes, OptimizationLevel level, auto) {
    if (level != OptimizationLevel::O0)
      passes.addPass(Raise());
  });
  builder.registerOptimizerLastEPCallback([](ModulePassManager &passes, auto, auto) { passes.addPass(Link()); });
  builder.registerPipelineParsingCallback([](StringRef name, ModulePassManager &passes, auto) {
    if (name != passName)
      return false;
    passes.addPass(Raise());
    passes.addPass(Link());
    return true;
  });
}

void skewerRemark(LLVMValueRef functionRef, LLVMMetadataRef location, bool missed, const char *text, size_t length) {
  Function *function = unwrap<Function>(functionRef);
  DebugLoc place(cast_or_null<DILocation>(unwrap(location)));
  BasicBlock *entry = &function->getEntryBlock();
  StringRef message(text, length);
  if (missed)
    function->getContext().diagnose(OptimizationRemarkMissed(passName, "Left", place, entry) << message);
  else
    function->getContext().diagnose(OptimizationRemark(passName, "Optimised", place, entry) << message);
}

void skewerComplain(LLVMModuleRef module, bool isError, const char *text, size_t length) {
  StringRef message(text, length);
  unwrap(module)->getContext().diagnose(DiagnosticInfoGeneric(message, isError ? DS_Error : DS_Warning));
}
}
