//! SQLite's one writer. All the writes that are waiting go into one transaction, so a thousand
//! games cost one sync, not a thousand.

use futures_util::future::BoxFuture;
use sqlx::{AnyConnection, Connection};
use tokio::sync::{mpsc, oneshot};

use super::Work;
use crate::{Result, StoreError};

const LARGEST_BATCH: usize = 256;

type Job = Box<dyn for<'c> FnOnce(&'c mut AnyConnection) -> BoxFuture<'c, Result<()>> + Send>;

enum Message {
    /// A job, and where to report how its transaction ended.
    Write(Job, oneshot::Sender<Result<()>>),
    Close,
}

/// The handle of the task that owns the write connection.
pub(super) struct Writer {
    inbox: mpsc::UnboundedSender<Message>,
}

impl Writer {
    pub(super) fn spawn(db: AnyConnection) -> Writer {
        let (inbox, messages) = mpsc::unbounded_channel();
        tokio::spawn(serve(db, messages));
        Writer { inbox }
    }

    pub(super) async fn write<T: Send + 'static>(&self, work: impl Work<T>) -> Result<T> {
        let (send_value, value) = oneshot::channel();
        let (report, committed) = oneshot::channel();
        let job: Job = Box::new(|db| {
            Box::pin(async { work(db).await.map(|value| drop(send_value.send(value))) })
        });
        let closed = || StoreError::Query("it is closed".to_owned());
        self.inbox.send(Message::Write(job, report)).map_err(|_| closed())?;
        committed.await.map_err(|_| closed())??;
        value.await.map_err(|_| closed())
    }

    pub(super) async fn close(&self) {
        let _ = self.inbox.send(Message::Close);
        self.inbox.closed().await;
    }
}

async fn serve(mut db: AnyConnection, mut messages: mpsc::UnboundedReceiver<Message>) {
    let mut batch = Vec::new();
    let mut is_closing = false;
    while !is_closing && messages.recv_many(&mut batch, LARGEST_BATCH).await > 0 {
        let (mut jobs, mut reports) = (Vec::new(), Vec::new());
        for message in batch.drain(..) {
            match message {
                Message::Write(job, report) => {
                    jobs.push(job);
                    reports.push(report);
                }
                Message::Close => is_closing = true,
            }
        }
        let outcome = commit(&mut db, jobs).await;
        if outcome.is_err() {
            let _ = sqlx::query("ROLLBACK").execute(&mut db).await;
        }
        reports.into_iter().for_each(|report| drop(report.send(outcome.clone())));
    }
    let _ = db.close().await;
}

async fn commit(db: &mut AnyConnection, jobs: Vec<Job>) -> Result<()> {
    if jobs.is_empty() {
        return Ok(());
    }
    // Taking the write lock first means waiting for another process, not failing halfway.
    sqlx::query("BEGIN IMMEDIATE").execute(&mut *db).await?;
    for job in jobs {
        job(db).await?;
    }
    sqlx::query("COMMIT").execute(db).await?;
    Ok(())
}
