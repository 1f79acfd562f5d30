//! Parses `OMP_PLACES` and `GOMP_CPU_AFFINITY`. CPUs outside the affinity mask are dropped, and so are places that
//! this leaves empty.

use alloc::vec::Vec;

use super::{Host, values};
use crate::os::cpus::{CpuSet, MAX_CPUS};
use crate::text::format;

#[derive(Clone, Copy)]
enum Unit {
    Thread,
    Core,
    LastLevelCache,
    NumaDomain,
    Socket,
}

const UNITS: [(&str, Unit); 5] = [
    ("threads", Unit::Thread),
    ("cores", Unit::Core),
    ("ll_caches", Unit::LastLevelCache),
    ("numa_domains", Unit::NumaDomain),
    ("sockets", Unit::Socket),
];

pub fn parse(text: &str, host: &Host) -> Option<Vec<CpuSet>> {
    let (name, limit) = match text.split_once('(') {
        Some((name, rest)) => (name, values::positive(rest.strip_suffix(')')?)? as usize),
        None => (text, usize::MAX),
    };
    let mut places = match values::keyword(name, &UNITS) {
        Some(unit) => units(unit, host),
        None => Scanner(text).places()?,
    };
    places.truncate(limit);
    keep_available(places, host)
}

/// A list such as `0 3 4-10:2`, in which each CPU is a place.
pub fn parse_cpus(text: &str, host: &Host) -> Option<Vec<CpuSet>> {
    let (mut scanner, mut places) = (Scanner(text), Vec::new());
    while !scanner.at_end() {
        let first = scanner.cpu()?;
        let last = if scanner.eat('-') { scanner.cpu().filter(|&last| last >= first)? } else { first };
        let stride = if scanner.eat(':') { scanner.length()? } else { 1 };
        places.extend((first..=last).step_by(stride).map(|cpu| CpuSet::from_iter([cpu])));
        scanner.eat(',');
        if places.len() > MAX_CPUS {
            return None;
        }
    }
    keep_available(places, host)
}

fn keep_available(mut places: Vec<CpuSet>, host: &Host) -> Option<Vec<CpuSet>> {
    places.iter_mut().for_each(|place| *place = place.filter(|cpu| host.cpus.contains(cpu)));
    places.retain(|place| !place.is_empty());
    (!places.is_empty()).then_some(places)
}

/// One place for each unit of hardware. A CPU that the kernel does not describe is a place alone.
fn units(unit: Unit, host: &Host) -> Vec<CpuSet> {
    let list = |path: &str| CpuSet::parse_list((host.file)(&format!("/sys/devices/system/{path}"))?.as_bytes());
    let unit_of = |cpu: usize| match unit {
        Unit::Thread => None,
        Unit::Core => list(&format!("cpu/cpu{cpu}/topology/thread_siblings_list")),
        Unit::Socket => list(&format!("cpu/cpu{cpu}/topology/core_siblings_list")),
        Unit::LastLevelCache => {
            (0..8).rev().find_map(|i| list(&format!("cpu/cpu{cpu}/cache/index{i}/shared_cpu_list")))
        }
        Unit::NumaDomain => list("node/online")?
            .iter()
            .filter_map(|node| list(&format!("node/node{node}/cpulist")))
            .find(|cpus| cpus.contains(cpu)),
    };
    let mut places: Vec<CpuSet> = Vec::new();
    for cpu in host.cpus.iter() {
        if !places.iter().any(|place| place.contains(cpu)) {
            places.push(unit_of(cpu).unwrap_or_else(|| CpuSet::from_iter([cpu])));
        }
    }
    places
}

/// The text that is still to be read.
struct Scanner<'a>(&'a str);

impl Scanner<'_> {
    fn at_end(&self) -> bool {
        self.0.trim_ascii().is_empty()
    }

    fn eat(&mut self, sign: char) -> bool {
        self.0.trim_ascii_start().strip_prefix(sign).map(|rest| self.0 = rest).is_some()
    }

    fn number(&mut self) -> Option<usize> {
        let text = self.0.trim_ascii_start();
        let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        self.0 = rest;
        digits.parse().ok().filter(|&number| number <= MAX_CPUS)
    }

    fn cpu(&mut self) -> Option<usize> {
        self.number().filter(|&cpu| cpu < MAX_CPUS)
    }

    fn length(&mut self) -> Option<usize> {
        self.number().filter(|&length| length > 0)
    }

    /// `[:length[:stride]]`, as the offset of each copy.
    fn offsets(&mut self) -> Option<impl Iterator<Item = isize> + use<>> {
        let (mut length, mut stride) = (1, 1);
        if self.eat(':') {
            length = self.length()? as isize;
            if self.eat(':') {
                stride = if self.eat('-') { -1 } else { 1 } * self.number()? as isize;
            }
        }
        Some((0..length).map(move |copy| copy * stride))
    }

    fn place(&mut self) -> Option<CpuSet> {
        if !self.eat('{') {
            return Some(CpuSet::from_iter([self.cpu()?]));
        }
        let (mut included, mut excluded) = (CpuSet::EMPTY, CpuSet::EMPTY);
        loop {
            if self.eat('!') {
                excluded.insert(self.cpu()?);
            } else {
                let first = self.cpu()?;
                for offset in self.offsets()? {
                    included.insert(shifted(first, offset)?);
                }
            }
            if !self.eat(',') {
                return self.eat('}').then(|| included.filter(|cpu| !excluded.contains(cpu)));
            }
        }
    }

    fn places(&mut self) -> Option<Vec<CpuSet>> {
        let mut places: Vec<CpuSet> = Vec::new();
        while places.len() <= MAX_CPUS {
            if self.eat('!') {
                let excluded = self.place()?;
                places.remove(places.iter().position(|place| *place == excluded)?);
            } else {
                let first = self.place()?;
                for offset in self.offsets()? {
                    places.push(first.iter().map(|cpu| shifted(cpu, offset)).collect::<Option<_>>()?);
                }
            }
            if !self.eat(',') {
                return self.at_end().then_some(places);
            }
        }
        None
    }
}

fn shifted(cpu: usize, offset: isize) -> Option<usize> {
    cpu.checked_add_signed(offset).filter(|&cpu| cpu < MAX_CPUS)
}
