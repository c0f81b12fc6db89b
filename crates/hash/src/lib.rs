//! Recipes and digests.
