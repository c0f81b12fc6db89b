//! Works a satellite's stored digests out again, after a migration or an erasure changed what they
//! cover. `keys` is a work table of the keys to keep to, or `None` for all.

use vaultwright_model::Slot;
use vaultwright_plan::{Role, Table};

use crate::dialect::Update;
use crate::query::{Rel, Select, Steps, all_of, ascending, descending, flag, qualified};
use crate::satellite::{KEY, LOADED, MEMBER, STATE, Shape};
use crate::script::{Block, Statement};
use crate::writer::Writer;

impl<'a> Writer<'a> {
    /// Sets columns of the rows `t` that meet the conditions, which may speak of a row `n` of `source`.
    pub fn set(
        &self,
        table: &Table,
        values: Vec<(Role, String)>,
        source: Option<&Rel>,
        on: Vec<String>,
    ) -> Statement<'a> {
        let set = values.into_iter().map(|(role, value)| (self.column(table, role), value));
        let source = source.map(|it| it.name.clone());
        Statement::Update(Update { table: self.name(table), set: set.collect(), source, on })
    }

    /// A condition: the row `t` has the key of the row `n`.
    pub fn has_key_of_n(&self, table: &Table) -> String {
        format!("{} = n.{KEY}", self.at("t", table, Role::Key))
    }
}

impl<'a> Shape<'_, 'a> {
    pub fn work_name(&self, kind: &str) -> String {
        self.writer.work_name(&format!("dv_{kind}_{}", self.writer.slug(self.table)))
    }

    pub fn points_among(&self, keys: Option<&Rel>) -> Select {
        let is_among = [self.writer.has_key_of_n(self.table)];
        keys.into_iter()
            .fold(self.stored_points(), |points, keys| points.join(&keys.aliased("n"), &is_among))
    }

    /// The columns of the satellite's table or `seen` that say where a row stands, by their names
    /// in [`Shape::stored_points`].
    pub fn point_columns(&self) -> Vec<(Role, String)> {
        let order =
            self.order().into_iter().enumerate().map(|(index, name)| (Role::Order(index), name));
        (self.unit_columns().into_iter().chain(order))
            .chain([(Slot::LoadDate.into(), LOADED.into())])
            .collect()
    }

    /// Conditions: the row `t` of `table` stands where the row `alias` says.
    pub fn stands_at(&self, table: &Table, alias: &str) -> Vec<String> {
        let same = |(role, name)| format!("{} = {alias}.{name}", self.writer.at("t", table, role));
        self.point_columns().into_iter().map(same).collect()
    }

    /// The table in which loads remember digests of this satellite's values.
    fn seen_states(&self) -> Option<&'a Table> {
        let seen = self.satellite.seen.as_ref().filter(|_| self.satellite.kind.has_attributes());
        seen.filter(|seen| seen.column("dv_state").is_some())
    }

    /// Before any value changes: each stored row's state, if loads remember states. `stored` reads
    /// the rows as they were loaded.
    pub fn note_states(
        &self,
        block: &mut Block<'a>,
        stored: Shape<'_, '_>,
        keys: Option<&Rel>,
    ) -> Option<Rel> {
        self.seen_states()?;
        let states = stored.points_among(keys).distinct().column(STATE, stored.stored_state());
        let comment =
            format!("Note the states that the rows of {} have now.", self.table.object.name);
        Some(block.work(&comment, self.work_name("was"), states.into(), &self.unit()))
    }

    /// Once the values have changed. `noted` is what [`Shape::note_states`] gave.
    pub fn restate(&self, block: &mut Block<'a>, keys: Option<&Rel>, noted: Option<&Rel>) {
        let (writer, table) = (self.writer, self.table);
        if self.has(Slot::Hashdiff) {
            let among = keys.map(|_| writer.has_key_of_n(table));
            let rows = self.is_real().into_iter().chain(self.is_active()).chain(among).collect();
            let hashdiff = vec![(Slot::Hashdiff.into(), self.digest_of_stored())];
            block.add("Work out the hashdiffs again.", writer.set(table, hashdiff, keys, rows));
        }
        if self.has_sets() {
            let points = self.points_among(keys).filters(self.is_active());
            let point = points.columns.iter().map(|(_, column)| column.clone()).collect();
            let member = if self.has(Slot::Hashdiff) {
                self.at(Slot::Hashdiff)
            } else {
                self.digest_of_stored()
            };
            let sets = points.column(STATE, writer.digests.of_set(&member)).group_by(point);
            let sets = block.work(
                "Work out each set's digest again.",
                self.work_name("sets"),
                sets.into(),
                &self.unit(),
            );
            let digest = vec![(Slot::SetDigest.into(), format!("n.{STATE}"))];
            block.add("", writer.set(table, digest, Some(&sets), self.stands_at(table, "n")));
        }
        if let Some((seen, noted)) = self.seen_states().zip(noted) {
            self.restate_seen(block, seen, noted);
        }
    }

    /// A repeat was never stored, so it takes the new state of the row that it repeated.
    fn restate_seen(&self, block: &mut Block<'a>, seen: &Table, noted: &Rel) {
        let writer = self.writer;
        let mut steps = Steps::default();
        let both =
            (noted.select("w").distinct().join(&self.from(), &self.stands_at(self.table, "w")))
                .column("dv_new_state", self.stored_state());
        let both = steps.add("both_states", both);
        let at = |role: Role| writer.at("t", seen, role);
        let unit =
            self.unit_columns().into_iter().map(|(role, name)| format!("{} = w.{name}", at(role)));
        let had_state: Vec<String> =
            unit.chain([format!("{} = w.{STATE}", at("dv_state".into()))]).collect();
        let point: Vec<String> = self.point_columns().into_iter().map(|(_, name)| name).collect();
        let moment = qualified("w", &point[self.unit().len()..]);
        let stored_at: Vec<String> =
            (1..=moment.len()).map(|it| format!("dv_stored_at_{it}")).collect();
        let choices = Select::from(writer.aliased(seen, "t"))
            .join(&both.aliased("w"), &had_state)
            .columns(self.point_columns().into_iter().map(|(role, name)| (name, at(role))))
            .column(STATE, "w.dv_new_state")
            .column("dv_is_own", flag(&all_of(&self.stands_at(seen, "w"))))
            .column("dv_is_later", flag(&format!("w.{} > {}", self.start(), at(Role::Order(0)))))
            .columns(stored_at.iter().cloned().zip(moment));
        let choices = steps.add("choices", choices);
        let best = [descending(["dv_is_own"]), ascending(["dv_is_later"]), descending(&stored_at)];
        let states = steps.finish(choices.first(&point, best.concat()));
        let comment = "Find the new state of each delivery that loads remember.";
        let states = block.work(comment, self.work_name("states"), states, &self.unit());
        let state = vec![("dv_state".into(), format!("n.{STATE}"))];
        block.add("", writer.set(seen, state, Some(&states), self.stands_at(seen, "n")));
    }

    /// The digest of the child key of the stored row `t`.
    pub fn member_of_stored(&self) -> String {
        let child_key = self.contents().take(self.satellite.child_key.len());
        let values = child_key
            .map(|(stored, column, _)| (stored.name.clone(), self.writer.exact_value("t", column)));
        self.digest(&values.collect::<Vec<_>>())
    }

    /// The table in which loads remember digests of child keys.
    pub fn seen_members(&self) -> Option<&'a Table> {
        self.satellite.seen.as_ref().filter(|seen| seen.column(Slot::Member).is_some())
    }

    pub fn rehash_members(&self, block: &mut Block<'a>) {
        let writer = self.writer;
        let member =
            |table: &Table| writer.value("t", table.column(Slot::Member).expect("it has members"));
        let is_member = |table: &Table| vec![format!("{} IS NOT NULL", member(table).sql)];
        let set = |table, value, source, on| {
            writer.set(table, vec![(Slot::Member.into(), value)], source, on)
        };
        for table in [self.table].into_iter().chain(self.seen_members()) {
            let comment =
                "Move the members' digests aside: one's new digest may be another's old one.";
            block.add(
                comment,
                set(table, writer.digests.exact([&member(table)]), None, is_member(table)),
            );
        }
        if let Some(seen) = self.seen_members() {
            let members = (Select::from(self.from()).distinct().filters(is_member(self.table)))
                .column(KEY, self.at(Role::Key))
                .column(MEMBER, self.at(Slot::Member))
                .column("dv_new_member", self.member_of_stored());
            let members = block.work("", self.work_name("members"), members.into(), &self.unit());
            let same =
                vec![writer.has_key_of_n(seen), format!("{} = n.{MEMBER}", member(seen).sql)];
            block.add(
                "",
                writer.set(
                    seen,
                    vec![(Slot::Member.into(), "n.dv_new_member".into())],
                    Some(&members),
                    same,
                ),
            );
        }
        let rehash = set(self.table, self.member_of_stored(), None, is_member(self.table));
        block.add("Work them out again.", rehash);
    }
}
