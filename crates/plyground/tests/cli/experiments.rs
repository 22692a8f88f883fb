//! The walk through an experiment in the manual, done as it is written.

use plyground_testkit::FakeProvider;

use crate::{protocols::in_tags, user::User};

fn blocks(language: &str) -> String {
    let page = include_str!("../../../../docs/experiments.md");
    page.split("```").filter_map(|block| block.strip_prefix(&format!("{language}\n"))).collect()
}

#[test]
fn every_step_works_with_the_stand_in_and_with_a_model_on_a_server() {
    let provider = FakeProvider::start(in_tags);
    for model in ["scripted", "m"] {
        let user = User::of(&provider);
        user.write("mine.toml", blocks("toml"));
        user.write("frame.py", blocks("python"));
        // Few games and a shallow analysis, to be quick.
        let steps = blocks("sh")
            .replace("MODEL=scripted", &format!("MODEL={model}"))
            .replace("--max-games 20", "--max-games 2")
            .replace("plyground analyse", "plyground analyse --nodes 100");
        let printed = user.shell(&format!("{steps}\npython3 frame.py"));
        assert!(
            printed.contains("Difference:")
                && printed.contains("To repeat it")
                && printed.contains("opening"),
            "{printed}"
        );
        assert!(user.read("figure.svg").contains(">step-200<"));
        let tagged = user.json("games list --tag format");
        assert_eq!(
            tagged["games"][0]["invalid_moves"],
            serde_json::json!({"white": 0, "black": 0})
        );
    }
}
