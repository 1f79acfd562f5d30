// Forwards between LLVM's pass manager and diagnostics, which have no C API, and src/.

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

extern "C" bool skewerRaiseNests(LLVMModuleRef, bool tracksDataFlow);
extern "C" bool skewerLinkNests(LLVMModuleRef, unsigned phase);

namespace {

constexpr const char *passName = "skewer";

cl::list<std::string> options("skewer-options", cl::desc("Options of Skewer's plugin, with commas between"));

PreservedAnalyses after(bool hasChanged) { return hasChanged ? PreservedAnalyses::none() : PreservedAnalyses::all(); }

struct Raise : PassInfoMixin<Raise> {
  explicit Raise(bool isTracked) : isTracked(isTracked) {}
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    return after(skewerRaiseNests(wrap(&module), isTracked));
  }
  static StringRef name() { return "skewer-raise"; }
  bool isTracked;
};

struct Link : PassInfoMixin<Link> {
  explicit Link(ThinOrFullLTOPhase phase) : phase(unsigned(phase)) {}
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    return after(skewerLinkNests(wrap(&module), phase));
  }
  static StringRef name() { return "skewer-link"; }
  // Calls of a raised nest need its code, whatever -opt-bisect-limit says.
  static bool isRequired() { return true; }
  unsigned phase;
};

// Whether the host will run DataFlowSanitizer, whose labels a nest would lose. Unlike its kin, it marks no function.
bool tracksDataFlow(PassBuilder &builder, OptimizationLevel level, ThinOrFullLTOPhase phase) {
  ModulePassManager last;
  builder.invokeOptimizerLastEPCallbacks(last, level, phase);
  std::string names;
  raw_string_ostream stream(names);
  last.printPipeline(stream, [](StringRef name) { return name; });
  return StringRef(names).contains("DataFlowSanitizer");
}

} // namespace

extern "C" {

void skewerRegisterPasses(PassBuilder &builder) {
  builder.registerPipelineEarlySimplificationEPCallback(
      [&builder](ModulePassManager &passes, OptimizationLevel level, ThinOrFullLTOPhase phase) {
        if (level != OptimizationLevel::O0)
          passes.addPass(Raise(tracksDataFlow(builder, level, phase)));
      });
  builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &passes, auto, ThinOrFullLTOPhase phase) { passes.addPass(Link(phase)); });
  builder.registerPipelineParsingCallback([](StringRef name, ModulePassManager &passes, auto) {
    if (name != passName)
      return false;
    passes.addPass(Raise(false));
    passes.addPass(Link(ThinOrFullLTOPhase::None));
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

const char *skewerCommandLineOption(size_t index) { return index < options.size() ? options[index].c_str() : nullptr; }

void skewerComplain(LLVMModuleRef module, bool isError, const char *text, size_t length) {
  StringRef message(text, length);
  unwrap(module)->getContext().diagnose(DiagnosticInfoGeneric(message, isError ? DS_Error : DS_Warning));
}
}
