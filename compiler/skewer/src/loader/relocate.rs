//! The relocations of position-independent code, as the x86-64 and aarch64 ELF ABIs define them.

use std::mem::offset_of;

use object::elf;

/// A symbol's entry in the table that follows the code.
#[repr(C, align(16))]
pub(super) struct Entry {
    /// Its slot of the global offset table.
    address: u64,
    /// Code that jumps to `address`.
    stub: [u8; 8],
    /// What aarch64 calls for a thread-local symbol. With the next word, a TLS descriptor.
    resolver: u64,
    /// With the next word, the argument of `__tls_get_addr`.
    template: u64,
    offset: u64,
    /// Likewise, for the start of the thread's block.
    block: [u64; 2],
}

impl Entry {
    pub(super) fn bytes(address: usize, template: usize, offset: usize) -> Vec<u8> {
        // jmp [rip - 14]
        #[cfg(target_arch = "x86_64")]
        let (stub, resolver) = (usize::from_le_bytes([0xff, 0x25, 0xf2, 0xff, 0xff, 0xff, 0xcc, 0xcc]), 0);
        // ldr x16, . - 8; br x16
        #[cfg(target_arch = "aarch64")]
        let (stub, resolver) = (0xd61f_0200_58ff_ffd0, super::thread_local::resolve_descriptor as *const () as usize);
        [address, stub, resolver, template, offset, template, 0].into_iter().flat_map(usize::to_le_bytes).collect()
    }
}

/// The addresses that a relocation is computed from.
pub(super) struct Operands {
    pub symbol: usize,
    pub addend: i64,
    pub place: usize,
    pub entry: usize,
    pub is_import: bool,
    pub thread_local_start: usize,
}

impl Operands {
    fn plus_addend(&self, address: usize) -> i64 {
        (address as i64).wrapping_add(self.addend)
    }

    fn relative(&self, address: usize) -> i64 {
        self.plus_addend(address).wrapping_sub(self.place as i64)
    }

    fn callee(&self) -> usize {
        if self.is_import { self.entry + offset_of!(Entry, stub) } else { self.symbol }
    }
}

fn write<const N: usize>(bytes: &mut [u8], value: [u8; N]) -> Option<()> {
    bytes.first_chunk_mut().map(|place| *place = value)
}

fn write_i32(bytes: &mut [u8], value: i64) -> Option<()> {
    write(bytes, i32::try_from(value).ok()?.to_le_bytes())
}

/// Patches the start of `bytes`; `None` if the kind is unknown or the value does not fit.
pub(super) fn apply(kind: u32, operands: &Operands, bytes: &mut [u8]) -> Option<()> {
    if cfg!(target_arch = "x86_64") {
        apply_x86_64(kind, operands, bytes)
    } else {
        apply_aarch64(kind, operands, bytes)
    }
}

fn apply_x86_64(kind: u32, at: &Operands, bytes: &mut [u8]) -> Option<()> {
    match kind {
        elf::R_X86_64_64 => write(bytes, at.plus_addend(at.symbol).to_le_bytes()),
        elf::R_X86_64_PC64 => write(bytes, at.relative(at.symbol).to_le_bytes()),
        elf::R_X86_64_PC32 => write_i32(bytes, at.relative(at.symbol)),
        elf::R_X86_64_PLT32 => write_i32(bytes, at.relative(at.callee())),
        elf::R_X86_64_GOTPCREL | elf::R_X86_64_GOTPCRELX | elf::R_X86_64_REX_GOTPCRELX => {
            write_i32(bytes, at.relative(at.entry + offset_of!(Entry, address)))
        }
        elf::R_X86_64_TLSGD => write_i32(bytes, at.relative(at.entry + offset_of!(Entry, template))),
        elf::R_X86_64_TLSLD => write_i32(bytes, at.relative(at.entry + offset_of!(Entry, block))),
        elf::R_X86_64_DTPOFF32 => write_i32(bytes, at.plus_addend(at.symbol - at.thread_local_start)),
        _ => None,
    }
}

fn apply_aarch64(kind: u32, at: &Operands, bytes: &mut [u8]) -> Option<()> {
    let signed =
        |value: i64, bits: u32| (value >> (bits - 1) == value >> 63).then_some(value as u32 & ((1 << bits) - 1));
    let page = |address: usize| {
        let pages = signed((at.plus_addend(address) >> 12) - (at.place >> 12) as i64, 21)?;
        Some(((pages & 3) << 29 | pages >> 2 << 5, 0x60ff_ffe0))
    };
    let low = |address: usize, scale: u32| ((at.plus_addend(address) as u32 & 0xfff) >> scale << 10, 0x003f_fc00);
    let (slot, descriptor) = (at.entry + offset_of!(Entry, address), at.entry + offset_of!(Entry, resolver));
    let (field, mask) = match kind {
        elf::R_AARCH64_ABS64 => return write(bytes, at.plus_addend(at.symbol).to_le_bytes()),
        elf::R_AARCH64_PREL64 => return write(bytes, at.relative(at.symbol).to_le_bytes()),
        elf::R_AARCH64_PREL32 => return write_i32(bytes, at.relative(at.symbol)),
        elf::R_AARCH64_CALL26 | elf::R_AARCH64_JUMP26 => (signed(at.relative(at.callee()) >> 2, 26)?, 0x03ff_ffff),
        elf::R_AARCH64_ADR_PREL_PG_HI21 => page(at.symbol)?,
        elf::R_AARCH64_ADD_ABS_LO12_NC | elf::R_AARCH64_LDST8_ABS_LO12_NC => low(at.symbol, 0),
        elf::R_AARCH64_LDST16_ABS_LO12_NC => low(at.symbol, 1),
        elf::R_AARCH64_LDST32_ABS_LO12_NC => low(at.symbol, 2),
        elf::R_AARCH64_LDST64_ABS_LO12_NC => low(at.symbol, 3),
        elf::R_AARCH64_LDST128_ABS_LO12_NC => low(at.symbol, 4),
        elf::R_AARCH64_ADR_GOT_PAGE => page(slot)?,
        elf::R_AARCH64_LD64_GOT_LO12_NC => low(slot, 3),
        elf::R_AARCH64_TLSDESC_ADR_PAGE21 => page(descriptor)?,
        elf::R_AARCH64_TLSDESC_LD64_LO12 => low(descriptor, 3),
        elf::R_AARCH64_TLSDESC_ADD_LO12 => low(descriptor, 0),
        elf::R_AARCH64_TLSDESC_CALL => return Some(()),
        _ => return None,
    };
    let instruction = u32::from_le_bytes(*bytes.first_chunk()?);
    write(bytes, (instruction & !mask | field).to_le_bytes())
}
