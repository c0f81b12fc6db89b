//! What AutomateDV's macros cannot express.

use vaultwright_model::{
    Algorithm, Delivers, DigestForm, HistoryMode, Id, KeyMode, Recipe, SatelliteKind, Slot, Target,
};
use vaultwright_plan::{Parent, Plan, Role, Satellite};

use crate::Refusal;

pub fn refusals(plan: &Plan, platform: Target) -> Vec<Refusal> {
    let mut found = Vec::new();
    let mut refuse = |subject: Option<Id>, name: &str, limits: &[(bool, &str)]| {
        found.extend(limits.iter().filter(|(applies, _)| *applies).map(|(_, limit)| Refusal {
            subject,
            message: format!("{name}: AutomateDV {limit}."),
        }));
    };
    let settings = &plan.settings;
    refuse(
        None,
        "Settings",
        &[
            (platform == Target::Duckdb, "does not run on DuckDB"),
            (
                settings.recipe != Recipe::AutomateDv,
                "hashes by its own recipe. Set `recipe: automate_dv`",
            ),
            (
                settings.algorithm == Algorithm::Sha1 && platform == Target::Postgres,
                "has no SHA-1 on PostgreSQL",
            ),
            (
                settings.digests == DigestForm::Hex,
                "chooses the digests' type itself. Leave `digests` out",
            ),
            (settings.keys == KeyMode::Sequence, "has no sequence keys"),
            (settings.history == HistoryMode::EndDated, "stores no end dates"),
            (settings.empty_rows, "adds no empty rows"),
            (
                settings.max_reject_percent.is_some(),
                "sets no rows aside, so `max_reject_percent` has no meaning",
            ),
            (!settings.extra_columns.is_empty(), "is not given `extra_columns`"),
        ],
    );
    for mart in &plan.marts {
        let limit =
            "has no macro that builds this as the model means it. Choose the other dbt export";
        refuse(Some(mart.id), &mart.table.object.name, &[(true, limit)]);
    }
    for stage in plan.stages.iter().filter(|stage| stage.is_used) {
        let used = (0..stage.columns.len()).filter(|it| stage.columns[*it].is_used);
        refuse(
            Some(stage.owner),
            &stage.full_name,
            &[
                (stage.query.is_some(), "cannot load a table from a query of the vault"),
                (
                    !stage.erasures.is_empty(),
                    "would load an erased key's personal attributes again",
                ),
                (stage.batch.is_some(), "does not remember which batches were loaded"),
                (stage.deleted_when.is_some(), "does not record deletes"),
                (
                    !stage.fallible(used).is_empty(),
                    "cannot set aside a row whose look-up or conversion fails",
                ),
            ],
        );
    }
    for (index, hub) in plan.hubs.iter().enumerate() {
        refuse(
            Some(hub.id),
            &hub.name,
            &[
                (hub.case_sensitive, "turns every key to upper case"),
                (hub.values.is_some(), "does not update a reference table's values"),
                (plan.feeds(Parent::Hub(index)).is_empty(), "needs a feed for every table"),
            ],
        );
    }
    for link in &plan.links {
        let has_payload = link.feeds.iter().any(|feed| !feed.payload.is_empty());
        refuse(
            Some(link.id),
            &link.name,
            &[
                (link.feeds.is_empty(), "needs a feed for every table"),
                (
                    has_payload && link.feeds.len() > 1,
                    "loads a transactional link from one table only",
                ),
            ],
        );
    }
    for satellite in plan.satellites.iter().filter(|it| !it.is_internal) {
        refuse(Some(satellite.id), &satellite.name, &of_satellite(plan, satellite));
    }
    let dialect = crate::dialect::of(platform);
    for (id, table) in plan.entity_tables() {
        let names = table.columns.iter().map(|it| &it.name).chain([&table.object.name]);
        for name in names.filter(|name| dialect.quote(name) != **name) {
            refuse(
                Some(id),
                name,
                &[(true, "does not quote names. Use a-z, 0-9 and _, and no reserved word")],
            );
        }
    }
    found
}

fn of_satellite(plan: &Plan, satellite: &Satellite) -> [(bool, &'static str); 8] {
    let is_effectivity = satellite.kind == SatelliteKind::Effectivity;
    let is_plain = satellite.kind == SatelliteKind::default();
    let has_child_key = plan.table(satellite.parent).column(Role::ChildKey(0)).is_some();
    [
        (!is_plain && !is_effectivity, "has no macro for this kind of satellite"),
        (plan.stages[satellite.stage].is_full, "does not end the keys that a full feed lacks"),
        (!satellite.order.is_empty(), "cannot put a late row in its place, as `ordered_by` asks"),
        (
            satellite.delivers == Some(Delivers::Members),
            "takes a multi-active key's whole set, not single members",
        ),
        (is_plain && satellite.table.column(Slot::Hashdiff).is_none(), "needs a hashdiff"),
        (is_plain && satellite.attributes.is_empty(), "needs an attribute besides the child key"),
        (
            is_effectivity && satellite.driving_key.is_none(),
            "needs a driving end for an effectivity satellite",
        ),
        (
            is_effectivity && has_child_key,
            "cannot count a dependent child key as part of a driving key",
        ),
    ]
}
