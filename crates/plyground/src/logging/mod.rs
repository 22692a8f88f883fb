//! Warnings on standard error, and a fuller log in a file for the commands that keep one.

mod stderr;

use std::{
    fs::File,
    io::{self, Write},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

pub(crate) use stderr::LogFormat;
use tracing::Level;
use tracing_subscriber::{
    Layer,
    filter::{Targets, dynamic_filter_fn},
    layer::SubscriberExt,
    util::SubscriberInitExt,
};

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(crate) enum LogLevel {
    Debug,
    Info,
    #[value(alias = "warn")]
    Warning,
    #[value(alias = "critical")]
    Error,
}

/// A log whose name is known only once Stockfish has said what Elo it plays at.
#[derive(Clone, Default)]
pub(crate) struct LogFile(Arc<Mutex<Sink>>);

#[derive(Default)]
enum Sink {
    #[default]
    Off,
    Holding(Vec<u8>),
    Open(File),
}

pub(crate) fn init(level: Option<LogLevel>, format: LogFormat) -> LogFile {
    let level = level.map(|level| match level {
        LogLevel::Debug => Level::DEBUG,
        LogLevel::Info => Level::INFO,
        LogLevel::Warning => Level::WARN,
        LogLevel::Error => Level::ERROR,
    });
    // Only our own messages: a library's could hold a header, and so a key.
    let ours = |default| Targets::new().with_target("plyground", level.unwrap_or(default));
    let log_file = LogFile::default();
    let (writer, switch) = (log_file.clone(), log_file.clone());
    let to_file = tracing_subscriber::fmt::layer()
        .with_target(false)
        .with_writer(move || writer.clone())
        .with_filter(dynamic_filter_fn(move |_, _| !matches!(*switch.sink(), Sink::Off)))
        .with_filter(ours(Level::INFO));
    tracing_subscriber::registry()
        .with(format.with_filter(ours(if format == LogFormat::Json {
            Level::INFO
        } else {
            Level::WARN
        })))
        .with(to_file)
        .init();
    log_file
}

impl LogFile {
    /// Starts a new log, kept in memory until [`LogFile::open`].
    pub(crate) fn hold(&self) {
        let mut sink = self.sink();
        if !matches!(*sink, Sink::Holding(_)) {
            *sink = Sink::Holding(Vec::new());
        }
    }

    pub(crate) fn open(&self, mut file: File) -> io::Result<()> {
        let mut sink = self.sink();
        if let Sink::Holding(lines) = &*sink {
            file.write_all(lines)?;
        }
        *sink = Sink::Open(file);
        Ok(())
    }

    pub(crate) fn close(&self) {
        *self.sink() = Sink::Off;
    }

    fn sink(&self) -> MutexGuard<'_, Sink> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for LogFile {
    /// A full disk must not stop a game for the sake of its log.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut *self.sink() {
            Sink::Off => {}
            Sink::Holding(lines) => lines.extend_from_slice(bytes),
            Sink::Open(file) => drop(file.write_all(bytes)),
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
