//! Rows as people paste or save them, read into typed values.
//!
//! A [`Reader`] finds the [`Layout`] of some text and gives its cells a [`Batch`] at a time; a
//! [`Sheet`] holds them all. A [`Typing`] turns cells into the portable text of a table's columns.

mod batch;
mod error;
mod guess;
mod layout;
mod options;
mod reader;
mod sheet;
mod split;
mod typing;
mod value;
mod workbook;
pub mod write;

pub use batch::Batch;
pub use error::{Choice, ReadError, excerpt};
pub use guess::names_a_key;
pub use layout::{Layout, loose_name};
pub use options::{DateOrder, DecimalMark, Options, Spelling};
pub use reader::{Reader, decode};
pub use sheet::{MAX_BYTES, MAX_ROWS, Row, Sheet, check_size};
pub use typing::Typing;
pub use value::{Misfit, portable_text};
pub use workbook::{is_workbook, workbook_sheets};
