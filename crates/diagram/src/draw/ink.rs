//! Colours, by what they are for.

/// The family of colours of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Hub,
    Link,
    Satellite,
    Reference,
    /// PITs and bridges.
    Assistance,
    /// Dimensions and facts.
    Star,
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Canvas,
    Dots,
    Surface,
    Shadow,
    Text,
    Muted,
    Edge,
    Accent,
    AccentWash,
    Guide,
    Error,
    Warning,
    /// On top of a strong colour.
    Reverse,
    Strong(Tone),
    Border(Tone),
    Wash(Tone),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    #[default]
    Light,
    Dark,
}

impl Ink {
    pub fn colour(self, theme: Theme) -> &'static str {
        let light_and_dark = match self {
            Self::Canvas => ["#f5f6f8", "#13161b"],
            Self::Dots => ["#cfd4dc", "#2c323c"],
            Self::Surface => ["#ffffff", "#1b1f26"],
            Self::Shadow => ["#e7e9ee", "#0d0f13"],
            Self::Text => ["#1b2029", "#e4e7ed"],
            Self::Muted => ["#5a6373", "#9fa8b8"],
            Self::Edge => ["#7c8596", "#7b8598"],
            Self::Accent | Self::Strong(Tone::Hub) => ["#2f5bd0", "#86a7ff"],
            Self::AccentWash => ["#2f5bd018", "#86a7ff20"],
            Self::Guide => ["#e0457b", "#ff7aa8"],
            Self::Error => ["#cf2f3a", "#ff8f92"],
            Self::Warning => ["#c96a00", "#eabb5c"],
            Self::Reverse => ["#ffffff", "#11151d"],
            Self::Border(Tone::Hub) => ["#93adee", "#4a64a8"],
            Self::Wash(Tone::Hub) => ["#e8eefc", "#222d4a"],
            Self::Strong(Tone::Link) => ["#1b8354", "#6bd199"],
            Self::Border(Tone::Link) => ["#80c4a0", "#38785a"],
            Self::Wash(Tone::Link) => ["#e3f5ea", "#1a3328"],
            Self::Strong(Tone::Satellite) => ["#b27a05", "#eabb5c"],
            Self::Border(Tone::Satellite) => ["#e2c276", "#80682f"],
            Self::Wash(Tone::Satellite) => ["#fdf4dc", "#342c1a"],
            Self::Strong(Tone::Reference) => ["#7a4bc0", "#c0a0f5"],
            Self::Border(Tone::Reference) => ["#bba0e6", "#6c549c"],
            Self::Wash(Tone::Reference) => ["#f1eafb", "#2d2544"],
            Self::Strong(Tone::Assistance) => ["#0e7f91", "#62cfe0"],
            Self::Border(Tone::Assistance) => ["#7fc2cd", "#327480"],
            Self::Wash(Tone::Assistance) => ["#e0f4f7", "#173238"],
            Self::Strong(Tone::Star) => ["#b03a86", "#f09ad2"],
            Self::Border(Tone::Star) => ["#dfa0c9", "#8a4a74"],
            Self::Wash(Tone::Star) => ["#fbe9f4", "#3a2234"],
            Self::Strong(Tone::Note) => ["#6b7280", "#9fa8b8"],
            Self::Border(Tone::Note) => ["#ddd9cb", "#434753"],
            Self::Wash(Tone::Note) => ["#fffdf5", "#272b33"],
        };
        light_and_dark[theme as usize]
    }
}
