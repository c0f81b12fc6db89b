//! Notation, layout, gestures and drawing.
