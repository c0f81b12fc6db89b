use vaultwright_model::{self as model, Kind, Name};

use super::Marts;
use super::columns::Columns;
use crate::build::{Place, Resolved, Skipped, all};
use crate::{End, Fault, Hop, Mart, MartShape, Parent, Role, Shown};

/// Each link multiplies the rows, and deepens the query.
const MOST_HOPS: usize = 16;

impl Marts<'_, '_> {
    pub(super) fn bridge(&mut self, bridge: &model::Bridge) -> Resolved<Mart> {
        let place = Place::of(bridge.id);
        let base = self.base(bridge.hub.as_ref().map(|hub| (Kind::Hub, hub)), place)?;
        let links = all(bridge.path.iter().enumerate().map(|(index, hop)| {
            match self.parent((Kind::Link, &hop.name), place.field("path").item(index))? {
                Parent::Link(link) => Ok(link),
                Parent::Hub(_) => Err(Skipped),
            }
        }))?;

        if links.len() > MOST_HOPS {
            return self.report(place.field("path").item(MOST_HOPS), Fault::LongPath);
        }
        let (mut at, mut path) = (base, Vec::new());
        for (index, (hop, link)) in bridge.path.iter().zip(&links).enumerate() {
            let place = place.field("path").item(index);
            let ends_of = |link: &usize| self.builder.plan.links[*link].ends.clone();
            let (ends, next) = (ends_of(link), links.get(index + 1).map(ends_of));
            let from = self.one_end(&ends, &hop.from, "from", place, |_, end| end.target == at)?;
            let leads_on = |end: &End| {
                next.as_ref().is_none_or(|it| it.iter().any(|it| it.target == end.target))
            };
            // Where no end leads on, it is the next link that is out of place.
            let is_stuck = !ends.iter().enumerate().any(|(to, end)| to != from && leads_on(end));
            let is_free = is_stuck || hop.to.is_some();
            let to = self.one_end(&ends, &hop.to, "to", place, |to, end| {
                to != from && (is_free || leads_on(end))
            })?;
            at = ends[to].target;
            path.push(Hop { link: *link, from, to, effectivity: self.effectivity(*link) });
        }

        let plan = &self.builder.plan;
        let mut columns = Columns::new(&self.builder.model.settings.naming, &bridge.name);
        columns.copy(&plan.table(base).columns[0], None, Shown::Base(Role::Key));
        for (index, hop) in path.iter().enumerate() {
            let table = &plan.links[hop.link].table;
            for column in
                [Role::Key, Role::End(hop.to)].into_iter().filter_map(|it| table.column(it))
            {
                columns.copy(column, None, Shown::OnPath(index, column.role));
            }
        }
        columns.period();
        let (table, shown) = columns.finish(Kind::Bridge, &bridge.description);
        let (id, name, kind) = (bridge.id, bridge.name.clone(), Kind::Bridge);
        let (picks, shape) = (Vec::new(), MartShape::Bridge(path));
        Ok(Mart { id, name, kind, base, table, shown, is_stored: true, picks, shape })
    }

    /// The one end that fits and, if a role is stated in `field`, has it.
    pub(super) fn one_end(
        &mut self,
        ends: &[End],
        stated: &Option<Name>,
        field: &'static str,
        place: Place<'_>,
        fits: impl Fn(usize, &End) -> bool,
    ) -> Resolved<usize> {
        let fitting: Vec<usize> = (0..ends.len()).filter(|it| fits(*it, &ends[*it])).collect();
        let is_stated = |end: &&usize| stated.as_ref().is_none_or(|role| *role == ends[**end].role);
        match fitting.iter().filter(is_stated).collect::<Vec<_>>()[..] {
            [end] => Ok(*end),
            _ if fitting.is_empty() => self.report(place, Fault::BrokenPath),
            _ => {
                let roles = fitting.iter().map(|it| ends[*it].role.clone()).collect();
                self.report(place, Fault::UnclearRole { field, roles })
            }
        }
    }
}
