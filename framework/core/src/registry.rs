//! What a plugin contributes, and its entry points.

use std::ffi::{c_char, c_void};
use std::sync::Mutex;

use crate::dialect::Dialect;
use crate::{Pass, Pipeline, ffi};

/// Collects dialects, passes and pipelines. A plugin's `register` function fills one in.
#[derive(Default)]
pub struct Registry {
    dialects: Vec<&'static Dialect>,
    passes: Vec<Pass>,
    pipelines: Vec<Pipeline>,
}

impl Registry {
    /// Adds a dialect.
    pub fn dialect(&mut self, dialect: &'static Dialect) -> &mut Self {
        self.dialects.push(dialect);
        self
    }

    /// Adds a pass.
    pub fn pass(&mut self, pass: Pass) -> &mut Self {
        self.passes.push(pass);
        self
    }

    /// Adds a pipeline.
    pub fn pipeline(&mut self, pipeline: Pipeline) -> &mut Self {
        self.pipelines.push(pipeline);
        self
    }

    pub(crate) fn register_dialects(&self, registry: ffi::MlirDialectRegistry) {
        self.dialects.iter().for_each(|dialect| dialect.register(registry));
    }

    pub(crate) fn register_passes(&self) {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _turn = ONE_AT_A_TIME.lock();
        self.passes.iter().for_each(Pass::register);
        self.pipelines.iter().for_each(Pipeline::register);
    }

    #[doc(hidden)]
    pub fn serve_mlir(register: fn(&mut Registry), dialects: Option<*mut c_void>) {
        let mut registry = Registry::default();
        register(&mut registry);
        if let Some(ptr) = dialects {
            registry.register_dialects(ffi::MlirDialectRegistry { ptr });
        }
        registry.register_passes();
    }

    #[doc(hidden)]
    pub fn mlir_plugin_info<F>(name: &'static str, callback: F) -> (u32, *const c_char, F) {
        (1, name.as_ptr().cast(), callback)
    }
}

/// Makes this shared object a plugin, given its `register` function.
#[macro_export]
macro_rules! export_plugin {
    ($register:path) => {
        const _: () = {
            #[repr(C)]
            struct Info<F>(u32, *const ::std::ffi::c_char, *const ::std::ffi::c_char, F);

            fn info<F>(callback: F) -> Info<F> {
                let (api, name, callback) =
                    $crate::Registry::mlir_plugin_info(concat!(env!("CARGO_PKG_NAME"), "\0"), callback);
                Info(api, name, concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast(), callback)
            }

            #[unsafe(no_mangle)]
            extern "C" fn mlirGetDialectPluginInfo() -> Info<extern "C" fn(*mut ::std::ffi::c_void)> {
                extern "C" fn serve(dialects: *mut ::std::ffi::c_void) {
                    $crate::Registry::serve_mlir($register, Some(dialects));
                }
                info(serve)
            }

            #[unsafe(no_mangle)]
            extern "C" fn mlirGetPassPluginInfo() -> Info<extern "C" fn()> {
                extern "C" fn serve() {
                    $crate::Registry::serve_mlir($register, None);
                }
                info(serve)
            }
        };
    };
}
