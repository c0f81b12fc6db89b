//! The model and its plan, indexed so that no rule has to search them.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use vaultwright_model::{
    Entity, Hub, Id, Kind, Link, Model, Name, Satellite, Source, Table, Waivers,
};
use vaultwright_plan::{self as plan, Feed, Parent, Plan, Stage, StageIx};

use crate::names::clash::Clash;

pub struct Review<'a> {
    pub model: &'a Model,
    pub plan: &'a Plan,
    entities: FxHashMap<Id, Entity>,
    tables: FxHashMap<Id, (&'a Source, &'a Table)>,
    /// What references mean: the first of each kind and name.
    ids: FxHashMap<(Kind, Name), Id>,
    satellites: FxHashMap<(Kind, &'a str), Vec<&'a Satellite>>,
    /// By stage.
    fed: Vec<Vec<(Parent, &'a Feed)>>,
    troubled: FxHashSet<Id>,
    pub clashes: Vec<Clash<'a>>,
}

impl<'a> Review<'a> {
    pub fn new(model: &'a Model, plan: &'a Plan) -> Self {
        let mut review = Self {
            model,
            plan,
            entities: model.entities().map(|entity| (entity.id(), entity)).collect(),
            tables: model.tables().map(|(source, it)| (it.id, (&**source, &**it))).collect(),
            ids: FxHashMap::default(),
            satellites: FxHashMap::default(),
            fed: vec![Vec::new(); plan.stages.len()],
            troubled: plan.problems.iter().map(|problem| problem.subject).collect(),
            clashes: Vec::new(),
        };
        review.ids.reserve(review.entities.len());
        for entity in model.entities() {
            review.ids.entry((entity.kind(), entity.name().clone())).or_insert(entity.id());
        }
        for satellite in &model.satellites {
            for (kind, name) in satellite.parents() {
                review.satellites.entry((kind, name)).or_default().push(satellite);
            }
        }
        for parent in plan.parents() {
            for feed in plan.feeds(parent) {
                review.fed[feed.stage].push((parent, feed));
            }
        }
        review
    }

    pub fn entity(&self, id: Id) -> Option<&Entity> {
        self.entities.get(&id)
    }

    pub fn find(&self, kind: Kind, name: &Name) -> Option<&Entity> {
        self.entity(*self.ids.get(&(kind, name.clone()))?)
    }

    pub fn hub(&self, id: Id) -> Option<&Arc<Hub>> {
        if let Entity::Hub(hub) = self.entity(id)? { Some(hub) } else { None }
    }

    pub fn link(&self, id: Id) -> Option<&Arc<Link>> {
        if let Entity::Link(link) = self.entity(id)? { Some(link) } else { None }
    }

    pub fn satellite(&self, id: Id) -> Option<&Arc<Satellite>> {
        if let Entity::Satellite(satellite) = self.entity(id)? { Some(satellite) } else { None }
    }

    pub fn table(&self, id: Id) -> Option<(&'a Source, &'a Table)> {
        self.tables.get(&id).copied()
    }

    /// The source tables with their stages.
    pub fn stages(&self) -> impl Iterator<Item = (StageIx, &'a Stage, &'a Table)> + use<'a> {
        let pairs = self.plan.stages.iter().zip(self.model.tables()).enumerate();
        pairs.map(|(index, (stage, (_, table)))| (index, stage, &**table))
    }

    pub fn parent(&self, parent: Parent) -> &Entity {
        &self.entities[&self.plan.id_of(parent)]
    }

    pub fn planned(&self, id: Id) -> Option<Parent> {
        let hub = self.plan.hubs.iter().position(|hub| hub.id == id).map(Parent::Hub);
        hub.or_else(|| self.plan.links.iter().position(|link| link.id == id).map(Parent::Link))
    }

    /// The planned links, each with what was written.
    pub fn links(&self) -> impl Iterator<Item = (&'a plan::Link, &Arc<Link>)> {
        self.plan.links.iter().filter_map(|link| Some((link, self.link(link.id)?)))
    }

    pub fn satellites_of(&self, kind: Kind, name: &'a str) -> &[&'a Satellite] {
        self.satellites.get(&(kind, name)).map_or(&[], Vec::as_slice)
    }

    /// The hubs, reference tables and links that a stage feeds.
    pub fn fed_by(&self, stage: StageIx) -> &[(Parent, &'a Feed)] {
        &self.fed[stage]
    }

    /// Whether the plan has a problem with it. Advice on such a thing can wait.
    pub fn is_troubled(&self, id: Id) -> bool {
        self.troubled.contains(&id)
    }

    pub fn waivers(&self, id: Id) -> Option<&Waivers> {
        self.entity(id).map(Entity::waivers).or_else(|| Some(&self.table(id)?.1.waive))
    }

    pub fn name(&self, id: Id) -> &Name {
        let source = || self.model.sources.iter().find(|it| it.id == id).map(|it| &it.name);
        let table = || self.table(id).map(|(_, table)| &table.name);
        self.entity(id).map(Entity::name).or_else(table).or_else(source).unwrap_or(&self.model.name)
    }

    /// Such as "hub `customer`".
    pub fn called(&self, id: Id) -> String {
        match (self.entity(id), self.table(id)) {
            (Some(entity), _) => format!("{} `{}`", entity.kind(), entity.name()),
            (_, Some((source, table))) => format!("table `{}`", source.full_name(table)),
            _ => format!("source `{}`", self.name(id)),
        }
    }

    /// The same, to start a sentence.
    pub fn title(&self, id: Id) -> String {
        let mut title = self.called(id);
        title[..1].make_ascii_uppercase();
        title
    }

    pub fn unused_name(&self, kind: Kind, wanted: &str) -> Name {
        Model::unused_among(wanted, |name| self.ids.contains_key(&(kind, name.into())))
    }

    /// The name that was probably meant, if one is only a slip away.
    pub fn nearest<'n>(
        &self,
        written: &str,
        names: impl IntoIterator<Item = &'n Name>,
    ) -> Option<&'n Name> {
        // So many problems are no slips of the pen, and each search reads every name.
        if self.plan.problems.len() > 50 {
            return None;
        }
        let written = written.to_lowercase();
        let most = (written.len() / 4).min(3);
        let close = names.into_iter().filter(|name| name.len().abs_diff(written.len()) <= most);
        let scored = close.map(|name| (strsim::osa_distance(&written, &name.to_lowercase()), name));
        let best = scored.filter(|(distance, _)| *distance <= most).min_by_key(|it| it.0);
        best.map(|(_, name)| name)
    }
}
