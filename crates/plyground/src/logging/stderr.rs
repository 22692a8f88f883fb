//! The log on standard error: a plain line for people, or a flat JSON object for programs.

use std::fmt;

use serde_json::{Map, Value};
use tracing::{
    Event, Level, Subscriber,
    field::{Field, Visit},
    span::{Attributes, Id, Record},
};
use tracing_subscriber::{Layer, layer::Context, registry::LookupSpan};

use crate::terminal;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum LogFormat {
    Text,
    Json,
}

#[derive(Default)]
struct Fields(Map<String, Value>);

impl Visit for Fields {
    fn record_i64(&mut self, field: &Field, value: i64) {
        // Runs and games are strings wherever JSON has them.
        self.0.insert(field.name().to_owned(), value.to_string().into());
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.0.insert(field.name().to_owned(), value.into());
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.0.insert(field.name().to_owned(), format!("{value:?}").into());
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for LogFormat {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        let mut fields = Fields::default();
        attributes.record(&mut fields);
        context.span(id).inspect(|span| span.extensions_mut().insert(fields));
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, context: Context<'_, S>) {
        if let Some(span) = context.span(id)
            && let Some(fields) = span.extensions_mut().get_mut::<Fields>()
        {
            values.record(fields);
        }
    }

    fn on_event(&self, event: &Event<'_>, context: Context<'_, S>) {
        let level = match *event.metadata().level() {
            Level::WARN => "warning".to_owned(),
            level => level.as_str().to_lowercase(),
        };
        let mut line = Fields::default();
        line.0.insert("time".to_owned(), jiff::Timestamp::now().to_string().into());
        line.0.insert("level".to_owned(), level.as_str().into());
        for span in context.event_scope(event).into_iter().flatten() {
            line.0.extend(
                span.extensions().get::<Fields>().into_iter().flat_map(|fields| fields.0.clone()),
            );
        }
        event.record(&mut line);
        match self {
            LogFormat::Text => {
                terminal::note(format!(
                    "{level}: {}",
                    line.0.get("message").and_then(Value::as_str).unwrap_or_default()
                ));
            }
            LogFormat::Json => terminal::json_note(&line.0.into()),
        }
    }
}
