//! Our own icons: SVG path data, to be stroked, on a square of 16.

pub const SIZE: f64 = 16.0;

pub const HUB: &str = "M10.6 8a2.6 2.6 0 1 1-5.2 0a2.6 2.6 0 1 1 5.2 0M8 5.4V1.6M5.75 9.3L2.45 11.2M10.25 9.3L13.55 11.2";
pub const LINK: &str = "M6.5 11H4.5a3 3 0 0 1 0-6H6.5M9.5 5H11.5a3 3 0 0 1 0 6H9.5M5.5 8H10.5";
pub const HIERARCHY: &str = "M6 2H10V5.5H6ZM8 5.5V8.5M3.5 13.5V8.5H12.5V13.5M8 8.5V13.5";
pub const SAME_AS: &str = "M3.5 6H12.5M3.5 10H12.5";
pub const TRANSACTIONAL_LINK: &str = "M5 9H4a2.75 2.75 0 0 1 0-5.5H5M8 3.5H9a2.75 2.75 0 0 1 2.75 2.75M4.5 6.25H8.5M9 9.5H14.5M11.75 9.5V14.5";
pub const SATELLITE: &str = "M9.5 8a1.5 1.5 0 1 1-3 0a1.5 1.5 0 1 1 3 0M13.4 7A5.5 5.5 0 1 1 9 2.6M13.2 3.8a1 1 0 1 1-2 0a1 1 0 1 1 2 0";
pub const MULTI_ACTIVE: &str = "M8 2.5L14 5.75L8 9L2 5.75ZM2 9.75L8 13L14 9.75";
pub const EFFECTIVITY: &str =
    "M13.75 8a5.75 5.75 0 1 1-11.5 0a5.75 5.75 0 1 1 11.5 0M8 5V8L10.2 9.4";
pub const STATUS: &str =
    "M5 4.5H11a3.5 3.5 0 0 1 0 7H5a3.5 3.5 0 0 1 0-7M11.7 8a.9 .9 0 1 1-1.8 0a.9 .9 0 1 1 1.8 0";
pub const TRACKING: &str = "M1.5 8.5H4.5L6.5 3.5L9.5 12.5L11.5 8.5H14.5";
pub const NON_HISTORISED: &str =
    "M13.75 8a5.75 5.75 0 1 1-11.5 0a5.75 5.75 0 1 1 11.5 0M5.75 6H10.25M8 6V10.75";
pub const REFERENCE: &str = "M2.5 3H13.5V13H2.5ZM2.5 6.5H13.5M6.5 6.5V13";
pub const PIT: &str = "M2.5 3.5H13.5V13.5H2.5ZM5.5 2V5M10.5 2V5M2.5 7H13.5M11.2 10.3a.7 .7 0 1 1-1.4 0a.7 .7 0 1 1 1.4 0";
pub const BRIDGE: &str = "M1.5 5.5H14.5M2.5 5.5V12.5M13.5 5.5V12.5M4.5 12.5a3.5 4 0 0 1 7 0";
pub const DIMENSION: &str = "M8 2L13.5 5V11L8 14L2.5 11V5ZM2.5 5L8 8L13.5 5M8 8V14";
pub const FACT: &str = "M8 2L9.8 6L14 6.4L10.8 9.3L11.7 13.5L8 11.3L4.3 13.5L5.2 9.3L2 6.4L6.2 6Z";
pub const NOTE: &str = "M2.5 2.5H13.5V9.5L9.5 13.5H2.5ZM13.5 9.5H9.5V13.5";

pub const DERIVED: &str = "M8 2Q8.8 7.2 14 8Q8.8 8.8 8 14Q7.2 8.8 2 8Q7.2 7.2 8 2Z";
pub const KEY: &str = "M7 8a2.25 2.25 0 1 1-4.5 0a2.25 2.25 0 1 1 4.5 0M7 8H13.5V10.5M11 8V10";
pub const CHILD_KEY: &str = "M4.5 4V9.5H12M9.75 7.25L12 9.5L9.75 11.75";
pub const ATTRIBUTE: &str = "M8.7 8a.7 .7 0 1 1-1.4 0a.7 .7 0 1 1 1.4 0";
pub const NOT_COMPARED: &str = "M6 8H10";
pub const PERSONAL: &str = "M10 5.5a2 2 0 1 1-4 0a2 2 0 1 1 4 0M4 12.5a4 3 0 0 1 8 0";
pub const REFERS: &str = "M5 11L11 5M6.5 5H11V9.5";
pub const GRIP: &str = "M4.5 5.5H11.5M4.5 8H11.5M4.5 10.5H11.5";
pub const PLUS: &str = "M8 4.5V11.5M4.5 8H11.5";
pub const ERROR: &str = "M5.5 5.5L10.5 10.5M10.5 5.5L5.5 10.5";
pub const WARNING: &str = "M8 4.5V8.5M8 11.4V11.5";
