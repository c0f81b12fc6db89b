//! Rows as people paste or save them, read into typed values.
