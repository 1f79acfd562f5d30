//! Reads an integer of a structured op's body as a sum of elements, looking through the ops that made its operands.

use skewer_framework::{AffineExpr, AffineTerm, Builder, Type, TypeKind, Value, match_op};
use skewer_upstream::arith::{self, CastOp, IntOp};
use skewer_upstream::linalg::Structured;

use crate::support::{is_tensor, terminator};

/// How many values are looked at for one sum.
const MOST_STEPS: u32 = 200;

pub type Subscripts<'ir> = Vec<AffineExpr<'ir>>;

/// An element of a tensor, or a scalar from outside the op.
#[derive(Clone)]
pub struct Term<'ir> {
    pub source: Value<'ir>,
    pub subscripts: Subscripts<'ir>,
    pub is_signed: bool,
    pub is_negated: bool,
}

/// A sum that has the low 32 bits of the value that it stands for.
#[derive(Clone)]
pub struct Sum<'ir> {
    pub terms: Vec<Term<'ir>>,
    pub constant: i64,
    /// If the sum is the whole value, read as signed: the least and the greatest that it can be.
    pub range: Option<(i128, i128)>,
}

/// The width of a signless integer of one to eight bytes.
pub fn width(ty: Type<'_>) -> Option<u32> {
    ty.bits().filter(|&bits| (8..=64).contains(&bits) && ty == ty.context().int(bits))
}

pub fn signed_range(bits: u32) -> (i128, i128) {
    (-1 << (bits - 1), (1 << (bits - 1)) - 1)
}

impl<'ir> Term<'ir> {
    pub fn bits(&self) -> u32 {
        width(self.source.ty().element()).expect("only such integers become terms")
    }

    pub fn moves_with(&self, place: usize) -> bool {
        self.subscripts.iter().any(|&subscript| mentions(subscript, place))
    }

    /// The term's `element`, as an `i32`.
    pub fn widen(&self, b: &mut Builder<'ir>, element: Value<'ir>) -> Value<'ir> {
        let kind = match self.bits() {
            32 => return element,
            33.. => CastOp::TruncI,
            _ if self.is_signed => CastOp::ExtSI,
            _ => CastOp::ExtUI,
        };
        arith::cast(b, kind, element, b.context().int(32))
    }
}

impl<'ir> Sum<'ir> {
    fn number(constant: i64) -> Self {
        Self { terms: Vec::new(), constant, range: Some((constant.into(), constant.into())) }
    }

    fn single(source: Value<'ir>, subscripts: Subscripts<'ir>) -> Option<Self> {
        let range = Some(signed_range(width(source.ty().element())?));
        Some(Self { terms: vec![Term { source, subscripts, is_signed: true, is_negated: false }], constant: 0, range })
    }

    pub fn is_zero(&self) -> bool {
        self.terms.is_empty() && self.constant == 0
    }

    /// The terms that are elements of tensors.
    pub fn elements(&self) -> impl Iterator<Item = &Term<'ir>> {
        self.terms.iter().filter(|term| is_tensor(term.source))
    }

    /// Computes the sum as an `i32`. `elements` gives the value of each of [`Self::elements`] in turn.
    pub fn build(&self, b: &mut Builder<'ir>, elements: &mut impl Iterator<Item = Value<'ir>>) -> Value<'ir> {
        let mut total = arith::int(b, b.context().int(32), (self.constant as i32).into());
        for term in &self.terms {
            let value = if is_tensor(term.source) { elements.next().expect("each has one") } else { term.source };
            let value = term.widen(b, value);
            total = arith::int_binary(b, if term.is_negated { IntOp::SubI } else { IntOp::AddI }, total, value);
        }
        total
    }

    fn negated(mut self) -> Self {
        self.terms.iter_mut().for_each(|term| term.is_negated = !term.is_negated);
        Self { constant: self.constant.wrapping_neg(), range: self.range.map(|(low, high)| (-high, -low)), ..self }
    }

    fn plus(mut self, other: Self) -> Self {
        self.terms.extend(other.terms);
        let range = self.range.zip(other.range).map(|(one, other)| (one.0 + other.0, one.1 + other.1));
        Self { constant: self.constant.wrapping_add(other.constant), range, ..self }
    }

    /// What is left when the sum is held in `bits`. To wrap around in fewer than 32 is no sum.
    fn held_in(self, bits: u32) -> Option<Self> {
        let (least, most) = signed_range(bits);
        let range = self.range.filter(|&(low, high)| least <= low && high <= most);
        (range.is_some() || bits >= 32).then_some(Self { range, ..self })
    }

    /// A sum of `bits`, read as unsigned.
    fn unsigned(mut self, bits: u32) -> Option<Self> {
        match (&mut self.terms[..], self.range) {
            (_, Some((0.., _))) => Some(self),
            ([], Some(_)) if bits < 64 => Some(Self::number(self.constant & ((1 << bits) - 1))),
            ([term], Some(_)) if self.constant == 0 && !term.is_negated && term.bits() == bits => {
                term.is_signed = false;
                Some(Self { range: Some((0, (1 << bits) - 1)), ..self })
            }
            _ => (bits >= 32).then_some(Self { range: None, ..self }),
        }
    }
}

/// A structured op, with each of its loops' counters in terms of those of the op that is being rewritten.
pub struct Frame<'frame, 'ir> {
    pub nest: &'frame Structured<'ir>,
    pub counters: &'frame [AffineExpr<'ir>],
}

/// Reads `value`, which the body of the frame's op uses.
pub fn of_value<'ir>(value: Value<'ir>, frame: &Frame<'_, 'ir>) -> Option<Sum<'ir>> {
    Tracer { steps: 0 }.value(value, frame)
}

/// Reads an element of `tensor`.
pub fn of_element<'ir>(tensor: Value<'ir>, subscripts: Subscripts<'ir>) -> Option<Sum<'ir>> {
    Tracer { steps: 0 }.element(tensor, subscripts)
}

struct Tracer {
    steps: u32,
}

impl Tracer {
    fn value<'ir>(&mut self, value: Value<'ir>, frame: &Frame<'_, 'ir>) -> Option<Sum<'ir>> {
        self.steps += 1;
        let bits = width(value.ty()).filter(|_| self.steps <= MOST_STEPS)?;
        if let Some(constant) = value.constant() {
            return constant.as_int().map(Sum::number);
        }
        let Frame { nest, counters } = frame;
        if value.argument_of() == Some(nest.body) {
            let input = *nest.inputs.get(value.index())?;
            let subscripts = nest.maps[value.index()].results().map(|it| substitute(it, counters)).collect();
            return match input.ty().kind() {
                TypeKind::Tensor => self.element(input, subscripts),
                _ => self.value(input, frame),
            };
        }
        let traced = self.result(value, frame).and_then(|sum| sum.held_in(bits));
        if value.block() == Some(nest.body) { traced } else { traced.or_else(|| Sum::single(value, Vec::new())) }
    }

    fn result<'ir>(&mut self, value: Value<'ir>, frame: &Frame<'_, 'ir>) -> Option<Sum<'ir>> {
        let op = value.defining_op()?;
        match_op!(op {
            arith::Cast as cast => match cast.kind {
                CastOp::ExtSI | CastOp::TruncI => self.value(cast.input, frame),
                CastOp::ExtUI => self.value(cast.input, frame)?.unsigned(width(cast.input.ty())?),
                _ => None,
            },
            arith::IntBinary as binary => match binary.kind {
                IntOp::AddI => Some(self.value(binary.lhs, frame)?.plus(self.value(binary.rhs, frame)?)),
                IntOp::SubI => Some(self.value(binary.lhs, frame)?.plus(self.value(binary.rhs, frame)?.negated())),
                _ => None,
            },
            else => None,
        })
    }

    fn element<'ir>(&mut self, tensor: Value<'ir>, subscripts: Subscripts<'ir>) -> Option<Sum<'ir>> {
        if tensor.ty().encoding().is_some() {
            return None;
        }
        if let Some(number) = tensor.constant().and_then(|constant| constant.as_splat()?.as_int()) {
            return Some(Sum::number(number));
        }
        self.made_element(tensor, &subscripts).or_else(|| Sum::single(tensor, subscripts))
    }

    /// Looks into an op that makes each element of `tensor` once, by reading others in place or as a broadcast.
    fn made_element<'ir>(&mut self, tensor: Value<'ir>, subscripts: &[AffineExpr<'ir>]) -> Option<Sum<'ir>> {
        let nest = tensor.producer::<Structured>().filter(|nest| nest.outputs.len() == 1)?;
        let is_simple = |it: AffineExpr<'_>| matches!(it.term(), AffineTerm::Dimension(_) | AffineTerm::Constant(_));
        let written = *nest.maps.last().filter(|_| nest.maps.iter().flat_map(|map| map.results()).all(is_simple))?;
        let counter = |place| Some(subscripts[written.results().position(|it| it.as_dimension() == Some(place))?]);
        let counters: Subscripts<'ir> = (0..written.dimension_count()).map(counter).collect::<Option<_>>()?;
        if counters.len() != subscripts.len() {
            return None;
        }
        self.value(terminator(nest.body).operand(0), &Frame { nest: &nest, counters: &counters })
    }
}

pub fn mentions(subscript: AffineExpr<'_>, place: usize) -> bool {
    use AffineTerm::{Add, CeilDiv, Constant, Dimension, FloorDiv, Mod, Mul, Symbol};
    match subscript.term() {
        Dimension(own) => own == place,
        Symbol(_) | Constant(_) => false,
        Add(lhs, rhs) | Mul(lhs, rhs) | Mod(lhs, rhs) | FloorDiv(lhs, rhs) | CeilDiv(lhs, rhs) => {
            mentions(lhs, place) || mentions(rhs, place)
        }
    }
}

/// `subscript`, with `counters` for its dimensions.
pub fn substitute<'ir>(subscript: AffineExpr<'ir>, counters: &[AffineExpr<'ir>]) -> AffineExpr<'ir> {
    let part = |part| substitute(part, counters);
    match subscript.term() {
        AffineTerm::Dimension(place) => counters[place],
        AffineTerm::Symbol(_) | AffineTerm::Constant(_) => subscript,
        AffineTerm::Add(lhs, rhs) => part(lhs) + part(rhs),
        AffineTerm::Mul(lhs, rhs) => part(lhs) * part(rhs),
        AffineTerm::Mod(lhs, rhs) => part(lhs).modulo(part(rhs)),
        AffineTerm::FloorDiv(lhs, rhs) => part(lhs).floor_div(part(rhs)),
        AffineTerm::CeilDiv(lhs, rhs) => part(lhs).ceil_div(part(rhs)),
    }
}
