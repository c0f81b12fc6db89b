//! One business key's history, across its satellites and links.

use serde::{Deserialize, Serialize};
use vaultwright_model::Slot;
use vaultwright_plan::{Parent, Role, Satellite, Table};

use crate::engine::{at, is_delivered, literal, name_of, shown, text};
use crate::steps::gone;
use crate::{Engine, Fault, Rehearsal, Row};

const MOST_KEYS: usize = 200;
const MOST_LINK_ROWS: usize = 25;
const MOST_VERSIONS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// The first of the hub's keys that hold what was typed.
    pub keys: Vec<String>,
    /// The one that is shown.
    pub key: Option<String>,
    /// The moments at which something changed, in order.
    pub moments: Vec<String>,
    pub lanes: Vec<Lane>,
    /// Whether some link rows or versions are left out.
    pub is_cut: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lane {
    pub name: String,
    /// Which link row or member.
    pub detail: String,
    pub is_link: bool,
    pub spans: Vec<Span>,
}

/// A version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    /// Positions among the moments. The end is exclusive.
    pub start: usize,
    pub end: usize,
    pub is_active: bool,
    /// Each attribute's name and value, and whether that differs from the version before.
    pub values: Vec<(String, Option<String>, bool)>,
}

/// A lane whose rows are: from, to, whether active, then the attributes.
struct History {
    lane: Lane,
    names: Vec<String>,
    versions: Vec<Row>,
}

impl<E: Engine> Rehearsal<E> {
    /// Shows the key of that hub that is `wanted`, else the first that holds it.
    pub async fn timeline(&self, step: usize, hub: &str, wanted: &str) -> Result<Timeline, Fault> {
        self.visit(step).await?;
        let plan = &self.plan;
        let hub = Parent::Hub(plan.hubs.iter().position(|it| it.name == hub).ok_or_else(gone)?);
        let (table, wanted) = (plan.table(hub), literal(wanted.trim()));
        let keys = format!(
            "SELECT label, key FROM (SELECT {} AS label, {} AS key FROM {} t WHERE {}) \
             WHERE contains(lower(label), lower({wanted})) \
             ORDER BY label <> {wanted}, length(label), label LIMIT {MOST_KEYS}",
            joined(parts("t", table), " | "),
            key_text("t", table, Role::Key),
            name_of(table),
            is_delivered("t", table)
        );
        let keys = self.engine.run(&keys).await?;
        let Some(chosen) = keys.first() else { return Ok(Timeline::default()) };
        let key = literal(text(chosen, 1));
        let mut is_cut = false;
        let mut histories = self.histories(hub, &key, "", &mut is_cut).await?;
        for (index, link) in plan.links.iter().enumerate() {
            let ends = link.ends.iter().enumerate().filter(|(_, end)| end.target == hub);
            let ends: Vec<_> =
                ends.map(|(at, _)| key_text("t", &link.table, Role::End(at))).collect();
            if ends.is_empty() {
                continue;
            }
            let (parent, table) = (Parent::Link(index), &link.table);
            let rows = format!(
                "SELECT CAST({} AS varchar), NULL, 'true', {}, {} FROM {} t WHERE {key} IN ({}) \
                 ORDER BY 1, 4 LIMIT {}",
                at("t", table, Slot::LoadDate),
                self.label(parent, &at("t", table, Role::Key), 0),
                key_text("t", table, Role::Key),
                name_of(table),
                ends.join(", "),
                MOST_LINK_ROWS + 1
            );
            let rows = self.engine.run(&rows).await?;
            is_cut |= rows.len() > MOST_LINK_ROWS;
            for row in rows.iter().take(MOST_LINK_ROWS) {
                let (detail, key) = (text(row, 3), literal(text(row, 4)));
                let of_row = self.histories(parent, &key, detail, &mut is_cut).await?;
                if of_row.is_empty() {
                    let lane = lane(&link.name, detail, parent);
                    histories.push(History {
                        lane,
                        names: Vec::new(),
                        versions: vec![row.clone()],
                    });
                }
                histories.extend(of_row);
            }
        }
        let (moments, lanes) = laid_out(histories);
        let keys: Vec<String> = keys.iter().map(|row| text(row, 0).into()).collect();
        Ok(Timeline { key: keys.first().cloned(), keys, moments, lanes, is_cut })
    }

    /// A lane for each satellite of the parent that knows the key, and for each member in it.
    async fn histories(
        &self,
        parent: Parent,
        key: &str,
        detail: &str,
        is_cut: &mut bool,
    ) -> Result<Vec<History>, Fault> {
        let mut histories = Vec::new();
        for satellite in self.plan.satellites.iter().filter(|it| it.parent == parent) {
            let mut rows = self.engine.run(&versions_query(satellite, key)).await?;
            *is_cut |= rows.len() > MOST_VERSIONS;
            rows.truncate(MOST_VERSIONS);
            for member in rows.chunk_by(|one, other| one.last() == other.last()) {
                let name = text(&member[0], member[0].len() - 1);
                let detail = format!("{detail} {name}");
                histories.push(History {
                    lane: lane(&satellite.name, detail.trim(), parent),
                    names: satellite.attributes.iter().map(|it| it.name.to_string()).collect(),
                    versions: member.into(),
                });
            }
        }
        Ok(histories)
    }

    /// SQL for the business keys behind a hash or sequence key.
    pub(crate) fn label(&self, parent: Parent, key: &str, depth: usize) -> String {
        let (table, alias) = (self.plan.table(parent), format!("p{depth}"));
        let label = match parent {
            Parent::Hub(_) => joined(parts(&alias, table), " | "),
            Parent::Link(link) => {
                let ends = self.plan.links[link].ends.iter().enumerate().map(|(index, end)| {
                    self.label(end.target, &at(&alias, table, Role::End(index)), depth + 1)
                });
                joined(ends.chain(parts(&alias, table)), " · ")
            }
        };
        let own = at(&alias, table, Role::Key);
        format!("(SELECT any_value({label}) FROM {} {alias} WHERE {own} = {key})", name_of(table))
    }
}

fn lane(name: &str, detail: &str, parent: Parent) -> Lane {
    let is_link = matches!(parent, Parent::Link(_));
    Lane { name: name.into(), detail: detail.into(), is_link, spans: Vec::new() }
}

fn parts(alias: &str, table: &Table) -> impl Iterator<Item = String> {
    let is_part = |role: &Role| {
        matches!(role, Role::KeyPart(_) | Role::ChildKey(_) | Role::System(Slot::Tenant))
    };
    table.columns.iter().map(|it| it.role).filter(is_part).map(move |role| at(alias, table, role))
}

fn joined(values: impl Iterator<Item = String>, between: &str) -> String {
    let values: Vec<_> = values.map(|it| format!("COALESCE(CAST({it} AS varchar), '–')")).collect();
    if values.is_empty() {
        "''".into()
    } else {
        format!("concat_ws('{between}', {})", values.join(", "))
    }
}

/// Whether it is bytes, text or a number.
pub(crate) fn key_text(alias: &str, table: &Table, role: Role) -> String {
    format!("hex({})", at(alias, table, role))
}

/// The rows of a [`History`], each with its member's name at the end.
fn versions_query(satellite: &Satellite, key: &str) -> String {
    let view = &satellite.history;
    let roles = [Slot::ValidFrom, Slot::ValidTo, Slot::IsActive].map(Role::from).into_iter();
    let roles = roles.chain((0..satellite.attributes.len()).map(Role::Attribute));
    let values: Vec<_> = roles.map(|it| shown(&at("h", view, it))).collect();
    format!(
        "SELECT {}, {} FROM {} h WHERE {} = {key} ORDER BY {}, {} LIMIT {}",
        values.join(", "),
        joined(parts("h", view), " | "),
        name_of(view),
        key_text("h", view, Role::Key),
        values.len() + 1,
        at("h", view, Slot::Version),
        MOST_VERSIONS + 1
    )
}

/// Gives every moment a column, and as many as it takes where versions share one.
fn laid_out(histories: Vec<History>) -> (Vec<String>, Vec<Lane>) {
    let start = |versions: &[Row], index: usize| {
        let moment = text(&versions[index], 0);
        (moment.to_owned(), versions[..index].iter().filter(|it| text(it, 0) == moment).count())
    };
    let end = |versions: &[Row], index: usize| match versions.get(index + 1) {
        Some(next) if next[0] == versions[index][1] => Some(start(versions, index + 1)),
        _ => versions[index][1].clone().map(|moment| (moment, 0)),
    };
    let mut moments = Vec::new();
    for History { versions, .. } in &histories {
        for index in 0..versions.len() {
            moments.extend([start(versions, index)].into_iter().chain(end(versions, index)));
        }
    }
    // Sequence numbers come before dates, whose text sorts as they do.
    let number = |moment: &str| moment.parse::<f64>().unwrap_or(f64::INFINITY);
    moments.sort_by(|one, other| number(&one.0).total_cmp(&number(&other.0)).then(one.cmp(other)));
    moments.dedup();
    let column = |moment: Option<(String, usize)>| {
        moments.iter().position(|it| Some(it) == moment.as_ref()).unwrap_or(moments.len())
    };
    let lanes = histories.into_iter().map(|History { lane, names, versions }| {
        let span = |(index, version): (usize, &Row)| {
            let before = index.checked_sub(1).map(|before| &versions[before]);
            let value = |(at, name): (usize, &String)| {
                (name.clone(), version[at].clone(), before.is_some_and(|it| it[at] != version[at]))
            };
            let first = column(Some(start(&versions, index)));
            Span {
                start: first,
                end: column(end(&versions, index)).max(first + 1),
                is_active: text(version, 2) == "true",
                values: (3..).zip(&names).map(value).collect(),
            }
        };
        Lane { spans: versions.iter().enumerate().map(span).collect(), ..lane }
    });
    let lanes = lanes.collect();
    (moments.into_iter().map(|(moment, _)| moment).collect(), lanes)
}
