//! `cmd:PROGRAM`: a model whose prompt goes to a program's input, and whose reply is that program's output.

use std::{
    io,
    path::{Path, PathBuf},
    process::Stdio,
};

use async_trait::async_trait;
use plyground_engine::{LocateError, find_program};
use plyground_llm::{Backend, CommandLine, Failure, FailureKind, Model, Provider};
use plyground_sandbox::Group;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use crate::{Spec, SpecError};

pub(crate) const PREFIX: &str = "cmd:";
pub(crate) const KEYS: &[&str] =
    &["arg", "dir", "protocol", "persona", "context_window", "name", "revision"];
const LONGEST_REPLY: usize = 4 << 20;
/// So many of the last bytes of its standard error go into the reason for a pause.
const COMPLAINT_BYTES: usize = 300;

#[derive(Debug)]
pub(crate) struct Command(pub(crate) CommandLine);

/// The model that a spec names, if it is a program.
pub(crate) fn model_of(spec: &Spec) -> Option<Result<Model, SpecError>> {
    let program = spec.name().strip_prefix(PREFIX)?;
    let model = || {
        let fix =
            if program.contains(' ') { "give each argument as ,arg=TEXT" } else { "give its path" };
        let program = find_program(Path::new(program)).map_err(|error| match error {
            LocateError::Missing(_) => spec.error(format!("there is no such program; {fix}")),
            _ => spec.error("it is not a program that can be run; chmod +x it"),
        })?;
        let address = "cmd://localhost".parse().expect("it is a URL");
        let mut model = Model::new(Provider::Custom, address, spec.name());
        let arguments = spec.all("arg").map(str::to_owned).collect();
        model.options.command =
            Some(CommandLine::new(program, arguments, spec.read("dir", folder)?));
        Ok(model)
    };
    Some(model())
}

pub(crate) fn folder(typed: &str) -> Result<PathBuf, String> {
    let found = Path::new(typed).canonicalize().ok().filter(|path| path.is_dir());
    found.ok_or_else(|| "there is no such folder".to_owned())
}

#[async_trait]
impl Backend for Command {
    async fn answer(&self, request: &[u8]) -> Result<Vec<u8>, Failure> {
        let request: Value = serde_json::from_slice(request).unwrap_or_default();
        let reply = self.run(prompt_of(&request).as_bytes()).await?;
        let choice = match request["messages"].is_array() {
            true => {
                json!({"message": {"role": "assistant", "content": reply}, "finish_reason": "stop"})
            }
            false => json!({"text": reply, "finish_reason": "stop"}),
        };
        Ok(json!({"choices": [choice]}).to_string().into_bytes())
    }
}

impl Command {
    async fn run(&self, prompt: &[u8]) -> Result<String, Failure> {
        let CommandLine { program, arguments, folder, .. } = &self.0;
        let mut command = std::process::Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        folder.iter().for_each(|folder| _ = command.current_dir(folder));
        let (group, mut child) = Group::spawn(command).map_err(|error| {
            let problem = format!(
                "the program cannot be started ({error}); check its path, and its first line"
            );
            Failure::new(FailureKind::Misconfigured, problem)
        })?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut input, output), errors) = pipes.expect("all three are piped");
        let write = async move {
            // It need not read it all.
            let _ = input.write_all(prompt).await;
            Ok(())
        };
        let exit = async {
            let status = child.wait().await;
            // What it left running would keep its pipes open.
            drop(group);
            status
        };
        let failed = |problem: String| Failure::new(FailureKind::Transient, problem);
        let ((), reply, complaint, status) =
            tokio::try_join!(write, whole(output), end_of(errors), exit).map_err(|error| {
                failed(format!("the program's output could not be read: {error}"))
            })?;
        let said = if complaint.is_empty() {
            &reply[reply.len().saturating_sub(COMPLAINT_BYTES)..]
        } else {
            &complaint
        };
        match status.success() {
            true => Ok(String::from_utf8_lossy(&reply).into_owned()),
            false => Err(failed(format!(
                "the program failed ({status}): {}",
                String::from_utf8_lossy(said)
            ))),
        }
    }
}

/// The messages of a request as one text. A single one is passed on as it is.
fn prompt_of(request: &Value) -> String {
    let text = |message: &Value| {
        let content = message["content"].as_str().unwrap_or_default();
        if message["role"] == "assistant" {
            format!("Your reply was:\n{content}")
        } else {
            content.to_owned()
        }
    };
    match request["messages"].as_array() {
        Some(messages) => messages.iter().map(text).collect::<Vec<_>>().join("\n\n"),
        None => request["prompt"].as_str().unwrap_or_default().to_owned(),
    }
}

async fn whole(output: impl AsyncRead + Unpin) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match output.take(LONGEST_REPLY as u64 + 1).read_to_end(&mut bytes).await? {
        ..=LONGEST_REPLY => Ok(bytes),
        _ => Err(io::Error::other("it is over the limit of 4 MiB")),
    }
}

async fn end_of(mut output: impl AsyncRead + Unpin) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(1 << 16);
    while output.read_buf(&mut bytes).await? > 0 {
        bytes.drain(..bytes.len().saturating_sub(COMPLAINT_BYTES));
    }
    Ok(bytes)
}
