//! The product's rules about records, as plain functions. The store finds what they go by, and keeps what they decide.

pub mod belonging;
pub mod counting;
pub mod hearing;
pub mod identity;
pub mod supersession;
