//! Reads the ops that compute values.

use skewer_dataflow as flow;
use skewer_framework::{Attr, FastMath, Folded, Op, TypeKind, Value};
use skewer_ssa::{self as ssa, IntOp, IntPredicate};
use skewer_upstream::{affine, math, memref, vector};
use smallvec::{SmallVec, smallvec};

use super::classify::{Access, Class};
use super::{Arithmetic, Kind, Names, PartOp, Purpose, Reader};

/// The predicates in the order in which `arith` and `llvm` number them.
const PREDICATES: [IntPredicate; 10] = {
    use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge]
};

/// The dialects of upstream's that Skewer lowers. Any other op that gets here is a plugin's.
const UPSTREAM_DIALECTS: [&str; 19] = [
    "affine",
    "arith",
    "async",
    "bufferization",
    "builtin",
    "cf",
    "func",
    "index",
    "linalg",
    "llvm",
    "memref",
    "ml_program",
    "omp",
    "quant",
    "scf",
    "sparse_tensor",
    "tensor",
    "tosa",
    "vector",
];

/// Whether `op` is a plugin's, which is taken at its word.
pub(crate) fn is_foreign(op: Op<'_>) -> bool {
    !UPSTREAM_DIALECTS.contains(&op.dialect())
}

/// The predicate of an op of the class `Compare`.
pub(super) fn predicate_of(op: Op<'_>) -> Option<IntPredicate> {
    match op.attr("predicate")?.as_unsigned() {
        Some(number) => PREDICATES.get(number as usize).copied(),
        None => Some(op.cast::<ssa::Icmp>()?.predicate),
    }
}

/// The number that `attr` gives to the integer `value`. `llvm` writes an `i64` as an `index` at times.
fn number_for<'ir>(attr: Attr<'ir>, value: Value<'ir>) -> Option<i64> {
    attr.as_int().filter(|_| attr.ty() == value.ty() || attr.ty().bits() == value.ty().bits())
}

/// Upstream's folders do not round these as the compiled code does, and stop at a NaN that the format lacks.
fn has_small_floats(op: Op<'_>) -> bool {
    op.operands().chain(op.results()).any(|value| matches!(value.ty().element().kind(), TypeKind::OtherFloat(..32)))
}

/// Whether to ask the folder of an op of the class `Other`: a plugin's always, and of upstream's only these.
fn has_trusted_folder(op: Op<'_>) -> bool {
    // The folder can mistake which dimension a view has dropped.
    let drops_dimensions =
        |view: memref::Subview<'_>| view.out.ty().shape().map(|it| it.len()) != Some(view.static_sizes.len());
    match op.name() {
        "memref.dim" => !op.operand(0).producer().is_some_and(drops_dimensions),
        "memref.rank" | "index.cmp" => true,
        _ => is_foreign(op),
    }
}

impl<'ir> Reader<'ir> {
    /// Reads an op that has neither regions nor successors.
    pub(super) fn read_operation(&mut self, op: Op<'ir>, class: Class) {
        if class == Class::Plain || op.result_count() == 0 {
            return self.note_guarded_operands(op);
        }
        let width = self.width(op.result(0));
        let inputs = self.operands(op);
        let is_integer = width > 0;
        let (kind, width, inputs) = match class {
            Class::Literal => (self.literal(op.attr("value"), op.result(0), width), width, inputs),
            Class::Binary(kind) if is_integer => return self.read_binary(op, kind, width, &inputs),
            Class::Compare if is_integer => return self.read_compare(op, &inputs),
            Class::Select if self.width(op.operand(0)) == 1 => match self.either_way(op) {
                Some(value) => return self.define_same(op, value, width),
                None => (Kind::Select, width, inputs),
            },
            Class::Resize { signed } if is_integer && self.width(op.operand(0)) > 0 => {
                (Kind::Resize { from: self.width(op.operand(0)), signed }, width, inputs)
            }
            Class::Affine(kind) => {
                (op.cast::<affine::Evaluate>().map_or(Kind::Opaque, |it| Kind::Affine(kind, it.map)), width, inputs)
            }
            _ if self.purpose == Purpose::Ranges => (Kind::Opaque, width, Names::new()),
            Class::Part(access) => match self.part(op, access, &inputs) {
                Some((part, inputs)) => (Kind::Part(Box::new(part)), width, inputs),
                None if op.dialect() == "ssa" => (Kind::Fold, width, inputs),
                None => (Kind::Opaque, width, Names::new()),
            },
            _ if has_small_floats(op) && op.dialect() != "ssa" && class != Class::Other => {
                (Kind::Opaque, width, Names::new())
            }
            Class::Libm if !self.runs_as_it_folds(op) => (Kind::Opaque, width, Names::new()),
            Class::Unfoldable => (Kind::Opaque, width, Names::new()),
            Class::Other if !has_trusted_folder(op) => {
                self.note_guarded_operands(op);
                (Kind::Opaque, width, Names::new())
            }
            Class::Other => return self.read_foreign(op, width, &inputs),
            _ => (Kind::Fold, width, inputs),
        };
        self.define_results(op, kind, width, &inputs);
    }

    /// Whether the compiled `op` calls the library that its folder calls. One that may be approximated need not.
    fn runs_as_it_folds(&self, op: Op<'ir>) -> bool {
        let Purpose::Constants { libm, fast_math } = self.purpose else { return false };
        libm && !op.cast::<math::Unary>().is_some_and(|unary| fast_math || unary.fastmath.contains(FastMath::AFN))
    }

    pub(super) fn note_guarded_operands(&mut self, op: Op<'ir>) {
        if !self.renamed.is_empty() {
            self.operands(op);
        }
    }

    pub(super) fn define_results(&mut self, op: Op<'ir>, kind: Kind<'ir>, width: u8, inputs: &[flow::Value]) {
        let at = self.add(kind, Some(op), width, inputs, op.result_count(), &[]);
        for (result, name) in op.results().zip(self.program.graph.outputs(at)) {
            self.define(result, name);
        }
    }

    fn define_same(&mut self, op: Op<'ir>, value: Value<'ir>, width: u8) {
        self.define_results(op, Kind::Same(value), width, &[self.name(value)]);
    }

    fn literal(&self, attr: Option<Attr<'ir>>, value: Value<'ir>, width: u8) -> Kind<'ir> {
        match attr {
            Some(attr) if width > 0 => number_for(attr, value).map_or(Kind::Opaque, Kind::Int),
            Some(attr) => Kind::Literal(attr),
            None => Kind::Opaque,
        }
    }

    fn read_binary(&mut self, op: Op<'ir>, kind: Arithmetic, width: u8, inputs: &[flow::Value]) {
        use IntOp::{Add, And, Or, SMax, SMin, Sub, UMax, UMin, Xor};
        let (lhs, rhs) = (op.operand(0), op.operand(1));
        let same = match kind {
            Arithmetic::Machine(Sub | Xor) if lhs == rhs => return self.define_results(op, Kind::Int(0), width, &[]),
            Arithmetic::Machine(And | Or | SMin | SMax | UMin | UMax) if lhs == rhs => Some(lhs),
            Arithmetic::Machine(Add) => self.without(lhs, Sub, rhs).or_else(|| self.without(rhs, Sub, lhs)),
            Arithmetic::Machine(Sub) => self.without(lhs, Add, rhs).or_else(|| self.subtrahend(rhs, lhs)),
            Arithmetic::Machine(Xor) => self.without(lhs, Xor, rhs).or_else(|| self.without(rhs, Xor, lhs)),
            _ => None,
        };
        match same {
            Some(value) => self.define_same(op, value, width),
            None => self.define_results(op, Kind::Binary(kind), width, inputs),
        }
    }

    pub(super) fn operands_of(&mut self, value: Value<'ir>, kind: IntOp) -> Option<[Value<'ir>; 2]> {
        let op = value.defining_op()?;
        (self.class(op) == Class::Binary(Arithmetic::Machine(kind))).then(|| [op.operand(0), op.operand(1)])
    }

    /// The `x` for which `whole` is `x kind part`.
    fn without(&mut self, whole: Value<'ir>, kind: IntOp, part: Value<'ir>) -> Option<Value<'ir>> {
        let [lhs, rhs] = self.operands_of(whole, kind)?;
        (rhs == part).then_some(lhs).or((lhs == part && kind.is_commutative()).then_some(rhs))
    }

    /// The `x` for which `difference` is `minuend - x`.
    fn subtrahend(&mut self, difference: Value<'ir>, minuend: Value<'ir>) -> Option<Value<'ir>> {
        self.operands_of(difference, IntOp::Sub).filter(|&[lhs, _]| lhs == minuend).map(|[_, rhs]| rhs)
    }

    fn read_compare(&mut self, op: Op<'ir>, inputs: &[flow::Value]) {
        let width = self.width(op.operand(0));
        match predicate_of(op) {
            Some(predicate) if op.operand(0) == op.operand(1) => {
                self.define_results(op, Kind::Int(-i64::from(predicate.holds(0, 0))), 1, &[])
            }
            Some(predicate) if width > 0 => self.define_results(op, Kind::Compare(predicate), width, inputs),
            _ => self.define_results(op, Kind::Fold, 1, inputs),
        }
    }

    /// What a select gives whatever its condition is.
    fn either_way(&mut self, select: Op<'ir>) -> Option<Value<'ir>> {
        let arms = [select.operand(1), select.operand(2)];
        if arms[0] == arms[1] {
            return Some(arms[0]);
        }
        let test = select.operand(0).defining_op().filter(|&test| self.class(test) == Class::Compare)?;
        let compared = [test.operand(0), test.operand(1)];
        let compares_arms = self.width(arms[0]) > 0 && (compared == arms || compared == [arms[1], arms[0]]);
        match predicate_of(test).filter(|_| compares_arms)? {
            IntPredicate::Eq => Some(arms[1]),
            IntPredicate::Ne => Some(arms[0]),
            _ => None,
        }
    }

    /// A folder may look through the ops behind its operands, as that of `memref.dim` does. What it finds there is
    /// asked for now, so that the solver knows of the dependence.
    fn read_foreign(&mut self, op: Op<'ir>, width: u8, inputs: &[flow::Value]) {
        let literals: SmallVec<[Option<Attr<'ir>>; 4]> = op.operands().map(Value::constant).collect();
        let result = op.result(0);
        match op.fold(&literals).as_deref() {
            Some(&[Folded::Value(value)]) if value.ty() == result.ty() => self.define_same(op, value, width),
            Some(&[Folded::Constant(attr)]) => {
                self.define_results(op, self.literal(Some(attr), result, width), width, &[])
            }
            _ => self.define_results(op, Kind::Fold, width, inputs),
        }
    }

    /// `None` for an access to more than one lane, or to a vector of unknown length.
    fn part(&mut self, op: Op<'ir>, access: Access, inputs: &Names) -> Option<(PartOp, Names)> {
        if op.operands().chain(op.results()).any(|value| value.ty().is_scalable()) {
            return None;
        }
        let path = || Some(op.attr("position")?.as_ints()?.into());
        let part = match access {
            Access::VectorExtract => {
                let extract = op.cast::<vector::Extract>().filter(|it| it.out.ty().shape().is_none())?;
                let whole = smallvec![inputs[0]];
                return Some((PartOp::ExtractLane, self.with_place(whole, &extract.static_position, &inputs[1..])?));
            }
            Access::VectorInsert => {
                let insert = op.cast::<vector::Insert>().filter(|it| it.value.ty().shape().is_none())?;
                let both = smallvec![inputs[1], inputs[0]];
                return Some((PartOp::InsertLane, self.with_place(both, &insert.static_position, &inputs[2..])?));
            }
            Access::InsertLane { whole } => {
                return Some((PartOp::InsertLane, smallvec![inputs[whole], inputs[1 - whole], inputs[2]]));
            }
            Access::ExtractLane => PartOp::ExtractLane,
            Access::FromLanes => PartOp::FromLanes,
            Access::Shuffle(name) => {
                PartOp::Shuffle { left: op.operand(0).ty().lanes()?.into(), picks: op.attr(name)?.as_ints()?.into() }
            }
            Access::ExtractValue => PartOp::ExtractField(path()?),
            Access::InsertValue => PartOp::InsertField(path()?),
            Access::Field(index) => PartOp::ExtractField([index].into()),
            Access::FromFields => PartOp::FromFields,
        };
        Some((part, inputs.clone()))
    }

    fn with_place(&mut self, mut inputs: Names, fixed: &[i64], computed: &[flow::Value]) -> Option<Names> {
        let mut computed = computed.iter();
        for &coordinate in fixed {
            let is_computed = coordinate == i64::MIN;
            inputs.push(if is_computed { *computed.next()? } else { self.helper(Kind::Int(coordinate), 64, &[]) });
        }
        Some(inputs)
    }
}
