//! The `cf` dialect.

pub use ops::*;

#[skewer_framework::views(name = "cf")]
mod ops {
    /// Goes to a block.
    #[op]
    pub struct Br<'ir> {
        pub to: Successor<'ir>,
    }

    /// Goes to one of two blocks.
    #[op]
    pub struct CondBr<'ir> {
        pub condition: Operand<'ir>,
        pub if_true: Successor<'ir>,
        pub if_false: Successor<'ir>,
    }

    /// Goes to the case with the selector's value. `case_operand_segments` divides `case_arguments` among the cases.
    #[op]
    pub struct Switch<'ir> {
        pub selector: Operand<'ir>,
        pub default_arguments: Operands<'ir>,
        pub case_arguments: Operands<'ir>,
        pub case_values: Option<Attr<'ir>>,
        pub case_operand_segments: Attr<'ir>,
        pub default: Block<'ir>,
        pub cases: Vec<Block<'ir>>,
    }

    /// Stops the program unless the condition holds.
    #[op]
    pub struct Assert<'ir> {
        pub condition: Operand<'ir>,
        #[name = "msg"]
        pub message: &'ir str,
    }
}
