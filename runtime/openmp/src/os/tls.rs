//! One thread-local pointer, null in a new thread.

pub use slot::{get, set};

#[cfg(not(standalone))]
mod slot {
    std::thread_local!(static SLOT: core::cell::Cell<*mut ()> = const { core::cell::Cell::new(core::ptr::null_mut()) });

    #[inline]
    pub fn get() -> *mut () {
        SLOT.get()
    }

    #[inline]
    pub fn set(value: *mut ()) {
        SLOT.set(value);
    }
}

/// Stable Rust has no thread-locals without `std`. TLS descriptors are nearly as fast as the initial-exec model, and
/// unlike it never make `dlopen` fail for want of static TLS space.
#[cfg(standalone)]
mod slot {
    use core::arch::{asm, global_asm};

    global_asm!(
        ".pushsection .tbss.skewer_gomp_slot,\"awT\",%nobits",
        ".balign 8",
        ".globl skewer_gomp_slot",
        ".hidden skewer_gomp_slot",
        ".type skewer_gomp_slot, %tls_object",
        ".size skewer_gomp_slot, 8",
        "skewer_gomp_slot: .zero 8",
        ".popsection",
    );

    #[inline(always)]
    fn address() -> *mut *mut () {
        let address;
        // SAFETY: the psABI's descriptor call, which changes only rax. Before 2.40, glibc's slow path also changes
        // vector registers, so they are declared lost.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            asm!(
                "leaq skewer_gomp_slot@tlsdesc(%rip), %rax",
                "call *skewer_gomp_slot@tlscall(%rax)",
                "addq %fs:0, %rax",
                out("rax") address,
                out("xmm0") _, out("xmm1") _, out("xmm2") _, out("xmm3") _,
                out("xmm4") _, out("xmm5") _, out("xmm6") _, out("xmm7") _,
                out("xmm8") _, out("xmm9") _, out("xmm10") _, out("xmm11") _,
                out("xmm12") _, out("xmm13") _, out("xmm14") _, out("xmm15") _,
                options(att_syntax, pure, nomem),
            );
        }
        // SAFETY: the psABI's descriptor call, which changes only x0, x1 and the link register.
        #[cfg(target_arch = "aarch64")]
        unsafe {
            asm!(
                "adrp x0, :tlsdesc:skewer_gomp_slot",
                "ldr x1, [x0, :tlsdesc_lo12:skewer_gomp_slot]",
                "add x0, x0, :tlsdesc_lo12:skewer_gomp_slot",
                ".tlsdesccall skewer_gomp_slot",
                "blr x1",
                "mrs x1, tpidr_el0",
                "add x0, x0, x1",
                out("x0") address, out("x1") _, out("x30") _,
                options(pure, nomem),
            );
        }
        address
    }

    #[inline(always)]
    pub fn get() -> *mut () {
        // SAFETY: the slot is this thread's own.
        unsafe { *address() }
    }

    #[inline(always)]
    pub fn set(value: *mut ()) {
        // SAFETY: the slot is this thread's own.
        unsafe { *address() = value }
    }
}
