// Runs LLVM's passes and its code generator so that an error of theirs comes back as a message. Left alone, they end
// the process. src/guarded.rs declares these functions.

#include <csetjmp>
#include <cstdio>

#include "llvm-c/Core.h"
#include "llvm-c/ErrorHandling.h"
#include "llvm-c/Transforms/PassBuilder.h"
#include "llvm/Support/PrettyStackTrace.h"

namespace {

// Where this thread resumes after a fatal error, and its first error. Neither is a local, which a jump may spoil.
thread_local std::jmp_buf *resumption;
thread_local char *problem;

void note(const char *message) {
  if (!problem)
    problem = LLVMCreateMessage(message);
}

void onFatalError(const char *reason) {
  if (!resumption) {
    // Another user of LLVM in this process gets what it would have got.
    std::fprintf(stderr, "LLVM ERROR: %s\n", reason);
    return;
  }
  note(reason);
  std::longjmp(*resumption, 1);
}

void onDiagnostic(LLVMDiagnosticInfoRef diagnostic, void *) {
  if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
    return;
  char *text = LLVMGetDiagInfoDescription(diagnostic);
  note(text);
  LLVMDisposeMessage(text);
}

// Gives null, or a message that the caller disposes of.
template <typename Work> char *guarded(LLVMModuleRef module, Work work) {
  [[maybe_unused]] static bool isInstalled = (LLVMInstallFatalErrorHandler(onFatalError), true);
  LLVMContextSetDiagnosticHandler(LLVMGetModuleContext(module), onDiagnostic, nullptr);
  const void *trace = llvm::SavePrettyStackState();
  std::jmp_buf here;
  problem = nullptr;
  resumption = &here;
  if (setjmp(here) == 0)
    work();
  resumption = nullptr;
  llvm::RestorePrettyStackState(trace);
  return problem;
}

} // namespace

extern "C" char *skewerLlvmOptimize(LLVMModuleRef module, LLVMTargetMachineRef machine, const char *pipeline) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  char *outcome = guarded(module, [&] {
    if (LLVMErrorRef error = LLVMRunPasses(module, pipeline, machine, options)) {
      char *text = LLVMGetErrorMessage(error);
      note(text);
      LLVMDisposeErrorMessage(text);
    }
  });
  LLVMDisposePassBuilderOptions(options);
  return outcome;
}

extern "C" char *skewerLlvmGenerate(LLVMModuleRef module, LLVMTargetMachineRef machine, bool isAssembly,
                                    LLVMMemoryBufferRef *output) {
  return guarded(module, [&] {
    char *text = nullptr;
    LLVMCodeGenFileType kind = isAssembly ? LLVMAssemblyFile : LLVMObjectFile;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, kind, &text, output)) {
      note(text);
      LLVMDisposeMessage(text);
    }
  });
}
