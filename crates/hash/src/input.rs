//! The reader of recipes that computes bytes.

use vaultwright_model::recipe::Encoding;
use vaultwright_plan::Part;
use vaultwright_rows::{Batch, Row};

use crate::digest::{Digest, digest};
use crate::step::apply_all;
use crate::{Member, Method, Step, Value, code_page};

/// Writes a method's input for row after row.
pub struct Writer<'m> {
    method: &'m Method,
    /// For each member, for each value.
    shortcuts: Vec<Vec<Option<Shortcut>>>,
}

/// What the usual steps do to the usual value: one that is not blank and needs no escape.
#[derive(Clone, Copy, Default)]
struct Shortcut {
    trim: bool,
    upper: bool,
    escaped: Option<[u8; 3]>,
}

impl Shortcut {
    fn of(steps: &[Step]) -> Option<Self> {
        let (mut shortcut, mut escaped) = (Self::default(), Vec::new());
        for step in steps {
            match step {
                Step::Trim => shortcut.trim = true,
                Step::UpperAscii => shortcut.upper = true,
                Step::EmptyToNull | Step::EmptyTo(_) => {}
                Step::Replace(from, _) => {
                    escaped.push(from.bytes().next().filter(u8::is_ascii_punctuation)?);
                }
                _ => return None,
            }
        }
        shortcut.escaped = match escaped[..] {
            [] => None,
            [a, b, c] => Some([a, b, c]),
            _ => return None,
        };
        Some(shortcut)
    }

    #[inline]
    fn write(self, text: &str, out: &mut Vec<u8>) -> bool {
        let bytes = if self.trim { text.trim_matches(' ') } else { text }.as_bytes();
        let needs_escape = |[a, b, c]: [u8; 3]| memchr::memchr3(a, b, c, bytes).is_some();
        if bytes.is_empty() || self.escaped.is_some_and(needs_escape) {
            return false;
        }
        let start = out.len();
        out.extend_from_slice(bytes);
        if self.upper {
            out[start..].make_ascii_uppercase();
        }
        true
    }
}

impl<'m> Writer<'m> {
    pub fn new(method: &'m Method) -> Self {
        let of_member = |member: &Member| match member {
            Member::Values(values) => values.iter().map(|it| Shortcut::of(&it.steps)).collect(),
            Member::Digest { .. } => Vec::new(),
        };
        Self { method, shortcuts: method.members.iter().map(of_member).collect() }
    }

    /// Appends the bytes to hash. False, with nothing appended, if the digest is all zeros.
    pub fn write(&self, row: Row, out: &mut Vec<u8>) -> bool {
        let start = out.len();
        let is_hashed = self.write_text(row, out);
        if !is_hashed {
            out.truncate(start);
        } else if self.method.encoding == Encoding::Utf16 {
            let text = out.split_off(start);
            out.extend(String::from_utf8_lossy(&text).encode_utf16().flat_map(u16::to_le_bytes));
        } else if self.method.encoding == Encoding::CodePage {
            let text = out.split_off(start);
            out.extend(code_page::bytes(&String::from_utf8_lossy(&text)));
        }
        is_hashed
    }

    fn write_text(&self, row: Row, out: &mut Vec<u8>) -> bool {
        let (method, start) = (self.method, out.len());
        if !self.write_joined(row, out) && method.can_be_zero {
            return false;
        }
        for step in &method.finish {
            if let Step::StripRepeats(ending) = step {
                while out[start..].ends_with(ending.as_bytes()) {
                    out.truncate(out.len() - ending.len());
                }
                continue;
            }
            let text = out.split_off(start);
            out.extend(step.apply(String::from_utf8_lossy(&text)).unwrap_or_default().bytes());
        }
        method.zero_text.as_ref().is_none_or(|zero| out[start..] != *zero.as_bytes())
    }

    /// Whether any member is present.
    pub(crate) fn write_joined(&self, row: Row, out: &mut Vec<u8>) -> bool {
        let (delimiter, null) =
            (self.method.delimiter.as_bytes(), self.method.null_marker.as_bytes());
        let (first, mut is_present) = (out.len(), false);
        for (member, shortcuts) in self.method.members.iter().zip(&self.shortcuts) {
            let values = match member {
                Member::Values(values) => values,
                Member::Digest { method, lower_case, .. } => {
                    let inner = method.digest(row);
                    is_present |= !inner.is_zero();
                    out.extend(inner.hex(*lower_case).bytes().chain(delimiter.iter().copied()));
                    continue;
                }
            };
            let start = out.len();
            let (mut columns, mut nulls) = (0, 0);
            for (value, shortcut) in values.iter().zip(shortcuts) {
                let is_written = value.text(row).is_some_and(|text| {
                    shortcut.is_some_and(|shortcut| shortcut.write(text, out))
                        || apply_all(&value.steps, text).map(|it| out.extend(it.bytes())).is_some()
                });
                if !is_written {
                    out.extend_from_slice(null);
                }
                if value.column().is_some() {
                    columns += 1;
                    nulls += usize::from(!is_written);
                }
                push_short(out, delimiter);
            }
            if columns == 0 || nulls < columns {
                is_present = true;
            } else if columns < values.len() {
                out.truncate(start);
                out.extend([null, delimiter].concat().repeat(values.len()));
            }
        }
        out.truncate(first.max(out.len().saturating_sub(delimiter.len())));
        is_present
    }
}

/// In Wasm a copy of unknown length is a call to the host, which costs more than two pushes.
#[inline]
fn push_short(out: &mut Vec<u8>, bytes: &[u8]) {
    match *bytes {
        [only] => out.push(only),
        [first, second] => out.extend_from_slice(&[first, second]),
        _ => out.extend_from_slice(bytes),
    }
}

impl Value {
    /// Its portable text.
    #[inline]
    pub fn text<'a>(&'a self, row: Row<'a>) -> Option<&'a str> {
        match &self.source {
            Part::Column(column) => row.get(*column),
            Part::Constant(constant) => Some(constant),
        }
    }
}

impl Method {
    /// The text that is hashed; `None` if the digest is all zeros.
    pub fn input(&self, row: Row) -> Option<String> {
        let mut text = Vec::new();
        let is_hashed = Writer::new(self).write_text(row, &mut text);
        is_hashed.then(|| String::from_utf8_lossy(&text).into())
    }

    /// Of columns with these portable texts.
    pub fn digest_of<'t>(&self, texts: impl IntoIterator<Item = Option<&'t str>>) -> Digest {
        self.digest(Row { batch: &Batch::of_one_row(texts), index: 0 })
    }

    pub fn digest(&self, row: Row) -> Digest {
        let mut input = Vec::new();
        match Writer::new(self).write(row, &mut input) {
            true => digest(self.algorithm, &input),
            false => Digest::zero(self.algorithm),
        }
    }
}
