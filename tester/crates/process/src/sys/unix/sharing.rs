//! What testers need of the system to share one machine.
