// A table in each context, through which plugins offer each other interfaces and passes.
#include "common.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectInterface.h"
#include "mlir/IR/DialectRegistry.h"

using namespace mlir;
using namespace skewer;

namespace {
// The twin of `shared::Offer`. Plugins read each other's, so a change to it or to `Table` needs a new `TableVersion`.
struct Offer {
  MlirStringRef key, text;
  const void *definition, *function;
};
constexpr StringLiteral TableVersion = "offers.1";

TypeID tableId() {
  static TypeID id = idOf("interface", TableVersion);
  return id;
}

struct Table : DialectInterface {
  llvm::StringMap<std::vector<Offer>> offers;
  explicit Table(Dialect *dialect) : DialectInterface(dialect, tableId()) {}
};

Table *tableIn(Dialect *builtin) { return static_cast<Table *>(builtin->getRegisteredInterface(tableId())); }

struct Offering : DialectExtension<Offering, BuiltinDialect> {
  std::vector<Offer> offers;
  explicit Offering(Slice<Offer> given) : offers(given.begin(), given.end()) {}
  void apply(MLIRContext *, BuiltinDialect *builtin) const final {
    if (!tableIn(builtin))
      builtin->addInterface(std::make_unique<Table>(builtin));
    for (const Offer &offer : offers) {
      auto &known = tableIn(builtin)->offers[unwrap(offer.key)];
      // A registry may be added to a context more than once.
      if (llvm::none_of(known, [&](const Offer &other) { return other.definition == offer.definition && unwrap(other.text) == unwrap(offer.text); }))
        known.push_back(offer);
    }
  }
};
} // namespace

extern "C" {

MlirStringRef skewerIntern(MlirStringRef text) { return wrap(intern(unwrap(text))); }

// All that the offers point at must live as long as the process.
void skewerOffer(MlirDialectRegistry registry, MlirStringRef plugin, Slice<Offer> offers) {
  unwrap(registry)->addExtension(idOf("offers", unwrap(plugin)), std::make_unique<Offering>(offers));
}

Slice<Offer> skewerOffers(MlirContext context, MlirStringRef key) {
  if (Table *table = tableIn(unwrap(context)->getLoadedDialect("builtin")))
    if (auto found = table->offers.find(unwrap(key)); found != table->offers.end())
      return {found->second.data(), found->second.size()};
  return {nullptr, 0};
}

MlirStringRef skewerTypeName(MlirType type) { return wrap(unwrap(type).getAbstractType().getName()); }
}
