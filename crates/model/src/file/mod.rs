//! The model file, `NAME.vault.yaml`.
//!
//! It is always written in one layout, so that git shows only real changes. Comments are kept by
//! tying each to the part of the model that it stood at.

mod comments;
mod document;
mod emit;
mod outline;
mod reread;
mod spelling;

pub use comments::Comments;
pub use outline::Outline;
pub use reread::reread;

use std::sync::Arc;

use serde::Deserialize;

use crate::Model;
use document::Document;

/// The newest format that this release reads, and the one that it writes.
pub const FORMAT: u32 = 1;
pub const EXTENSION: &str = ".vault.yaml";
pub const MAX_BYTES: usize = 64 << 20;
const MAX_NODES: usize = 8_000_000;

/// Why a text is not a model.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct ReadError {
    /// From 1.
    pub line: usize,
    /// From 1.
    pub column: usize,
    pub cause: String,
}

impl ReadError {
    fn at_start(cause: impl Into<String>) -> Self {
        Self { line: 1, column: 1, cause: cause.into() }
    }
}

pub fn read(text: &str) -> Result<Model, ReadError> {
    if text.len() > MAX_BYTES {
        return Err(ReadError::at_start(format!(
            "a model file may be {} MB at most",
            MAX_BYTES >> 20
        )));
    }
    if text.trim().is_empty() {
        return Err(ReadError::at_start("the file is empty; a model starts with `format: 1`"));
    }
    let document: Document = parse(text).or_else(|error| {
        // What a newer release added would otherwise be reported as an unknown field.
        #[derive(Deserialize)]
        struct Start {
            format: u32,
        }
        parse::<Start>(text).map_or(Ok(()), |start| check_format(start.format, text))?;
        Err(error)
    })?;
    check_format(document.format, text)?;
    let mut model = Model::from(document);
    spelling::restore(&mut model, text);
    if text.contains('#') {
        model.comments = Arc::new(Comments::gather(&Outline::of(text), &model));
    }
    Ok(model)
}

pub fn write(model: &Model) -> String {
    let value =
        serde_json::to_value(Document::from(model)).expect("every map of a model has text keys");
    let mut tree = emit::Node::from(&value);
    let closing = model.comments.restore(&mut tree, model);
    emit::document(&tree, closing)
}

/// A name for the model's file that is safe on every system.
pub fn name_for(model: &Model) -> String {
    let words = model.name.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let stem: String = stem.chars().take(60).collect();
    format!("{}{EXTENSION}", if stem.is_empty() { "model" } else { &stem })
}

/// The JSON Schema of the file.
pub fn schema() -> serde_json::Value {
    schemars::schema_for!(Document).to_value()
}

fn check_format(format: u32, text: &str) -> Result<(), ReadError> {
    let cause = match format {
        FORMAT => return Ok(()),
        0 => "there is no format 0; write `format: 1`".into(),
        _ => format!("format {format} needs a newer Vaultwright; this one reads format {FORMAT}"),
    };
    let line = Outline::of(text).locate(&["format".into()]).line;
    Err(ReadError { line, column: 1, cause })
}

fn parse<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, ReadError> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        allow_numeric_underscores: false,
        with_snippet: false,
        budget: serde_saphyr::budget! { max_events: 2 * MAX_NODES, max_nodes: MAX_NODES },
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let place = error.location().map(|at| (at.line() as usize, at.column() as usize));
        let (line, column) = place.unwrap_or((1, 1));
        let message = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        let cause = message.replace(&format!(" at line {line}, column {column}"), "");
        ReadError { line, column, cause: in_plain_words(cause) }
    })
}

/// For the YAML library's messages that speak of Rust or of its own workings.
fn in_plain_words(cause: String) -> String {
    match cause.as_str() {
        "invalid u8" => "this needs a whole number from 0 to 255, without quotes",
        "invalid u32" | "invalid i32" => "this needs a whole number, without quotes",
        "expected mapping start" => {
            "this needs fields: each a name, a colon, an ordinary space and a value"
        }
        "expected sequence start" => "this needs a list, such as [a, b]",
        "null is not allowed here" => "a value is missing here; for empty text, write \"\"",
        _ => return cause.replace("unknown variant", "unknown value"),
    }
    .into()
}
