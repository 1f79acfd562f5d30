//! Random edits through the safe API, from patterns, folders and passes. Each ends in valid IR or in an error.
//!
//! `SKEWER_EDIT_ROUNDS=FIRST..END` picks the seeds.

use std::collections::HashMap;

use skewer_framework::analysis::{Lattice, forward};
use skewer_framework::prelude::*;
use skewer_framework::{Conversion, Host, RegionBranch, RegionEdge, Severity};

#[allow(dead_code, reason = "the edits go through plain handles")]
#[dialect(uses("cf", "func", "memref", "scf"))]
mod chaos {
    /// Has a pattern, a pass or its folder make the edits that `seed` decides.
    #[op(syntax = "$input `:` type($input)")]
    pub struct Go<'ir> {
        pub input: Operand<'ir>,
        pub seed: Option<u64>,
        pub folds: bool,
        #[like(input)]
        pub out: Output<'ir>,
    }

    /// Runs its body once.
    #[op(recursive_effects, same_type, syntax = "$input `:` type($out) $body")]
    pub struct Once<'ir> {
        pub input: Operand<'ir>,
        pub seed: Option<u64>,
        pub out: Output<'ir>,
        pub body: Region<'ir>,
    }

    /// Ends that body.
    #[op(returns)]
    pub struct End<'ir> {
        pub value: Operand<'ir>,
    }
}

const PROGRAM: &str = "
func.func private @twice(%x: i32) -> i32 {
  %g = chaos.go %x : i32
  %y = arith.addi %g, %x : i32
  return %y : i32
}
func.func @main(%a: i32, %n: index, %c: i1, %m: memref<?xi32>) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %g = chaos.go %a : i32
  %sum = scf.for %i = %zero to %n step %one iter_args(%so_far = %g) -> i32 {
    %v = memref.load %m[%i] : memref<?xi32>
    %h = chaos.go %v : i32
    %next = scf.if %c -> i32 {
      %p = arith.muli %h, %seven : i32
      scf.yield %p : i32
    } else {
      %k = chaos.go %so_far : i32
      scf.yield %k : i32
    }
    memref.store %next, %m[%i] : memref<?xi32>
    scf.yield %next : i32
  }
  %o = chaos.once %sum : i32 (%in: i32) {
    %d = arith.subi %in, %a : i32
    chaos.end %d : i32
  }
  cf.cond_br %c, ^left, ^right(%o : i32)
^left:
  %l = call @twice(%sum) : (i32) -> i32
  %j = chaos.go %l : i32
  cf.br ^right(%j : i32)
^right(%r: i32):
  %x = arith.xori %r, %seven : i32
  %e = arith.addi %x, %seven : i32
  return %e : i32
}";

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        ((self.0 ^ self.0 >> 29).wrapping_mul(0x9e3779b97f4a7c15) >> 33) as usize % bound.max(1)
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

/// Every handle within reach of `op`. They are kept when what they point at is erased.
struct Reach<'ir> {
    ops: Vec<Op<'ir>>,
    values: Vec<Value<'ir>>,
    blocks: Vec<Block<'ir>>,
    regions: Vec<Region<'ir>>,
}

impl<'ir> Reach<'ir> {
    fn of(op: Op<'ir>) -> Self {
        let ops: Vec<Op> = op.ancestors().last().unwrap_or(op).find_all();
        let regions: Vec<Region> = ops.iter().flat_map(|op| op.regions()).collect();
        let blocks: Vec<Block> = regions.iter().flat_map(|region| region.blocks()).collect();
        let arguments = blocks.iter().flat_map(|block| block.arguments());
        Self { values: ops.iter().flat_map(|op| op.results()).chain(arguments).collect(), ops, blocks, regions }
    }

    /// Mostly one of type `ty`, so that many edits get past the first checks.
    fn value(&self, random: &mut Random, ty: Type<'ir>) -> Value<'ir> {
        let fitting: Vec<Value> = self.values.iter().copied().filter(|value| value.ty() == ty).collect();
        if fitting.is_empty() || random.below(8) == 0 { random.pick(&self.values) } else { random.pick(&fitting) }
    }
}

#[derive(Clone, PartialEq)]
struct Nothing;

impl Lattice for Nothing {
    fn join(&self, _: &Self) -> Self {
        Self
    }
}

fn ask(op: Op<'_>, random: &mut Random) {
    let constants: Vec<_> = (0..op.operand_count()).map(|index| op.operand(index).constant()).collect();
    match random.below(8) {
        0 => drop(op.fold(&constants)),
        1 => drop(op.to_string()),
        2 => drop((op.is_pure(), op.is_removable(), op.effects())),
        3 => drop(op.region_flows().map(|_| op.entry_regions(&constants))),
        4 => drop(op.inferred_types()),
        5 => drop((op.lookup_symbol("twice").and_then(Op::callable_type), op.may_inline())),
        6 => drop((op.successors().len() > 0).then(|| op.forwarded_operands(0))),
        _ => drop(forward(op, Nothing, |_, _| Nothing)),
    }
}

fn create<'ir>(b: &mut Builder<'ir>, reach: &mut Reach<'ir>, random: &mut Random) {
    let (int, flag) = (b.context().int(32), b.context().int(1));
    let (x, y, condition) = (reach.value(random, int), reach.value(random, int), reach.value(random, flag));
    let target = random.pick(&reach.blocks);
    let passed: Vec<Value> = target.arguments().map(|argument| reach.value(random, argument.ty())).collect();
    let new = |name, operands, results| NewOp { name, operands, results, ..NewOp::default() };
    let (both, one, results) = ([x, y], [condition], [int]);
    let op = match random.below(6) {
        0 => b.create(NewOp { successors: &[target], ..new("cf.br", &passed, &[]) }),
        1 => b.create(new(random.pick(&["scf.yield", "func.return", "chaos.end", "arith.addi"]), &both[..1], &[])),
        2 => {
            let choice = b.create(NewOp { regions: 2, ..new("scf.if", &one, &results) });
            for region in choice.regions() {
                b.build_block(region, &[], |b, _| {
                    let inner = b.create(new("arith.muli", &both, &results)).result(0);
                    b.create(NewOp { name: "scf.yield", operands: &[inner], ..NewOp::default() });
                    reach.values.push(inner);
                });
            }
            choice
        }
        _ => b.create(new(random.pick(&["arith.addi", "arith.subi", "arith.xori"]), &both, &results)),
    };
    reach.ops.push(op);
    reach.values.extend(op.results());
}

fn edit<'ir>(b: &mut Builder<'ir>, start: Op<'ir>, seed: u64) {
    let (mut reach, random, context) = (Reach::of(start), &mut Random(seed), b.context());
    b.set_attr(start, "seed", None);
    for _ in 0..=random.below(4) {
        let (op, block, old) = (random.pick(&reach.ops), random.pick(&reach.blocks), random.pick(&reach.values));
        let newest = *reach.values.last().unwrap();
        let new = if random.below(3) == 0 { newest } else { reach.value(random, old.ty()) };
        match random.below(24) {
            0..=3 => create(b, &mut reach, random),
            4 => b.set_position(Position::Before(op)),
            5 => b.set_position(Position::End(block)),
            6 => b.replace_uses(old, new),
            7 => b.replace_uses_except(old, new, new.defining_op().as_slice()),
            8 => b.set_operand(op, random.below(op.operand_count()), new),
            9 => b.erase(op),
            10 => b.replace(op, &op.results().map(|result| reach.value(random, result.ty())).collect::<Values>()),
            11 => b.move_here(op),
            12 => reach.ops.push(b.clone_op(op, &mut HashMap::from([(old, new)]))),
            13 => b.set_type(old, new.ty()),
            14 => b.set_successor(op, 0, block),
            15 => reach.blocks.push(b.append_block(random.pick(&reach.regions), &[])),
            16 => b.move_block(
                block,
                random.pick(&reach.regions),
                [None, Some(random.pick(&reach.blocks))][random.below(2)],
            ),
            17 => reach.blocks.push(b.split_block(op)),
            18 => b.inline_block(block, &block.arguments().map(|it| reach.value(random, it.ty())).collect::<Values>()),
            19 if random.below(2) == 0 => b.erase_block(block),
            19 => reach.blocks.push(b.retain_arguments(block, |argument| argument != old)),
            20 => reach.values.push(b.add_argument(block, old.ty())),
            21 => {
                let name = random.pick(&["value", "callee", "sym_name", "function_type", "operandSegmentSizes"]);
                let values =
                    [None, Some(context.unit_attr()), Some(context.int(32).int_attr(3)), reach.ops[1].attr(name)];
                b.set_attr(op, name, random.pick(&values));
            }
            _ => ask(op, random),
        }
    }
}

fn fold_to_anything<'ir>(op: Op<'ir>, seed: u64) -> Folded<'ir> {
    let random = &mut Random(seed);
    match random.below(4) {
        0 => op.context().int(random.pick(&[32, 32, 8])).int_attr(5).into(),
        _ => Reach::of(op).value(random, op.result(0).ty()).into(),
    }
}

impl<'ir> Fold<'ir> for chaos::Go<'ir> {
    fn fold(&self, _: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        Some(fold_to_anything(self.op, self.seed.filter(|_| self.folds)?))
    }
}

impl<'ir> Fold<'ir> for chaos::Once<'ir> {
    fn fold(&self, _: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        Some(fold_to_anything(self.op, self.seed?))
    }
}

impl<'ir> RegionBranch<'ir> for chaos::Once<'ir> {
    fn entries(&self, _: &Constants<'_, 'ir>) -> Vec<RegionEdge<'ir>> {
        vec![RegionEdge::enter(self.body, 1)]
    }

    fn exits(&self, _: Region<'ir>) -> Vec<RegionEdge<'ir>> {
        vec![RegionEdge::leave(1)]
    }
}

#[pattern]
fn edit_at_random(op: chaos::Go<'_>) -> Option<Rewrite<'_>> {
    let seed = op.seed.filter(|_| !op.folds)?;
    Some(Rewrite::edit(move |b| edit(b, op.op, seed)))
}

fn edit_in_pass(ir: &mut Ir<'_>, _: &Options<'_>) -> Result<(), Failed> {
    let seed = ir.edit(|root, b| {
        if let Some((op, seed)) = root.find_all().into_iter().find_map(|go: chaos::Go| Some((go.op, go.seed?))) {
            edit(b.before(op), op, seed);
            return Ok(seed);
        }
        Ok(0)
    })?;
    // Nothing has verified the edit yet.
    let random = &mut Random(seed);
    if random.below(3) == 0 {
        ir.read(|root| {
            let ops: Vec<Op> = root.find_all();
            (0..3).for_each(|_| ask(random.pick(&ops), random));
        });
    }
    Ok(())
}

/// Says whether the round ended in valid IR.
fn round(host: &Host, seed: u64) -> bool {
    let mut module = host.parse(PROGRAM.as_bytes(), "in").unwrap_or_else(|_| panic!("{:?}", host.take_diagnostics()));
    let (mut ir, mut random) = (Ir::of(&mut module), Random(!seed));
    let way = random.below(8);
    let armed = ir.edit(|root, b| {
        let is_candidate = |op: &Op| op.is::<chaos::Go>() || way == 0 && op.is::<chaos::Once>();
        let op = random.pick(&root.find_all::<Op>().into_iter().filter(is_candidate).collect::<Vec<_>>());
        b.set_attr(op, "seed", Some(b.context().int(64).int_attr(seed as i64)));
        b.set_attr(op, "folds", (way == 0).then(|| b.context().unit_attr()));
        Ok(())
    });
    assert!(armed.is_ok());
    let outcome = match way {
        0..=2 => ir.run_pipeline("func.func(canonicalize)"),
        3 => ir.apply_patterns(&[edit_at_random]).map(drop),
        4 => ir.run_pipeline("chaos-convert"),
        5 => ir.run_pipeline("func.func(chaos-edit)"),
        _ => ir.run_pipeline("chaos-edit"),
    };
    let outcome = outcome.and_then(|()| ir.run_pipeline("cse,sccp,canonicalize"));
    let has_error = host.take_diagnostics().iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    assert_eq!(outcome.is_err(), has_error, "seed {seed}");
    assert!(has_error || ir.verify().is_ok(), "seed {seed}");
    !has_error
}

#[test]
fn random_edits_end_in_valid_ir_or_an_error() {
    let mut registry = Registry::default();
    registry.dialect(chaos::DIALECT).canonicalizer(edit_at_random).pass(Pass::new("chaos-edit", "", edit_in_pass));
    registry.pass(Pass::new("chaos-convert", "", |ir, _| {
        ir.convert(Conversion { is_legal: &|op| op.attr("seed").is_none(), patterns: &[edit_at_random], types: &[] })
    }));
    let chosen = std::env::var("SKEWER_EDIT_ROUNDS").ok();
    let (first, end) = chosen.as_deref().unwrap_or("0..10000").split_once("..").unwrap();
    let (seeds, host) = (first.parse::<u64>().unwrap()..end.parse().unwrap(), Host::new(&registry));
    let announced = seeds.clone().inspect(|seed| chosen.iter().for_each(|_| println!("seed {seed}")));
    let valid = announced.filter(|&seed| round(&host, seed)).count();
    println!("{valid} of {} rounds ended in valid IR", seeds.clone().count());
    assert!(chosen.is_some() || (valid > 1000 && valid < 9000), "the edits are too tame or too wild: {valid}");
}
