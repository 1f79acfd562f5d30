// Forwards the calls for outlining a loop that LLVM's C API lacks. src/ir declares them.

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm-c/Core.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

constexpr StringLiteral latePrefix = "skewer.late.", ownPrefix = "skewer.own.";

extern "C" {

// Gives `to` a subprogram beside that of `from`, so that profilers and debuggers find its lines.
void skewerDescribeLike(LLVMValueRef toRef, LLVMValueRef fromRef, unsigned line) {
  Function *to = unwrap<Function>(toRef);
  DISubprogram *old = unwrap<Function>(fromRef)->getSubprogram();
  if (!old)
    return;
  DIBuilder builder(*to->getParent(), false, old->getUnit());
  auto flags = DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized | DISubprogram::SPFlagLocalToUnit;
  DISubroutineType *type = builder.createSubroutineType(builder.getOrCreateTypeArray({}));
  to->setSubprogram(builder.createFunction(old->getFile(), to->getName(), to->getName(), old->getFile(), line, type,
                                           line, DINode::FlagZero, flags));
  builder.finalizeSubprogram(to->getSubprogram());
}

// Replaces each of `blocks` by a copy in `to`. `pairs` has old and new values in turn.
void skewerCopyBlocks(LLVMValueRef toRef, LLVMBasicBlockRef *blocks, size_t count, LLVMValueRef *pairs, size_t length) {
  Function *to = unwrap<Function>(toRef);
  ValueToValueMapTy copies;
  for (size_t at = 0; at < length; at += 2)
    copies[unwrap(pairs[at])] = unwrap(pairs[at + 1]);
  for (size_t at = 0; at < count; at++) {
    BasicBlock *copy = CloneBasicBlock(unwrap(blocks[at]), copies, "", to);
    copies[unwrap(blocks[at])] = copy;
    blocks[at] = wrap(copy);
  }
  DenseMap<const MDNode *, MDNode *> cache;
  auto rehome = [&](DebugLoc place) {
    return DebugLoc::replaceInlinedAtSubprogram(place, *to->getSubprogram(), to->getContext(), cache);
  };
  for (size_t at = 0; at < count; at++)
    for (Instruction &instruction : *unwrap(blocks[at])) {
      instruction.dropDbgRecords();
      instruction.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
      RemapInstruction(&instruction, copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
      if (!to->getSubprogram())
        continue;
      if (instruction.getDebugLoc())
        instruction.setDebugLoc(rehome(instruction.getDebugLoc()));
      updateLoopMetadataDebugLocations(instruction, [&](Metadata *part) -> Metadata * {
        auto *place = dyn_cast_or_null<DILocation>(part);
        return place ? rehome(place).get() : part;
      });
    }
}

void skewerDropUnwinding(LLVMValueRef function) {
  for (BasicBlock &block : *unwrap<Function>(function))
    if (auto *invoke = dyn_cast<InvokeInst>(block.getTerminator()))
      changeToCall(invoke);
  EliminateUnreachableBlocks(*unwrap<Function>(function));
}

bool skewerInlineAnyway(LLVMValueRef call) {
  InlineFunctionInfo info;
  return InlineFunction(*unwrap<CallBase>(call), info, /*MergeAttributes=*/true).isSuccess();
}

void skewerRedirect(LLVMBasicBlockRef from, unsigned index, LLVMBasicBlockRef to) {
  Instruction *end = unwrap(from)->getTerminator();
  end->getSuccessor(index)->removePredecessor(unwrap(from), /*KeepOneInputPHIs=*/true);
  end->setSuccessor(index, unwrap(to));
}

LLVMValueRef skewerRarely(LLVMValueRef condition, LLVMValueRef before) {
  MDNode *weights = MDBuilder(unwrap(before)->getContext()).createUnlikelyBranchWeights();
  return wrap(SplitBlockAndInsertIfThen(unwrap(condition), unwrap<Instruction>(before), false, weights));
}

void skewerLeaveIf(LLVMValueRef condition, LLVMValueRef before, LLVMBasicBlockRef target, bool isRare) {
  MDNode *weights = isRare ? MDBuilder(unwrap(before)->getContext()).createUnlikelyBranchWeights() : nullptr;
  BasicBlock *then = unwrap(target);
  SplitBlockAndInsertIfThen(unwrap(condition), unwrap<Instruction>(before), false, weights, nullptr, nullptr, then);
}

void skewerCloseLoop(LLVMBasicBlockRef header) {
  DominatorTree dominators(*unwrap(header)->getParent());
  LoopInfo loops(dominators);
  formLCSSARecursively(*loops.getLoopFor(unwrap(header)), dominators, &loops, nullptr);
}

bool skewerTypesMayAlias(LLVMValueRef firstRef, LLVMValueRef secondRef) {
  auto *first = unwrap<Instruction>(firstRef), *second = unwrap<Instruction>(secondRef);
  static const TargetLibraryInfoImpl library{Triple()};
  TargetLibraryInfo functions(library);
  TypeBasedAAResult types(/*UsingTypeSanitizer=*/false);
  AAResults results(functions);
  results.addAAResult(types);
  Value *anywhere = PoisonValue::get(PointerType::getUnqual(first->getContext()));
  return !results.isNoAlias(MemoryLocation::getBeforeOrAfter(anywhere, first->getAAMetadata()),
                            MemoryLocation::getBeforeOrAfter(anywhere, second->getAAMetadata()));
}

uint64_t skewerReadableBytes(LLVMValueRef pointer) {
  auto *argument = dyn_cast<Argument>(unwrap(pointer));
  return argument ? argument->getDereferenceableBytes() : 0;
}

uint64_t skewerKnownAlignment(LLVMValueRef pointer) {
  auto *argument = dyn_cast<Argument>(unwrap(pointer));
  return (argument ? argument->getParamAlign().valueOrOne() : unwrap<AllocaInst>(pointer)->getAlign()).value();
}

bool skewerIsIdentified(LLVMValueRef pointer) { return isIdentifiedObject(unwrap(pointer)); }

bool skewerIsUncaptured(LLVMValueRef pointer) {
  return isIdentifiedFunctionLocal(unwrap(pointer)) && !PointerMayBeCaptured(unwrap(pointer), true);
}

bool skewerMayDeriveFrom(LLVMValueRef pointer, LLVMValueRef object) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(unwrap(pointer), objects, nullptr, 0);
  return is_contained(objects, unwrap(object));
}

bool skewerIsThreadDependent(LLVMValueRef value) {
  auto *constant = dyn_cast<Constant>(unwrap(value));
  return constant && constant->isThreadDependent();
}

// Whether it is a function that any conforming library has, or one whose calls copy memory behind the scenes.
bool skewerIsUnlikeOwnCode(LLVMValueRef functionRef) {
  static const TargetLibraryInfoImpl library{Triple()};
  Function *function = unwrap<Function>(functionRef);
  LibFunc known;
  return function->isVarArg() || TargetLibraryInfo(library).getLibFunc(function->getName(), known) ||
         any_of(function->args(), [](Argument &argument) { return argument.hasPassPointeeByValueCopyAttr(); });
}

// Stands for the address of a symbol until skewerResolveAddresses. With `isOwn`, for that of this very definition.
LLVMValueRef skewerLateAddress(LLVMValueRef symbolRef, bool isOwn) {
  auto *symbol = dyn_cast<GlobalValue>(unwrap(symbolRef));
  if (!symbol || !(isOwn || symbol->isDeclaration()))
    return symbolRef;
  std::string name = ((isOwn ? ownPrefix : latePrefix) + symbol->getName()).str();
  return wrap(symbol->getParent()->getOrInsertGlobal(name, Type::getInt8Ty(symbol->getContext())));
}

bool skewerResolveAddresses(LLVMModuleRef moduleRef) {
  Module *module = unwrap(moduleRef);
  bool hasChanged = false;
  for (GlobalVariable &standIn : make_early_inc_range(module->globals())) {
    StringRef name = standIn.getName();
    bool isOwn = name.consume_front(ownPrefix);
    if (!isOwn && !name.consume_front(latePrefix))
      continue;
    GlobalValue *symbol = module->getNamedValue(name);
    Constant *address = Constant::getNullValue(standIn.getType());
    if (symbol)
      symbol->removeDeadConstantUsers();
    if (symbol && isOwn && !symbol->isDeclarationForLinker())
      address = GlobalAlias::create(GlobalValue::PrivateLinkage, name + ".own", symbol);
    else if (symbol && !isOwn && !(symbol->isDeclaration() && symbol->use_empty()))
      address = symbol;
    standIn.replaceAllUsesWith(address);
    standIn.eraseFromParent();
    hasChanged = true;
  }
  return hasChanged;
}

bool skewerMayBeReplacedAtLoad(LLVMValueRef functionRef) {
  Function *function = unwrap<Function>(functionRef);
  return function->hasExternalLinkage() && !function->isDSOLocal();
}

char *skewerDemangle(const char *symbol, size_t length) {
  return LLVMCreateMessage(demangle({symbol, length}).c_str());
}

const char *skewerVariableName(LLVMValueRef value, size_t *length) {
  SmallVector<DbgVariableRecord *> records;
  findDbgUsers(unwrap(value), records);
  StringRef name = records.empty() ? "" : records.front()->getVariable()->getName();
  *length = name.size();
  return name.data();
}
}
