use vaultwright_model::recipe::{Blanks, Case, Encoding, Escaping, Rules, Times};

use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "lossy-recipe",
    title: "A recipe may hide changes",
    why: "Values with one digest count as equal. The portable recipe gives different values \
          different inputs; other recipes do not, and are meant for vaults that already use them.",
    wrong: &[
        "settings: {recipe: automate_dv}",
        "settings: {recipe: datavault4dbt}",
        "settings: {recipe: {times: seconds}}",
    ],
    right: "settings: {recipe: portable}",
    check: Some(check),
    ..Rule::HINT
};

fn hidden(rules: &Rules) -> Vec<&'static str> {
    let is_escaped = match rules.escaping {
        // It escapes the portable recipe's marks, whichever are in use.
        Escaping::Tilde => rules.delimiter.contains('|') && rules.null_marker.contains('^'),
        Escaping::None => false,
        Escaping::Backslash | Escaping::Datavault4dbt => !rules.delimiter.is_empty(),
    };
    let losses = [
        (rules.hashdiff_case != Case::Keep, "a change of letter case"),
        (rules.hashdiff_blanks != Blanks::Keep, "a change of the blanks around a value"),
        (
            rules.hashdiff_empty_is_null || rules.null_marker.is_empty(),
            "a change between NULL and empty text",
        ),
        (!is_escaped, "text that looks like its delimiter or NULL marker"),
        (rules.escaping == Escaping::Backslash, "text that equals its NULL marker"),
        (rules.escaping == Escaping::Datavault4dbt, "a line break or tab that comes or goes"),
        (
            matches!(rules.times, Times::Seconds | Times::Milliseconds | Times::Snowflake),
            "a change in the last digits of a time",
        ),
        (
            rules.encoding == Encoding::CodePage,
            "differences between letters that the code page lacks, in keys too",
        ),
        (
            matches!(rules.key_case, Case::Upper | Case::Lower),
            "differences between keys that the platform folds alike",
        ),
    ];
    losses.into_iter().filter_map(|(applies, loss)| applies.then_some(loss)).collect()
}

fn check(review: &Review, findings: &mut Vec<Finding>) {
    let settings = &review.model.settings;
    let hidden = hidden(&settings.recipe.rules(settings.target));
    if !hidden.is_empty() {
        let message = format!(
            "Values with one digest count as equal, and this recipe can miss {}.",
            hidden.join("; ")
        );
        let portable = review.changed_settings(|it| it.recipe = Recipe::Portable);
        let finding = RULE.on_model(path!["settings", "recipe"], message);
        findings.push(
            finding.fix("Use the portable recipe (changes hash keys and hashdiffs)", portable),
        );
    }
}
