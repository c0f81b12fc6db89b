//! Writes YAML in the model file's layout: one line for whatever is short, so that it reads well,
//! and one line for each column or position, so that it merges well.

use std::fmt::Write;

use serde_json::Value;

use crate::{Kind, Step};

const WIDTH: usize = 110;

/// Fields that never share a line with what they hold, unless that is only names.
const LINE_EACH: [&str; 7] =
    ["settings", "columns", "computed", "ends", "from", "attributes", "path"];

#[derive(Clone)]
pub struct Node<'a> {
    /// `None` for a list item.
    pub field: Option<&'a str>,
    value: &'a Value,
    pub children: Vec<Node<'a>>,
    pub above: Vec<&'a str>,
    pub beside: Option<&'a str>,
    /// A list's items, if they are written already.
    pub items: Option<&'a str>,
}

impl<'a> From<&'a Value> for Node<'a> {
    fn from(value: &'a Value) -> Self {
        let children = match value {
            Value::Array(items) => items.iter().map(Self::from).collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(name, value)| Self { field: Some(name), ..value.into() })
                .collect(),
            _ => Vec::new(),
        };
        Self { field: None, value, children, above: Vec::new(), beside: None, items: None }
    }
}

impl<'a> Node<'a> {
    pub fn at(&mut self, path: &[Step]) -> Option<&mut Self> {
        let Some((step, rest)) = path.split_first() else { return Some(self) };
        match step {
            Step::Field(name) => self.children.iter_mut().find(|child| child.field == Some(name)),
            Step::Item(index) => self.children.get_mut(*index),
        }?
        .at(rest)
    }

    /// A field's name; for a list item, its text or the first of those fields that it has.
    pub fn label(&self, fields: &[&str]) -> &'a str {
        let named = || fields.iter().find_map(|field| self.value.get(field))?.as_str();
        self.field.or(self.value.as_str()).or_else(named).unwrap_or_default()
    }

    fn holds_comments(&self) -> bool {
        let commented =
            |it: &Self| !it.above.is_empty() || it.beside.is_some() || it.holds_comments();
        self.children.iter().any(commented)
    }

    fn has_nesting(&self) -> bool {
        self.children.iter().any(|child| !child.children.is_empty())
    }

    fn is_one_of(&self, fields: &[&str]) -> bool {
        self.field.is_some_and(|field| fields.contains(&field))
    }

    /// Whether it is called as a list of entities, sources, tables, environments or diagrams is.
    fn is_section(&self) -> bool {
        self.is_one_of(&["sources", "tables", "environments", "diagrams"])
            || self.is_one_of(&Kind::ALL.map(Kind::section))
    }

    /// Its value on one line, if it may have one.
    fn one_line(&self, room: usize) -> Option<String> {
        let spread = self.is_section() || self.is_one_of(&LINE_EACH);
        if self.holds_comments() || (spread && self.has_nesting()) {
            return None;
        }
        let mut line = String::new();
        flow(self.value, &mut line);
        (self.children.is_empty() || line.len() <= room).then_some(line)
    }
}

pub fn document(root: &Node<'_>, closing: Vec<&str>) -> String {
    let mut out = String::new();
    for section in &root.children {
        if !section.children.is_empty() {
            out.push('\n');
        }
        entry(section, 0, !section.children.is_empty(), &mut out);
    }
    if !closing.is_empty() {
        out.push('\n');
        comments(closing.strip_suffix(&[""]).unwrap_or(&closing), 0, &mut out);
    }
    out
}

fn comments(lines: &[&str], indent: usize, out: &mut String) {
    for line in lines {
        let indent = if line.is_empty() { 0 } else { indent };
        let _ = writeln!(out, "{:indent$}{line}", "");
    }
}

pub fn entry(node: &Node<'_>, indent: usize, as_block: bool, out: &mut String) {
    let room = WIDTH.saturating_sub(indent + node.field.map_or(0, str::len) + 2);
    let line = if as_block { None } else { node.one_line(room) };
    comments(&node.above, indent, out);
    if line.is_none() && node.field.is_none() && node.value.is_object() && !node.children.is_empty()
    {
        return block_item(node, indent, out);
    }
    let _ = write!(out, "{:indent$}", "");
    match node.field {
        Some(field) => {
            scalar(field, out);
            out.push(':');
        }
        None => out.push('-'),
    }
    let literal =
        node.value.as_str().filter(|text| node.field.is_some() && suits_literal_block(text));
    match (&line, literal) {
        (_, Some(text)) => out.push_str(if text.ends_with('\n') { " |" } else { " |-" }),
        (Some(line), _) => out.extend([" ", line]),
        _ => {}
    }
    out.extend(node.beside.into_iter().flat_map(|comment| ["  ", comment]));
    out.push('\n');
    if let Some(text) = literal {
        comments(&text.lines().collect::<Vec<_>>(), indent + 2, out);
    } else if let Some(items) = node.items {
        out.push_str(items);
    } else if line.is_none() {
        // A mart's `satellites` are names, and no section.
        let is_section = node.is_section() && (indent == 0 || node.field == Some("tables"));
        let items_as_blocks = node.value.is_array() && is_section && node.has_nesting();
        node.children.iter().for_each(|child| entry(child, indent + 2, items_as_blocks, out));
    }
}

/// A mapping in a list: its first field shares the line of the dash, and the item's comment.
fn block_item(node: &Node<'_>, indent: usize, out: &mut String) {
    let first = &node.children[0];
    comments(&first.above, indent, out);
    let beside = node.beside.or(first.beside);
    comments(first.beside.filter(|_| node.beside.is_some()).as_slice(), indent, out);
    let start = out.len();
    entry(&first.with_comment(beside), indent + 2, false, out);
    out.replace_range(start + indent..=start + indent, "-");
    node.children[1..].iter().for_each(|child| entry(child, indent + 2, false, out));
}

impl<'a> Node<'a> {
    fn with_comment(&self, beside: Option<&'a str>) -> Self {
        Self { above: Vec::new(), beside, ..self.clone() }
    }
}

fn flow(value: &Value, out: &mut String) {
    match value {
        Value::String(text) => scalar(text, out),
        Value::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index > 0 { ", " } else { "" });
                flow(item, out);
            }
            out.push(']');
        }
        Value::Object(fields) => {
            out.push('{');
            for (index, (name, item)) in fields.iter().enumerate() {
                out.push_str(if index > 0 { ", " } else { "" });
                scalar(name, out);
                out.push_str(": ");
                flow(item, out);
            }
            out.push('}');
        }
        other => out.push_str(&other.to_string()),
    }
}

/// Whether YAML holds the character as it is, and no reader takes it for a line break.
fn is_printable(letter: char) -> bool {
    !letter.is_control()
        && !matches!(letter, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}')
}

fn suits_literal_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with([' ', '\n'])
        && !text.ends_with("\n\n")
        && text.split('\n').all(|line| !line.ends_with(' ') && line.chars().all(is_printable))
}

fn scalar(text: &str, out: &mut String) {
    // YAML 1.1's words are quoted too, for the tools that still read that.
    const WORDS: [&str; 12] =
        ["true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "inf", "infinity"];
    let is_plain = text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && !text.ends_with(' ')
        && text.chars().all(|letter| letter.is_alphanumeric() || " _-./()';".contains(letter))
        && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain {
        return out.push_str(text);
    }
    out.push('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => out.extend(['\\', letter]),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            _ if is_printable(letter) => out.push(letter),
            _ => drop(write!(out, "\\u{:04X}", u32::from(letter))),
        }
    }
    out.push('"');
}
