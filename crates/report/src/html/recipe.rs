//! The hash recipe, fully enough to make the same digests elsewhere.

use maud::{Markup, html};
use vaultwright_hash::KNOBS;
use vaultwright_model::{DigestForm, KeyMode, Recipe, Settings};

pub fn recipe(settings: &Settings) -> Markup {
    let rules = settings.recipe.rules(settings.target);
    let form = if settings.digests == DigestForm::Hex {
        "as upper-case hex"
    } else {
        "as bytes, or as hex where a platform cannot cluster on bytes"
    };
    html! {
        p {
            "Digests are " (settings.algorithm.title()) ", by the " strong { (settings.recipe.title()) } " recipe, and are stored " (form) ". "
            "The dictionary says which values each one covers."
            @if settings.keys == KeyMode::Sequence { " Keys are numbered, so only satellites have digests." }
        }
        @if settings.recipe == Recipe::Portable {
            ol {
                li { "Write each value as text: numbers in plain digits with no trailing fraction zeros, times with six fraction digits and in UTC if they have a zone, UUIDs and binary in lower case. A float or JSON takes the platform's own exact form." }
                li { "In a key, trim spaces, and turn a to z to upper case unless the hub is case-sensitive. What is then empty counts as NULL." }
                li { "Replace " code { "~" } " by " code { "~0" } ", " code { "|" } " by " code { "~1" } " and " code { "^" } " by " code { "~2" } ". Write empty text as " code { "~" } ", and NULL as " code { "^^" } "." }
                li { "Join the values with " code { "||" } ", in the model's order. For a hashdiff, leave out the NULLs at the end, but never the first value." }
                li { "Hash the UTF-8 bytes. A key whose columns are all NULL is not hashed: it is the zero key, all zero bytes." }
            }
        }
        table.rules {
            thead { tr { th { "Rule" } th { "In this model" } } }
            tbody { @for knob in &KNOBS { tr { th scope="row" { (knob.title) } td { (knob.describe(&rules)) } } } }
        }
    }
}
