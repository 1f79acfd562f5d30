//! Deals an op's flat lists out to its fields, and gathers them again.
//!
//! Operands and results stand in the order of their fields. An op with more than one operand field of varying length
//! records every field's length in `operandSegmentSizes`, as upstream's do; each successor counts as one such field.

#![allow(missing_docs, reason = "only the macros name these")]

use std::ops::Range;

use smallvec::SmallVec;

use super::Successor;
use super::definition::{Arity, Field, FieldKind};
use crate::{Attr, AttrValue, Block, Builder, Context, NewOp, Op, Region, Type, Value, Values};

pub(crate) const SEGMENT_SIZES: &str = "operandSegmentSizes";

pub(crate) fn is_segmented(fields: &[Field]) -> bool {
    let weight = |field: &Field| match (&field.kind, field.arity) {
        (FieldKind::Successor, Arity::Many) => 2,
        (FieldKind::Successor, _) | (FieldKind::Operand(_), Arity::Optional | Arity::Many) => 1,
        _ => 0,
    };
    fields.iter().map(weight).sum::<usize>() > 1
}

/// Hands out consecutive ranges of one list; the one field of varying length gets what the others leave.
struct Cursor {
    next: usize,
    total: usize,
    spare: usize,
}

impl Cursor {
    fn new(total: usize, fields: &[Field], counts: impl Fn(&FieldKind) -> bool) -> Option<Self> {
        let single = fields.iter().filter(|field| field.arity == Arity::One && counts(&field.kind)).count();
        Some(Self { next: 0, total, spare: total.checked_sub(single)? })
    }

    fn take(&mut self, arity: Arity) -> Option<Range<usize>> {
        self.take_count(arity, if arity == Arity::One { 1 } else { self.spare })
    }

    fn take_count(&mut self, arity: Arity, count: usize) -> Option<Range<usize>> {
        let range = self.next..self.next.checked_add(count)?;
        self.next = range.end;
        let fits = match arity {
            Arity::One => count == 1,
            Arity::Optional => count <= 1,
            Arity::Many => true,
        };
        (fits && range.end <= self.total).then_some(range)
    }
}

/// Reads an op's fields in order. Every method gives `None` if the op does not have the declared shape.
pub struct Reader<'ir> {
    op: Op<'ir>,
    segments: Option<std::vec::IntoIter<i64>>,
    operands: Cursor,
    results: Cursor,
    regions: Cursor,
    blocks: Cursor,
}

impl<'ir> Reader<'ir> {
    pub fn new(op: Op<'ir>, fields: &[Field]) -> Option<Self> {
        Some(Self {
            op,
            segments: if is_segmented(fields) { Some(op.attr(SEGMENT_SIZES)?.as_ints()?.into_iter()) } else { None },
            operands: Cursor::new(op.operand_count(), fields, |kind| matches!(kind, FieldKind::Operand(_)))?,
            results: Cursor::new(op.result_count(), fields, |kind| matches!(kind, FieldKind::Output(_)))?,
            regions: Cursor::new(op.regions().len(), fields, |kind| matches!(kind, FieldKind::Region))?,
            blocks: Cursor::new(op.successors().len(), fields, |kind| {
                matches!(kind, FieldKind::Block | FieldKind::Successor)
            })?,
        })
    }

    pub(crate) fn operand_range(&mut self, arity: Arity) -> Option<Range<usize>> {
        match &mut self.segments {
            Some(sizes) => self.operands.take_count(arity, sizes.next()?.try_into().ok()?),
            None => self.operands.take(arity),
        }
    }

    pub(crate) fn block_range(&mut self, arity: Arity) -> Option<Range<usize>> {
        self.blocks.take(arity)
    }

    pub fn operands(&mut self, arity: Arity) -> Option<Values<'ir>> {
        Some(self.operand_range(arity)?.map(|index| self.op.operand(index)).collect())
    }

    pub fn outputs(&mut self, arity: Arity) -> Option<Values<'ir>> {
        Some(self.results.take(arity)?.map(|index| self.op.result(index)).collect())
    }

    pub fn regions(&mut self, arity: Arity) -> Option<SmallVec<[Region<'ir>; 2]>> {
        Some(self.regions.take(arity)?.map(|index| self.op.region(index)).collect())
    }

    pub fn blocks(&mut self, arity: Arity) -> Option<SmallVec<[Block<'ir>; 2]>> {
        let range = self.block_range(arity)?;
        Some(self.op.successors().skip(range.start).take(range.len()).collect())
    }

    pub fn successors(&mut self, arity: Arity) -> Option<SmallVec<[Successor<'ir>; 1]>> {
        let blocks = self.blocks(arity)?;
        blocks.into_iter().map(|block| Some(Successor { block, arguments: self.operands(Arity::Many)? })).collect()
    }

    /// The name of a list that has more than the fields took.
    fn left_over(&self) -> Option<&'static str> {
        let lists = [
            (&self.operands, "operands"),
            (&self.results, "results"),
            (&self.regions, "regions"),
            (&self.blocks, "successors"),
        ];
        let spare_segments = self.segments.as_ref().is_some_and(|sizes| sizes.len() > 0).then_some("operand segments");
        lists.into_iter().find(|(cursor, _)| cursor.next != cursor.total).map(|(_, name)| name).or(spare_segments)
    }
}

/// The contents of one field, whatever its kind.
#[derive(Clone)]
pub(crate) enum Part<'ir> {
    Values(Values<'ir>),
    Attribute(Option<Attr<'ir>>),
    Regions(SmallVec<[Region<'ir>; 2]>),
    Successors(Vec<Successor<'ir>>),
}

impl<'ir> Part<'ir> {
    pub(crate) fn values(&self) -> &[Value<'ir>] {
        if let Self::Values(values) = self { values } else { &[] }
    }

    pub(crate) fn regions(&self) -> &[Region<'ir>] {
        if let Self::Regions(regions) = self { regions } else { &[] }
    }
}

/// Reads every field of `op`, or says how it differs from the declared shape.
pub(crate) fn read_parts<'ir>(op: Op<'ir>, fields: &[Field]) -> Result<Vec<Part<'ir>>, String> {
    let mut reader = Reader::new(op, fields).ok_or("has too few operands, results, regions or successors")?;
    let mut parts = Vec::with_capacity(fields.len());
    for Field { name, arity, kind, .. } in fields {
        let bare = |block| Successor::new(block, &[]);
        let part = match kind {
            FieldKind::Operand(_) => reader.operands(*arity).map(Part::Values),
            FieldKind::Output(_) => reader.outputs(*arity).map(Part::Values),
            FieldKind::Region => reader.regions(*arity).map(Part::Regions),
            FieldKind::Block => {
                reader.blocks(*arity).map(|blocks| Part::Successors(blocks.into_iter().map(bare).collect()))
            }
            FieldKind::Successor => reader.successors(*arity).map(|successors| Part::Successors(successors.into_vec())),
            FieldKind::Attribute(kind) => Some(Part::Attribute(kind.check(name, op.attr(name))?)),
        };
        parts.push(part.ok_or_else(|| format!("has the wrong number of entries for '{name}'"))?);
    }
    reader.left_over().map_or(Ok(parts), |list| Err(format!("has too many {list}")))
}

/// Gathers the fields of a new op in order.
#[derive(Default)]
pub struct Writer<'ir> {
    operands: SmallVec<[Value<'ir>; 8]>,
    segments: SmallVec<[i32; 8]>,
    results: SmallVec<[Type<'ir>; 2]>,
    attributes: SmallVec<[(&'static str, Attr<'ir>); 4]>,
    successors: SmallVec<[Block<'ir>; 2]>,
    regions: usize,
}

impl<'ir> Writer<'ir> {
    pub fn operands(&mut self, values: &[Value<'ir>]) {
        self.operands.extend_from_slice(values);
        self.segments.push(values.len() as i32);
    }

    pub fn outputs(&mut self, types: &[Type<'ir>]) {
        self.results.extend_from_slice(types);
    }

    pub fn attribute(&mut self, context: Context<'ir>, name: &'static str, value: &impl AttrValue<'ir>) {
        self.attributes.extend(value.to_attr(context).map(|attr| (name, attr)));
    }

    pub fn text(&mut self, name: &'static str, attr: Option<Attr<'ir>>) {
        self.attributes.extend(attr.map(|attr| (name, attr)));
    }

    pub fn regions(&mut self, count: usize) {
        self.regions += count;
    }

    pub fn blocks(&mut self, blocks: &[Block<'ir>]) {
        self.successors.extend_from_slice(blocks);
    }

    pub fn successors(&mut self, successors: &[Successor<'ir>]) {
        for successor in successors {
            self.successors.push(successor.block);
            self.operands(&successor.arguments);
        }
    }

    #[track_caller]
    pub fn create(mut self, builder: &mut Builder<'ir>, name: &str, fields: &[Field]) -> Op<'ir> {
        builder.create(self.finish(builder.context(), name, fields))
    }

    pub(crate) fn finish<'a>(&'a mut self, context: Context<'ir>, name: &'a str, fields: &[Field]) -> NewOp<'a, 'ir> {
        if is_segmented(fields) {
            self.attributes.push((SEGMENT_SIZES, context.i32_array_attr(&self.segments)));
        }
        let Self { operands, results, attributes, successors, regions, .. } = self;
        NewOp { name, operands, results, attributes, successors, regions: *regions }
    }
}
