//! The pipeline, on operations made for the purpose, and on a clock that the tests move.

mod activity;
mod approvals;
mod calls;
mod editing;
mod game;
mod jobs;
mod policy;
mod rig;
mod sequences;
mod withdrawals;
