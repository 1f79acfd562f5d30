//! Keeps `exit` from destroying LLVM's static objects before the worker has stopped.
//!
//! LLVM and MLIR make many static objects at their first use, and register a destructor for each with `__cxa_atexit`.
//! `exit` runs the latest handler first, on whichever thread calls it. So no handler that we register can be sure to
//! precede them all: the job that is running may register one more.
//!
//! [`hold_back`] therefore points the two libraries' import of `__cxa_atexit` at a function that only keeps a list.
//! Once the worker has stopped, [`release`] hands that list to the C library in its order, and restores the imports.
//! Nothing changes for the program's own handlers, or for those of other libraries.

use std::ffi::{CStr, c_int, c_void};
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

use object::elf;

use crate::loader::page_size;

/// How the names of the files start.
const LIBRARIES: [&[u8]; 3] = [b"libLLVM.so.22", b"libLLVM-22", b"libMLIR.so.22"];

type Register = unsafe extern "C" fn(destructor: usize, object: usize, library: usize) -> c_int;

struct Held {
    arguments: [usize; 3],
    earlier: *mut Held,
}

/// The list takes no lock, since a `fork` could inherit that from a thread which it does not copy.
static LATEST: AtomicPtr<Held> = AtomicPtr::new(null_mut());
static IMPORTS: OnceLock<Vec<Import>> = OnceLock::new();

/// The word of a library's global offset table through which it calls `__cxa_atexit`.
struct Import {
    slot: &'static AtomicUsize,
    original: usize,
    is_read_only: bool,
}

impl Import {
    /// Says whether the slot held `from`, and now holds `to`.
    fn redirect(&self, from: usize, to: usize) -> bool {
        let page = (self.slot.as_ptr() as usize / page_size() * page_size()) as *mut c_void;
        // SAFETY: the page holds only relocated data, and it stays readable.
        let protect = |rights| !self.is_read_only || unsafe { libc::mprotect(page, page_size(), rights) } == 0;
        if !protect(libc::PROT_READ | libc::PROT_WRITE) {
            return false;
        }
        let is_changed = self.slot.compare_exchange(from, to, Ordering::SeqCst, Ordering::SeqCst).is_ok();
        protect(libc::PROT_READ);
        is_changed
    }
}

extern "C" fn hold(destructor: usize, object: usize, library: usize) -> c_int {
    let held = Box::into_raw(Box::new(Held { arguments: [destructor, object, library], earlier: null_mut() }));
    _ = LATEST.fetch_update(Ordering::Release, Ordering::Relaxed, |earlier| {
        // SAFETY: no other thread knows of it yet.
        unsafe { (*held).earlier = earlier };
        Some(held)
    });
    0
}

/// Holds back the destructors that LLVM and MLIR register from now on, and says whether that could be done.
pub(super) fn hold_back() -> bool {
    let imports = IMPORTS.get_or_init(|| {
        let mut imports = Vec::<Import>::new();
        // SAFETY: the callback gets the list that it expects.
        unsafe { libc::dl_iterate_phdr(Some(list_imports), (&raw mut imports).cast()) };
        imports
    });
    !imports.is_empty() && imports.iter().all(|import| import.redirect(import.original, hold as Register as usize))
}

/// Registers what was held back. During an `exit`, the C library runs those destructors next.
pub(super) fn release() {
    let Some(imports @ [first, ..]) = IMPORTS.get().map(Vec::as_slice) else { return };
    for import in imports {
        import.redirect(hold as Register as usize, import.original);
    }
    let (mut latest_first, mut next) = (Vec::new(), LATEST.swap(null_mut(), Ordering::Acquire));
    while !next.is_null() {
        // SAFETY: `hold` made it as a box, and the swap has made the whole list ours.
        let held = unsafe { Box::from_raw(next) };
        latest_first.push(held.arguments);
        next = held.earlier;
    }
    for [destructor, object, library] in latest_first.into_iter().rev() {
        // SAFETY: this is the call that the library meant to make. Its initialisers have made others, so the slot
        // was bound.
        unsafe { std::mem::transmute::<usize, Register>(first.original)(destructor, object, library) };
    }
}

/// An `Elf64_Rela`.
#[repr(C)]
struct Relocation {
    offset: usize,
    info: u64,
    addend: i64,
}

unsafe extern "C" fn list_imports(library: *mut libc::dl_phdr_info, _: usize, imports: *mut c_void) -> c_int {
    // SAFETY: the dynamic loader describes a loaded file, and `hold_back` passes its list.
    unsafe {
        let (library, imports) = (&*library, &mut *imports.cast::<Vec<Import>>());
        let path = if library.dlpi_name.is_null() { c"" } else { CStr::from_ptr(library.dlpi_name) };
        let file = path.to_bytes().rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        if LIBRARIES.iter().any(|name| file.starts_with(name)) {
            imports.extend(imports_of(library).unwrap_or_default());
        }
    }
    0
}

/// # Safety
/// `library` describes a file that stays loaded.
unsafe fn imports_of(library: &libc::dl_phdr_info) -> Option<Vec<Import>> {
    let base = library.dlpi_addr as usize;
    // SAFETY: the loader has mapped these headers.
    let headers = unsafe { std::slice::from_raw_parts(library.dlpi_phdr, library.dlpi_phnum.into()) };
    let segment = |kind| {
        let header = headers.iter().find(|header| header.p_type == kind)?;
        Some(base + header.p_vaddr as usize..base + (header.p_vaddr + header.p_memsz) as usize)
    };
    let (dynamic, sealed) = (segment(libc::PT_DYNAMIC)?, segment(libc::PT_GNU_RELRO).unwrap_or(0..0));
    // The loader protects only the pages that end within this segment.
    let sealed = sealed.start..sealed.end / page_size() * page_size();
    // SAFETY: the dynamic segment is a list of tags with their values.
    let entries = unsafe { std::slice::from_raw_parts(dynamic.start as *const [usize; 2], dynamic.len() / 16) };
    let value = |tag| entries.iter().find(|[own, _]| *own == tag as usize).map(|&[_, value]| value);
    // Some loaders add the base to these addresses, and some do not.
    let address = |tag| value(tag).map(|address| if address < base { base + address } else { address });
    let relocations = |start, size| match address(start).zip(value(size)) {
        // SAFETY: the two tags give a table of relocations.
        Some((start, size)) => unsafe {
            std::slice::from_raw_parts(start as *const Relocation, size / size_of::<Relocation>())
        },
        None => &[],
    };
    let (symbols, names) = (address(elf::DT_SYMTAB)? as *const libc::Elf64_Sym, address(elf::DT_STRTAB)?);
    let is_wanted = |relocation: &&Relocation| {
        // SAFETY: a relocation has the index of a symbol, and a symbol the offset of its name.
        unsafe {
            let symbol = &*symbols.add((relocation.info >> 32) as usize);
            CStr::from_ptr((names + symbol.st_name as usize) as *const _) == c"__cxa_atexit"
        }
    };
    // The relocations that name no symbol come first, and are by far the most.
    let of_data = relocations(elf::DT_RELA, elf::DT_RELASZ).get(value(elf::DT_RELACOUNT).unwrap_or(0)..)?;
    let found = relocations(elf::DT_JMPREL, elf::DT_PLTRELSZ).iter().chain(of_data).filter(is_wanted);
    let import = |relocation: &Relocation| {
        let place = base + relocation.offset;
        // SAFETY: it is an aligned word of the library, which the loader has finished with.
        let slot = unsafe { AtomicUsize::from_ptr(place as *mut usize) };
        Import { slot, original: slot.load(Ordering::Relaxed), is_read_only: sealed.contains(&place) }
    };
    Some(found.map(import).collect())
}
