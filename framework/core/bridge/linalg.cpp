// The attribute of `linalg` that MLIR's C API cannot make. Its header is slow to compile, so it stands alone.
#include "common.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;

// Gives null if the dialect is not loaded.
extern "C" MlirAttribute skewerIteratorTypeAttr(MlirContext context, bool isReduction) {
  auto kind = isReduction ? utils::IteratorType::reduction : utils::IteratorType::parallel;
  return wrap(unwrap(context)->getLoadedDialect("linalg") ? linalg::IteratorTypeAttr::get(unwrap(context), kind) : Attribute());
}
