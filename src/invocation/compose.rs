//! The layout of a prompt. A released format never changes: a new layout is a new variant.

use serde::{Deserialize, Serialize};

use super::duties::Duty;
use super::metadata::{Identity, Scope};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum PromptFormat {
    #[default]
    #[serde(rename = "okstra-prompt-v1")]
    V1,
}

impl PromptFormat {
    /// Everything that precedes the body.
    pub fn opening(self, identity: &Identity, duty: &Duty<'_>) -> Vec<u8> {
        match self {
            Self::V1 => opening_v1(identity, duty),
        }
    }
}

fn opening_v1(identity: &Identity, duty: &Duty<'_>) -> Vec<u8> {
    let purpose = match &identity.scope {
        Scope::Standalone { purpose } => Some(purpose.as_str()),
        Scope::Run { .. } => None,
    };
    // A fixed first word, because provider CLIs take a leading `/` for a command.
    let header = [
        ("Invocation: ", Some(identity.invocation_id.as_str())),
        ("Purpose: ", purpose),
        ("Audience: ", Some(identity.audience.as_str())),
        ("Worker: ", identity.worker_id.as_deref()),
        ("Dispatch: ", identity.dispatch_kind.as_deref()),
    ];
    let mut parts: Vec<&[u8]> = Vec::with_capacity(20);
    for (label, value) in header {
        if let Some(value) = value {
            parts.extend([label.as_bytes(), value.as_bytes(), b"\n"]);
        }
    }
    parts.extend([b"\n", duty.common, b"\n", duty.own, b"\n# Instructions\n\n"]);
    parts.concat()
}
