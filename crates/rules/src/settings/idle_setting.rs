use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "idle-setting",
    title: "A setting has an effect",
    why: "A setting that does nothing misleads whoever reads the model, and often means that \
          another one was forgotten.",
    wrong: &[
        "settings: {end_dating: {far_end: true}}",
        "settings: {max_reject_percent: 150}",
        "settings: {extra_columns: [extract_date]}",
    ],
    right: "settings: {history: end_dated, end_dating: {far_end: true}, max_reject_percent: 5}",
    check: Some(check),
    ..Rule::HINT
};

fn check(review: &Review, findings: &mut Vec<Finding>) {
    let settings = &review.model.settings;
    let mut report = |field: &str, cause: &str, remove: fn(&mut Settings)| {
        let finding = RULE.on_model(path!["settings", field], cause.into());
        findings.push(finding.fix("Remove it", review.changed_settings(remove)));
    };
    if settings.end_dating != EndDating::default() && settings.history != HistoryMode::EndDated {
        let cause = "`end_dating` has no effect without `history: end_dated`.";
        report("end_dating", cause, |it| it.end_dating = EndDating::default());
    }
    if settings.max_reject_percent.is_some_and(|percent| percent >= 100) {
        let cause = "`max_reject_percent` is 100 or more, which no load can exceed.";
        report("max_reject_percent", cause, |it| it.max_reject_percent = None);
    }
    if settings.extra_columns.contains(&ExtraColumn::ExtractDate)
        && review.model.tables().all(|(_, table)| table.extract_column.is_none())
    {
        let cause = "The vault has a column for the extract date, but no table has an `extract_column` to fill it.";
        report("extra_columns", cause, |it| {
            it.extra_columns.retain(|it| *it != ExtraColumn::ExtractDate)
        });
    }
}
