//! What a client does about a refusal: it mends the request, or tells the user what to change.

use super::{Client, attempt::Refused};
use crate::{
    Conversation, Failure, FailureKind,
    mend::{Mend, Mends, refused_flags},
    refusal::Refusal,
    window,
};

/// A key that spans Anthropic's workspaces must name one in this header.
const WORKSPACE_HEADER: &str = "anthropic-workspace-id";

impl Client {
    /// Learns from a refusal. It is `Ok` if the next request will differ, and so is worth sending.
    pub(super) fn adapt(
        &self,
        Refused { failure, refusal, sent }: Refused,
        conversation: &Conversation,
        is_capped: bool,
    ) -> Result<(), Failure> {
        let Some(mend) = Mend::of(failure.kind, &refusal, &sent, &self.model) else {
            return Err(self.with_way_out(failure, &refusal));
        };
        let mends = {
            let mut health = self.health();
            // What was refused under the limit's other name says nothing about its size.
            if !matches!(mend, Mend::Ceiling(_))
                || sent.mends.respells_limit == health.mends.respells_limit
            {
                health.mends.add(mend);
            }
            health.mends.clone()
        };
        let limit = self.output_limit(&mends, conversation, is_capped)?;
        let is_lower = limit < sent.output_limit;
        match mend {
            Mend::Window(_) | Mend::Allowance(_) => {
                let is_crowded =
                    |window| window::crowding(&self.model, window, conversation).is_some();
                let must_compact =
                    conversation.has_history() && mends.window.is_some_and(is_crowded);
                // With no limit, only an allowance may have counted one of the server's choosing.
                let gains_a_limit = sent.output_limit.is_none() && mends.allowance.is_some();
                if must_compact || !(is_lower || gains_a_limit) {
                    let kind = FailureKind::Overflow { window: mend.window() };
                    return Err(Failure { kind, retry_after: None, ..failure });
                }
            }
            _ if mends == sent.mends => return Err(self.with_way_out(failure, &refusal)),
            _ => {}
        }
        self.announce(mend, &failure);
        Ok(())
    }

    /// The limit to send, or why no reply would fit.
    pub(super) fn output_limit(
        &self,
        mends: &Mends,
        conversation: &Conversation,
        is_capped: bool,
    ) -> Result<Option<u64>, Failure> {
        let wanted = window::output_limit(&self.model, mends.window, conversation, is_capped);
        match (wanted, mends.allowance) {
            (Err(_), Some(allowance)) if !conversation.has_history() => {
                Err(misconfigured(format!(
                    "the key's allowance of {allowance} tokens a minute cannot hold one call; \
                     move the account to a higher tier"
                )))
            }
            (wanted, _) => Ok(mends.output_limit(wanted?)),
        }
    }

    fn announce(&self, mend: Mend, failure: &Failure) {
        let mut health = self.health();
        if !health.announced.contains(&mend.topic()) {
            health.announced.push(mend.topic());
            let name = &self.model.name;
            tracing::warn!("{name}: a request was refused ({failure}), so from now on {mend}");
        }
    }

    /// Names the flag that would help, if a refusal that cannot be mended points at one.
    fn with_way_out(&self, failure: Failure, refusal: &Refusal) -> Failure {
        if !matches!(failure.kind, FailureKind::Rejected | FailureKind::NotFound) {
            return failure;
        }
        let with = |cause: &str, fix: &str| Failure {
            message: format!("{cause} ({failure}); {fix}"),
            ..misconfigured(String::new())
        };
        if self.model.options.is_flex() && (refusal.blames("service_tier") || refusal.says("flex"))
        {
            return with("the server refuses --service-tier flex", "pass --service-tier default");
        }
        if refusal.says(WORKSPACE_HEADER) {
            return with(
                "the key needs a workspace",
                &format!("pass --header '{WORKSPACE_HEADER}: ID'"),
            );
        }
        let mut health = self.health();
        // Settings with which the model has answered are not what is wrong.
        if health.has_worked {
            return failure;
        }
        let flags = refused_flags(refusal, &self.model);
        let refused = if refusal.says("/v1/responses") {
            with("this needs OpenAI's Responses API", "add --provider openai")
        } else if !flags.is_empty() {
            let cause = format!("the server refuses {}", flags.join(" or "));
            with(&cause, "drop that, or give a value that the model takes")
        } else {
            return failure;
        };
        health.refuses_settings = true;
        refused
    }
}

fn misconfigured(message: String) -> Failure {
    Failure::new(FailureKind::Misconfigured, message)
}
