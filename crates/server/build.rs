//! Builds the site with npm, and lists its files for the binary to embed.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

/// A folder that holds the site already built, for those who package us without Node.js.
const PREBUILT: &str = "PLYGROUND_SITE_DIST";
const SOURCES: &[&str] = &[
    "index.html",
    "openapi.json",
    "package.json",
    "package-lock.json",
    "public",
    "src",
    "tsconfig.json",
    "vite.config.ts",
];

fn main() -> ExitCode {
    match embed() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("The site could not be built: {error}");
            ExitCode::FAILURE
        }
    }
}

fn embed() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed={PREBUILT}");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    let dist = match env::var_os(PREBUILT) {
        Some(prebuilt) => {
            println!("cargo::rerun-if-changed={}", prebuilt.display());
            prebuilt.into()
        }
        None => build(&out.join("web"))?,
    };
    let row = |path: &PathBuf| format!("({:?}, include_bytes!({:?})),\n", path, dist.join(path));
    let rows: String = files_in(&dist, Path::new(""))?.iter().map(row).collect();
    fs::write(out.join("site_files.rs"), format!("&[\n{rows}]"))
}

/// It works on a copy, so that a build leaves the checkout as it was.
fn build(copy: &Path) -> io::Result<PathBuf> {
    let web = Path::new("../../web");
    let lock = |folder: &Path| fs::read(folder.join("package-lock.json")).ok();
    let is_installed =
        lock(web) == lock(copy) && copy.join("node_modules/.package-lock.json").exists();
    let _ = fs::remove_dir_all(copy.join("src"));
    for source in SOURCES.iter().filter(|source| web.join(source).exists()) {
        println!("cargo::rerun-if-changed={}", web.join(source).display());
        for file in files_in(web, Path::new(source))? {
            fs::create_dir_all(copy.join(&file).parent().unwrap_or(copy))?;
            fs::copy(web.join(&file), copy.join(&file))?;
        }
    }
    if !is_installed {
        npm(copy, &["ci", "--omit=dev", "--no-audit", "--no-fund"])?;
    }
    npm(copy, &["run", "build"]).map(|()| copy.join("dist"))
}

fn npm(folder: &Path, arguments: &[&str]) -> io::Result<()> {
    let ran = Command::new("npm").args(arguments).current_dir(folder).output().map_err(|_| {
        io::Error::other("it needs Node.js 20.19 or later, with npm, and npm was not found. Install it from https://nodejs.org and build again.")
    })?;
    let output = [ran.stdout, ran.stderr].concat();
    let failure = || {
        io::Error::other(format!(
            "npm {} failed:\n{}",
            arguments.join(" "),
            String::from_utf8_lossy(&output)
        ))
    };
    ran.status.success().then_some(()).ok_or_else(failure)
}

/// The files at or under `path`, relative to `root`.
fn files_in(root: &Path, path: &Path) -> io::Result<Vec<PathBuf>> {
    if !root.join(path).is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(root.join(path))? {
        files.extend(files_in(root, &path.join(entry?.file_name()))?);
    }
    files.sort();
    Ok(files)
}
