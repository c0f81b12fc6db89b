//! The further ends that a fact reaches through links which give each row one partner.

use vaultwright_model::{self as model, Kind, Name};

use super::Marts;
use crate::build::{Place, Resolved, Skipped};
use crate::{End, Fault, Hop, Parent, Partner};

impl Marts<'_, '_> {
    /// The ends of the fact's link, then one for each partner.
    pub(super) fn fact_ends(
        &mut self,
        link: usize,
        fact: &model::Fact,
    ) -> Resolved<(Vec<End>, Vec<Partner>)> {
        let (mut ends, mut partners) = (self.builder.plan.links[link].ends.clone(), Vec::new());
        let place = Place::of(fact.id);
        for (index, name) in fact.through.iter().enumerate() {
            let place = place.field("through").item(index);
            let Parent::Link(link) = self.parent((Kind::Link, name), place)? else {
                return Err(Skipped);
            };
            let (at, from) = match self.way_in(link, &ends) {
                Ok(found) => found,
                Err(lack) => {
                    return self
                        .report(place, Fault::UnfitThrough { link: Name::clone(name), lack });
                }
            };
            for (to, end) in
                self.builder.plan.links[link].ends.iter().enumerate().filter(|it| it.0 != from)
            {
                ends.push(end.clone());
                partners.push(Partner {
                    at,
                    hop: Hop { link, from, to, effectivity: self.effectivity(link) },
                });
            }
        }
        Ok((ends, partners))
    }

    /// Which of the fact's ends is the link's driving end, and which of the link's that is.
    fn way_in(&self, link: usize, ends: &[End]) -> Result<(usize, usize), &'static str> {
        let (plan, only) =
            (&self.builder.plan, |found: Vec<usize>| (found.len() == 1).then(|| found[0]));
        let own = &plan.links[link].ends;
        let driver = only((0..own.len()).filter(|it| own[*it].driving).collect());
        let from = driver.filter(|_| self.builder.links[link].child_key.is_empty());
        let from = from.ok_or("it needs one driving end, and no dependent child key")?;
        only(self.effectivity(link).satellites)
            .filter(|it| plan.satellites[*it].driving_key.is_some())
            .ok_or("it needs one effectivity satellite")?;
        let at = only((0..ends.len()).filter(|it| ends[*it].target == own[from].target).collect());
        let at = at.ok_or("its driving end must be at exactly one of the fact's ends")?;
        match own.iter().any(|end| !end.driving && ends.iter().any(|known| known.role == end.role))
        {
            true => Err("the fact has one of its roles already"),
            false => Ok((at, from)),
        }
    }
}
