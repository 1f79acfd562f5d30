//! Both ends of a call to a method of an interface.
//!
//! A request holds how far the caller's handles may lead, the op or type, the method's name, the caller's builder if it
//! lends one, and the arguments. A reply holds that builder again, the text of a panic, and the result. An empty name
//! asks only whether the implementation applies.

use std::ffi::c_void;
use std::marker::PhantomData;

use super::{Interface, Message, Portable, Word};
use crate::ffi::{self, Sink, Slice};
use crate::scope::{self, Fence};
use crate::shared::{self, Offer};
use crate::{Builder, Context, Op, Type, unverified};

/// What an interface can be implemented for.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Subject {
    Op,
    Type,
    Dialect,
}

impl Subject {
    /// Starts the text of an offer, before the name.
    fn prefix(self) -> &'static str {
        match self {
            Self::Op => "op ",
            Self::Type => "type ",
            Self::Dialect => "dialect ",
        }
    }
}

/// What [`implementation!`](crate::implementation) gives.
pub struct Implementation {
    #[doc(hidden)]
    pub interface: &'static str,
    #[doc(hidden)]
    pub subject: Subject,
    #[doc(hidden)]
    pub names: &'static [&'static str],
    #[doc(hidden)]
    pub serve: for<'ir> fn(&mut Call<'_, 'ir>) -> Option<()>,
}

impl Implementation {
    pub(crate) fn offers(&'static self) -> impl Iterator<Item = Offer> {
        let names = if self.names.is_empty() { &[""] } else { self.names };
        names.iter().map(move |name| Offer {
            key: ffi::text(self.interface),
            text: ffi::text(shared::intern(&format!("{}{name}", self.subject.prefix()))),
            definition: std::ptr::from_ref(self).cast(),
            serve: Some(serve),
        })
    }
}

/// A call, as the plugin that answers it sees it.
#[doc(hidden)]
pub struct Call<'call, 'ir> {
    pub op: Option<Op<'ir>>,
    pub ty: Option<Type<'ir>>,
    pub method: &'call str,
    pub builder: Option<&'call mut Builder<'ir>>,
    pub arguments: Message<'ir>,
    pub result: Message<'ir>,
}

impl Call<'_, '_> {
    /// `None` if the caller has passed more than was read.
    pub fn end_arguments(&self) -> Option<()> {
        self.arguments.is_read().then_some(())
    }
}

extern "C" fn serve(definition: *const c_void, request: Slice<Word>, reply: Sink<Word>) {
    // SAFETY: an offer pairs this function with a static implementation.
    let implementation = unsafe { &*definition.cast::<Implementation>() };
    let answer = Message::received(request.items().to_vec()).and_then(|request| answer(implementation, request));
    answer.into_iter().flat_map(|answer| answer.words).for_each(|word| reply.push(word));
}

fn answer<'ir>(implementation: &Implementation, mut request: Message<'ir>) -> Option<Message<'ir>> {
    let (is_exact, has_erased, lends) = <(bool, bool, bool)>::read(&mut request)?;
    let limit = request.read_address()?;
    let (op, ty, method) = <(Option<Op>, Option<Type>, String)>::read(&mut request)?;
    let mut builder = if lends { Some(Builder::borrow(&mut request)?) } else { None };

    let (result, mut reply) = (Message::new(request.context()), Message::new(request.context()));
    let mut call = Call { op, ty, method: &method, builder: builder.as_deref_mut(), arguments: request, result };
    let had_erased = scope::has_erased();
    scope::set_has_erased(has_erased);
    let fence = if is_exact { Fence::At(limit) } else { Fence::Around(limit) };
    let outcome = scope::catch(|| scope::fenced(fence, || (implementation.serve)(&mut call).is_some()));
    scope::set_has_erased(had_erased);

    let result = call.result;
    if let Some(builder) = builder {
        Builder::give_back(builder, &mut reply);
    }
    let culprit = || scope::in_plugin(&format!("the method '{method}' of '{}'", implementation.interface));
    outcome.map_err(|message| format!("{} panicked: {message}", culprit())).write(&mut reply);
    reply.append(&result);
    Some(reply)
}

/// An op, a type or a dialect, seen through the interface `I`. It implements that trait.
pub struct Implementor<'ir, I: ?Sized> {
    offer: Offer,
    context: Context<'ir>,
    subject: (Option<Op<'ir>>, Option<Type<'ir>>),
    interface: PhantomData<fn(&I)>,
}

impl<'ir, I: Interface<'ir> + ?Sized> Implementor<'ir, I> {
    /// The first implementation for this very name, or else the first for any name that takes `subject`.
    pub(super) fn find(
        context: Context<'ir>,
        kind: Subject,
        name: &str,
        subject: (Option<Op<'ir>>, Option<Type<'ir>>),
    ) -> Option<Self> {
        let candidates = shared::offers(context, I::NAME, |offers| {
            let named =
                |name| offers.iter().filter(move |offer| offer.text().strip_prefix(kind.prefix()) == Some(name));
            named(name).chain(named("")).copied().collect::<Vec<Offer>>()
        });
        let mut candidates =
            candidates.into_iter().map(|offer| Self { offer, context, subject, interface: PhantomData });
        candidates.find(|candidate| candidate.send("", None, |_| {}).is_some())
    }

    /// Gives what follows the verdict in the reply; `None` if the other side has nothing that fits.
    #[track_caller]
    fn send(
        &self,
        method: &str,
        builder: Option<&mut Builder<'ir>>,
        arguments: impl FnOnce(&mut Message<'ir>),
    ) -> Option<Message<'ir>> {
        let mut request = Message::new(self.context);
        let fence = scope::fence();
        let (Fence::At(limit) | Fence::Around(limit)) = fence;
        (matches!(fence, Fence::At(_)), scope::has_erased(), builder.is_some()).write(&mut request);
        request.write_address(limit);
        (self.subject.0, self.subject.1, method.to_owned()).write(&mut request);
        if let Some(builder) = &builder {
            builder.lend(&mut request);
        }
        arguments(&mut request);

        let serve = self.offer.serve?;
        let (words, ()) = Sink::collect(|reply| serve(self.offer.definition, Slice::new(&request.words), reply));
        let mut reply = Message::received(words)?;
        if let Some(builder) = builder {
            builder.take_back(&mut reply)?;
        }
        match Result::<bool, String>::read(&mut reply)? {
            Ok(fits) => fits.then_some(reply),
            Err(message) => panic!("{message}"),
        }
    }

    /// Calls a method. A panic in it goes on here.
    #[doc(hidden)]
    #[track_caller]
    pub fn __call<R: Portable<'ir>>(
        &self,
        method: &str,
        builder: Option<&mut Builder<'ir>>,
        arguments: impl FnOnce(&mut Message<'ir>),
    ) -> R {
        // Another shared object cannot tell which of this one's ops are malformed.
        if self.offer.serve.is_some_and(|theirs| !std::ptr::fn_addr_eq(theirs, serve as shared::Serve))
            && !unverified::is_verifying()
        {
            unverified::check_changed();
        }
        let read = |mut reply: Message<'ir>| R::read(&mut reply).filter(|_| reply.is_read());
        let Some(result) = self.send(method, builder, arguments).and_then(read) else {
            panic!("the method '{method}' of '{}' is declared differently for the {}", I::NAME, self.offer.text())
        };
        result
    }
}
