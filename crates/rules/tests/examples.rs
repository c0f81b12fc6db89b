//! Runs each rule's examples and fixes, and keeps the manual's page in step with the rules.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use vaultwright_model::{Edit, Finding, Id, Model, Severity, file};
use vaultwright_plan::{Part, Plan};
use vaultwright_rules::{GROUPS, Rule, can_waive, check, rules, waive};
use vaultwright_testbed::assert_fresh;

const SHOP: &str = "sources:
  - name: shop
    tables:
      - name: customers
        primary_key: [customer_no]
        columns: [{name: customer_no}, {name: name}, {name: email}, {name: referred_by}]
      - name: orders
        primary_key: [order_no]
        columns:
          - {name: order_no}
          - {name: customer_no}
          - {name: sku}
          - {name: total, type: \"decimal(9,2)\"}
          - {name: weight, type: float}";

fn model(example: &str) -> Model {
    let has_sources = example.lines().any(|line| line.starts_with("sources:"));
    let text = format!("format: 1\n{}\n{example}", if has_sources { "" } else { SHOP });
    file::read(&text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn findings(model: &Model) -> Vec<Finding> {
    check(model, &Plan::of(model))
}

fn found(rule: &Rule, model: &Model) -> Vec<Finding> {
    findings(model).into_iter().filter(|finding| finding.rule == rule.code).collect()
}

fn after(model: &Model, edit: &Edit) -> Model {
    let mut model = model.clone();
    model.apply(edit.clone());
    model
}

fn errors(model: &Model) -> HashSet<&'static str> {
    findings(model).iter().filter(|it| it.severity == Severity::Error).map(|it| it.rule).collect()
}

/// For each entity and table that feeds it, what its digests cover.
fn digests(model: &Model) -> HashMap<(Id, Id, usize), String> {
    let plan = Plan::of(model);
    let mut digests = HashMap::new();
    let parents = plan
        .hubs
        .iter()
        .map(|it| (it.id, &it.feeds))
        .chain(plan.links.iter().map(|it| (it.id, &it.feeds)));
    for (id, feeds) in parents {
        for (index, feed) in feeds.iter().enumerate().filter(|(_, feed)| feed.is_own) {
            let stage = &plan.stages[feed.stage];
            let part = |part: &Part| match part {
                Part::Column(column) => format!("{column} {:?}", stage.columns[*column].origin),
                Part::Constant(value) => value.to_string(),
            };
            digests.insert(
                (id, stage.owner, index),
                stage.parts(feed.key).into_iter().map(part).collect(),
            );
        }
    }
    for satellite in &plan.satellites {
        let columns: Vec<_> = satellite.hashed().map(|it| it.column).collect();
        digests
            .insert((satellite.id, plan.stages[satellite.stage].owner, 0), format!("{columns:?}"));
    }
    digests
}

fn assert_none(faults: Vec<String>) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn each_rule_has_its_own_code_and_fails_and_passes_its_examples() {
    let (mut codes, mut faults) = (HashSet::new(), Vec::new());
    for rule in rules() {
        assert!(codes.insert(rule.code) && !rule.wrong.is_empty(), "{}", rule.code);
        let missed = rule.wrong.iter().filter(|example| found(rule, &model(example)).is_empty());
        faults.extend(missed.map(|example| format!("{} misses:\n{example}", rule.code)));
        let right = model(rule.right);
        if !found(rule, &right).is_empty() || !errors(&right).is_empty() {
            faults.push(format!("{}: the right example has {:?}", rule.code, errors(&right)));
        }
    }
    assert_none(faults);
}

#[test]
fn each_fix_clears_its_finding_brings_no_error_and_owns_up_to_new_digests() {
    let mut faults = Vec::new();
    for (rule, model) in rules().flat_map(|rule| rule.wrong.iter().map(move |it| (rule, model(it))))
    {
        for finding in found(rule, &model) {
            for fix in &finding.fixes {
                let fixed = after(&model, &fix.edit);
                let mut fault =
                    |what: String| faults.push(format!("{}, {}: {what}", rule.code, fix.label));
                if found(rule, &fixed).iter().any(|it| {
                    (it.subject, &it.at, &it.message)
                        == (finding.subject, &finding.at, &finding.message)
                }) {
                    fault("the finding stays".into());
                }
                if !errors(&fixed).is_subset(&errors(&model)) {
                    fault(format!("it brings {:?}", errors(&fixed)));
                }
                let (old, new) = (digests(&model), digests(&fixed));
                let differ =
                    old.iter().any(|(key, old)| new.get(key).is_some_and(|new| new != old));
                if (differ || model.settings.recipe != fixed.settings.recipe)
                    && !fix.label.contains("(changes ")
                {
                    fault("it changes digests without saying so".into());
                }
            }
        }
    }
    assert_none(faults);
}

#[test]
fn a_waiver_hides_its_finding_through_a_save_but_never_an_error() {
    for (rule, model) in rules().map(|rule| (rule, model(rule.wrong[0]))) {
        let finding = &found(rule, &model)[0];
        assert_eq!(waive(&model, finding, " "), None);
        let waiver = waive(&model, finding, "Agreed");
        assert_eq!(waiver.is_some(), can_waive(&model, finding), "{}", rule.code);
        if let Some(waiver) = waiver {
            assert_ne!(rule.severity, Severity::Error);
            let saved = file::read(&file::write(&after(&model, &waiver))).unwrap();
            assert!(
                found(rule, &saved).iter().all(|it| it.entity != finding.entity),
                "{}",
                rule.code
            );
            assert!(findings(&saved).iter().all(|it| it.rule != "stale-waiver"), "{}", rule.code);
        }
    }
    let by_hand = model("hubs: [{name: order, waive: {hub-without-key: Later}}]");
    assert_eq!(findings(&by_hand)[0].rule, "hub-without-key");
}

#[test]
fn a_first_sketch_gets_one_hint_a_box() {
    let sketch = model(
        "sources: []
hubs: [{name: order, key: [order_no]}, {name: customer, key: [customer_no]}]
links: [{name: purchase, ends: [{hub: order}, {hub: customer}]}]",
    );
    assert_eq!(findings(&sketch).iter().map(|it| it.rule).collect::<Vec<_>>(), ["only-drawn"; 3]);
}

#[test]
fn the_manual_is_fresh() -> std::fmt::Result {
    let mut page = format!("{}\n```yaml\n{SHOP}\n```\n", include_str!("introduction.md"));
    for (heading, rules) in GROUPS {
        writeln!(page, "\n## {heading}\n\n| rule | severity | it checks that |\n|---|---|---|")?;
        for Rule { code, severity, title, .. } in rules {
            writeln!(
                page,
                "| [`{code}`](#{code}) | {} | {title} |",
                format!("{severity:?}").to_lowercase()
            )?;
        }
        for rule in rules {
            writeln!(page, "\n### {}\n\n**{}.** {}", rule.code, rule.title, rule.why)?;
            for example in rule.wrong {
                writeln!(page, "\nReported:\n\n```yaml\n{example}\n```\n")?;
                for finding in found(rule, &model(example)) {
                    writeln!(page, "- {}", finding.message)?;
                    finding
                        .fixes
                        .iter()
                        .try_for_each(|fix| writeln!(page, "  - Fix: {}", fix.label))?;
                }
            }
            writeln!(page, "\nAccepted:\n\n```yaml\n{}\n```", rule.right)?;
        }
    }
    assert_fresh("docs/rules.md", &page);
    Ok(())
}
