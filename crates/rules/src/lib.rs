//! Findings about a model, and their fixes.
