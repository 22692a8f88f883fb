//! The model's folder as its tools see it. It is kept in memory, so no path reaches the disk's files.

use std::collections::BTreeMap;

use plyground_engine::RECORD_FILES;
use plyground_sandbox::File;

pub(crate) const MOST_FILES: usize = 200;
pub(crate) const FILE_KIB: usize = 1_024;
pub(crate) const FOLDER_KIB: usize = 8_192;
const LONGEST_PATH: usize = 200;

#[derive(Default)]
pub(crate) struct Sources(BTreeMap<String, String>);

/// A change that has been checked. The errors here are for the model to read.
pub(crate) struct Write {
    pub(crate) path: String,
    pub(crate) content: String,
}

impl Sources {
    pub(crate) fn check_write(
        &self,
        path: &str,
        text: &str,
        appends: bool,
    ) -> Result<Write, String> {
        let path = normal(path)?;
        let start = self.0.get(&path).filter(|_| appends).map_or("", String::as_str);
        let others = || self.0.iter().filter(|(other, _)| **other != path);
        let holds = |folder: &str, file: &str| {
            file.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
        };
        let size = start.len() + text.len();

        if let Some((other, _)) =
            others().find(|(other, _)| holds(other, &path) || holds(&path, other))
        {
            Err(format!("'{path}' clashes with '{other}': one name cannot be a file and a folder."))
        } else if others().count() >= MOST_FILES {
            Err(format!("Your folder already holds {MOST_FILES} files, which is the limit."))
        } else if size > FILE_KIB << 10 {
            Err(format!("The file would pass the limit of {FILE_KIB} KiB."))
        } else if size + others().map(|(_, text)| text.len()).sum::<usize>() > FOLDER_KIB << 10 {
            Err(format!("Your folder would pass the limit of {FOLDER_KIB} KiB."))
        } else {
            Ok(Write { content: [start, text].concat(), path })
        }
    }

    pub(crate) fn apply(&mut self, write: Write) -> File {
        let file = file_of((&write.path, &write.content));
        self.0.insert(write.path, write.content);
        file
    }

    pub(crate) fn read(&self, path: &str) -> Result<String, String> {
        let path = normal(path)?;
        self.0.get(&path).cloned().ok_or_else(|| format!("You have written no file '{path}'."))
    }

    pub(crate) fn listing(&self) -> String {
        let lines = self.0.iter().map(|(path, text)| format!("{path} ({} bytes)", text.len()));
        lines
            .reduce(|all, line| all + "\n" + &line)
            .unwrap_or_else(|| "There are no files.".to_owned())
    }

    pub(crate) fn files(&self) -> Vec<File> {
        self.0.iter().map(file_of).collect()
    }
}

/// Whether a path is one of our records or lies beneath one. Some file systems ignore letter case.
pub(crate) fn is_reserved(path: &str) -> bool {
    let first = path.split('/').next().unwrap_or(path);
    RECORD_FILES.iter().any(|record| record.eq_ignore_ascii_case(first))
}

fn file_of((path, text): (&String, &String)) -> File {
    File { path: path.into(), is_executable: false, bytes: text.clone().into_bytes() }
}

fn normal(path: &str) -> Result<String, String> {
    let parts: Vec<_> = path.trim().split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let normal = parts.join("/");
    if path.trim().starts_with(['/', '~']) || parts.contains(&"..") {
        Err("That path is outside your folder. Give a relative one, with no '..'.".to_owned())
    } else if normal.is_empty() || normal.len() > LONGEST_PATH || normal.contains(char::is_control)
    {
        Err(format!("Give a path of 1 to {LONGEST_PATH} plain characters, such as src/main.cpp."))
    } else if is_reserved(&normal) {
        Err(format!("'{normal}' is reserved for the contest's records. Choose another name."))
    } else if parts.iter().any(|part| part.starts_with('.')) {
        // A .git/config or an .envrc could run code when somebody looks into the folder.
        Err("No name may start with a dot.".to_owned())
    } else {
        Ok(normal)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_count_what_is_already_there() {
        let mut sources = Sources::default();
        let full = "x".repeat(FILE_KIB << 10);
        for number in 0..FOLDER_KIB / FILE_KIB {
            sources.apply(sources.check_write(&format!("./a//{number}"), &full, false).unwrap());
        }
        let refusal =
            |path, appends| sources.check_write(path, "x", appends).err().unwrap_or_default();
        assert!(refusal("a/0", true).starts_with("The file would pass"));
        assert!(refusal("b", false).starts_with("Your folder would pass"));
        assert!(
            refusal("a", false).contains("clashes") && refusal("a/0/b", false).contains("clashes")
        );
        assert_eq!(refusal("a/0", false), "");
    }
}
