//! The pass plugin for clang, flang and opt.
//!
//! Early in the host's pipeline, `raise` has the `skewer` command compile the module's loop nests, and puts a call
//! before each that gained. At its end, `link` adds their code. Only the command loads libMLIR, so a file without a
//! nest does not pay for it, and no fault of the optimiser can take the host down.

mod compiler;
mod lines;
mod link;
mod options;
mod raise;
mod report;
mod runtimes;
mod target;

use std::ffi::{CStr, c_char, c_void};
use std::mem::ManuallyDrop;

use inkwell::llvm_sys::core::LLVMGetVersion;
use inkwell::llvm_sys::prelude::LLVMModuleRef;
use inkwell::module::Module;

unsafe extern "C" {
    fn skewerRegisterPasses(builder: *mut c_void);
}

const PLUGIN_API_VERSION: u32 = 2;
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "\0");

/// LLVM's `PassPluginLibraryInfo`.
#[repr(C)]
pub struct PluginInfo {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: unsafe extern "C" fn(*mut c_void),
    before_code_generation: *const c_void,
}

/// What a host calls when it loads the plugin.
///
/// # Safety
/// `info` has room for the host's own `PassPluginLibraryInfo`.
#[cfg(target_arch = "x86_64")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn llvmGetPassPluginInfo(info: *mut PluginInfo) -> *mut PluginInfo {
    let own = plugin_info();
    // SAFETY: the caller's promise. An older host's struct is shorter, so it gets only the version, which it refuses.
    unsafe { if own.api_version == PLUGIN_API_VERSION { info.write(own) } else { info.cast::<u32>().write(0) } };
    info
}

/// What a host calls when it loads the plugin.
#[cfg(not(target_arch = "x86_64"))]
#[unsafe(no_mangle)]
pub extern "C" fn llvmGetPassPluginInfo() -> PluginInfo {
    plugin_info()
}

fn plugin_info() -> PluginInfo {
    // Panics are reported as warnings, through the host.
    std::panic::set_hook(Box::new(|_| {}));
    PluginInfo {
        api_version: if shares_llvm_with_host() { PLUGIN_API_VERSION } else { 0 },
        name: c"skewer".as_ptr(),
        version: VERSION.as_ptr().cast(),
        register: skewerRegisterPasses,
        before_code_generation: std::ptr::null(),
    }
}

/// Whether the host runs on the very library that we do. If not, says so.
fn shares_llvm_with_host() -> bool {
    // SAFETY: the name ends in a NUL. Every LLVM has this function, and a search from the program finds the host's.
    let hosts = unsafe { libc::dlsym(libc::dlopen(std::ptr::null(), libc::RTLD_LAZY), c"LLVMContextCreate".as_ptr()) };
    let own = file_holding(LLVMGetVersion as *const c_void);
    let is_expected = |library: &str| {
        let (mut major, mut minor, mut patch) = (0, 0, 0);
        // SAFETY: the three pointers are valid.
        unsafe { LLVMGetVersion(&mut major, &mut minor, &mut patch) };
        major == 22 && library.contains("libLLVM")
    };
    let is_shared = file_holding(hosts) == own && own.as_deref().is_some_and(is_expected);
    if !is_shared {
        eprintln!(
            "skewer: error: libskewer_llvm.so needs a host that runs on LLVM 22's shared library, such as clang-22"
        );
    }
    is_shared
}

/// The program or shared object that `address` is in.
fn file_holding(address: *const c_void) -> Option<String> {
    // SAFETY: the struct is plain data, and the loader fills in a name that ends in a NUL.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(address, &mut info) != 0).then(|| CStr::from_ptr(info.dli_fname).to_string_lossy().into_owned())
    }
}

/// Runs a pass on the host's module, and says whether it may have changed it.
///
/// # Safety
/// `module` is valid IR that nothing else uses meanwhile.
unsafe fn run(module: LLVMModuleRef, pass: impl FnOnce(&Module<'_>) -> bool) -> bool {
    // SAFETY: the caller's promise; and the host keeps owning the module.
    let module = ManuallyDrop::new(unsafe { Module::new(module) });
    report::contained(&module, "the module", || pass(&module)).unwrap_or(true)
}

#[unsafe(export_name = "skewerRaiseNests")]
unsafe extern "C" fn raise_nests(module: LLVMModuleRef, tracks_data_flow: bool) -> bool {
    // SAFETY: the pass manager hands over a valid module.
    unsafe { run(module, |module| raise::raise(module, tracks_data_flow)) }
}

#[unsafe(export_name = "skewerLinkNests")]
unsafe extern "C" fn link_nests(module: LLVMModuleRef, lto_phase: u32) -> bool {
    // SAFETY: the pass manager hands over a valid module.
    unsafe { run(module, |module| link::link(module, lto_phase)) }
}
