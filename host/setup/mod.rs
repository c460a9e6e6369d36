//! Setting Daybook up with an agent, checking it, and taking it away again.

pub mod doctor;
pub mod install;
pub mod layout;
pub mod refresh;
pub mod status;
