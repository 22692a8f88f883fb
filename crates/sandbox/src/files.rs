//! Files on their way in and out. Only regular files travel: no link, device or special mode.

use std::{
    fs,
    io::{self, BufRead, Read, Write},
    os::unix::fs::{OpenOptionsExt, PermissionsExt},
    path::{Component, Path, PathBuf},
};

use crate::{FOLDER_FILES, FOLDER_MIB};

const MOST_BYTES: u64 = FOLDER_MIB << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Relative to its folder.
    pub path: PathBuf,
    pub is_executable: bool,
    pub bytes: Vec<u8>,
}

impl File {
    /// Replaces the file in `folder` all at once, and follows no link on the way to it.
    pub fn write_in(&self, folder: &Path) -> io::Result<()> {
        let refused = |why| io::Error::other(format!("'{}' {why}", self.path.display()));
        if !self.path.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(refused("leaves its folder"));
        }
        let mut parent = folder.to_owned();
        for part in self.path.parent().into_iter().flatten() {
            parent.push(part);
            match parent.symlink_metadata() {
                Ok(found) if found.is_dir() => {}
                Ok(_) => return Err(refused("lies behind a file or a link")),
                Err(_) => fs::create_dir(&parent)?,
            }
        }
        let mut draft = tempfile::NamedTempFile::new_in(&parent)?;
        draft.write_all(&self.bytes)?;
        let mode = if self.is_executable { 0o755 } else { 0o644 };
        draft.as_file().set_permissions(fs::Permissions::from_mode(mode))?;
        draft.persist(folder.join(&self.path)).map(drop).map_err(|failure| failure.error)
    }
}

/// The regular files under `folder`, by their paths within it, in order. No link is followed.
pub fn list_files(folder: &Path) -> io::Result<Vec<(PathBuf, fs::Metadata)>> {
    let (mut files, mut unvisited) = (Vec::new(), vec![PathBuf::new()]);
    let mut entries = 0;
    while let Some(inner) = unvisited.pop() {
        for entry in fs::read_dir(folder.join(&inner))? {
            entries += 1;
            if entries > FOLDER_FILES {
                return Err(io::Error::other(format!("it holds over {FOLDER_FILES} files")));
            }
            let entry = entry?;
            let (path, metadata) = (inner.join(entry.file_name()), entry.metadata()?);
            if metadata.is_dir() {
                unvisited.push(path);
            } else if metadata.is_file() {
                files.push((path, metadata));
            }
        }
    }
    files.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(files)
}

/// Reads the files of `folder` whose paths are `wanted`.
pub(crate) fn read(folder: &Path, wanted: impl Fn(&Path) -> bool) -> io::Result<Vec<File>> {
    let mut listed = list_files(folder)?;
    listed.retain(|(path, _)| wanted(path) && path.to_str().is_some());
    if listed.iter().map(|(_, metadata)| metadata.len()).sum::<u64>() > MOST_BYTES {
        return Err(io::Error::other(format!("it holds over {FOLDER_MIB} MiB")));
    }
    let read = |(path, metadata): (PathBuf, fs::Metadata)| {
        let no_link = rustix::fs::OFlags::NOFOLLOW.bits().cast_signed();
        let file = fs::File::options().read(true).custom_flags(no_link).open(folder.join(&path))?;
        let mut bytes = Vec::new();
        file.take(metadata.len()).read_to_end(&mut bytes)?;
        Ok(File { path, is_executable: metadata.permissions().mode() & 0o111 != 0, bytes })
    };
    listed.into_iter().map(read).collect()
}

/// For a pipe: of each file a line of JSON, and then its bytes.
pub(crate) fn pack(files: &[File], out: &mut impl Write) -> io::Result<()> {
    for File { path, is_executable, bytes } in files {
        writeln!(out, "{}", serde_json::to_string(&(path, is_executable, bytes.len()))?)?;
        out.write_all(bytes)?;
    }
    out.flush()
}

pub(crate) fn unpack(mut packed: impl BufRead) -> io::Result<Vec<File>> {
    let (mut files, mut header) = (Vec::new(), String::new());
    while packed.read_line(&mut header)? > 0 {
        let (path, is_executable, length): (_, _, u64) = serde_json::from_str(&header)?;
        let mut bytes = vec![0; length.min(MOST_BYTES) as usize];
        packed.read_exact(&mut bytes)?;
        files.push(File { path, is_executable, bytes });
        header.clear();
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_write_leaves_the_folder() {
        let (folder, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        fs::write(outside.path().join("kept"), "mine").unwrap();
        std::os::unix::fs::symlink(outside.path(), folder.path().join("door")).unwrap();
        std::os::unix::fs::symlink(outside.path().join("kept"), folder.path().join("a")).unwrap();
        let write = |path: PathBuf| {
            File { path, is_executable: false, bytes: "theirs".into() }.write_in(folder.path())
        };

        for path in ["door/kept".into(), "../kept".into(), outside.path().join("kept")] {
            assert!(write(path).is_err());
        }
        write("a".into()).unwrap();
        assert_eq!(fs::read_to_string(outside.path().join("kept")).unwrap(), "mine");
        assert_eq!(read(folder.path(), |_| true).unwrap()[0].bytes, b"theirs");
    }
}
