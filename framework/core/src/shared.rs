//! The table in each context through which plugins offer each other interfaces and passes.

use std::ffi::c_void;

use crate::Context;
use crate::ffi::{self, Sink, Slice, mlir};
use crate::interface::Word;
use crate::plugin::export::plugin_name;

/// Takes a definition and a request, and answers.
pub(crate) type Serve = extern "C" fn(*const c_void, Slice<Word>, Sink<Word>);

/// One entry, all of whose parts last as long as the process. A change to it, or to what a [`Serve`] is sent, needs a
/// new `TableVersion` in the bridge.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct Offer {
    pub key: ffi::MlirStringRef,
    pub text: ffi::MlirStringRef,
    pub definition: *const c_void,
    pub serve: Option<Serve>,
}

impl Offer {
    pub(crate) fn text(&self) -> &'static str {
        std::str::from_utf8(ffi::borrow(self.text)).unwrap_or_default()
    }
}

/// A copy of `text` that lasts as long as the process. Equal texts share one.
pub(crate) fn intern(text: &str) -> &'static str {
    std::str::from_utf8(ffi::borrow(mlir!(skewerIntern(ffi::text(text))))).unwrap_or_default()
}

/// Makes each context of `registry` hold `offers`.
pub(crate) fn offer(registry: ffi::MlirDialectRegistry, offers: impl Iterator<Item = Offer>) {
    let offers: Vec<Offer> = offers.collect();
    if !offers.is_empty() {
        mlir!(skewerOffer(registry, ffi::text(plugin_name().unwrap_or("host")), Slice::new(&offers)));
    }
}

/// Shows `look` what has been offered under `key`, in the order in which the plugins were loaded.
pub(crate) fn offers<R>(context: Context<'_>, key: &str, look: impl FnOnce(&[Offer]) -> R) -> R {
    look(mlir!(skewerOffers(context.raw, ffi::text(key))).items())
}
