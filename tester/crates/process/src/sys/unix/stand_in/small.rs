//! The stand-in as a program of its own for x86-64 Linux, which `build.rs` compiles.
//!
//! It does what `serve` in `mod.rs` does, with no libraries at all. Starting the tester once for each
//! case would cost more than a trivial solver's whole run.

#![no_std]
#![no_main]

use core::arch::{asm, global_asm};

const READ: usize = 0;
const SOCKET: usize = 41;
const CONNECT: usize = 42;
const SENDMSG: usize = 46;
const EXIT: usize = 60;
const AF_UNIX: usize = 1;
const SOCK_STREAM: usize = 1;
const SOL_SOCKET: i32 = 1;
const SCM_RIGHTS: i32 = 1;

/// `struct sockaddr_un`
#[repr(C)]
struct Address {
    family: u16,
    path: [u8; 108],
}

/// `struct cmsghdr`, with two descriptors after it.
#[repr(C)]
struct Rights {
    length: usize,
    level: i32,
    kind: i32,
    descriptors: [i32; 2],
}

// The kernel leaves the number of arguments on the stack, and then their addresses.
global_asm!(".globl _start", "_start:", "mov rdi, rsp", "call {}", sym start);

/// With no socket to call, it only shows that it can run.
unsafe extern "C" fn start(stack: *const usize) -> ! {
    // SAFETY: the count is that of the addresses after it, and each is of a C string.
    let is_well = unsafe { *stack < 2 || serve(*stack.add(*stack) as *const u8) };
    exit(usize::from(!is_well))
}

/// `socket` must be a C string.
unsafe fn serve(socket: *const u8) -> bool {
    let mut address = Address { family: AF_UNIX as u16, path: [0; 108] };
    for (place, byte) in address.path.iter_mut().enumerate() {
        // SAFETY: the loop stops at the string's end.
        *byte = unsafe { *socket.add(place) };
        if *byte == 0 {
            break;
        }
    }
    let length = size_of::<Rights>();
    let rights = Rights { length, level: SOL_SOCKET, kind: SCM_RIGHTS, descriptors: [0, 1] };
    let mut byte = 0u8;
    // `struct iovec` and `struct msghdr`, each of whose fields takes one word.
    let data = [&raw const byte as usize, 1];
    let message = [0, 0, data.as_ptr() as usize, 1, &raw const rights as usize, length, 0];
    // SAFETY: each address is of a whole structure of the size given.
    unsafe {
        let tester = call(SOCKET, [AF_UNIX, SOCK_STREAM, 0]);
        call(CONNECT, [tester, &raw const address as usize, size_of::<Address>()]) == 0
            && call(SENDMSG, [tester, message.as_ptr() as usize, 0]) == 1
            && call(READ, [tester, &raw mut byte as usize, 1]) == 1
            && byte == 1
    }
}

fn exit(code: usize) -> ! {
    loop {
        // SAFETY: no memory is involved.
        unsafe { call(EXIT, [code, 0, 0]) };
    }
}

unsafe fn call(number: usize, [first, second, third]: [usize; 3]) -> usize {
    let result;
    // SAFETY: the caller vouches for the arguments, and the kernel changes only these registers.
    unsafe {
        asm!(
            "syscall",
            inout("rax") number => result,
            in("rdi") first,
            in("rsi") second,
            in("rdx") third,
            out("rcx") _,
            out("r11") _,
        );
    }
    result
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    exit(1)
}
