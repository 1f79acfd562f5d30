//! Keeps parallel code right in a program that defines OpenMP's routines itself.
//!
//! A program that is built without OpenMP often has stubs, by which every thread is number 0 of 1. In a real team each
//! thread would then do all of the work. So a team is no larger than `omp_get_max_threads` says, which covers a full set
//! of stubs; and threads find their place through routines that a partial set leaves out.

use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::values::{BasicValue, BasicValueEnum, CallSiteValue, InstructionValue};

/// Where `GOMP_parallel` and its kin take the size of the team; zero leaves that to the runtime.
const TEAM_SIZE: u32 = 2;

pub fn withstand_stubs<'ctx>(code: &Module<'ctx>) -> Result<(), BuilderError> {
    let context = code.get_context();
    let (int, builder) = (context.i32_type(), context.create_builder());
    let ask = |name: &str, level: Option<BasicValueEnum<'ctx>>| {
        let ty = int.fn_type(level.map(|_| int.into()).as_slice(), false);
        let routine = code.get_function(name).unwrap_or_else(|| code.add_function(name, ty, None));
        let call = builder.build_call(routine, level.map(Into::into).as_slice(), "")?;
        Ok::<_, BuilderError>(call.try_as_basic_value().unwrap_basic())
    };
    let blocks = code.get_functions().flat_map(|function| function.get_basic_blocks());
    let instructions: Vec<InstructionValue> = blocks.flat_map(|block| block.get_instructions()).collect();
    for call in instructions {
        let Some(callee) = CallSiteValue::try_from(call).ok().and_then(|call| call.get_called_fn_value()) else {
            continue;
        };
        let leaves_size = || call.get_operand(TEAM_SIZE).and_then(|size| size.value()) == Some(int.const_zero().into());
        builder.position_before(&call);
        let by_level = match callee.get_name().to_bytes() {
            b"omp_get_thread_num" => "omp_get_ancestor_thread_num",
            b"omp_get_num_threads" => "omp_get_team_size",
            name if name.starts_with(b"GOMP_parallel") && leaves_size() => {
                call.set_operand(TEAM_SIZE, ask("omp_get_max_threads", None)?);
                continue;
            }
            _ => continue,
        };
        let answer = ask(by_level, Some(ask("omp_get_level", None)?))?;
        call.replace_all_uses_with(&answer.as_instruction_value().expect("it is a call"));
        call.erase_from_basic_block();
    }
    Ok(())
}
