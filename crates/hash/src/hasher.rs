//! Every digest that one table's rows give.

use std::sync::Arc;

use vaultwright_model::{Column, Model, Name};
use vaultwright_plan::{Key, KeyIx, Origin, Plan, Stage, StageIx};
use vaultwright_rows::{Batch, Layout, ReadError, Spelling, Typing};

use crate::digest::digest_all;
use crate::input::Writer;
use crate::{Digest, Field, Gap, Method, Scheme, Shape, Values};

pub struct Hasher {
    pub plan: Arc<Plan>,
    pub stage: StageIx,
    pub scheme: Scheme,
    pub outputs: Vec<Output>,
    /// The plan is made up, since the model does not use the table yet.
    pub is_trial: bool,
}

/// A column of digests.
#[derive(Clone, Debug)]
pub struct Output {
    /// Such as `hk_customer` or `hd_customer_details`.
    pub name: Name,
    pub subject: Subject,
    pub method: Method,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Key(KeyIx),
    /// A position in `Plan::satellites`.
    Hashdiff(usize),
}

/// One output's digests for the rows of a batch.
#[derive(Clone)]
pub struct Digests {
    bytes: Vec<u8>,
    size: usize,
    /// Empty if no row can have one.
    gaps: Vec<Option<Gap>>,
}

impl Digests {
    pub fn get(&self, row: usize) -> Result<Digest, Gap> {
        match self.gaps.get(row) {
            Some(&Some(gap)) => Err(gap),
            _ => Ok(Digest::new(&self.bytes[row * self.size..][..self.size])),
        }
    }
}

impl Hasher {
    pub fn new(plan: Arc<Plan>, stage: StageIx) -> Self {
        let scheme = Scheme::of(&plan.settings, plan.settings.target);
        let mut hasher = Self { plan, stage, scheme, outputs: Vec::new(), is_trial: false };
        for (wanted, subject) in subjects(&hasher.plan, stage) {
            let outputs = &hasher.outputs;
            if outputs.iter().all(|it| it.name != wanted || it.subject != subject) {
                let name =
                    Model::unused_among(&wanted, |name| outputs.iter().any(|it| it.name == name));
                let method = hasher.method(subject, &hasher.scheme);
                hasher.outputs.push(Output { name, subject, method });
            }
        }
        hasher
    }

    pub fn stage(&self) -> &Stage {
        &self.plan.stages[self.stage]
    }

    pub fn method(&self, subject: Subject, scheme: &Scheme) -> Method {
        match subject {
            Subject::Key(key) => scheme.key(&Shape::of(self.stage(), key)),
            Subject::Hashdiff(satellite) => {
                scheme.hashdiff(self.plan.satellites[satellite].hashed().map(Field::stored))
            }
        }
    }

    pub fn staged_columns(&self) -> Vec<Column> {
        let staged = self.stage().columns.iter().take_while(|it| it.origin == Origin::Staged);
        staged.map(|it| Column::new(it.name.clone(), it.data_type)).collect()
    }

    /// The rows need only hold the columns that a load reads.
    pub fn typing(&self, layout: &Layout, spelling: Spelling) -> Result<Typing, ReadError> {
        Typing::new(layout, &self.staged_columns(), |at| self.stage().columns[at].is_used, spelling)
    }

    pub fn values(&self, typing: &Typing, written: &Batch) -> Result<Values, ReadError> {
        Ok(Values::derive(self.stage(), typing.apply(written)?))
    }

    /// For each output.
    pub fn digests(&self, values: &Values) -> Vec<Digests> {
        let mut all: Vec<Digests> = Vec::new();
        for output in &self.outputs {
            let twin = self.outputs.iter().zip(&all).find(|(it, _)| it.subject == output.subject);
            all.push(twin.map_or_else(|| output.method.digests(values), |(_, it)| it.clone()));
        }
        all
    }
}

impl Method {
    pub fn digests(&self, values: &Values) -> Digests {
        let (writer, columns) = (Writer::new(self), self.columns());
        let mut text = Vec::with_capacity(values.batch.len() * columns.len() * 16);
        let mut write = |row| {
            let start = text.len();
            writer.write(row, &mut text).then_some(start..text.len())
        };
        let ranges: Vec<_> = values.batch.rows().map(&mut write).collect();
        let inputs: Vec<_> = ranges.into_iter().map(|range| Some(&text[range?])).collect();
        let checked = if values.has_gaps(&columns) { values.batch.len() } else { 0 };
        Digests {
            bytes: digest_all(self.algorithm, &inputs),
            size: self.algorithm.bytes(),
            gaps: (0..checked).map(|row| values.gap(row, &columns)).collect(),
        }
    }

    /// The first value that has no portable text, so that the digest is the platform's own.
    pub fn unportable(&self) -> Option<&crate::Value> {
        self.values().into_iter().find(|value| !value.data_type.is_portable())
    }
}

/// The hubs, links with their ends, and satellites that the stage feeds.
fn subjects(plan: &Plan, stage: StageIx) -> Vec<(Name, Subject)> {
    let key = |name: &Name, key| (format!("hk_{name}").into(), Subject::Key(key));
    let mut subjects = Vec::new();
    for hub in &plan.hubs {
        let feeds: Vec<_> = hub.feeds.iter().filter(|feed| feed.stage == stage).collect();
        // A hub that links feed in several ways shows under their roles.
        let named = feeds.iter().filter(|feed| feed.is_own || feeds.len() == 1);
        subjects.extend(named.map(|feed| key(&hub.name, feed.key)));
    }
    for link in &plan.links {
        for feed in link.feeds.iter().filter(|feed| feed.stage == stage) {
            if let Key::Composite { ends, .. } = &plan.stages[stage].keys[feed.key] {
                subjects.extend(link.ends.iter().zip(ends).map(|(end, at)| key(&end.role, *at)));
            }
            subjects.push(key(&link.name, feed.key));
        }
    }
    for (at, satellite) in plan.satellites.iter().enumerate().filter(|it| it.1.stage == stage) {
        if subjects.iter().all(|it| it.1 != Subject::Key(satellite.key)) {
            subjects.push(key(&plan.stages[stage].key_names[satellite.key], satellite.key));
        }
        if satellite.hashed().next().is_some() {
            subjects.push((format!("hd_{}", satellite.name).into(), Subject::Hashdiff(at)));
        }
    }
    subjects
}
