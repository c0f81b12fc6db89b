pub mod bad_calendar;
pub mod broken_path;
pub mod empty_mart;
pub mod fact_through;
pub mod fact_time;
pub mod fact_without_time;
pub mod mart_base;
pub mod mart_part;
pub mod mart_role;
pub mod personal_data_in_mart;
pub mod unseen_deletes;

use std::sync::Arc;

use crate::prelude::*;

pub const RULES: &[&Rule] = &[
    &mart_base::RULE,
    &mart_part::RULE,
    &mart_role::RULE,
    &broken_path::RULE,
    &bad_calendar::RULE,
    &fact_through::RULE,
    &fact_time::RULE,
    &empty_mart::RULE,
    &fact_without_time::RULE,
    &unseen_deletes::RULE,
    &personal_data_in_mart::RULE,
];

fn changed_mart(review: &Review, id: Id, change: impl FnOnce(&mut Mart)) -> Option<Edit> {
    let Entity::Mart(mut mart) = review.entity(id)?.clone() else { return None };
    change(&mut mart);
    Some(Edit::Put(Entity::Mart(mart)))
}

fn picks(mart: &mut Mart) -> Option<&mut Vec<Pick>> {
    match mart {
        Mart::Dimension(it) => Some(&mut Arc::make_mut(it).satellites),
        Mart::Fact(it) => Some(&mut Arc::make_mut(it).satellites),
        Mart::Pit(_) | Mart::Bridge(_) => None,
    }
}

/// Takes out the satellite, attribute or dimension that the problem is at, or ends the path there.
fn without_part(review: &Review, problem: &Problem) -> Option<Edit> {
    changed_mart(review, problem.subject, |mart| match (mart, &problem.at[..]) {
        (Mart::Pit(it), [_, Step::Item(at)]) => drop(Arc::make_mut(it).satellites.remove(*at)),
        (Mart::Bridge(it), [_, Step::Item(at)]) => Arc::make_mut(it).path.truncate(*at),
        (Mart::Fact(it), [Step::Field(field), Step::Item(at)]) if field == "through" => {
            Arc::make_mut(it).through.remove(*at);
        }
        (Mart::Fact(it), [_, Step::Field(role)]) => {
            Arc::make_mut(it).dimensions.shift_remove(role);
        }
        (mart, [_, Step::Item(at)]) => drop(picks(mart).map(|picks| picks.remove(*at))),
        (mart, [_, Step::Item(pick), _, Step::Item(at)]) => {
            picks(mart).and_then(|picks| picks[*pick].attributes.as_mut()).map(|it| it.remove(*at));
        }
        _ => {}
    })
}
