// Forwards the few calls that LLVM's C API lacks. src/ir declares them.

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

extern "C" {

LLVMValueRef skewerCloneFunction(LLVMValueRef functionRef) {
  Function *function = unwrap<Function>(functionRef);
  // The copy shares the debug information, because static variables and local types name it as their scope.
  DISubprogram *subprogram = function->getSubprogram();
  function->setSubprogram(nullptr);
  ValueToValueMapTy copies;
  Function *copy = CloneFunction(function, copies);
  function->setSubprogram(subprogram);
  copy->setSubprogram(subprogram);
  return wrap(copy);
}

void skewerTakeBody(LLVMValueRef toRef, LLVMValueRef fromRef) {
  Function *to = unwrap<Function>(toRef), *from = unwrap<Function>(fromRef);
  to->dropAllReferences();
  to->splice(to->begin(), from);
  for (auto [own, other] : zip(to->args(), from->args()))
    other.replaceAllUsesWith(&own);
  to->copyMetadata(from, 0);
  to->setAttributes(from->getAttributes());
  if (from->hasPersonalityFn())
    to->setPersonalityFn(from->getPersonalityFn());
}

bool skewerCanInline(LLVMValueRef calleeRef, LLVMValueRef caller) {
  Function *callee = unwrap<Function>(calleeRef);
  return !callee->isDeclaration() && !callee->isInterposable() && isInlineViable(*callee).isSuccess() &&
         AttributeFuncs::areInlineCompatible(*unwrap<Function>(caller), *callee);
}

bool skewerHasHiddenParts(LLVMValueRef functionRef) {
  Function *function = unwrap<Function>(functionRef);
  return function->hasPrefixData() || function->hasPrologueData() ||
         any_of(*function, [](BasicBlock &block) { return block.hasAddressTaken(); });
}

bool skewerInline(LLVMValueRef callRef) {
  CallBase *call = unwrap<CallBase>(callRef);
  InlineFunctionInfo info;
  return !call->isNoInline() && InlineFunction(*call, info, /*MergeAttributes=*/true).isSuccess();
}

bool skewerIsSpeculatable(LLVMValueRef instruction) {
  return isSafeToSpeculativelyExecute(unwrap<Instruction>(instruction));
}

bool skewerMayOverwrite(LLVMValueRef storeRef, LLVMValueRef loadRef) {
  auto *store = unwrap<StoreInst>(storeRef);
  auto *load = unwrap<LoadInst>(loadRef);
  const Value *written = getUnderlyingObject(store->getPointerOperand());
  const Value *read = getUnderlyingObject(load->getPointerOperand());
  if (written != read && isIdentifiedObject(written) && isIdentifiedObject(read))
    return false;
  TargetLibraryInfoImpl library(store->getModule()->getTargetTriple());
  TargetLibraryInfo functions(library);
  TypeBasedAAResult types(/*UsingTypeSanitizer=*/false);
  AAResults results(functions);
  results.addAAResult(types);
  return !results.isNoAlias(MemoryLocation::get(store), MemoryLocation::get(load));
}

bool skewerIsPure(LLVMValueRef instructionRef) {
  Instruction *instruction = unwrap<Instruction>(instructionRef);
  return !instruction->mayReadOrWriteMemory() && !instruction->mayThrow() && instruction->willReturn();
}

uint64_t skewerStackBytes(LLVMValueRef instruction) {
  auto *variable = dyn_cast<AllocaInst>(unwrap(instruction));
  std::optional<TypeSize> size = variable ? variable->getAllocationSize(variable->getDataLayout()) : std::nullopt;
  return size ? size->getKnownMinValue() : 0;
}

bool skewerIsNoBuiltin(LLVMValueRef call) { return unwrap<CallBase>(call)->isNoBuiltin(); }
}
