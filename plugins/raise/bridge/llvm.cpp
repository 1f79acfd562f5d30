// Forwards the few calls that LLVM's C API lacks. src/ir declares them.

#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

extern "C" {

LLVMValueRef skewerCloneFunction(LLVMValueRef function) {
  ValueToValueMapTy copies;
  return wrap(CloneFunction(unwrap<Function>(function), copies));
}

void skewerTakeBody(LLVMValueRef toRef, LLVMValueRef fromRef) {
  Function *to = unwrap<Function>(toRef), *from = unwrap<Function>(fromRef);
  to->dropAllReferences();
  to->splice(to->begin(), from);
  for (auto [own, other] : zip(to->args(), from->args()))
    other.replaceAllUsesWith(&own);
  to->copyMetadata(from, 0);
  if (from->hasPersonalityFn())
    to->setPersonalityFn(from->getPersonalityFn());
}

bool skewerCanInline(LLVMValueRef functionRef) {
  Function *function = unwrap<Function>(functionRef);
  return !function->isDeclaration() && !function->isInterposable() && isInlineViable(*function).isSuccess();
}

bool skewerHasHiddenParts(LLVMValueRef functionRef) {
  Function *function = unwrap<Function>(functionRef);
  return function->hasPrefixData() || function->hasPrologueData() ||
         any_of(*function, [](BasicBlock &block) { return block.hasAddressTaken(); });
}

bool skewerInline(LLVMValueRef call) {
  InlineFunctionInfo info;
  return InlineFunction(*unwrap<CallBase>(call), info).isSuccess();
}

bool skewerIsSpeculatable(LLVMValueRef instruction) {
  return isSafeToSpeculativelyExecute(unwrap<Instruction>(instruction));
}

bool skewerIsPure(LLVMValueRef instructionRef) {
  Instruction *instruction = unwrap<Instruction>(instructionRef);
  return !instruction->mayReadOrWriteMemory() && !instruction->mayThrow() && instruction->willReturn();
}

bool skewerIsNoBuiltin(LLVMValueRef call) { return unwrap<CallBase>(call)->isNoBuiltin(); }
}
