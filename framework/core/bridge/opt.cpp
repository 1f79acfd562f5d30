// Upstream's `mlir-opt` driver, with a stop between reading the input and parsing it.
#include "common.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;

// Gives the checked contents of the input file, followed by a zero; null after it has reported an error.
using ReadInput = MlirStringRef (*)(MlirStringRef path, void *data);

extern "C" bool skewerOptMain(int argc, char **argv, MlirStringRef overview, MlirDialectRegistry raw, ReadInput read, void *data) {
  DialectRegistry &registry = *unwrap(raw);
  auto [input, output] = registerAndParseCLIOptions(argc, argv, unwrap(overview), registry);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return succeeded(MlirOptMain(argc, argv, input, output, registry));

  llvm::InitLLVM signalHandlers(argc, argv);
  MlirStringRef source = read(wrap(StringRef(input)), data);
  if (!source.data)
    return false;
  bool reported = false;
  // A file is replaced only by a whole result.
  llvm::Error problem = llvm::writeToOutput(output, [&, name = input == "-" ? "<stdin>" : input](raw_ostream &stream) -> llvm::Error {
    reported = failed(MlirOptMain(stream, llvm::MemoryBuffer::getMemBuffer(unwrap(source), name), registry, config));
    return reported ? llvm::createStringError("reported") : llvm::Error::success();
  });
  if (!problem)
    return true;
  std::string message = llvm::toString(std::move(problem));
  if (!reported)
    llvm::errs() << "error: cannot write " << message << "\n";
  return false;
}
