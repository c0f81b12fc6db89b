//! A load as steps, each with the steps that must come before it.

mod batch;
mod batches;
mod follow;
mod formula;
mod latest;
mod layout;
mod lookups;
mod parent;
mod rejects;
mod run;
mod satellite;
mod sizes;
mod stage;
mod together;

pub use batch::{Batch, free_of};
pub use batches::FIRST_READ;
pub use follow::keyed_rows;
pub use layout::{StageLayout, key_part_columns, point, stored_parts};

use rustc_hash::FxHashMap;
use vaultwright_model::Id;
use vaultwright_plan::{Origin, Parent, Satellite, StageIx};

use crate::marts::Scope;
use crate::script::Block;
use crate::writer::Writer;
use parent::ParentLoad;
use satellite::SatelliteLoad;

pub struct Step<'a> {
    /// Plain, and unique in its load.
    pub name: String,
    pub title: String,
    /// Positions of earlier steps.
    pub needs: Vec<usize>,
    pub block: Block<'a>,
}

struct Builder<'w, 'a> {
    writer: &'w Writer<'a>,
    steps: Vec<Step<'a>>,
    /// The step that last loaded each hub or link.
    parents: FxHashMap<Parent, usize>,
    /// The step that loads each satellite, by its position in the plan.
    satellites: FxHashMap<usize, usize>,
}

impl<'a> Writer<'a> {
    /// The steps that load the stages which `takes` accepts. The first starts the load, and the last
    /// ends it. Staged tables make one wave; each query then makes one more, and sees all before it.
    pub fn load_steps(&self, takes: impl Fn(StageIx) -> bool) -> Vec<Step<'a>> {
        let mut builder = Builder {
            writer: self,
            steps: Vec::new(),
            parents: FxHashMap::default(),
            satellites: FxHashMap::default(),
        };
        builder.add("start".into(), "Start".into(), Vec::new(), self.start_load());
        let stages: Vec<StageIx> = (0..self.stages.len())
            .filter(|it| self.plan.stages[*it].is_used && takes(*it))
            .collect();
        let (queries, staged): (Vec<StageIx>, Vec<StageIx>) =
            stages.iter().partition(|it| self.plan.stages[**it].query.is_some());
        builder.wave(&staged, "");
        for (index, query) in queries.into_iter().enumerate() {
            builder.wave(&[query], &format!("_wave_{}", index + 2));
        }
        builder.empty_rows();
        builder.marts();
        let mut last = Block::default();
        stages.iter().for_each(|stage| self.batch(*stage).note_batches(&mut last));
        builder.add("finish".into(), "Finish".into(), builder.loose_ends(), last);
        builder.steps
    }

    /// The part of a load that concerns one entity or source table, with a title for each block.
    pub fn load_of(&self, id: Id) -> Vec<(String, Block<'a>)> {
        let plan = self.plan;
        let mut stages: Vec<StageIx> =
            plan.stage_of(id).into_iter().filter(|it| plan.stages[*it].is_used).collect();
        let mut blocks = Vec::new();
        let is_it = |parent: &Parent| plan.id_of(*parent) == id && !plan.feeds(*parent).is_empty();
        for parent in plan.parents().filter(is_it) {
            let load = ParentLoad {
                writer: self,
                parent,
                table: plan.table(parent),
                feeds: plan.feeds(parent).iter().collect(),
                slug: self.slug(plan.table(parent)).into(),
            };
            stages.extend(load.feeds.iter().map(|feed| feed.stage));
            blocks.push((format!("Load {}", load.table.object.name), load.block()));
        }
        for satellite in plan.satellites.iter().filter(|it| it.id == id) {
            stages.push(satellite.stage);
            blocks.push((
                format!("Load {}", satellite.table.object.name),
                self.load_satellite(satellite),
            ));
        }
        stages.sort_unstable();
        stages.dedup();
        let staging = stages.into_iter().map(|it| {
            (format!("Stage {}", plan.stages[it].full_name), self.batch(it).stage_step())
        });
        let stored = self.stored_marts().filter(|mart| mart.id == id);
        let refreshed = stored.map(|it| {
            (format!("Refresh {}", it.table.object.name), self.mart(it).refresh(Scope::OfLoad))
        });
        staging.chain(blocks).chain(refreshed).collect()
    }

    fn load_satellite(&self, satellite: &'a Satellite) -> Block<'a> {
        let mut block = SatelliteLoad::new(self, satellite).block();
        let shape = self.shape(satellite);
        if shape.needs_upkeep() {
            let touched = shape.touched_keys(&mut block);
            shape.upkeep(&mut block, &touched);
        }
        block
    }
}

impl<'a> Builder<'_, 'a> {
    fn add(
        &mut self,
        name: String,
        title: String,
        mut needs: Vec<usize>,
        block: Block<'a>,
    ) -> usize {
        needs.sort_unstable();
        needs.dedup();
        self.steps.push(Step { name, title, needs, block });
        self.steps.len() - 1
    }

    /// The steps that no other waits for yet.
    fn loose_ends(&self) -> Vec<usize> {
        let mut is_needed = vec![false; self.steps.len()];
        self.steps.iter().flat_map(|step| &step.needs).for_each(|need| is_needed[*need] = true);
        (0..self.steps.len()).filter(|step| !is_needed[*step]).collect()
    }

    fn wave(&mut self, stages: &[StageIx], suffix: &str) {
        let (writer, plan) = (self.writer, self.writer.plan);
        let before = self.loose_ends();
        let mut staged = self.stage(stages, &before);

        for parent in plan.parents() {
            let feeds: Vec<_> =
                plan.feeds(parent).iter().filter(|feed| staged.contains_key(&feed.stage)).collect();
            let mut needs: Vec<usize> = feeds.iter().map(|feed| staged[&feed.stage]).collect();
            if feeds.is_empty() {
                continue;
            }
            if let (Parent::Link(link), true) = (parent, writer.has_sequence_keys()) {
                needs.extend(plan.links[link].ends.iter().map(|end| self.parents[&end.target]));
            }
            let table = plan.table(parent);
            let slug = format!("{}{suffix}", writer.slug(table));
            let load = ParentLoad { writer, parent, table, feeds, slug };
            let name = format!("load_{}", load.slug);
            let step =
                self.add(name, format!("Load {}", load.table.object.name), needs, load.block());
            self.parents.insert(parent, step);
        }
        for stage in stages.iter().filter(|stage| !writer.stages[**stage].numbers.is_empty()) {
            let batch = writer.batch(*stage);
            let needs =
                batch.layout.numbers.iter().map(|((_, parent), _)| self.parents[parent]).collect();
            let title = format!("Look up the keys of {}", batch.stage.full_name);
            staged.insert(
                *stage,
                self.add(
                    format!("number_{}", batch.layout.slug),
                    title,
                    needs,
                    batch.number_step(),
                ),
            );
        }
        for (index, satellite) in plan.satellites.iter().enumerate() {
            let Some(stage) = staged.get(&satellite.stage) else { continue };
            let reference = satellite.is_internal.then(|| self.parents[&satellite.parent]);
            let (name, title) = (
                format!("load_{}", writer.slug(&satellite.table)),
                format!("Load {}", satellite.table.object.name),
            );
            let step = self.add(
                name,
                title,
                [*stage].into_iter().chain(reference).collect(),
                writer.load_satellite(satellite),
            );
            self.satellites.insert(index, step);
        }
    }

    /// Adds the steps that remember ids, then those that stage, and gives the latter by stage.
    fn stage(&mut self, stages: &[StageIx], before: &[usize]) -> FxHashMap<StageIx, usize> {
        let (writer, plan) = (self.writer, self.writer.plan);
        let mut remembered = FxHashMap::default();
        for (index, lookup) in plan
            .lookups
            .iter()
            .enumerate()
            .filter(|(_, it)| stages.contains(&it.stage) && !writer.is_retry)
        {
            let (name, title) = (
                format!("load_{}", writer.slug(&lookup.table)),
                format!("Load {}", lookup.table.object.name),
            );
            remembered.insert(
                index,
                self.add(name, title, before.to_vec(), writer.batch(lookup.stage).remember(lookup)),
            );
        }
        let step = |stage: &StageIx| {
            let batch = writer.batch(*stage);
            let lookups = batch.stage.columns.iter().filter_map(|column| match column.origin {
                Origin::Lookup { lookup, .. } => remembered.get(&lookup),
                _ => None,
            });
            let needs = before.iter().chain(lookups).copied().collect();
            let title = format!("Stage {}", batch.stage.full_name);
            (
                *stage,
                self.add(format!("stage_{}", batch.layout.slug), title, needs, batch.stage_step()),
            )
        };
        stages.iter().map(step).collect()
    }

    /// They wait for the whole vault, through one step, so that none lists every other.
    fn marts(&mut self) {
        let (writer, plan) = (self.writer, self.writer.plan);
        if writer.stored_marts().next().is_none() {
            return;
        }
        let calendar = plan.calendar.as_ref().map(|_| writer.set_calendar()).unwrap_or_default();
        let start = self.add("marts".into(), "Start the marts".into(), self.loose_ends(), calendar);
        let mut refreshed = FxHashMap::default();
        for mart in writer.stored_marts() {
            let dimensions =
                plan.dated_dimensions(mart).into_iter().filter_map(|(_, it)| refreshed.get(&it.id));
            let needs = dimensions.chain([&start]).copied().collect();
            let (name, title) = (
                format!("refresh_{}", writer.slug(&mart.table)),
                format!("Refresh {}", mart.table.object.name),
            );
            refreshed.insert(
                mart.id,
                self.add(name, title, needs, writer.mart(mart).refresh(Scope::OfLoad)),
            );
        }
    }

    fn empty_rows(&mut self) {
        let writer = self.writer;
        for (index, satellite) in writer.plan.satellites.iter().enumerate() {
            let shape = writer.shape(satellite);
            let Some(parent) =
                self.parents.get(&satellite.parent).filter(|_| shape.gets_empty_rows())
            else {
                continue;
            };
            let needs = [parent].into_iter().chain(self.satellites.get(&index)).copied().collect();
            let mut block = Block::default();
            shape.add_empty_rows(&mut block);
            self.add(
                format!("fill_{}", writer.slug(shape.table)),
                format!("Fill {}", shape.table.object.name),
                needs,
                block,
            );
        }
    }
}
