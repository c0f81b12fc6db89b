//! The picture of a star: a fact between its dimensions, or a dimension between its facts.

use vaultwright_model::{Entity, Kind, Mart, Model, Name};
use vaultwright_plan::Plan;

use super::Drawing;
use crate::route::Lane;
use crate::scene::table_card;
use crate::{Card, Detail, Rect, Tie, Vec2, vec2};

const GAP: Vec2 = vec2(20.0, 64.0);

/// Each with its role.
fn points(model: &Model, centre: &Entity) -> Vec<(Name, Entity)> {
    match centre {
        Entity::Mart(Mart::Fact(fact)) => (fact.dimensions.iter())
            .filter_map(|(role, name)| Some((role.clone(), model.find(Kind::Dimension, name)?)))
            .collect(),
        _ => (model.facts.iter())
            .filter_map(|fact| {
                let (role, _) = fact.dimensions.iter().find(|it| it.1 == centre.name())?;
                Some((role.clone(), Entity::Mart(Mart::Fact(fact.clone()))))
            })
            .collect(),
    }
}

impl Drawing {
    /// With a plan, each box lists its columns.
    pub fn star(model: &Model, plan: Option<&Plan>, centre: &Entity) -> (Self, Rect) {
        let card = |entity: &Entity| {
            let planned = plan.into_iter().flat_map(|it| &it.marts).find(|it| it.id == entity.id());
            planned.map_or_else(
                || Card::logical(entity, Detail::Names),
                |it| table_card(entity, &it.table),
            )
        };
        let (mut drawing, middle) = (Self::new(1.0), card(centre));
        let heart = Rect::around(Vec2::default(), middle.size);
        let points = points(model, centre);
        let (above, below) = points.split_at(points.len().div_ceil(2));
        for (row, side) in [(above, -1.0), (below, 1.0)] {
            let cards: Vec<Card> = row.iter().map(|(_, entity)| card(entity)).collect();
            let mut left = (GAP.x - cards.iter().map(|it| it.size.x + GAP.x).sum::<f64>()) / 2.0;
            for (((role, _), card), number) in row.iter().zip(&cards).zip(1..) {
                let share = f64::from(number) / (row.len() + 1) as f64;
                let start = vec2(heart.min.x + share * middle.size.x, side * middle.size.y / 2.0);
                let end = vec2(left + card.size.x / 2.0, start.y + side * GAP.y);
                let path = if centre.kind() == Kind::Fact { [start, end] } else { [end, start] };
                let tie = Tie::End { index: 0, role: Some(role.clone()), driving: false };
                drawing.edge(&tie, &path, None);
                drawing.role(&tie, &path, Lane { index: 0, of: 1 });
                drawing
                    .card(card, Rect::around(end + vec2(0.0, side * card.size.y / 2.0), card.size));
                left += card.size.x + GAP.x;
            }
        }
        drawing.card(&middle, heart);
        let sheet = drawing.bounds().unwrap_or_default().grown(12.0);
        (drawing, sheet)
    }
}
