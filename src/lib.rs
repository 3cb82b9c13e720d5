//! RoboFuzz sends a ROS 2 robot well-formed inputs and reports behaviour that breaks its rules.
//! `docs/architecture.md` maps these modules.

pub mod bag;
pub mod campaign;
pub mod case;
pub mod cli;
pub mod fault;
pub mod finding;
pub mod grammar;
pub mod inspect;
pub mod interface;
pub mod message;
pub mod mutate;
pub mod nodes;
pub mod play;
pub mod profile;
pub mod report;
pub mod review;
pub mod ros;
pub mod rule;
pub mod score;
pub mod search;
pub mod shrink;
pub mod target;
pub mod terminal;
pub mod trace;
pub mod triage;

/// The C library's gives every large array back to the kernel at once, and has to fault it in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
