use super::bad_name;
use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "bad-pattern",
    title: "A naming pattern gives usable names",
    why: "`{name}` is the only placeholder. A pattern for tables, views, or keys needs it, or they \
          would all have one name.",
    wrong: &[
        "settings: {naming: {patterns: {hub: h_}}}",
        "settings: {naming: {patterns: {load_date: \"{table}_loaded\"}}}",
    ],
    right: "settings: {naming: {patterns: {hub: \"h_{name}\", load_date: loaded_at}}}",
    check: Some(check),
    ..Rule::ERROR
};

fn flaw(slot: Slot, pattern: &str) -> Option<&'static str> {
    if pattern.replace("{name}", "").contains(['{', '}']) {
        Some("has a placeholder other than `{name}`")
    } else if Preset::Standard.pattern(slot).contains("{name}") && !pattern.contains("{name}") {
        Some("lacks `{name}`, so everything of its kind would have the same name")
    } else {
        bad_name::flaw(pattern)
    }
}

/// A bad pattern makes names collide all over the model, which need not be listed as well.
pub fn any(review: &Review) -> bool {
    review
        .model
        .settings
        .naming
        .patterns
        .iter()
        .any(|(slot, pattern)| flaw(*slot, pattern).is_some())
}

fn check(review: &Review, findings: &mut Vec<Finding>) {
    let naming = &review.model.settings.naming;
    for (slot, pattern) in &naming.patterns {
        let Some(flaw) = flaw(*slot, pattern) else { continue };
        let message = format!("The naming pattern `{}` {flaw}.", pattern.escape_debug());
        let reset = review.changed_settings(|it| drop(it.naming.patterns.remove(slot)));
        let finding = RULE.on_model(path!["settings", "naming", "patterns"], message);
        findings.push(finding.fix(format!("Use `{}`", naming.preset.pattern(*slot)), reset));
    }
}
