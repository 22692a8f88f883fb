//! Finding the engines that models wrote, in `ROOT/<provider>-<model>/<run-id>/`.

use std::{
    fs,
    io::{self, Read},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    time::SystemTime,
};

use plyground_sandbox::{FOLDER_MIB, list_files};

pub const MANIFEST_FILE: &str = "manifest.json";
pub const TRANSCRIPT_FILE: &str = "transcript.jsonl";
/// A generation's files that are ours, not the model's.
pub const RECORD_FILES: &[&str] = &[MANIFEST_FILE, TRANSCRIPT_FILE];

const USUAL_NAMES: &[&str] = &["engine", "chess_engine", "stockfish"];
/// A copy from another file system can make every file executable.
const NEVER_PROGRAMS: &[&str] =
    &["a", "c", "cc", "cpp", "d", "h", "hpp", "json", "jsonl", "md", "mk", "o", "so", "txt"];
const LARGEST_MANIFEST: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Generated {
    /// `<provider>-<model>/<run-id>`.
    pub name: String,
    pub folder: PathBuf,
    /// Its program and when that last changed, or why it cannot play.
    pub program: Result<(PathBuf, SystemTime), String>,
}

/// Every run's folder under `root`, by name.
pub fn find_generated(root: &Path) -> Vec<Generated> {
    let run = |folder: PathBuf| {
        let name = folder.strip_prefix(root).unwrap_or(&folder).to_string_lossy().into_owned();
        let program = program_in(&folder).map_err(|why| why.to_string());
        Generated { name, folder, program }
    };
    folders_in(root).iter().flat_map(|model| folders_in(model)).map(run).collect()
}

/// The run's folder that `program` lies in, and that run's name, if it looks like a model's work
/// or lies under the user's `own_root`.
pub fn generation_of(program: &Path, own_root: Option<&Path>) -> Option<(PathBuf, String)> {
    let own_root = own_root.and_then(|root| root.canonicalize().ok());
    let is_a_root = |root: &Path| {
        root.ends_with("generations") || own_root.is_some() && root.canonicalize().ok() == own_root
    };
    let is_a_run = |folder: &&Path| {
        folder.ancestors().nth(2).is_some_and(is_a_root)
            || RECORD_FILES.iter().all(|record| folder.join(record).is_file())
    };
    let folder = program.ancestors().skip(1).find(is_a_run)?;
    let name = folder.strip_prefix(folder.ancestors().nth(2)?).ok()?;
    Some((folder.to_owned(), name.to_string_lossy().into_owned()))
}

/// Of the executable files of a run, given by their paths within it, the one that is the engine.
pub fn choose_executable<'a>(executables: impl Iterator<Item = &'a Path>) -> Option<&'a Path> {
    let name_of = |path: &'a Path| path.file_name().and_then(|name| name.to_str()).unwrap_or("");
    let may_be = |path: &&'a Path| {
        !name_of(path).to_lowercase().ends_with("makefile")
            && !path.iter().any(|part| part.as_encoded_bytes().starts_with(b"."))
            && !path.extension().is_some_and(|own| NEVER_PROGRAMS.iter().any(|never| own == *never))
    };
    executables
        .filter(may_be)
        .min_by_key(|path| (!USUAL_NAMES.contains(&name_of(path)), path.iter().count(), *path))
}

fn folders_in(parent: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    let shown = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut folders: Vec<_> =
        shown.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    folders.sort();
    folders
}

fn program_in(folder: &Path) -> io::Result<(PathBuf, SystemTime)> {
    if is_being_written(folder) {
        return Err(io::Error::other("its manifest says that it is still being written"));
    }
    let files = list_files(folder)?;
    if files.iter().map(|(_, metadata)| metadata.len()).sum::<u64>() > (FOLDER_MIB << 20) * 3 / 4 {
        return Err(io::Error::other(format!("it is too near the limit of {FOLDER_MIB} MiB")));
    }
    let executables =
        files.iter().filter(|(_, metadata)| metadata.permissions().mode() & 0o111 != 0);
    let chosen = choose_executable(executables.map(|(path, _)| path.as_path()));
    let chosen =
        chosen.ok_or_else(|| io::Error::other("it has no executable (links do not count)"))?;
    let program = folder.join(chosen);
    let changed = program.metadata()?.modified()?;
    Ok((program, changed))
}

fn is_being_written(folder: &Path) -> bool {
    let manifest = folder.join(MANIFEST_FILE);
    let file =
        Some(manifest).filter(|path| path.is_file()).and_then(|path| fs::File::open(path).ok());
    let read = |file: fs::File| {
        serde_json::from_reader(io::BufReader::new(file.take(LARGEST_MANIFEST))).ok()
    };
    file.and_then(read).is_some_and(|manifest: serde_json::Value| manifest["status"] == "running")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_engine_is_chosen_by_name_then_depth_then_path() {
        let chosen = |paths: &[&'static str]| {
            choose_executable(paths.iter().map(|path| Path::new(*path))).and_then(Path::to_str)
        };
        assert_eq!(chosen(&["a", "bin/chess_engine"]), Some("bin/chess_engine"));
        assert_eq!(chosen(&["a/a", "z", "y"]), Some("y"));
        assert_eq!(chosen(&["Makefile", "main.cpp", ".git/hooks/update"]), None);
    }
}
