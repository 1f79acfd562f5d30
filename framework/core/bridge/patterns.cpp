// Presents Rust patterns to MLIR's greedy driver, and keeps each plugin's rules in the context for the others to find.
#include "common.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/DialectInterface.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/StringExtras.h"
#include <atomic>

using namespace mlir;
using namespace skewer;

namespace {
// Who runs a pattern: a driver of ours with the address of its root, or else the `canonicalize` pass with this serial.
struct Caller {
  const void *driver;
  uint64_t serial;
};

// The twin of `pattern::Rule`. Plugins read each other's, so a change to it needs a new `RulesVersion`.
struct Rule {
  enum Kind : uint32_t { Canonicalizer, Lowering, TypeLowering, LoweredDialect, Folder } kind;
  uint32_t benefit;
  // An empty root matches any op. `uses` names dialects, with commas between them.
  MlirStringRef name, root, uses;
  const void *definition;
  bool (*rewrite)(const void *definition, MlirOperation op, RewriterBase *rewriter, Caller caller);
  MlirType (*lower)(const void *definition, MlirType type);
};
constexpr StringLiteral RulesVersion = "rules.1";

void loadUses(const Rule &rule, MLIRContext *context) {
  for (StringRef name : llvm::split(unwrap(rule.uses), ','))
    if (!name.empty())
      context->getOrLoadDialect(name);
}

struct RustPattern : RewritePattern {
  using RewritePattern::MatchAnyOpTypeTag;
  Rule rule;
  Caller caller;

  template <typename Root>
  RustPattern(Root root, const Rule &rule, Caller caller, MLIRContext *context)
      : RewritePattern(root, rule.benefit, context), rule(rule), caller(caller) {
    setDebugName(unwrap(rule.name));
    setHasBoundedRewriteRecursion();
  }
  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const final {
    return success(rule.rewrite(rule.definition, wrap(op), &rewriter, caller));
  }
};

void addPattern(RewritePatternSet &patterns, const Rule &rule, Caller caller) {
  MLIRContext *context = patterns.getContext();
  if (rule.root.length == 0)
    patterns.add(std::make_unique<RustPattern>(RustPattern::MatchAnyOpTypeTag(), rule, caller, context));
  else if (RegisteredOperationName::lookup(unwrap(rule.root), context))
    patterns.add(std::make_unique<RustPattern>(unwrap(rule.root), rule, caller, context));
}

struct RulesInterface : DialectInterface {
  Slice<Rule> rules;
  RulesInterface(Dialect *dialect, Slice<Rule> rules) : DialectInterface(dialect, idOf("interface", RulesVersion)), rules(rules) {}
};

// A dialect with no ops. `canonicalize` asks every loaded dialect for patterns, and a plugin may have no other.
struct RulesDialect : Dialect {
  std::vector<Rule> rules;

  RulesDialect(StringRef name, MLIRContext *context, TypeID id, std::vector<Rule> given) : Dialect(name, context, id), rules(std::move(given)) {
    addInterface(std::make_unique<RulesInterface>(this, Slice<Rule>{rules.data(), rules.size()}));
  }
  void getCanonicalizationPatterns(RewritePatternSet &patterns) const final {
    static std::atomic<uint64_t> serial;
    Caller caller{nullptr, ++serial};
    for (const Rule &rule : rules)
      if (rule.kind == Rule::Canonicalizer)
        addPattern(patterns, rule, caller);
  }
};

// Runs `action` when a dialect loads, which is never while passes run on several threads.
struct OnLoad : DialectExtensionBase {
  std::function<void(MLIRContext *)> action;
  OnLoad(StringRef dialect, std::function<void(MLIRContext *)> action) : DialectExtensionBase(dialect), action(std::move(action)) {}
  void apply(MLIRContext *context, MutableArrayRef<Dialect *>) const final { action(context); }
  std::unique_ptr<DialectExtensionBase> clone() const final { return std::make_unique<OnLoad>(*this); }
};

// The twin of `pattern::bridge::Settings`.
struct Settings {
  bool fold, simplifyRegions;
};
} // namespace

extern "C" {

// The texts and definitions of the rules must live as long as the process.
void skewerRegisterRules(MlirDialectRegistry registry, MlirStringRef plugin, Slice<Rule> given) {
  StringRef name = intern("skewer_rules_" + unwrap(plugin));
  TypeID id = idOf("rules", name);
  std::vector<Rule> rules(given.begin(), given.end());
  unwrap(registry)->addExtension(id, std::make_unique<OnLoad>("builtin", [=](MLIRContext *context) {
    context->getOrLoadDialect(name, id, [&] { return std::make_unique<RulesDialect>(name, context, id, rules); });
  }));
  for (const Rule &rule : rules) {
    if (rule.uses.length == 0)
      continue;
    // `builtin` loads before the context is ready for other dialects; `arith` comes with nearly all of them.
    StringRef dialect = unwrap(rule.root).split('.').first;
    dialect = dialect.empty() || dialect == "builtin" ? "arith" : dialect;
    unwrap(registry)->addExtension(idOf("uses", (dialect + ":" + unwrap(rule.uses)).str()),
                                   std::make_unique<OnLoad>(dialect, [=](MLIRContext *context) { loadUses(rule, context); }));
  }
}

void skewerSharedRules(MlirContext context, void (*visit)(const Rule *, void *), void *data) {
  TypeID id = idOf("interface", RulesVersion);
  for (Dialect *dialect : unwrap(context)->getLoadedDialects())
    if (DialectInterface *found = dialect->getRegisteredInterface(id))
      for (const Rule &rule : static_cast<RulesInterface *>(found)->rules)
        visit(&rule, data);
}

bool skewerIsDialectLoaded(MlirContext context, MlirStringRef name) { return unwrap(context)->getLoadedDialect(unwrap(name)); }

// Says whether the IR settled.
bool skewerApplyGreedily(MlirOperation root, Slice<Rule> rules, const void *driver, Settings settings, bool *changed) {
  RewritePatternSet patterns(unwrap(root)->getContext());
  for (const Rule &rule : rules)
    addPattern(patterns, rule, {driver, reinterpret_cast<uint64_t>(root.ptr)});
  GreedyRewriteConfig config;
  config.setUseTopDownTraversal().setMaxIterations(1000).enableFolding(settings.fold).enableConstantCSE(settings.fold);
  config.setRegionSimplificationLevel(settings.simplifyRegions ? GreedySimplifyRegionLevel::Normal : GreedySimplifyRegionLevel::Disabled);
  return succeeded(applyPatternsGreedily(unwrap(root), std::move(patterns), config, changed));
}

// Ends `block` with an op that no verifier accepts: the one way for a pattern to fail the pass that runs it.
void skewerMarkFailed(MlirBlock block, MlirLocation location) {
  unwrap(block)->push_back(Operation::create(OperationState(unwrap(location), "builtin.abandoned_after_an_error")));
}

// `lower` gives null for a type that stays. Types nested in others are replaced too, but not those in a replacement.
AttrTypeReplacer *skewerRetyperCreate(MlirType (*lower)(const void *, MlirType), const void *data) {
  auto *replacer = new AttrTypeReplacer;
  replacer->addReplacement([=](Type type) -> AttrTypeReplacer::ReplaceFnResult<Type> {
    Type lowered = unwrap(lower(data, wrap(type)));
    return lowered ? std::optional(std::pair(lowered, WalkResult::skip())) : std::nullopt;
  });
  return replacer;
}

void skewerRetyperDestroy(AttrTypeReplacer *replacer) { delete replacer; }

MlirType skewerRetype(AttrTypeReplacer *replacer, MlirType type) { return wrap(replacer->replace(unwrap(type))); }

MlirAttribute skewerRetypeAttribute(AttrTypeReplacer *replacer, MlirAttribute value) { return wrap(replacer->replace(unwrap(value))); }
}
