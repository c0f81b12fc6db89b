//! One digest, step by step.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use vaultwright_model::Target::Postgres;
use vaultwright_model::recipe::Encoding;
use vaultwright_model::{DataType, Delivers, Name};
use vaultwright_rows::Row;

use super::Sample;
use super::rows::Rows;
use crate::input::Writer;
use crate::{Digest, Gap, Member, Method, Step, Subject, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub name: Name,
    pub line: usize,
    pub values: Vec<ValueTrace>,
    /// The values joined, where later steps change that.
    pub joined: Option<String>,
    /// The text that is hashed; `None` for all zeros.
    pub input: Option<String>,
    /// Such as `SHA-256 of UTF-8`.
    pub function: String,
    pub digest: Result<String, Gap>,
    pub notes: Vec<String>,
    pub set: Option<SetTrace>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValueTrace {
    pub name: Name,
    /// Each step that changed the value, by its title, with the text after it.
    pub steps: Vec<(String, Option<String>)>,
}

/// The hashdiff of all a multi-active key's members.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetTrace {
    pub lines: Vec<usize>,
    pub input: String,
    pub digest: String,
}

impl Sample {
    pub fn trace(&self, row: usize, at: usize) -> Option<Trace> {
        let (batch, index) = self.locate(row)?;
        let output = self.hasher.outputs.get(at)?;
        let (method, values) = (&output.method, self.values(batch));
        let typed = Row { batch: &values.batch, index };
        let written = Row { batch: &self.sheet.batches[batch], index };
        let mut joined = Vec::new();
        Writer::new(method).write_joined(typed, &mut joined);
        let input = method.input(typed);
        let encoding = match method.encoding {
            Encoding::Utf8 => "UTF-8",
            Encoding::Utf16 => "UTF-16",
            Encoding::CodePage => "Windows-1252",
        };
        let of_member = |member: &Member| match member {
            Member::Values(values) => {
                values.iter().map(|it| self.value(it, typed, written)).collect()
            }
            Member::Digest { name, method, lower_case } => vec![ValueTrace {
                name: name.clone(),
                steps: vec![("Its digest".into(), Some(method.digest(typed).hex(*lower_case)))],
            }],
        };
        Some(Trace {
            name: output.name.clone(),
            line: typed.line(),
            values: method.members.iter().flat_map(of_member).collect(),
            joined: String::from_utf8(joined)
                .ok()
                .filter(|it| input.as_ref().is_some_and(|input| input != it)),
            input,
            function: format!("{} of {encoding}", method.algorithm.title()),
            digest: self.digests[batch][at].get(index).map(|digest| digest.to_string()),
            notes: notes(method, typed),
            set: self.set(output.subject, row),
        })
    }

    fn value(&self, value: &Value, typed: Row, written: Row) -> ValueTrace {
        let staged = self.hasher.staged_columns().len();
        let cell = value.column().filter(|&at| at < staged).and_then(|at| self.typing.cell(at));
        let mut steps: Vec<(String, Option<String>)> = Vec::new();
        let mut add = |title: &str, text: Option<&str>| match steps.last_mut() {
            Some(last) if last.1.as_deref() == text => {}
            Some(last) if last.0 == title => last.1 = text.map(String::from),
            _ => steps.push((title.into(), text.map(String::from))),
        };
        cell.into_iter().for_each(|cell| add("Raw", written.get(cell)));
        let mut text = value.text(typed).map(Cow::Borrowed);
        add("Text", text.as_deref());
        for step in &value.steps {
            text = text.and_then(|text| step.apply(text));
            add(step.title(), text.as_deref());
        }
        ValueTrace { name: value.name.clone(), steps }
    }

    fn set(&self, subject: Subject, row: usize) -> Option<SetTrace> {
        let Subject::Hashdiff(satellite) = subject else { return None };
        let satellite = &self.hasher.plan.satellites[satellite];
        (satellite.delivers == Some(Delivers::Sets)).then_some(())?;
        let rows = Rows::of(self);
        let point = |row| Some((rows.keys(satellite.key)(row)?, rows.cells(row, &satellite.order)));
        let wanted = Some(point(row)?);
        let members: Vec<usize> = rows.all().filter(|&other| point(other) == wanted).collect();
        let digests: Vec<Digest> =
            members.iter().copied().filter_map(rows.digests(subject)).collect();
        let (input, digest) = self.hasher.scheme.set_digest(digests);
        let lines = members.iter().map(|&member| rows.row(member).line()).collect();
        Some(SetTrace { lines, input, digest: digest.to_string() })
    }
}

fn notes(method: &Method, row: Row) -> Vec<String> {
    let note = |value: &Value| {
        let (name, text) = (&value.name, value.text(row)?);
        let folds = |step: &Step| matches!(step, Step::Upper(Postgres) | Step::Lower(Postgres));
        if matches!(value.data_type, DataType::Float | DataType::Json) {
            let data_type = value.data_type;
            Some(format!(
                "This digest is the platform's own: it spells {name} ({data_type}) in its own way, so its digest may differ from this one."
            ))
        } else if !text.is_ascii() && value.steps.contains(&Step::Narrow) {
            Some(format!(
                "{name} is hashed in the database's code page. This is what Windows-1252 gives."
            ))
        } else if !text.is_ascii() && value.steps.iter().any(folds) {
            Some(format!(
                "The case of letters beyond a to z in {name} follows the database's locale. This is what the C.UTF-8 locale gives."
            ))
        } else {
            None
        }
    };
    method.values().into_iter().filter_map(note).collect()
}
