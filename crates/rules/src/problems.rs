//! Hands each of the plan's problems to the rule that words it. A new kind of problem does not
//! compile until it has one, so nothing is left out of the scripts without an error.

use vaultwright_model::Finding;
use vaultwright_plan::{Fault, Problem};

use crate::hubs::*;
use crate::links::*;
use crate::mappings::*;
use crate::marts::*;
use crate::review::Review;
use crate::satellites::*;
use crate::sources::*;

pub fn explain(review: &Review, it: &Problem) -> Finding {
    match &it.fault {
        Fault::UnknownTable(table) => unknown_table::explain(review, it, table),
        Fault::UnknownColumn { table, column } => {
            unknown_column::explain(review, it, table, column)
        }
        Fault::UnknownEntity { kind, name } => end_on_reference::explain(review, it, name)
            .or_else(|| satellite_on_satellite::explain(review, it, name))
            .unwrap_or_else(|| unknown_entity::explain(review, it, *kind, name)),

        Fault::NoKey => hub_without_key::explain(review, it),
        Fault::KeyParts { table, of, wanted, given } => {
            key_parts_differ::explain(review, it, table, of, *wanted, *given)
        }
        Fault::UnportableKey { name, data_type } => {
            inexact_key::explain(review, it, name, *data_type)
        }
        Fault::KeyType { part, wanted, given } => {
            key_type::explain(review, it, part, *wanted, *given)
        }
        Fault::EmptyMapping => incomplete_mapping::empty(review, it),
        Fault::UnevenPivots => incomplete_mapping::uneven(review, it),
        Fault::LookupInQuery(table) => lookup_in_query::explain(review, it, table),

        Fault::TooFewEnds => too_few_ends::explain(review, it),
        Fault::UnclearEnd => unclear_end::explain(review, it),
        Fault::RoleTwice(role) => role_twice::explain(review, it, role),
        Fault::Circle => link_circle::explain(review, it),
        Fault::TooDeep => links_too_deep::explain(review, it),
        Fault::AllEndsDrive => all_ends_drive::explain(review, it),
        Fault::UnmappedRole { table, role } => role_mapping::missing(review, it, table, role),
        Fault::UnknownRole { table, role } => role_mapping::unknown(review, it, table, role),
        Fault::PayloadOnPlainLink => attributes_on_link::explain(review, it),
        Fault::OnPayloadLink(link) => built_on_payload::explain(review, it, link),

        Fault::NoParent => satellite_parent::none(review, it),
        Fault::SeveralParents => satellite_parent::several(review, it),
        Fault::EffectivityNeedsLink => effectivity_without_link::explain(review, it),
        Fault::NoAttributes => no_attributes::explain(review, it),
        Fault::KindTakesNone => attributes_of_kind::explain(review, it),
        Fault::ParentNotFed { table } => parent_not_fed::explain(review, it, table),
        Fault::AmbiguousKey { table } => ambiguous_key::explain(review, it, table),
        Fault::KeyWithoutTable => misplaced_key::without_table(review, it),
        Fault::PivotInSatellite => misplaced_key::pivot(review, it),
        Fault::DeliversMissing => delivers::missing(review, it),
        Fault::DeliversMisplaced => delivers::misplaced(review, it),
        Fault::AttributeType { attribute, wanted, given } => {
            changed_values::explain(review, it, attribute, *wanted, *given)
        }
        Fault::ImpliedClash { column } => implied_types_differ::explain(review, it, column),

        Fault::FullFeedWithChanges => full_feed_with_changes::explain(review, it),
        Fault::WrongColumnType { column, data_type } => {
            unfit_column::wrong_type(review, it, column, *data_type)
        }
        Fault::ConvertedControl(column) => unfit_column::converted(review, it, column),
        Fault::BadFormula(cause) => bad_formula::explain(review, it, cause),
        Fault::EmptyCondition => bad_condition::empty(review, it),
        Fault::BadValue { column, data_type, value } => {
            bad_condition::value(review, it, column, *data_type, value)
        }

        Fault::NoBase => mart_base::explain(review, it),
        Fault::MartLacks { .. }
        | Fault::ForeignSatellite(_)
        | Fault::UnfitSatellite(_)
        | Fault::UnknownAttribute(_)
        | Fault::MisplacedDimension { .. } => mart_part::explain(review, it),
        Fault::UnclearRole { field, roles } => mart_role::explain(review, it, field, roles),
        Fault::BrokenPath | Fault::LongPath => broken_path::explain(review, it),
        Fault::BadSince | Fault::BadKeep => bad_calendar::explain(review, it),
        Fault::UnfitThrough { link, lack } => fact_through::explain(review, it, link, lack),
        Fault::MixedZones => fact_time::mixed_zones(review, it),
        Fault::BadTime(times) => fact_time::explain(review, it, times),
    }
}
