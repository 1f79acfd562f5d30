// Runs LLVM's passes and its code generator so that an error of theirs comes back as a message. Left alone, they end
// the process. src/guarded.rs declares these functions.

#include <csetjmp>
#include <cstdio>
#include <memory>
#include <utility>

#include "llvm-c/Core.h"
#include "llvm-c/ErrorHandling.h"
#include "llvm-c/Transforms/PassBuilder.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Target/TargetMachine.h"

namespace {

// One run of LLVM on this thread, and what must be freed if it fails.
struct Attempt {
  LLVMModuleRef module;
  LLVMTargetMachineRef machine;
  std::unique_ptr<llvm::legacy::PassManager> passes;
  std::jmp_buf resumption;

  void discard() {
    LLVMContextRef context = LLVMGetModuleContext(module);
    passes.reset();
    LLVMContextDispose(context);
    LLVMDisposeTargetMachine(machine);
  }
};

// The attempt that is running, and its first error. That is not a local, which a jump may spoil.
thread_local Attempt *current;
thread_local char *problem;

void note(const char *message) {
  if (!problem)
    problem = LLVMCreateMessage(message);
}

void onFatalError(const char *reason) {
  Attempt *attempt = std::exchange(current, nullptr);
  if (!attempt) {
    // Another user of LLVM in this process gets what it would have got.
    std::fprintf(stderr, "LLVM ERROR: %s\n", reason);
    return;
  }
  note(reason);
  // LLVM's frames hold handles that the IR's destructors update, so those must run before the jump.
  attempt->discard();
  std::longjmp(attempt->resumption, 1);
}

void onDiagnostic(LLVMDiagnosticInfoRef diagnostic, void *) {
  if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
    return;
  char *text = LLVMGetDiagInfoDescription(diagnostic);
  note(text);
  LLVMDisposeMessage(text);
}

// Gives null; or a message that the caller disposes of, and then the attempt has been discarded.
template <typename Work> char *guarded(Attempt &attempt, Work work) {
  [[maybe_unused]] static bool isInstalled = (LLVMInstallFatalErrorHandler(onFatalError), true);
  LLVMContextSetDiagnosticHandler(LLVMGetModuleContext(attempt.module), onDiagnostic, nullptr);
  const void *trace = llvm::SavePrettyStackState();
  problem = nullptr;
  current = &attempt;
  if (setjmp(attempt.resumption) == 0) {
    work();
    current = nullptr;
    if (problem)
      attempt.discard();
  }
  llvm::RestorePrettyStackState(trace);
  return problem;
}

// LLVM takes a tail call that returns through memory for a fatal error, after which its frames' own buffers are lost.
void noteImpossibleTailCalls(llvm::Module &module, llvm::TargetMachine &machine) {
  for (llvm::Function &function : module) {
    if (llvm::none_of(function, [](llvm::BasicBlock &block) { return block.getTerminatingMustTailCall(); }))
      continue;
    const llvm::TargetLowering &lowering = *machine.getSubtargetImpl(function)->getTargetLowering();
    llvm::CallingConv::ID convention = function.getCallingConv();
    llvm::Type *type = function.getReturnType();
    llvm::SmallVector<llvm::ISD::OutputArg> results;
    llvm::GetReturnInfo(convention, type, function.getAttributes(), results, lowering, module.getDataLayout());
    llvm::MachineModuleInfo scratch(&machine);
    llvm::MachineFunction &lowered = scratch.getOrCreateMachineFunction(function);
    if (!lowering.CanLowerReturn(convention, lowered, function.isVarArg(), results, module.getContext(), type))
      note(("'" + function.getName() + "' must make a tail call, but its results do not fit in registers").str().c_str());
  }
}

} // namespace

extern "C" char *skewerLlvmOptimize(LLVMModuleRef module, LLVMTargetMachineRef machine, const char *pipeline) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  Attempt attempt{module, machine, nullptr, {}};
  char *outcome = guarded(attempt, [&] {
    if (LLVMErrorRef error = LLVMRunPasses(module, pipeline, machine, options)) {
      char *text = LLVMGetErrorMessage(error);
      note(text);
      LLVMDisposeErrorMessage(text);
    }
  });
  LLVMDisposePassBuilderOptions(options);
  return outcome;
}

// The C API's function for this would keep the passes and their output in a frame that the jump abandons.
extern "C" char *skewerLlvmGenerate(LLVMModuleRef module, LLVMTargetMachineRef machine, bool isAssembly,
                                    LLVMMemoryBufferRef *output) {
  llvm::SmallVector<char, 0> code;
  llvm::raw_svector_ostream stream(code);
  Attempt attempt{module, machine, std::make_unique<llvm::legacy::PassManager>(), {}};
  char *outcome = guarded(attempt, [&] {
    auto kind = isAssembly ? llvm::CodeGenFileType::AssemblyFile : llvm::CodeGenFileType::ObjectFile;
    llvm::TargetMachine &target = *reinterpret_cast<llvm::TargetMachine *>(machine);
    noteImpossibleTailCalls(*llvm::unwrap(module), target);
    if (target.addPassesToEmitFile(*attempt.passes, stream, nullptr, kind))
      note("the target cannot write such a file");
    if (!problem)
      attempt.passes->run(*llvm::unwrap(module));
  });
  if (!outcome)
    *output = LLVMCreateMemoryBufferWithMemoryRangeCopy(code.data(), code.size(), "");
  return outcome;
}
