// Forwards between LLVM's pass manager and diagnostics, which have no C API, and src/.

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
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

// Leaves the lines of `module` to the functions that have them, so that linking it adds no unit to the host's.
void skewerDropUnits(LLVMModuleRef module) {
  for (const char *name : {"llvm.dbg.cu", "llvm.module.flags"})
    if (NamedMDNode *node = unwrap(module)->getNamedMetadata(name))
      node->eraseFromParent();
}

// Moves the lines of a function into the file of `call`, or drops them if that is null or has none.
void skewerMoveLines(LLVMValueRef functionRef, LLVMValueRef call) {
  Function *function = unwrap<Function>(functionRef);
  DILocation *place = call ? unwrap<Instruction>(call)->getDebugLoc().get() : nullptr;
  if (!place || !function->getSubprogram()) {
    stripDebugInfo(*function);
    return;
  }
  DIBuilder builder(*function->getParent(), false, place->getScope()->getSubprogram()->getUnit());
  auto flags = DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized | DISubprogram::SPFlagLocalToUnit;
  DISubroutineType *type = builder.createSubroutineType(builder.getOrCreateTypeArray({}));
  DISubprogram *scope = builder.createFunction(place->getFile(), function->getName(), {}, place->getFile(),
                                               place->getLine(), type, place->getLine(), DINode::FlagZero, flags);
  builder.finalizeSubprogram(scope);
  function->setSubprogram(scope);
  for (Instruction &instruction : instructions(function)) {
    DebugLoc old = instruction.getDebugLoc();
    instruction.setDebugLoc(DILocation::get(scope->getContext(), old ? old.getLine() : 0, old ? old.getCol() : 0, scope));
    updateLoopMetadataDebugLocations(instruction, [](Metadata *part) { return isa<DILocation>(part) ? nullptr : part; });
  }
}

const char *skewerCommandLineOption(size_t index) { return index < options.size() ? options[index].c_str() : nullptr; }

void skewerComplain(LLVMModuleRef module, bool isError, const char *text, size_t length) {
  StringRef message(text, length);
  unwrap(module)->getContext().diagnose(DiagnosticInfoGeneric(message, isError ? DS_Error : DS_Warning));
}
}
