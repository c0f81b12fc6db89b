//! Which version of a model a vault was built from.
//!
//! It covers all that decides what the stored rows mean: tables, columns, keys and what digests
//! cover. It leaves out descriptions, positions, the order of entities, and places (schemas and
//! staged tables), so one model has one fingerprint in every environment.

use vaultwright_model::{HistoryMode, Recipe};

use crate::{Effectivity, Mart, MartShape, Parent, Plan, StageIx, Stored, Table};

fn table_line(table: &Table) -> String {
    let columns =
        table.columns.iter().flat_map(|it| [it.name.to_string(), it.column_type.to_string()]);
    line(table, "columns", columns)
}

fn line(table: &Table, about: &str, facts: impl IntoIterator<Item = String>) -> String {
    let start = [table.object.name.to_string(), about.into()];
    start.into_iter().chain(facts).collect::<Vec<_>>().join("\t")
}

/// FNV-1a, which is the same in every release.
fn hash(text: &str) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, step)
}

impl Plan {
    /// Sixteen hex digits.
    pub fn fingerprint(&self) -> String {
        let views = self.satellites.iter().flat_map(|it| [&it.history, &it.current]);
        let mut lines: Vec<String> = self.vault_tables().chain(views).map(table_line).collect();
        lines.push(self.settings_line());
        self.parents().for_each(|parent| self.parent_lines(parent, &mut lines));
        let spelling = self.spelling();
        for satellite in &self.satellites {
            let stage = &self.stages[satellite.stage];
            let is_ordered = !satellite.order.is_empty();
            let facts = [
                self.table(satellite.parent).object.name.to_string(),
                stage.full_name.to_string(),
                spelling.key(satellite.stage, satellite.key),
                satellite
                    .driving_key
                    .map(|it| spelling.key(satellite.stage, it))
                    .unwrap_or_default(),
                serde_json::json!([satellite.kind, satellite.delivers, satellite.child_key.len()])
                    .to_string(),
                if is_ordered { stage.ordered_by.len() } else { 0 }.to_string(),
                self.stored_line(satellite.stage, satellite.stored()),
            ];
            lines.push(line(&satellite.table, "satellite", facts));
        }
        lines.extend(self.marts.iter().flat_map(|mart| self.mart_lines(mart)));
        lines.sort_unstable();
        format!("{:016x}", hash(&lines.join("\n")))
    }

    /// All that decides what the mart's rows are.
    pub fn mart_lines(&self, mart: &Mart) -> Vec<String> {
        let mut facts: Vec<String> =
            self.read_by(mart).iter().map(|it| it.object.name.to_string()).collect();
        let copied = mart.shown.iter().filter_map(|it| self.copied_from(mart, *it));
        facts.extend(copied.filter_map(|(table, role)| Some(table.column(role)?.name.to_string())));
        let zone = |stage: StageIx| self.stages[stage].time_zone.as_deref().unwrap_or("UTC");
        for pick in &mart.picks {
            facts.push(format!(
                "{} {}",
                pick.end.map_or(0, |end| end + 1),
                zone(self.picked(*pick).stage)
            ));
        }
        let covers = |it: &Effectivity| {
            let zones = it.satellites.iter().map(|it| zone(self.satellites[*it].stage));
            format!("{} {}", it.is_complete, zones.collect::<Vec<_>>().join(" "))
        };
        match &mart.shape {
            MartShape::Pit { levels, since } => {
                facts.extend(
                    levels
                        .iter()
                        .map(|it| format!("{} {}", it.period.word(), it.keep.unwrap_or(0))),
                );
                facts.extend(since.iter().map(ToString::to_string));
            }
            MartShape::Bridge(path) => {
                facts.extend(
                    path.iter().map(|hop| format!("{} {}", hop.from, covers(&hop.effectivity))),
                );
            }
            MartShape::Dimension { .. } => {}
            MartShape::Fact(fact) => {
                facts.extend(fact.partners.iter().map(|it| format!("{} {}", it.at, it.hop.from)));
                facts
                    .extend(self.feeds(mart.base).first().map(|feed| zone(feed.stage).to_string()));
                facts.extend(
                    fact.at.iter().map(usize::to_string).chain([covers(&fact.effectivity)]),
                );
            }
        }
        vec![
            table_line(&mart.table),
            line(&mart.table, if mart.is_stored { "table" } else { "view" }, facts),
        ]
    }

    fn stored_line<'s>(
        &self,
        stage: StageIx,
        stored: impl IntoIterator<Item = &'s Stored>,
    ) -> String {
        let spelling = self.spelling();
        let facts = |it: &Stored| {
            let source = spelling.column(stage, it.column);
            format!("{source} {} {};", it.in_hashdiff, it.erasure.is_some())
        };
        stored.into_iter().map(facts).collect()
    }

    fn settings_line(&self) -> String {
        let settings = &self.settings;
        let periods = (settings.history == HistoryMode::EndDated).then_some(settings.end_dating);
        // Such a recipe may put a hashdiff's values in the order of their names in the model.
        let names = (settings.recipe != Recipe::Portable).then(|| {
            let stored = self.satellites.iter().flat_map(|it| it.hashed());
            stored.map(|it| it.name.as_str()).collect::<std::collections::BTreeSet<_>>()
        });
        let digests = (&settings.recipe, settings.algorithm, settings.digests);
        serde_json::json!([digests, settings.empty_rows, periods, names]).to_string()
    }

    fn parent_lines(&self, parent: Parent, lines: &mut Vec<String>) {
        let (table, spelling) = (self.table(parent), self.spelling());
        lines.push(match parent {
            Parent::Hub(hub) => line(table, "hub", [self.hubs[hub].case_sensitive.to_string()]),
            Parent::Link(link) => {
                let ends = self.links[link].ends.iter();
                line(table, "link", ends.map(|end| self.table(end.target).object.name.to_string()))
            }
        });
        lines.extend(self.feeds(parent).iter().map(|feed| {
            let source =
                [spelling.table(feed.stage).to_string(), spelling.key(feed.stage, feed.key)];
            line(
                table,
                "feed",
                source.into_iter().chain([self.stored_line(feed.stage, &feed.payload)]),
            )
        }));
    }
}
