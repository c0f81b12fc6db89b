//! A model's documentation: one HTML file, and the source-to-target mapping workbook.
//!
//! Both show the same dictionary, and give the same bytes for the same model. A model with
//! errors is documented as far as its plan goes.

mod dictionary;
mod html;
mod lineage;
mod marts;
mod source;
mod workbook;

pub use html::html;
pub use workbook::workbook;
