//! The `async` dialect.

pub use ops::*;

#[skewer_framework::views(name = "async")]
mod ops {
    /// A function whose results are futures.
    #[op]
    pub struct Func<'ir> {
        pub sym_name: &'ir str,
        pub function_type: Type<'ir>,
        pub sym_visibility: Option<&'ir str>,
        pub body: Region<'ir>,
    }

    /// Calls a [`Func`].
    #[op]
    pub struct Call<'ir> {
        pub callee: Symbol<'ir>,
        pub arguments: Operands<'ir>,
        pub results: Outputs<'ir>,
    }

    /// Leaves a [`Func`].
    #[op]
    pub struct Return<'ir> {
        pub values: Operands<'ir>,
    }

    /// Runs its body once the operands are ready. The results are a token and a future for each value.
    #[op]
    pub struct Execute<'ir> {
        pub dependencies: Operands<'ir>,
        pub futures: Operands<'ir>,
        pub results: Outputs<'ir>,
        pub body: Region<'ir>,
    }

    /// What is waited for: a token or a future, or a group.
    #[keywords]
    pub enum WaitOp {
        Await,
        AwaitAll,
    }

    /// Waits, and gives the value of a future.
    #[op]
    pub struct Wait<'ir> {
        #[mnemonic]
        pub kind: WaitOp,
        pub awaited: Operand<'ir>,
        pub value: Option<Output<'ir>>,
    }

    /// An empty group of tokens.
    #[op]
    pub struct CreateGroup<'ir> {
        pub size: Operand<'ir>,
        pub group: Output<'ir>,
    }

    /// Adds a token to a group.
    #[op]
    pub struct AddToGroup<'ir> {
        pub token: Operand<'ir>,
        pub group: Operand<'ir>,
        #[implied]
        pub rank: Output<'ir, Index>,
    }

    /// How many threads run tasks.
    #[op(name = "runtime.num_worker_threads")]
    pub struct WorkerCount<'ir> {
        #[implied]
        pub count: Output<'ir, Index>,
    }
}
