//! Finds entities by what they are called, hold or say.

use vaultwright_model::{Entity, Model, Name};

/// An entity, and the key or attribute by which it was found, if not by its own name.
pub type Found = (Entity, Option<Name>);

/// How well the text matches all the words, lowest first. Letter case does not count.
pub fn rank(text: &str, query: &str) -> Option<usize> {
    let text = text.to_lowercase();
    let starts = query.split_whitespace().map(|word| text.find(&word.to_lowercase()));
    let start = starts.sum::<Option<usize>>()?;
    Some(if query.is_empty() { 0 } else { start.min(1) * 1000 + text.len() })
}

/// Best first: names, then keys and attributes, then descriptions.
pub fn search(model: &Model, query: &str) -> Vec<Found> {
    let ranked = |entity: Entity| {
        let key = entity.key_parts();
        let parts =
            key.iter().map(|part| &part.name).chain(entity.attributes().iter().map(|it| &it.name));
        let (rank, part) = (rank(entity.name(), query).map(|rank| ((0, rank), None)))
            .or_else(|| {
                parts.filter_map(|part| Some(((1, rank(part, query)?), Some(part.clone())))).min()
            })
            .or_else(|| Some(((2, rank(entity.description(), query)?), None)))?;
        Some((rank, (entity, part)))
    };
    let mut found: Vec<_> = model.entities().filter_map(ranked).collect();
    found.sort_by_key(|(rank, _)| *rank);
    found.into_iter().map(|(_, found)| found).collect()
}
