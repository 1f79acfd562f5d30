//! What tells one build of Skewer from another, and one processor from another.

use std::ffi::{c_int, c_void};
use std::sync::{LazyLock, OnceLock};

use inkwell::targets::TargetMachine;
use object::read::elf::NoteIterator;
use object::{LittleEndian as LE, elf};
use skewer_runtime::forks::NoForks;

use super::Digest;

/// Stands for the code of Skewer, MLIR and LLVM that this process runs. Their files may have been replaced since.
pub(crate) fn build() -> Digest {
    static BUILD: OnceLock<Digest> = OnceLock::new();
    let _no_forks = NoForks::begin();
    *BUILD.get_or_init(|| {
        digest_of_code(&[
            digest_of_code as *const () as usize,
            mlir_library(),
            inkwell::llvm_sys::core::LLVMContextCreate as *const () as usize,
        ])
    })
}

/// Stands for the C library's math functions, with which constants are folded.
pub(crate) static MATH_LIBRARY: LazyLock<Digest> = LazyLock::new(|| {
    // SAFETY: the name is a C string.
    digest_of_code(&[unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"erf".as_ptr()) } as usize])
});

/// The name and the features of this machine's processor.
pub(crate) static PROCESSOR: LazyLock<String> = LazyLock::new(|| {
    let (name, features) = (TargetMachine::get_host_cpu_name(), TargetMachine::get_host_cpu_features());
    let mut features: Vec<String> = features.to_string_lossy().split(',').map(String::from).collect();
    features.sort_unstable();
    format!("{} {}", name.to_string_lossy(), features.join(","))
});

/// An address in `libMLIR.so`. The C API itself is linked in statically.
fn mlir_library() -> usize {
    unsafe extern "C" {
        /// `mlir::MLIRContext::isMultithreadingEnabled`.
        fn _ZN4mlir11MLIRContext23isMultithreadingEnabledEv();
    }
    _ZN4mlir11MLIRContext23isMultithreadingEnabledEv as *const () as usize
}

struct Search {
    address: usize,
    hasher: blake3::Hasher,
}

/// Hashes the build ID of the loaded object around each address, or its code and constants if it has none.
fn digest_of_code(addresses: &[usize]) -> Digest {
    let mut search = Search { address: 0, hasher: blake3::Hasher::new() };
    for &address in addresses {
        search.address = address;
        // SAFETY: `visit` takes a `Search`.
        unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
    }
    search.hasher.finalize().into()
}

unsafe extern "C" fn visit(object: *mut libc::dl_phdr_info, _: usize, search: *mut c_void) -> c_int {
    // SAFETY: the loader describes an object that stays loaded during this call, and passes on our pointer.
    let (base, segments, search) = unsafe {
        let libc::dl_phdr_info { dlpi_addr, dlpi_phdr, dlpi_phnum, .. } = *object;
        (dlpi_addr, std::slice::from_raw_parts(dlpi_phdr, dlpi_phnum.into()), &mut *search.cast::<Search>())
    };
    let of_kind = |kind: u32| segments.iter().filter(move |segment| segment.p_type == kind);
    let start = |segment: &libc::Elf64_Phdr| base.wrapping_add(segment.p_vaddr) as usize;
    if !of_kind(libc::PT_LOAD).any(|segment| search.address.wrapping_sub(start(segment)) < segment.p_memsz as usize) {
        return 0;
    }
    // SAFETY: notes and readable segments are mapped, and those that are read here are never written.
    let bytes = |segment| unsafe { std::slice::from_raw_parts(start(segment) as *const u8, segment.p_filesz as usize) };
    let build_id = of_kind(libc::PT_NOTE).find_map(|segment| {
        let notes = NoteIterator::<elf::FileHeader64<LE>>::new(LE, segment.p_align, bytes(segment)).ok()?;
        let mut notes = notes.map_while(Result::ok);
        notes.find(|note| note.name() == elf::ELF_NOTE_GNU && note.n_type(LE) == elf::NT_GNU_BUILD_ID)
    });
    if let Some(note) = build_id {
        search.hasher.update(note.desc());
        return 1;
    }
    for segment in of_kind(libc::PT_LOAD).filter(|segment| segment.p_flags & (libc::PF_R | libc::PF_W) == libc::PF_R) {
        search.hasher.update(bytes(segment));
    }
    1
}
