//! A model resolved: physical tables, what feeds them, and what each digest covers.
