//! What rows show about a model. It names its subjects, so that it can leave the worker.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use vaultwright_model::{
    Attribute, Delivers, Edit, Entity, Fix, Id, Kind, Model, Name, Recipe, Satellite, Settings,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    /// A load would set rows aside or lose a difference. Otherwise it is advice.
    pub is_warning: bool,
    /// The entity or digest that it is about.
    pub subject: Name,
    pub message: String,
    /// Some rows that show it.
    pub rows: Vec<usize>,
    pub remedies: Vec<Remedy>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Remedy {
    CaseSensitive { hub: Name },
    OrderBy { table: Name, column: Name },
    MultiActive { satellite: Name, column: Name, delivers: Option<Delivers> },
    SingleActive { satellite: Name },
    NoDrivingKey { link: Name },
    PortableRecipe,
    TenantPerSource { hub: Name },
    Split { satellite: Name, attributes: Vec<Name> },
}

impl Remedy {
    /// `None` if the model no longer has its subject.
    pub fn fix(&self, model: &Model) -> Option<Fix> {
        let hub = |name| model.hubs.iter().find(|it| it.name == name).map(|it| (**it).clone());
        let satellite =
            |name| model.satellites.iter().find(|it| it.name == name).map(|it| (**it).clone());
        let (label, edit) = match self {
            Self::CaseSensitive { hub: name } => {
                let hub = vaultwright_model::Hub { case_sensitive: true, ..hub(name.clone())? };
                ("Make the hub case-sensitive".into(), Edit::put(hub))
            }
            Self::OrderBy { table, column } => {
                let (source, table) = model.table(table)?;
                let mut table = table.clone();
                Arc::make_mut(&mut table).ordered_by.push(column.clone());
                let edit = Edit::PutTable { source: source.name.clone(), table };
                (format!("Order the table by {column}"), edit)
            }
            Self::MultiActive { satellite: name, column, delivers } => {
                let mut satellite = satellite(name.clone())?;
                let stored =
                    satellite.attributes.iter().position(|it| it.source_column() == column);
                let member = stored.map(|at| satellite.attributes.remove(at));
                satellite
                    .child_key
                    .push(member.unwrap_or_else(|| Attribute::named(column.clone())));
                satellite.delivers = delivers.or(satellite.delivers);
                let how = match delivers {
                    Some(Delivers::Sets) => ", whole sets delivered",
                    Some(Delivers::Members) => ", changed members delivered",
                    None => "",
                };
                (format!("Multi-active by {column}{how}"), Edit::put(satellite))
            }
            Self::SingleActive { satellite: name } => {
                let mut satellite = Satellite { delivers: None, ..satellite(name.clone())? };
                satellite.attributes.splice(..0, satellite.child_key.drain(..));
                ("Make it a plain satellite".into(), Edit::put(satellite))
            }
            Self::NoDrivingKey { link } => {
                let mut link = model.links.iter().find(|it| it.name == *link)?.clone();
                Arc::make_mut(&mut link).ends.iter_mut().for_each(|end| end.driving = false);
                ("Remove the driving key".into(), Edit::Put(Entity::Link(link)))
            }
            Self::PortableRecipe => {
                let settings = Settings { recipe: Recipe::Portable, ..(*model.settings).clone() };
                (
                    "Use the portable recipe (changes every digest)".into(),
                    Edit::Settings(settings.into()),
                )
            }
            Self::TenantPerSource { hub: name } => {
                // Naming the sources' tenants would change the keys of hubs that already use them.
                model.hubs.iter().all(|hub| !hub.tenant).then_some(())?;
                let hub = vaultwright_model::Hub { tenant: true, ..hub(name.clone())? };
                let sources = model.sources.iter().filter(|it| it.tenant.is_none()).map(|source| {
                    let mut source = source.clone();
                    Arc::make_mut(&mut source).tenant = Some(source.name.clone());
                    Edit::PutSource(source)
                });
                let edits = sources.chain([Edit::put(hub)]).collect();
                ("Keep each source's keys apart".into(), Edit::All(edits))
            }
            Self::Split { satellite: name, attributes } => {
                let mut slow = satellite(name.clone())?;
                let moved =
                    slow.attributes.extract_if(.., |it| attributes.contains(&it.name)).collect();
                let fast = Satellite {
                    id: Id::fresh(),
                    name: model.unused_name(Kind::Satellite, &format!("{name}_fast")),
                    was: None,
                    attributes: moved,
                    ..slow.clone()
                };
                (
                    format!("Split off {}", fast.name),
                    Edit::All(vec![Edit::put(slow), Edit::put(fast)]),
                )
            }
        };
        Some(Fix { label, edit })
    }
}
