//! Carries a file's comments over to the next time that its model is written.

use std::collections::HashMap;

use super::Outline;
use super::emit::Node;
use crate::{Id, Model, Name, Step};

/// The fields by which a list item is known, best first.
const LABELS: [&str; 6] = ["name", "table", "role", "hub", "link", "column"];

/// The comments of a model's file. Those of an entity, source or table go where it goes, and are
/// removed with it. Any other stays with its field or list item, or moves up to what held that.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Comments {
    top: Remarks,
    by_id: HashMap<Id, Remarks>,
    closing: Vec<String>,
}

#[derive(Debug, Default, PartialEq, Eq)]
struct Remarks {
    /// A field's name, or what a list item is known by.
    label: Name,
    above: Vec<String>,
    beside: Option<String>,
    /// All of them, if any holds a comment.
    children: Vec<Remarks>,
}

type IdsByPath = HashMap<Vec<Step>, Id>;

fn ids_by_path(model: &Model) -> IdsByPath {
    model.paths().into_iter().map(|(id, path)| (path, id)).collect()
}

fn step(field: Option<&str>, index: usize) -> Step {
    field.map_or(Step::Item(index), Step::from)
}

impl Comments {
    pub(super) fn gather(outline: &Outline, model: &Model) -> Self {
        let mut comments = Self::default();
        comments.top = comments.remarks(outline, &mut Vec::new(), &ids_by_path(model));
        comments.closing = std::mem::take(&mut comments.top.above);
        comments
    }

    fn remarks(&mut self, outline: &Outline, path: &mut Vec<Step>, ids: &IdsByPath) -> Remarks {
        let mut children = Vec::new();
        for (index, child) in outline.children.iter().enumerate() {
            path.push(step(child.field.as_deref(), index));
            let remarks = self.remarks(child, path, ids);
            match ids.get(path) {
                Some(_) if remarks.is_empty() => {}
                Some(id) => drop(self.by_id.insert(*id, remarks)),
                None => children.push(remarks),
            }
            path.pop();
        }
        if children.iter().all(Remarks::is_empty) {
            children.clear();
        }
        let field =
            |name: &&str| outline.children.iter().find(|it| it.field.as_deref() == Some(name));
        let named = || LABELS.iter().find_map(field)?.scalar.as_ref();
        let label = outline.field.as_ref().or(outline.scalar.as_ref()).or_else(named);
        Remarks {
            label: label.cloned().unwrap_or_default(),
            above: outline.above.clone(),
            beside: outline.beside.clone(),
            children,
        }
    }

    /// Puts the comments on the tree that is about to be written, and returns those for its end.
    pub(super) fn restore<'a>(&'a self, tree: &mut Node<'a>, model: &Model) -> Vec<&'a str> {
        self.top.restore(tree);
        if !self.by_id.is_empty() {
            for (id, path) in model.paths() {
                if let Some(node) = tree.at(&path) {
                    self.restore_own(id, node);
                }
            }
        }
        let mut closing = std::mem::take(&mut tree.above);
        closing.extend(self.closing.iter().map(String::as_str));
        closing
    }

    /// Puts those of one entity, source or table on its node.
    pub(super) fn restore_own<'a>(&'a self, id: Id, node: &mut Node<'a>) {
        if let Some(remarks) = self.by_id.get(&id) {
            remarks.restore(node);
        }
    }
}

impl Remarks {
    fn is_empty(&self) -> bool {
        self.above.is_empty() && self.beside.is_none() && self.children.is_empty()
    }

    fn all_lines<'a>(&'a self, lines: &mut Vec<&'a str>) {
        lines.extend(self.above.iter().chain(&self.beside).map(String::as_str));
        self.children.iter().for_each(|child| child.all_lines(lines));
    }

    fn restore<'a>(&'a self, node: &mut Node<'a>) {
        node.above.extend(self.above.iter().map(String::as_str));
        node.beside = self.beside.as_deref();
        let labels: Vec<&str> = node.children.iter().map(|child| child.label(&LABELS)).collect();
        let is_new = |label: &str| self.children.iter().all(|old| old.label != label);
        for (index, old) in self.children.iter().enumerate().filter(|(_, old)| !old.is_empty()) {
            let namesakes_before =
                self.children[..index].iter().filter(|it| it.label == old.label).count();
            let same =
                (0..labels.len()).filter(|at| labels[*at] == old.label).nth(namesakes_before);
            let is_item = node.children.get(index).is_some_and(|child| child.field.is_none());
            let renamed = || (is_item && is_new(labels[index])).then_some(index);
            match same.or_else(renamed) {
                Some(at) => old.restore(&mut node.children[at]),
                None => {
                    // A field that is now left out: its comments go to the one that followed it.
                    let mut later = self.children[index + 1..].iter();
                    let next =
                        later.find_map(|old| labels.iter().position(|label| old.label == *label));
                    match next {
                        Some(at) => old.all_lines(&mut node.children[at].above),
                        None => old.all_lines(&mut node.above),
                    }
                }
            }
        }
    }
}
