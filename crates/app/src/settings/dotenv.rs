use std::collections::HashMap;

/// The variables of a `.env` file, by their names in capitals. Other programs share that file, so
/// a line that we cannot read is only a warning. It is never quoted, since it may hold a key.
pub(super) fn parse(text: &str) -> HashMap<String, String> {
    let mut variables = HashMap::new();
    for (line, number) in text.lines().zip(1..) {
        let line = line.replace(['“', '”'], "\"").replace(['‘', '’'], "'").replace('\u{a0}', " ");
        match dotenvy::from_read_iter(line.trim().as_bytes()).next() {
            Some(Ok((name, value))) => drop(variables.insert(name.to_uppercase(), value)),
            Some(Err(_)) => {
                tracing::warn!(
                    ".env, line {number}: ignored; write NAME=value, in quotes if it has spaces"
                );
            }
            None => {}
        }
    }
    variables
}

#[cfg(test)]
mod tests {
    #[test]
    fn usual_spellings_give_the_same_value() {
        for line in
            ["KEY=sk-1", "export KEY=sk-1", " KEY = 'sk-1' ", "key=\"sk-1\" # mine", "KEY=“sk-1”"]
        {
            let text = format!("# keys\n\nBROKEN=\"a\nnot a setting\n{line}\n");
            assert_eq!(
                super::parse(&text),
                [("KEY".to_owned(), "sk-1".to_owned())].into(),
                "{line}"
            );
        }
    }
}
