//! The one integration binary. Every test runs the real program, with its real
//! components, in a scratch home with a cleared environment.

mod capture;
mod catalog;
mod commands;
mod components;
mod control;
mod endless;
mod faults;
mod files;
mod forgetting;
mod git_states;
mod hints;
mod import;
mod index;
mod keeping;
mod limits;
mod mcp;
mod peers;
mod policy;
mod privacy;
mod projects;
mod providers;
mod released;
mod retention;
mod scope;
mod search;
mod semantic;
mod serve;
mod settings;
mod sharing;
mod snapshots;
mod structure;
mod support;
mod verdicts;
