//! A thread's floating-point environment: its rounding, flushing and trapping modes, and its exception flags.

use core::arch::asm;

#[derive(Clone, Copy, PartialEq)]
pub struct FloatState {
    /// MXCSR with its flags, or FPSR.
    status: u32,
    /// The x87 control word, or FPCR.
    control: u32,
}

impl FloatState {
    #[cfg(not(standalone))]
    pub const ZERO: Self = Self { status: 0, control: 0 };

    /// The state without its flags.
    #[inline]
    pub fn mode(self) -> Self {
        Self { status: self.status & !Self::FLAGS, ..self }
    }

    /// Adds `flags`, which come from [`Self::raised`], to the calling thread's.
    #[cfg(not(standalone))]
    #[inline]
    pub fn raise(flags: u32) {
        let own = Self::current();
        if flags & !own.status != 0 {
            Self { status: own.status | flags, ..own }.write();
        }
    }
}

#[cfg(target_arch = "x86_64")]
impl FloatState {
    /// These bits mean the same in MXCSR, in the x87 status word and, as masks, in the x87 control word.
    const FLAGS: u32 = 0x3f;

    #[inline]
    pub fn current() -> Self {
        let (mut status, mut control) = (0u32, 0u16);
        // SAFETY: each only stores into its variable.
        unsafe { asm!("stmxcsr [{}]", "fnstcw [{}]", in(reg) &mut status, in(reg) &mut control, options(nostack)) };
        Self { status, control: control.into() }
    }

    #[inline]
    fn x87_flags() -> u32 {
        let word: u16;
        // SAFETY: it only reads the status word.
        unsafe { asm!("fnstsw ax", out("ax") word, options(nostack, nomem)) };
        u32::from(word) & Self::FLAGS
    }

    fn write(self) {
        // SAFETY: the values came from these registers, and the runtime computes nothing that they change.
        unsafe { asm!("ldmxcsr [{}]", "fldcw [{}]", in(reg) &self.status, in(reg) &self.control, options(nostack)) };
    }

    /// Makes this the calling thread's whole state. Writing is slow, so it is done only for a change.
    #[inline]
    pub fn install(self) {
        if Self::x87_flags() != 0 {
            // SAFETY: it only clears the flags.
            unsafe { asm!("fnclex", options(nostack, nomem)) };
        }
        if Self::current() != self {
            self.write();
        }
    }

    /// The calling thread's flags.
    #[cfg(not(standalone))]
    #[inline]
    pub fn raised() -> u32 {
        Self::current().status & Self::FLAGS | Self::x87_flags()
    }

    /// Whether an exception would cause a signal.
    #[cfg(not(standalone))]
    #[inline]
    pub fn traps(self) -> bool {
        self.status >> 7 & self.control & Self::FLAGS != Self::FLAGS
    }
}

#[cfg(target_arch = "aarch64")]
impl FloatState {
    /// The five of IEEE 754, and "input denormal". FPCR enables each one's trap 8 bits higher.
    const FLAGS: u32 = 0x9f;

    #[inline]
    pub fn current() -> Self {
        let (status, control): (u64, u64);
        // SAFETY: each only reads its register.
        unsafe { asm!("mrs {}, fpsr", "mrs {}, fpcr", out(reg) status, out(reg) control, options(nostack, nomem)) };
        Self { status: status as u32, control: control as u32 }
    }

    fn write(self) {
        let (status, control) = (u64::from(self.status), u64::from(self.control));
        // SAFETY: the values came from these registers, and the runtime computes nothing that they change.
        unsafe { asm!("msr fpsr, {}", "msr fpcr, {}", in(reg) status, in(reg) control, options(nostack, nomem)) };
    }

    /// Makes this the calling thread's whole state. Writing is slow, so it is done only for a change.
    #[inline]
    pub fn install(self) {
        if Self::current() != self {
            self.write();
        }
    }

    /// The calling thread's flags.
    #[cfg(not(standalone))]
    #[inline]
    pub fn raised() -> u32 {
        Self::current().status & Self::FLAGS
    }

    /// Whether an exception would cause a signal.
    #[cfg(not(standalone))]
    #[inline]
    pub fn traps(self) -> bool {
        self.control >> 8 & Self::FLAGS != 0
    }
}
