//! Time zones as SQL Server names them.

/// Each Windows zone, with the places that keep its time today.
const ZONES: [(&str, &str); 36] = [
    ("UTC", "UTC Etc/UTC"),
    ("GMT Standard Time", "Europe/London Europe/Dublin Europe/Lisbon"),
    (
        "W. Europe Standard Time",
        "Europe/Amsterdam Europe/Berlin Europe/Luxembourg Europe/Oslo Europe/Rome Europe/Stockholm Europe/Vienna Europe/Zurich",
    ),
    ("Romance Standard Time", "Europe/Brussels Europe/Copenhagen Europe/Madrid Europe/Paris"),
    (
        "Central Europe Standard Time",
        "Europe/Bratislava Europe/Budapest Europe/Ljubljana Europe/Prague",
    ),
    ("Central European Standard Time", "Europe/Warsaw Europe/Zagreb"),
    (
        "FLE Standard Time",
        "Europe/Helsinki Europe/Kyiv Europe/Riga Europe/Sofia Europe/Tallinn Europe/Vilnius",
    ),
    ("GTB Standard Time", "Europe/Athens Europe/Bucharest"),
    ("Russian Standard Time", "Europe/Moscow"),
    ("Israel Standard Time", "Asia/Jerusalem"),
    ("Arab Standard Time", "Asia/Riyadh Asia/Qatar Asia/Kuwait"),
    ("Egypt Standard Time", "Africa/Cairo"),
    ("W. Central Africa Standard Time", "Africa/Lagos"),
    ("E. Africa Standard Time", "Africa/Nairobi"),
    ("SE Asia Standard Time", "Asia/Bangkok Asia/Jakarta"),
    ("Cen. Australia Standard Time", "Australia/Adelaide"),
    ("SA Pacific Standard Time", "America/Bogota America/Lima"),
    ("Central Standard Time (Mexico)", "America/Mexico_City"),
    ("US Mountain Standard Time", "America/Phoenix"),
    ("Turkey Standard Time", "Europe/Istanbul"),
    ("South Africa Standard Time", "Africa/Johannesburg"),
    ("Arabian Standard Time", "Asia/Dubai"),
    ("India Standard Time", "Asia/Kolkata"),
    ("China Standard Time", "Asia/Shanghai Asia/Hong_Kong"),
    ("Singapore Standard Time", "Asia/Singapore"),
    ("Tokyo Standard Time", "Asia/Tokyo"),
    ("Korea Standard Time", "Asia/Seoul"),
    ("W. Australia Standard Time", "Australia/Perth"),
    ("E. Australia Standard Time", "Australia/Brisbane"),
    ("AUS Eastern Standard Time", "Australia/Sydney Australia/Melbourne"),
    ("New Zealand Standard Time", "Pacific/Auckland"),
    ("E. South America Standard Time", "America/Sao_Paulo"),
    ("Eastern Standard Time", "America/New_York America/Toronto"),
    ("Central Standard Time", "America/Chicago"),
    ("Mountain Standard Time", "America/Denver"),
    ("Pacific Standard Time", "America/Los_Angeles"),
];

/// The name under which Windows knows an IANA zone, for the commonest ones.
pub fn windows_zone(zone: &str) -> Option<&'static str> {
    let is_it = |place: &str| place.eq_ignore_ascii_case(zone);
    ZONES.iter().find(|(_, places)| places.split(' ').any(is_it)).map(|(name, _)| *name)
}
