// The steps of MLIR's op parser and printer, for `dialect/syntax` to call. A step that parses says whether it did.
#include "dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/FunctionImplementation.h"

using namespace mlir;
using namespace skewer;

namespace {
// One op being parsed. Rust names operands and regions by the order in which they were read.
struct Parsing {
  OpAsmParser &parser;
  OperationState &state;
  SmallVector<OpAsmParser::UnresolvedOperand> operands = {};
  SmallVector<OpAsmParser::Argument> arguments = {};
  SmallVector<std::unique_ptr<Region>> regions = {};
};
} // namespace

FROM_RUST bool skewerRustParse(const void *definition, Parsing *parsing, MlirLocation location);

ParseResult skewer::parseOp(const OpTable &table, OpAsmParser &parser, OperationState &state) {
  Parsing parsing{parser, state};
  bool parsed = skewerRustParse(table.definition, &parsing, wrap(state.location));
  // After an error MLIR cleans up the regions that it finds in the state.
  for (auto &region : parsing.regions)
    if (region)
      state.addRegion(std::move(region));
  return success(parsed);
}

extern "C" {

// The first byte of the next token, and whether only blanks stand before it on its line.
uint8_t skewerParsePeek(Parsing *parsing, bool *startsLine) {
  const char *next = parsing->parser.getCurrentLocation().getPointer(), *before = next - 1;
  while (*before == ' ' || *before == '\t')
    --before;
  *startsLine = *before == '\n' || *before == '\r';
  return *next;
}

void skewerParseError(Parsing *parsing, MlirStringRef message) {
  parsing->parser.emitError(parsing->parser.getCurrentLocation(), unwrap(message));
}

AsmParser *skewerParserOf(Parsing *parsing) { return &parsing->parser; }

AsmPrinter *skewerPrinterOf(OpAsmPrinter *printer) { return printer; }

// Takes a keyword or a punctuation mark if it comes next.
bool skewerReadLiteral(AsmParser *parser, MlirStringRef literal) {
  static const std::pair<StringRef, ParseResult (AsmParser::*)()> marks[] = {
      {",", &AsmParser::parseOptionalComma},   {":", &AsmParser::parseOptionalColon},    {"=", &AsmParser::parseOptionalEqual},
      {"(", &AsmParser::parseOptionalLParen},  {")", &AsmParser::parseOptionalRParen},   {"[", &AsmParser::parseOptionalLSquare},
      {"]", &AsmParser::parseOptionalRSquare}, {"<", &AsmParser::parseOptionalLess},     {">", &AsmParser::parseOptionalGreater},
      {"->", &AsmParser::parseOptionalArrow},  {"+", &AsmParser::parseOptionalPlus},     {"-", &AsmParser::parseOptionalMinus},
      {"*", &AsmParser::parseOptionalStar},    {"?", &AsmParser::parseOptionalQuestion}, {"|", &AsmParser::parseOptionalVerticalBar},
      {"{", &AsmParser::parseOptionalLBrace},  {"}", &AsmParser::parseOptionalRBrace},   {"...", &AsmParser::parseOptionalEllipsis}};
  for (auto [mark, parse] : marks)
    if (mark == unwrap(literal))
      return succeeded((parser->*parse)());
  return succeeded(parser->parseOptionalKeyword(unwrap(literal)));
}

bool skewerParseLiteral(Parsing *parsing, MlirStringRef literal) { return skewerReadLiteral(&parsing->parser, literal); }

// The steps of hand-written syntax. Those that read give null or false after an error.
void skewerReadError(AsmParser *parser, MlirStringRef message) { parser->emitError(parser->getCurrentLocation(), unwrap(message)); }

bool skewerReadInteger(AsmParser *parser, int64_t *number) { return succeeded(parser->parseInteger(*number)); }

MlirAttribute skewerReadName(AsmParser *parser) {
  std::string name;
  return wrap(failed(parser->parseKeywordOrString(&name)) ? Attribute() : parser->getBuilder().getStringAttr(name));
}

MlirType skewerReadType(AsmParser *parser) {
  Type type;
  return wrap(failed(parser->parseType(type)) ? Type() : type);
}

MlirAttribute skewerReadAttribute(AsmParser *parser) {
  Attribute value;
  return wrap(failed(parser->parseAttribute(value)) ? Attribute() : value);
}

void skewerWriteText(AsmPrinter *printer, MlirStringRef text) { printer->getStream() << unwrap(text); }

void skewerWriteName(AsmPrinter *printer, MlirStringRef name) { printer->printKeywordOrString(unwrap(name)); }

void skewerWriteType(AsmPrinter *printer, MlirType type) { printer->printType(unwrap(type)); }

void skewerWriteAttribute(AsmPrinter *printer, MlirAttribute value) { printer->printAttribute(unwrap(value)); }

bool skewerParseOperand(Parsing *parsing) { return succeeded(parsing->parser.parseOperand(parsing->operands.emplace_back())); }

MlirValue skewerParseResolve(Parsing *parsing, size_t operand, MlirType type) {
  SmallVector<Value, 1> resolved;
  return wrap(failed(parsing->parser.resolveOperand(parsing->operands[operand], unwrap(type), resolved)) ? Value() : resolved[0]);
}

// These two leave null, and succeed, if nothing of the kind comes next.
bool skewerParseType(Parsing *parsing, MlirType *result) {
  Type type;
  OptionalParseResult parsed = parsing->parser.parseOptionalType(type);
  *result = wrap(type);
  return !parsed.has_value() || succeeded(*parsed);
}

bool skewerParseAttribute(Parsing *parsing, MlirType type, bool required, MlirAttribute *result) {
  Attribute value;
  OpAsmParser &parser = parsing->parser;
  OptionalParseResult parsed = required ? parser.parseAttribute(value, unwrap(type)) : parser.parseOptionalAttribute(value, unwrap(type));
  *result = wrap(value);
  return !parsed.has_value() || succeeded(*parsed);
}

MlirAttribute skewerParseSymbolName(Parsing *parsing) {
  StringAttr name;
  return wrap(failed(parsing->parser.parseSymbolName(name)) ? Attribute() : name);
}

bool skewerParseDictionary(Parsing *parsing, bool keyword) {
  NamedAttrList &attributes = parsing->state.attributes;
  return succeeded(keyword ? parsing->parser.parseOptionalAttrDictWithKeyword(attributes) : parsing->parser.parseOptionalAttrDict(attributes));
}

MlirBlock skewerParseBlock(Parsing *parsing) {
  Block *block;
  return wrap(failed(parsing->parser.parseSuccessor(block)) ? nullptr : block);
}

// Parses `(%name: type, ...)`, the arguments of the next region.
bool skewerParseArguments(Parsing *parsing) {
  return succeeded(parsing->parser.parseArgumentList(parsing->arguments, AsmParser::Delimiter::Paren, /*allowType=*/true));
}

// Gives the function type. Where arguments have names, they are those of the next region.
MlirType skewerParseSignature(Parsing *parsing) {
  bool variadic;
  SmallVector<Type> results;
  SmallVector<DictionaryAttr> resultAttributes;
  auto &arguments = parsing->arguments;
  if (function_interface_impl::parseFunctionSignatureWithArguments(parsing->parser, false, arguments, variadic, results, resultAttributes))
    return {nullptr};
  Builder &builder = parsing->parser.getBuilder();
  call_interface_impl::addArgAndResultAttrs(builder, parsing->state, arguments, resultAttributes, builder.getStringAttr("arg_attrs"),
                                            builder.getStringAttr("res_attrs"));
  return wrap(builder.getFunctionType(llvm::map_to_vector(arguments, [](auto &argument) { return argument.type; }), results));
}

// Without `written`, it only adds an empty region.
bool skewerParseRegion(Parsing *parsing, bool written) {
  Region &region = *parsing->regions.emplace_back(std::make_unique<Region>());
  return !written || succeeded(parsing->parser.parseRegion(region, std::exchange(parsing->arguments, {})));
}

void skewerParseFinish(Parsing *parsing, const NewOp *parts, Slice<size_t> regions) {
  parts->addTo(parsing->state);
  for (size_t index : regions)
    parsing->state.addRegion(std::move(parsing->regions[index]));
}

void skewerPrintText(OpAsmPrinter *printer, MlirStringRef text) { printer->getStream() << unwrap(text); }

void skewerPrintGeneric(OpAsmPrinter *printer, MlirOperation op) { printer->printGenericOp(unwrap(op)); }

void skewerPrintOperand(OpAsmPrinter *printer, MlirValue value) { printer->printOperand(unwrap(value)); }

void skewerPrintType(OpAsmPrinter *printer, MlirType type) { printer->printType(unwrap(type)); }

void skewerPrintAttribute(OpAsmPrinter *printer, MlirAttribute value, bool typed) {
  typed ? printer->printAttribute(unwrap(value)) : printer->printAttributeWithoutType(unwrap(value));
}

void skewerPrintSymbolName(OpAsmPrinter *printer, MlirStringRef name) { printer->printSymbolName(unwrap(name)); }

void skewerPrintDictionary(OpAsmPrinter *printer, MlirOperation op, Slice<MlirStringRef> omitted, bool keyword) {
  auto names = llvm::map_to_vector(omitted, [](MlirStringRef name) { return unwrap(name); });
  ArrayRef<NamedAttribute> attributes = unwrap(op)->getAttrs();
  keyword ? printer->printOptionalAttrDictWithKeyword(attributes, names) : printer->printOptionalAttrDict(attributes, names);
}

void skewerPrintBlock(OpAsmPrinter *printer, MlirBlock block) { printer->printSuccessor(unwrap(block)); }

void skewerPrintArgument(OpAsmPrinter *printer, MlirValue argument) { printer->printRegionArgument(cast<BlockArgument>(unwrap(argument))); }

void skewerPrintSignature(OpAsmPrinter *printer, MlirOperation raw, MlirType type, MlirRegion body) {
  Operation *op = unwrap(raw);
  auto signature = cast<FunctionType>(unwrap(type));
  call_interface_impl::printFunctionSignature(*printer, signature.getInputs(), op->getAttrOfType<ArrayAttr>("arg_attrs"), false,
                                              signature.getResults(), op->getAttrOfType<ArrayAttr>("res_attrs"), unwrap(body), false);
}

// An empty block needs its label, unless its arguments have shown that it is there.
void skewerPrintRegion(OpAsmPrinter *printer, MlirRegion raw, bool withArguments) {
  Region &region = *unwrap(raw);
  printer->printRegion(region, withArguments, true, !region.empty() && region.getNumArguments() == 0);
}
}
