//! Which thing of the old model each thing of the new one is.

use rustc_hash::{FxHashMap, FxHashSet};
use vaultwright_model::{Name, Named};

pub struct Pairs<'a, T> {
    pub old: &'a [T],
    pub new: &'a [T],
    /// For each new thing, its position among the old.
    pub origins: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'a, T: Named> Pairs<'a, T> {
    /// A `was` stays in the file for good, so it counts only where the old model bears it out.
    pub fn of(old: &'a [T], new: &'a [T]) -> Self {
        let mut pairs =
            Self { old, new, origins: vec![None; new.len()], is_taken: vec![false; old.len()] };
        let name = |it: &T| Some(it.name());
        let was = |it: &T| it.was().cloned();
        let names = |list: &[T]| list.iter().map(T::name).collect::<FxHashSet<Name>>();
        let (old_names, new_names) = (names(old), names(new));
        // Renamed before the old model.
        let both = |it: &T| Some((it.name(), was(it)?));
        pairs.join(both, both);
        // Renamed before it, and again since.
        let was_if_gone = |it: &T| was(it).filter(|_| !new_names.contains(&it.name()));
        pairs.join(was_if_gone, was);
        // Renamed since, unless an old thing of the new name would then be lost.
        let claimed: FxHashSet<Name> = pairs.added().filter_map(|(_, it)| was(it)).collect();
        let is_free = |name: &Name| !old_names.contains(name) || claimed.contains(name);
        pairs.join(name, |it| was(it).filter(|_| is_free(&it.name())));
        pairs.join(name, name);
        // Renamed before it, and back since.
        pairs.join(was, name);
        pairs
    }

    /// For the parts of a key, which their places identify: pairs those that are left in one place.
    pub fn or_by_place(mut self) -> Self {
        if self.old.len() == self.new.len() {
            for (place, origin) in self.origins.iter_mut().enumerate() {
                if origin.is_none() && !std::mem::replace(&mut self.is_taken[place], true) {
                    *origin = Some(place);
                }
            }
        }
        self
    }

    fn join<K: std::hash::Hash + Eq>(
        &mut self,
        of_old: impl Fn(&T) -> Option<K>,
        of_new: impl Fn(&T) -> Option<K>,
    ) {
        let mut waiting = FxHashMap::default();
        for (index, key) in self.removed().filter_map(|(index, it)| Some((index, of_old(it)?))) {
            waiting.entry(key).or_insert(index);
        }
        for (new, origin) in self.new.iter().zip(&mut self.origins).filter(|it| it.1.is_none()) {
            *origin = of_new(new).and_then(|key| waiting.remove(&key));
            origin.iter().for_each(|old| self.is_taken[*old] = true);
        }
    }

    /// Positions, old then new, in the new order.
    pub fn places(&self) -> impl Iterator<Item = (usize, usize)> {
        self.origins.iter().enumerate().filter_map(|(new, old)| Some(((*old)?, new)))
    }

    pub fn kept(&self) -> impl Iterator<Item = (&'a T, &'a T)> {
        self.places().map(|(old, new)| (&self.old[old], &self.new[new]))
    }

    pub fn added(&self) -> impl Iterator<Item = (usize, &'a T)> {
        self.new.iter().enumerate().filter(|(index, _)| self.origins[*index].is_none())
    }

    pub fn removed(&self) -> impl Iterator<Item = (usize, &'a T)> {
        self.old.iter().enumerate().filter(|(index, _)| !self.is_taken[*index])
    }

    pub fn is_reordered(&self) -> bool {
        !self.places().map(|(old, _)| old).is_sorted()
    }

    /// Whether both lists have the same things in the same order.
    pub fn is_in_step(&self) -> bool {
        self.old.len() == self.new.len()
            && self.origins.iter().enumerate().all(|(new, old)| *old == Some(new))
    }
}

#[cfg(test)]
mod tests {
    use vaultwright_model::KeyPart;

    use super::*;

    /// `b<a` is `b`, which was `a`. Gives each new thing's old name, or `-`.
    fn origins(old: &str, new: &str) -> String {
        let part = |word: &str| {
            let (name, was) = word.split_once('<').map_or((word, None), |it| (it.0, Some(it.1)));
            KeyPart { was: was.map(Name::from), ..KeyPart::named(name) }
        };
        let [old, new] = [old, new].map(|list| list.split(' ').map(part).collect::<Vec<_>>());
        let origins = Pairs::of(&old, &new).origins.into_iter();
        origins.map(|it| it.map_or("-", |it| &old[it].name)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn was_counts_only_where_the_old_model_bears_it_out() {
        for (old, new, wanted) in [
            ("a", "b<a", "a"),
            ("a", "b", "-"),
            ("a", "a b<a", "- a"),
            ("a b", "b<a a<b", "a b"),
            ("b<a a<b", "b<a a<b", "b a"),
            ("b<a", "b<a a", "b -"),
            ("b<a a", "b<a a", "b a"),
            ("b a", "b<a a", "b a"),
            ("b<a", "c<a", "b"),
            ("b<a", "c<b", "b"),
            ("b<a a", "c<a a", "b a"),
            ("b<a a", "b<a d<a", "b a"),
            ("b<a", "a", "b"),
            ("b<a", "b", "b"),
            ("b", "b<never", "b"),
            ("a", "b<a c<a", "a -"),
        ] {
            assert_eq!(origins(old, new), wanted, "from {old} to {new}");
        }
    }
}
