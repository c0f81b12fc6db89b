//! The dictionary the other way round: where each source column goes.

use vaultwright_plan::{Column, Origin, Plan, Stage, StageIx, Test};

use crate::dictionary::{Entry, Field};

pub struct Lineage<'e, 'a> {
    pub stage: &'a Stage,
    /// How it is delivered.
    pub feed: String,
    pub columns: Vec<Descent<'e, 'a>>,
}

pub struct Descent<'e, 'a> {
    pub column: &'a Column,
    pub targets: Vec<(&'e Entry<'a>, &'e Field<'a>)>,
    /// What else a load reads it for.
    pub uses: Vec<&'static str>,
}

impl Descent<'_, '_> {
    pub fn is_personal(&self) -> bool {
        self.targets.iter().any(|(_, field)| field.is_personal)
    }

    /// The columns that hold its values, not just a key made from them.
    pub fn stores(&self) -> impl Iterator<Item = &(&Entry<'_>, &Field<'_>)> {
        self.targets.iter().filter(|(_, field)| !field.is_key)
    }

    /// The tables that have a key made from it, each once.
    pub fn keys(&self) -> Vec<&Entry<'_>> {
        let mut keyed: Vec<&Entry<'_>> =
            self.targets.iter().filter(|(_, it)| it.is_key).map(|it| it.0).collect();
        keyed.dedup_by_key(|entry| entry.id);
        keyed
    }
}

pub fn test(plan: &Plan, stage: StageIx, test: &Test) -> String {
    let equals = (!test.equals.is_empty()).then(|| format!("is {}", test.equals.join(" or ")));
    let differs =
        (!test.not_equals.is_empty()).then(|| format!("is not {}", test.not_equals.join(" or ")));
    let null =
        test.is_null.map(|is_null| if is_null { "is NULL" } else { "is not NULL" }.to_owned());
    let tests: Vec<String> = [equals, differs, null].into_iter().flatten().collect();
    format!("{} {}", plan.stages[stage].columns[test.column].name, tests.join(" and "))
}

fn feed(plan: &Plan, index: StageIx) -> String {
    let stage = &plan.stages[index];
    let name = |column: &usize| stage.columns[*column].name.as_str();
    let mut sentences = vec![match (&stage.query, stage.is_implied) {
        (Some(_), _) => "A query on the vault.".to_owned(),
        (None, true) => format!("Implied by the drawing, and staged as {}.", place(&stage.staged)),
        (None, false) => format!("Staged as {}.", place(&stage.staged)),
    }];
    sentences.push(
        if stage.is_full {
            "Each delivery has every key, so one that is absent was deleted."
        } else {
            "Each delivery has some keys."
        }
        .into(),
    );
    let order: Vec<&str> = stage.ordered_by.iter().map(name).collect();
    sentences.extend(
        (!order.is_empty()).then(|| format!("Changes are ordered by {}.", order.join(", "))),
    );
    sentences
        .extend(stage.batch.iter().map(|it| format!("Batches are told apart by {}.", name(it))));
    sentences.extend(
        stage
            .deleted_when
            .iter()
            .map(|it| format!("A row is a delete where {}.", test(plan, index, it))),
    );
    sentences.extend(
        stage
            .filter
            .iter()
            .map(|it| format!("A row is loaded only where {}.", test(plan, index, it))),
    );
    sentences.join(" ")
}

pub fn place(table: &vaultwright_plan::Table) -> String {
    let object = &table.object;
    object
        .database
        .iter()
        .chain([&object.schema, &object.name])
        .map(|it| it.as_str())
        .collect::<Vec<_>>()
        .join(".")
}

pub fn lineages<'e, 'a>(plan: &'a Plan, entries: &'e [Entry<'a>]) -> Vec<Lineage<'e, 'a>> {
    let lineage = |(index, stage): (StageIx, &'a Stage)| {
        let descent = |column| Descent { column, targets: Vec::new(), uses: Vec::new() };
        let mut columns: Vec<Descent<'e, 'a>> = stage.staged.columns.iter().map(descent).collect();
        let lookups = plan.lookups.iter().filter(|it| it.stage == index);
        let uses = (stage.filter.iter().map(|it| (it.column, "filters rows")))
            .chain(stage.batch.map(|it| (it, "tells batches apart")))
            .chain(lookups.flat_map(|it| &it.id).map(|it| (*it, "is matched by a look-up")));
        for (column, words) in uses {
            for input in stage.staged_inputs(column) {
                if !columns[input].uses.contains(&words) {
                    columns[input].uses.push(words);
                }
            }
        }
        Lineage { stage, feed: feed(plan, index), columns }
    };
    let mut lineages: Vec<Lineage<'e, 'a>> = plan.stages.iter().enumerate().map(lineage).collect();
    for (entry, field) in
        entries.iter().flat_map(|entry| entry.fields.iter().map(move |it| (entry, it)))
    {
        for source in &field.sources {
            let own = source.columns.iter().map(|column| (source.stage, *column));
            for (stage, column) in own.chain(looked_up(plan, source)) {
                let targets = &mut lineages[stage].columns[column].targets;
                if !targets.last().is_some_and(|last| std::ptr::eq(last.1, field)) {
                    targets.push((entry, field));
                }
            }
        }
    }
    lineages
}

/// The staged columns of other tables whose values a look-up brings in.
fn looked_up(plan: &Plan, source: &crate::source::Source) -> Vec<(StageIx, usize)> {
    let lookups = source.read.iter().filter_map(|column| {
        match plan.stages[source.stage].columns[*column].origin {
            Origin::Lookup { lookup, .. } => Some(&plan.lookups[lookup]),
            _ => None,
        }
    });
    lookups
        .flat_map(|it| {
            plan.stages[it.stage]
                .staged_inputs(it.take)
                .into_iter()
                .map(|column| (it.stage, column))
        })
        .collect()
}
