//! What a column's name says about it. Names are in snake case.

use vaultwright_model::{Column, DataType, Name};

use super::schema::Node;
use crate::words::{ends, has};

const CREDENTIALS: &str = "password passwd pwd salt secret token api_key";
const SECRET: &str = "ssn social_security national_id passport card_number credit_card_number iban tax_id license_number";
const NAMES_A_PERSON: &str = "first_name last_name middle_name full_name given_name family_name surname firstname lastname fname lname contact_name reviewer_name birth birthdate birthday dob date_of_birth email e_mail email_address gender sex marital salary ip_address";
const REACHES_A_PERSON: &str = "phone telephone mobile fax extension address address_line street postal_code postcode zip zip_code";
const PLACE: &str = "city region district state location";
const OF_A_PERSON: &str = "name title_of_courtesy contact_title contact_info demographics suffix photo picture login username user_name notes resume ethnicity race religion nationality";
const PEOPLE: &str =
    "person customer client employee staff user member patient student contact candidate";
/// Their addresses and phone numbers are nobody's own.
const PREMISES: &str =
    "store shop warehouse web_site plant factory office branch center centre facility";
const EDITORS: &str = "updated_by modified_by changed_by edited_by";
const CREATORS: &str = "created_by inserted_by entered_by";

/// When the row last changed in the source.
pub fn is_change_time(column: &Column, word: &str) -> bool {
    matches!(column.data_type, DataType::Timestamp | DataType::TimestampTz)
        && has(
            word,
            "updated modified changed last_update last_change update_date update_time lastupdate lastmodified systemmodstamp last_edited last_updated",
        )
}

/// It changes with every write, whether or not anything else does.
pub fn is_volatile(column: &Column, word: &str) -> bool {
    is_change_time(column, word) || has(word, "rowversion row_version lock_version")
}

/// Bookkeeping that says nothing about what the table is.
pub fn is_technical(column: &Column, word: &str) -> bool {
    is_volatile(column, word)
        || column.data_type == DataType::Uuid
        || has(word, EDITORS)
        || has(
            word,
            "last_update modified_date created create_date valid_from valid_to sort_order discriminator change_version",
        )
}

/// Whether the column only says who wrote the row.
pub fn names_an_editor(node: &Node, column: &Name) -> bool {
    let word = node.word(column);
    !node.key.contains(column)
        && (has(word, EDITORS)
            || has(word, CREATORS) && node.words.iter().any(|other| has(other, EDITORS)))
}

/// The columns that are neither keys nor bookkeeping.
pub fn content<'a>(node: &'a Node) -> impl Iterator<Item = &'a str> {
    let content = node.columns().filter(|(column, word)| {
        !node.key.contains(&column.name)
            && !node.is_foreign(&column.name)
            && !is_technical(column, word)
    });
    content.map(|(_, word)| word)
}

pub fn is_credential(column: &Column, word: &str) -> bool {
    (column.data_type.is_text() || column.data_type == DataType::Binary)
        && has(word, CREDENTIALS)
        && !ends(word, "id type name")
}

/// The columns that hold personal data.
pub fn personal(node: &Node) -> Vec<Name> {
    let any = |phrases: &str| node.words.iter().any(|word| has(word, phrases) && !ends(word, "id"));
    let is_person =
        ends(&node.concept, PEOPLE) || any("first_name last_name fname lname birth_date");
    let is_postal = |word: &String| {
        has(word, "address address_line street postal_code zip_code")
            && !has(word, "id sk email ip mac web")
    };
    let is_address = !ends(&node.concept, PREMISES) && node.words.iter().any(is_postal);
    let reaches = is_person || is_address || has(&node.concept, PEOPLE);
    let is_personal = |(column, word): &(&Column, &str)| {
        let is_flag = || {
            column.data_type == DataType::Boolean
                || ends(word, "flag promotion type count verified")
                || has(word, "min max")
        };
        let is_addressee = is_address && has(word, "ship_name bill_name recipient contact_title")
            || has(word, "customer_name client_name employee_name patient_name student_name");
        (has(word, SECRET)
            || is_credential(column, word)
            || has(word, NAMES_A_PERSON)
            || is_addressee
            || reaches && has(word, REACHES_A_PERSON)
            || is_address && ends(word, PLACE)
            || is_person && has(word, OF_A_PERSON) && !has(word, "company style"))
            && !is_flag()
            && !node.is_foreign(&column.name)
            && !column.identity
    };
    node.columns().filter(is_personal).map(|(column, _)| column.name.clone()).collect()
}

/// How good a business key a unique key makes: lower is better, and `None` will not do.
pub fn key_rank(node: &Node, key: &[Name]) -> Option<u8> {
    let rank = |name: &Name| {
        let (column, word) = (node.column(name)?, node.word(name));
        let is_plain = column.data_type.is_text() || column.data_type.is_exact_number();
        let is_anothers_id = node.is_foreign(name) && !column.data_type.is_text();
        // A hub is never erased, so it holds no secret and no address.
        let is_private = has(word, SECRET)
            || has(word, CREDENTIALS)
            || has(word, REACHES_A_PERSON) && !has(word, "email");
        if !is_plain || !node.is_required(name) || column.identity || is_anothers_id || is_private {
            None
        } else if has(word, "email e_mail") {
            // People change their address, so it beats only a number that is plainly made up.
            node.key
                .iter()
                .all(|key| {
                    node.word(key) == "id" || node.column(key).is_some_and(|key| key.identity)
                })
                .then_some(4)
        } else if ends(word, "name title") {
            Some(3)
        } else {
            Some(if ends(word, "number no nr num code sku isbn ean upc key id identifier") {
                1
            } else {
                2
            })
        }
    };
    let ranks: Option<Vec<u8>> = key.iter().map(rank).collect();
    ranks?.into_iter().max().filter(|_| key.len() <= 3)
}

/// The best unique key that people, not the source, gave its rows.
pub fn natural_key<'a>(node: &'a Node) -> Option<&'a Vec<Name>> {
    let others = node.table.unique_keys.iter().filter(|key| **key != node.key);
    let ranked = others.filter_map(|key| Some(((key_rank(node, key)?, key.len()), key)));
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, key)| key)
}
