//! Shows a run while it is played.

use std::{fs::File, io, time::Duration};

use async_trait::async_trait;
use plyground_app::runs::{Live, News, Observer};
use plyground_arena::{kinds::GameSource, problem::Words};
use tokio::{sync::mpsc::UnboundedReceiver, time::MissedTickBehavior};
use tokio_util::sync::CancellationToken;

use crate::{
    interrupt,
    logging::LogFile,
    person,
    show::{DownloadBar, Output, Progress},
    terminal,
    tui::{Dashboard, Screen},
};

const REDRAW_INTERVAL: Duration = Duration::from_millis(80);

/// The terminal as an observer: a dashboard if somebody is there, else plain lines.
pub(crate) struct Watcher<'a> {
    pub(crate) output: &'a Output,
    pub(crate) log_file: &'a LogFile,
    pub(crate) stop: CancellationToken,
    pub(crate) no_tui: bool,
    pub(crate) download: DownloadBar,
}

#[async_trait(?Send)]
impl Observer for Watcher<'_> {
    fn stop(&self) -> CancellationToken {
        self.stop.clone()
    }

    fn note(&self, remark: Words) {
        terminal::note(remark.worded(self.output));
    }

    fn downloaded(&self, bytes: u64, total: Option<u64>) {
        self.download.show(bytes, total);
    }

    async fn watch(&self, run: Live<'_>, news: UnboundedReceiver<News>) {
        if run.keeps_a_log {
            self.log_file.hold();
        }
        let progress = Progress::new(run.id, run.summary, &run.outline);
        let has_a_dashboard = !self.no_tui && run.games != GameSource::None;
        let screen = has_a_dashboard.then(Screen::take).flatten();
        let dashboard = screen.map(|screen| Dashboard::new(screen, run.arena, run.store, run.id));
        let reads_lines = run.has_person && dashboard.is_none();
        let prompt = async {
            let ended = person::prompt_in_plain_lines(run.arena, run.store, run.id).await;
            terminal::note(
                ended.err().map_or("The input has ended.".to_owned(), |error| error.to_string()),
            );
            interrupt::raise();
            std::future::pending().await
        };
        tokio::select! {
            () = self.follow(news, progress, dashboard, run.has_person) => {}
            () = prompt, if reads_lines => {}
        }
        self.log_file.close();
    }

    fn work_is_saved(&self) {
        interrupt::work_is_saved();
    }
}

impl Watcher<'_> {
    async fn follow(
        &self,
        mut news: UnboundedReceiver<News>,
        mut progress: Progress,
        mut dashboard: Option<Dashboard<'_>>,
        has_person: bool,
    ) {
        let mut redraw = tokio::time::interval(REDRAW_INTERVAL);
        redraw.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                next = news.recv() => match next {
                    Some(News::Log(file)) => self.open_log(file),
                    Some(news) => progress.take(news),
                    None => return,
                },
                _ = redraw.tick() => match &mut dashboard {
                    Some(dashboard) => dashboard.refresh(&progress).await,
                    None if has_person => {}
                    None => progress.break_silence(),
                },
            }
        }
    }

    fn open_log(&self, file: io::Result<File>) {
        if let Err(error) = file.and_then(|file| self.log_file.open(file)) {
            self.log_file.close();
            tracing::warn!("cannot write the log: {error}");
        }
    }
}
