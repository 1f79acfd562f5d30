// Presents Rust passes and pipelines to MLIR's pass registry.
#include "common.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace skewer;

namespace {
// The twins of the tables in `pass.rs`.
struct OptionTable {
  MlirStringRef name, help, fallback;
};
struct PassTable {
  MlirStringRef name, summary;
  Slice<OptionTable> options;
  Slice<MlirStringRef> uses;
  const void *definition;
};
} // namespace

FROM_RUST bool skewerRustRunPass(const void *definition, MlirOperation op, Slice<MlirStringRef> options);
FROM_RUST bool skewerRustExpandPipeline(const void *definition, Slice<MlirStringRef> options, MlirStringCallback write, void *text);

namespace {
using StringOption = detail::PassOptions::Option<std::string>;

// The options of a table, declared in `Owner` as `Option`s.
template <typename Option> struct Options {
  std::vector<std::unique_ptr<Option>> declared;
  template <typename Owner> Options(Owner &owner, const PassTable &table) {
    for (const OptionTable &option : table.options)
      declared.push_back(std::make_unique<Option>(owner, unwrap(option.name), llvm::cl::desc(unwrap(option.help)),
                                                  llvm::cl::init(unwrap(option.fallback).str()), llvm::cl::ValueOptional));
  }
  SmallVector<MlirStringRef> values() {
    return llvm::map_to_vector(declared, [](auto &option) { return wrap(StringRef(option->getValue())); });
  }
};

struct RustPass : Pass {
  const PassTable &table;
  Options<Option<std::string>> options;

  explicit RustPass(const PassTable &table) : Pass(idOf("pass", unwrap(table.name))), table(table), options(*this, table) {}
  StringRef getName() const final { return unwrap(table.name); }
  StringRef getArgument() const final { return unwrap(table.name); }
  StringRef getDescription() const final { return unwrap(table.summary); }
  bool canScheduleOn(RegisteredOperationName) const final { return true; }
  std::unique_ptr<Pass> clonePass() const final { return std::make_unique<RustPass>(table); }

  // Dialects are named, not linked, so they load here, before any pass of the pipeline runs.
  LogicalResult initialize(MLIRContext *context) final {
    for (MlirStringRef name : table.uses)
      if (!context->getOrLoadDialect(unwrap(name)))
        return emitError(UnknownLoc::get(context)) << "pass '" << getName() << "' needs the dialect '" << unwrap(name) << "': load its plugin";
    return success();
  }
  void runOnOperation() final {
    auto values = options.values();
    if (!skewerRustRunPass(table.definition, wrap(getOperation()), {values.data(), values.size()}))
      signalPassFailure();
  }
};
} // namespace

extern "C" {

bool skewerIsPassRegistered(MlirStringRef name) { return PassInfo::lookup(unwrap(name)) || PassPipelineInfo::lookup(unwrap(name)); }

// Both tables must live as long as the process.
void skewerRegisterPass(const PassTable *table) {
  registerPass([=] { return std::make_unique<RustPass>(*table); });
}

void skewerRegisterPipeline(const PassTable *table) {
  auto build = [=](OpPassManager &manager, StringRef given, function_ref<LogicalResult(const Twine &)> report) {
    detail::PassOptions parsed;
    Options<StringOption> options(parsed, *table);
    std::string text, problem;
    llvm::raw_string_ostream problems(problem);
    if (failed(parsed.parseFromString(given, problems)))
      return report(problem);
    auto values = options.values();
    auto append = [](MlirStringRef part, void *text) { static_cast<std::string *>(text)->append(part.data, part.length); };
    if (!skewerRustExpandPipeline(table->definition, {values.data(), values.size()}, append, &text))
      return report(text);
    static thread_local unsigned depth;
    llvm::SaveAndRestore deeper(depth, depth + 1);
    if (depth > 32)
      return report("the pipeline '" + unwrap(table->name) + "' contains itself");
    return failed(parsePassPipeline(text, manager, problems)) ? report(problem) : success();
  };
  auto describe = [=](function_ref<void(const detail::PassOptions &)> show) {
    detail::PassOptions parsed;
    Options<StringOption> options(parsed, *table);
    show(parsed);
  };
  registerPassPipeline(unwrap(table->name), unwrap(table->summary), build, describe);
}

bool skewerRunPipeline(MlirOperation raw, MlirStringRef pipeline, bool verify) {
  Operation *op = unwrap(raw);
  PassManager manager(op->getName(), PassManager::Nesting::Implicit);
  manager.enableVerifier(verify);
  std::string problem;
  llvm::raw_string_ostream problems(problem);
  if (failed(parsePassPipeline(unwrap(pipeline), manager, problems))) {
    emitError(op->getLoc()) << StringRef(problem).rtrim();
    return false;
  }
  // Other threads may be running passes on the ops beside this one, so no dialect can load now.
  MLIRContext *context = op->getContext();
  if (op->getParentOp() && context->isMultithreadingEnabled()) {
    DialectRegistry needed;
    manager.getDependentDialects(needed);
    for (StringRef name : needed.getDialectNames())
      if (!context->getLoadedDialect(name)) {
        emitError(op->getLoc()) << "a nested pass cannot load the dialect '" << name << "': name it in `uses`";
        return false;
      }
  }
  return succeeded(manager.run(op));
}
}
