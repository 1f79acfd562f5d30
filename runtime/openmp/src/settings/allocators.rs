//! The value of `OMP_ALLOCATOR`: a predefined allocator, or a memory space with an optional list of traits.

use alloc::vec::Vec;

use super::values::keyword;
use crate::allocator::{self, Handle, MANAGED, MEMORY_SPACES, PINNED, Trait, code};

const ALLOCATORS: [(&str, Handle); 10] = [
    ("omp_default_mem_alloc", 1),
    ("omp_large_cap_mem_alloc", 2),
    ("omp_const_mem_alloc", 3),
    ("omp_high_bw_mem_alloc", 4),
    ("omp_low_lat_mem_alloc", 5),
    ("omp_cgroup_mem_alloc", 6),
    ("omp_pteam_mem_alloc", 7),
    ("omp_thread_mem_alloc", 8),
    ("ompx_gnu_pinned_mem_alloc", PINNED),
    ("ompx_gnu_managed_mem_alloc", MANAGED),
];

const KEYS: [(&str, i32); 8] = [
    ("sync_hint", code::SYNC_HINT),
    ("alignment", code::ALIGNMENT),
    ("access", code::ACCESS),
    ("pool_size", code::POOL_SIZE),
    ("fallback", code::FALLBACK),
    ("fb_data", code::FALLBACK_DATA),
    ("pinned", code::PINNED),
    ("partition", code::PARTITION),
];

/// The numbers are those of omp.h.
#[rustfmt::skip]
const VALUES: [(&str, usize); 20] = [
    ("default", code::DEFAULT), ("false", 0), ("true", 1),
    ("contended", 3), ("uncontended", 4), ("serialized", 5), ("sequential", 5), ("private", 6),
    ("all", 7), ("thread", 8), ("pteam", 9), ("cgroup", 10),
    ("default_mem_fb", 11), ("null_fb", 12), ("abort_fb", 13), ("allocator_fb", 14),
    ("environment", 15), ("nearest", 16), ("blocked", 17), ("interleaved", 18),
];

pub fn parse(text: &str) -> Option<Handle> {
    let Some((space, traits)) = text.split_once(':') else {
        let own_allocator = |space: usize| if space < MEMORY_SPACES.len() { space + 1 } else { MANAGED };
        return keyword(text, &ALLOCATORS).or_else(|| keyword(text, &MEMORY_SPACES).map(own_allocator));
    };
    let traits: Vec<Trait> = traits.split(',').map(parse_trait).collect::<Option<_>>()?;
    Some(allocator::create(keyword(space, &MEMORY_SPACES)?, &traits)).filter(|&handle| handle != 0)
}

fn parse_trait(text: &str) -> Option<Trait> {
    let (key, value) = text.split_once('=')?;
    let key = keyword(key, &KEYS)?;
    let value = match key {
        code::ALIGNMENT | code::POOL_SIZE => keyword(value, &VALUES[..1]).or_else(|| value.trim().parse().ok())?,
        code::FALLBACK_DATA => keyword(value, &ALLOCATORS)?,
        _ => keyword(value, &VALUES)?,
    };
    Some(Trait { key, value })
}
