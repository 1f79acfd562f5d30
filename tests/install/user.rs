//! The program of a crate outside the workspace.

fn main() -> skewer::Result<()> {
    let module = skewer::Compiler::new().compile(include_str!("squares.mlir"))?;
    let sum_of_squares = module.function::<fn() -> i64>("main")?;
    // SAFETY: the function touches only the memory that it allocates.
    println!("{}", unsafe { sum_of_squares.call()? });
    Ok(())
}
