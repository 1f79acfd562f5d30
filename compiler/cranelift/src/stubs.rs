//! Small functions that Cranelift's IR cannot express, as machine code.

/// One of those functions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stub {
    /// On x86-64, goes on to the address that it was given `offset` bytes into its stack arguments. It sets `al`, in
    /// which a variadic callee expects a bound on the number of vector arguments.
    Variadic { offset: u32 },
    /// Takes a new stack pointer for its caller, and the size of the caller's frame, which it copies there. It touches
    /// each page on the way down, so that it cannot step over a guard. No live byte is ever below the stack pointer,
    /// where a signal would overwrite it.
    MoveFrame,
    /// On x86-64, gives the thread's stack canary.
    Canary,
}

#[rustfmt::skip]
const MOVE_FRAME_X86: [&[u8]; 25] = [
    &[0x41, 0x5b],                      //        pop  r11
    &[0x48, 0x89, 0xe2],                //        mov  rdx, rsp
    &[0x48, 0x39, 0xe7],                //        cmp  rdi, rsp
    &[0x73, 0x29],                      //        jae  up
    &[0x48, 0x81, 0xec, 0, 0x10, 0, 0], // probe: sub  rsp, 4096
    &[0x48, 0x39, 0xfc],                //        cmp  rsp, rdi
    &[0x76, 0x05],                      //        jbe  there
    &[0x85, 0x04, 0x24],                //        test [rsp], eax
    &[0xeb, 0xef],                      //        jmp  probe
    &[0x48, 0x89, 0xfc],                // there: mov  rsp, rdi
    &[0x31, 0xc9],                      //        xor  ecx, ecx
    &[0x48, 0x39, 0xf1],                // down:  cmp  rcx, rsi
    &[0x73, 0x1e],                      //        jae  done
    &[0x48, 0x8b, 0x04, 0x0a],          //        mov  rax, [rdx + rcx]
    &[0x48, 0x89, 0x04, 0x0f],          //        mov  [rdi + rcx], rax
    &[0x48, 0x83, 0xc1, 0x08],          //        add  rcx, 8
    &[0xeb, 0xed],                      //        jmp  down
    &[0x48, 0x83, 0xee, 0x08],          // up:    sub  rsi, 8
    &[0x72, 0x0a],                      //        jb   done
    &[0x48, 0x8b, 0x04, 0x32],          //        mov  rax, [rdx + rsi]
    &[0x48, 0x89, 0x04, 0x37],          //        mov  [rdi + rsi], rax
    &[0xeb, 0xf0],                      //        jmp  up
    &[0x48, 0x89, 0xfc],                // done:  mov  rsp, rdi
    &[0x41, 0x53],                      //        push r11
    &[0xc3],                            //        ret
];

#[rustfmt::skip]
const MOVE_FRAME_AARCH64: [u32; 25] = [
    0x9100_03e2, //        mov  x2, sp
    0xeb02_001f, //        cmp  x0, x2
    0x5400_0202, //        b.hs up
    0xaa02_03e3, //        mov  x3, x2
    0xd140_0463, // probe: sub  x3, x3, 4096
    0xeb00_007f, //        cmp  x3, x0
    0x5400_0089, //        b.ls there
    0x9100_007f, //        mov  sp, x3
    0xf940_03ff, //        ldr  xzr, [sp]
    0x17ff_fffb, //        b    probe
    0x9100_001f, // there: mov  sp, x0
    0xd280_0003, //        mov  x3, 0
    0xeb01_007f, // down:  cmp  x3, x1
    0x5400_0142, //        b.hs done
    0xf863_6844, //        ldr  x4, [x2, x3]
    0xf823_6804, //        str  x4, [x0, x3]
    0x9100_2063, //        add  x3, x3, 8
    0x17ff_fffb, //        b    down
    0xf100_2021, // up:    subs x1, x1, 8
    0x5400_0083, //        b.lo done
    0xf861_6844, //        ldr  x4, [x2, x1]
    0xf821_6804, //        str  x4, [x0, x1]
    0x17ff_fffc, //        b    up
    0x9100_001f, // done:  mov  sp, x0
    0xd65f_03c0, //        ret
];

impl Stub {
    pub fn code(self, is_x86: bool) -> Vec<u8> {
        const MOV_EAX_8: [u8; 5] = [0xb8, 8, 0, 0, 0];
        const JMP_THROUGH_RSP_PLUS: [u8; 3] = [0xff, 0xa4, 0x24];
        const RETURN_ADDRESS_BYTES: u32 = 8;
        const MOV_RAX_FS_40: [u8; 9] = [0x64, 0x48, 0x8b, 0x04, 0x25, 40, 0, 0, 0];
        const RET: u8 = 0xc3;
        match self {
            Self::Variadic { offset } => {
                [&MOV_EAX_8[..], &JMP_THROUGH_RSP_PLUS, &(offset + RETURN_ADDRESS_BYTES).to_le_bytes()].concat()
            }
            Self::MoveFrame if is_x86 => MOVE_FRAME_X86.concat(),
            Self::MoveFrame => MOVE_FRAME_AARCH64.into_iter().flat_map(u32::to_le_bytes).collect(),
            Self::Canary => [&MOV_RAX_FS_40[..], &[RET]].concat(),
        }
    }

    /// Whether the stack pointer and the return address stay as they are on entry, which is all that unwinding needs.
    pub fn keeps_the_stack(self) -> bool {
        self != Self::MoveFrame
    }
}
