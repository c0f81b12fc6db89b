//! Load patterns and dialects.
