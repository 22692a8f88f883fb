pub(crate) const PERSONAS: &[(&str, &str)] = &[
    ("hustler", include_str!("../prompts/personas/hustler.txt")),
    ("pirate", include_str!("../prompts/personas/pirate.txt")),
    ("professor", include_str!("../prompts/personas/professor.txt")),
    ("romantic", include_str!("../prompts/personas/romantic.txt")),
];

pub fn persona_names() -> Vec<&'static str> {
    PERSONAS.iter().map(|(name, _)| *name).collect()
}
