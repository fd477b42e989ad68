//! The library that is preloaded into a solver to change its clock. `build.rs` compiles it.
//!
//! Each exported function takes the place of the C library's, and has its contract. None allocates,
//! locks or panics, since they are called from signal handlers and from allocators.

#![no_std]

mod c;
mod cpu;
mod readings;
mod state;
mod stretch;
mod timers;
mod waits;

/// The settings are read before the solver can change its environment.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = on_load;

extern "C" fn on_load() {
    c::skip_wrapper();
    if state::counts_cpu() {
        cpu::follow_forks();
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    c::abort()
}
