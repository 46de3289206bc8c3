//! Changes to a world: what is sent, how it is taken back, and what Foundry leaves to us to check.

pub mod attributes;
pub mod canvas;
pub mod chat;
mod children;
pub mod combat;
mod copy;
mod dependents;
mod draft;
mod edit;
pub mod fresh;
pub mod guard;
pub mod input;
mod operation;
mod reversal;
pub mod shape;
pub mod status;

pub use children::{Child, apply, owned};
pub use dependents::dependents;
pub use draft::{Change, Draft, new_id, number, shown};
pub use edit::{Action, Edit, Field, Fields, Place};
pub use operation::{Done, Nothing, Prepared, Rehearsable, Write, Writing, prepare};
pub use reversal::{Reversal, Step};
