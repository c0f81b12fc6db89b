//! Each entity's table, column by column: what it is for, and where its values come from.

use vaultwright_model::{Delivers, Id, KeyMode, LinkKind, SatelliteKind, Slot};
use vaultwright_plan::{self as plan, Column, Key, Parent, Plan, Role, Satellite, Table};

use crate::source::{Reader, Source};

pub struct Entry<'a> {
    pub id: Id,
    /// `hub`, `link`, `satellite`, `reference`, `assistance` or `star`.
    pub family: &'static str,
    pub kind: &'static str,
    pub name: &'a str,
    pub table: &'a Table,
    /// The entities that it points at, each with its part in this one.
    pub points_at: Vec<(String, Id)>,
    /// Sentences on how it loads.
    pub notes: Vec<String>,
    pub fields: Vec<Field<'a>>,
}

pub struct Field<'a> {
    pub column: &'a Column,
    pub purpose: &'static str,
    pub is_key: bool,
    pub is_personal: bool,
    /// One for each feed. Empty for what a load makes up itself.
    pub sources: Vec<Source>,
    /// In a mart, the `TABLE.COLUMN` that it shows.
    pub copy_of: Option<String>,
}

impl Field<'_> {
    pub fn is_system(&self) -> bool {
        self.sources.is_empty() && matches!(self.column.role, Role::System(_))
    }
}

pub fn entries(plan: &Plan) -> Vec<Entry<'_>> {
    let satellites = plan.satellites.iter().filter(|it| !it.is_internal);
    let mut entries: Vec<Entry<'_>> = (plan.parents().map(|it| parent_entry(plan, it)))
        .chain(satellites.map(|it| satellite_entry(plan, it)))
        .collect();
    entries.sort_by_key(|entry| entry.family == "reference");
    crate::marts::add(plan, &mut entries);
    entries
}

fn is_key(role: Role) -> bool {
    matches!(role, Role::Key | Role::End(_) | Role::System(Slot::DrivingKey))
}

fn purpose(plan: &Plan, role: Role, is_satellite: bool) -> &'static str {
    match role {
        Role::Key if is_satellite => "Parent's key",
        Role::Key if plan.settings.keys == KeyMode::Hash => "Hash key",
        Role::Key => "Sequence key",
        Role::End(_) => "End's key",
        Role::KeyPart(_) => "Business key",
        Role::ChildKey(_) => "Child key",
        Role::Order(_) => "Order in the source",
        Role::System(Slot::LookupKey) => "Business key, as compared",
        Role::System(Slot::Tenant) => "Tenant",
        Role::System(Slot::LoadDate) => "Load date, UTC",
        Role::System(Slot::RecordSource) => "Record source",
        Role::System(Slot::Hashdiff) => "Hashdiff",
        Role::System(Slot::AppliedDate) => "When it held in the source",
        Role::System(Slot::ExtractDate) => "When it was extracted",
        Role::System(Slot::LoadId) => "Load id",
        Role::System(Slot::Member) => "Digest of the child key",
        Role::System(Slot::SetDigest) => "Digest of the whole set",
        Role::System(Slot::DrivingKey) => "Driving key",
        Role::System(Slot::StartDate) => "Start of the version",
        Role::System(Slot::EndDate) => "End of the version",
        Role::System(Slot::CurrentFlag) => "Whether it is the latest",
        Role::System(Slot::IsActive) => "False for a delete",
        _ => "Attribute",
    }
}

fn parent_entry<'a>(plan: &'a Plan, parent: Parent) -> Entry<'a> {
    let (table, feeds) = (plan.table(parent), plan.feeds(parent));
    let (family, kind, name, points_at, mut notes) = match parent {
        Parent::Hub(hub) => {
            let hub = &plan.hubs[hub];
            let (family, kind) =
                if hub.is_reference { ("reference", "Reference table") } else { ("hub", "Hub") };
            let notes = hub
                .case_sensitive
                .then(|| "Keys that differ in letter case are kept apart.".to_owned());
            (family, kind, &hub.name, Vec::new(), Vec::from_iter(notes))
        }
        Parent::Link(link) => {
            let link = &plan.links[link];
            let kind = match link.kind {
                LinkKind::Standard => "Link",
                LinkKind::Hierarchical => "Hierarchical link",
                LinkKind::SameAs => "Same-as link",
                LinkKind::Transactional => "Transactional link",
            };
            let end = |end: &plan::End| {
                (
                    format!("{}{}", end.role, if end.driving { " (driving)" } else { "" }),
                    plan.id_of(end.target),
                )
            };
            ("link", kind, &link.name, link.ends.iter().map(end).collect(), Vec::new())
        }
    };
    notes.extend(
        (feeds.len() > 1)
            .then(|| "A new key takes its record source from the first feed that has it.".into()),
    );
    let values = match parent {
        Parent::Hub(hub) => plan.hubs[hub].values.map(|it| &plan.satellites[it]),
        Parent::Link(_) => None,
    };
    let has_tenant = usize::from(table.column(Slot::Tenant).is_some());
    let field = |column: &'a Column| {
        let role = column.role;
        let (mut sources, mut is_personal) = (Vec::new(), false);
        for feed in feeds {
            let (reader, stage) = (Reader { plan, stage: feed.stage }, &plan.stages[feed.stage]);
            let source = match (role, &stage.keys[feed.key]) {
                (Role::Key, _) => Some(reader.key(feed.key)),
                (Role::End(index), Key::Composite { ends, .. }) => Some(reader.key(ends[index])),
                (Role::ChildKey(index), Key::Composite { child, .. }) => {
                    child.map(|it| reader.part(stage.parts(it)[index]))
                }
                (Role::KeyPart(index), Key::Business { parts, .. }) => {
                    Some(reader.part(&parts[index + has_tenant]))
                }
                (Role::System(Slot::Tenant), Key::Business { parts, .. }) => {
                    Some(reader.part(&parts[0]))
                }
                (Role::System(slot), _) => reader.carried(slot),
                (Role::Attribute(index), _) => {
                    let stored = values
                        .filter(|it| it.stage == feed.stage)
                        .map_or(&feed.payload, |it| &it.attributes)
                        .get(index);
                    is_personal |= stored.is_some_and(|it| it.personal);
                    stored.map(|it| reader.attribute(it))
                }
                _ => None,
            };
            sources.extend(source.filter(|it| !sources.contains(it)));
        }
        Field {
            column,
            purpose: purpose(plan, role, false),
            is_key: is_key(role),
            is_personal,
            sources,
            copy_of: None,
        }
    };
    let fields = table.columns.iter().map(field).collect();
    Entry { id: plan.id_of(parent), family, kind, name, table, points_at, notes, fields }
}

fn satellite_entry<'a>(plan: &'a Plan, satellite: &'a Satellite) -> Entry<'a> {
    let reader = Reader { plan, stage: satellite.stage };
    let field = |column: &'a Column| {
        let stored = match column.role {
            Role::ChildKey(index) => Some(&satellite.child_key[index]),
            Role::Attribute(index) => Some(&satellite.attributes[index]),
            _ => None,
        };
        let source = match column.role {
            Role::Key => Some(reader.key(satellite.key)),
            Role::Order(index) => Some(reader.column(satellite.order[index])),
            Role::System(Slot::Hashdiff) => Some(reader.digest(satellite.hashed())),
            Role::System(Slot::Member) => Some(reader.digest(satellite.child_key.iter())),
            Role::System(Slot::DrivingKey) => satellite.driving_key.map(|it| reader.key(it)),
            Role::System(Slot::IsActive) => (plan.stages[satellite.stage].deleted_when.as_ref())
                .map(|test| {
                    reader.source(
                        [test.column],
                        format!(
                            "False where {}",
                            crate::lineage::test(plan, satellite.stage, test)
                        ),
                    )
                }),
            Role::System(slot) => reader.carried(slot),
            _ => stored.map(|it| reader.attribute(it)),
        };
        let is_personal = stored.is_some_and(|it| it.personal);
        Field {
            column,
            purpose: purpose(plan, column.role, true),
            is_key: is_key(column.role),
            is_personal,
            sources: Vec::from_iter(source),
            copy_of: None,
        }
    };
    let kind = match (satellite.kind, satellite.delivers) {
        (_, Some(_)) => "Multi-active satellite",
        (SatelliteKind::Plain, _) => "Satellite",
        (SatelliteKind::Effectivity, _) => "Effectivity satellite",
        (SatelliteKind::Status, _) => "Status satellite",
        (SatelliteKind::RecordTracking, _) => "Record-tracking satellite",
        (SatelliteKind::NonHistorised, _) => "Non-historised satellite",
    };
    let members = satellite.delivers.map(|delivers| match delivers {
        Delivers::Sets => {
            "A delivery holds a key's whole set, and any change makes a new version of it.".into()
        }
        Delivers::Members => "Each member has a history of its own.".into(),
    });
    let (history, current) = (&satellite.history.object.name, &satellite.current.object.name);
    let views = format!("Read it through the views {history} and {current}.");
    Entry {
        id: satellite.id,
        family: "satellite",
        kind,
        name: &satellite.name,
        table: &satellite.table,
        points_at: vec![("parent".into(), plan.id_of(satellite.parent))],
        notes: members.into_iter().chain([views]).collect(),
        fields: satellite.table.columns.iter().map(field).collect(),
    }
}
