//! The shapes of the documents. Fields are written in the order of their declaration.

use super::forgiving;
use super::text::{Entries, Environment, Text};
use super::words::{
    Action, Audience, Basis, Class, GapStatus, Mode, Resolution, Skip, Source, Status, Stop,
    Verdict,
};
use crate::json::shape::objects;

// The grouped input.
objects! {
    pub struct Groups {
        pub schema_version: Text,
        pub task_key: Text,
        pub task_type: Text,
        pub config: Option<Settings>,
        pub workers: Vec<Worker>,
        pub groups: Vec<Group>,
    }

    #[derive(Default)]
    pub struct Settings {
        pub adversarial: Option<bool>,
        #[serde(default, deserialize_with = "forgiving::whole_or_null")]
        pub max_rounds: Option<usize>,
        #[serde(default, deserialize_with = "forgiving::whole_or_null")]
        pub effective_max_rounds: Option<usize>,
        pub verification_mode: Option<Mode>,
    }

    pub struct Worker {
        pub worker_id: Text,
        pub audience: Audience,
    }

    pub struct Group {
        pub finding_id: Text,
        pub summary: Text,
        pub category: Text,
        pub ticket_ids: Vec<Text>,
        pub origin_worker: Text,
        pub origin_evidence: Text,
        pub discovered_by: Vec<Text>,
        pub source_items: Vec<Text>,
        pub evidence_artifacts: Option<Vec<Artifact>>,
    }

    pub struct Artifact {
        pub path: Text,
        pub sha256: Text,
        pub command: Text,
        pub environment: Environment,
    }
}

// A round: its plan and its results.
objects! {
    pub struct Plan {
        pub schema_version: Text,
        pub action: Action,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub reason: Option<Stop>,
        pub round: usize,
        pub state_digest: Text,
        pub dispatches: Vec<Batch>,
        pub skipped_workers: Vec<Skipped>,
    }

    pub struct Batch {
        pub worker: Text,
        pub finding_ids: Vec<Text>,
    }

    pub struct Skipped {
        pub worker: Text,
        pub reason: Skip,
    }

    pub struct Results {
        pub schema_version: Text,
        #[serde(deserialize_with = "forgiving::whole")]
        pub round: usize,
        pub dispatches: Vec<Dispatch>,
        #[serde(default, deserialize_with = "forgiving::votes_by_finding")]
        pub votes_by_finding: Entries<Votes>,
    }

    pub struct Dispatch {
        pub worker: Text,
        pub status: Status,
        #[serde(skip_serializing_if = "Option::is_none")]
        #[serde(default, deserialize_with = "forgiving::whole_or_null")]
        pub duration_ms: Option<usize>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub reason: Option<Text>,
    }

    pub struct Vote {
        pub verdict: Verdict,
        pub disagree_basis: Option<Basis>,
        pub explanation: Text,
    }
}

/// One round's votes on one finding, by worker.
pub type Votes = Entries<Vote>;

// The critic's batch, and the ledger that keeps it.
objects! {
    pub struct CriticResults {
        pub schema_version: Text,
        pub critic: Text,
        pub gaps: Vec<Gap>,
    }

    pub struct Gap {
        pub gap_id: Text,
        pub summary: Text,
        pub category: Text,
        pub ticket_ids: Vec<Text>,
        pub origin_evidence: Text,
        pub duplicate_of: Option<Text>,
        #[serde(default, deserialize_with = "forgiving::votes")]
        pub votes: Votes,
    }

    pub struct Ledger {
        pub critic: Text,
        pub gaps: Vec<JudgedGap>,
    }

    pub struct JudgedGap {
        pub gap_id: Text,
        pub summary: Text,
        pub category: Text,
        pub ticket_ids: Vec<Text>,
        pub origin_evidence: Text,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub duplicate_of: Option<Text>,
        pub votes: Votes,
        pub status: GapStatus,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub finding_id: Option<Text>,
    }
}

// The working state and the final state.
objects! {
    /// Either state, as it is read. `queue` belongs to one, the summary to the other.
    pub struct Stored {
        pub schema_version: Text,
        pub task_key: Text,
        pub task_type: Text,
        pub workers: Vec<Worker>,
        pub config: Config,
        pub total_rounds: Option<usize>,
        pub findings: Vec<Finding>,
        pub queue: Option<Vec<Text>>,
        pub round_history: Vec<RoundRecord>,
        pub round2_skipped_reason: Option<Text>,
        pub critic_verification: Option<Ledger>,
        pub final_classification_counts: Option<Counts>,
    }

    pub struct Config {
        pub adversarial: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub max_rounds: Option<usize>,
        pub effective_max_rounds: usize,
        pub verification_mode: Mode,
        pub engine: Text,
    }

    /// A group and what became of it. Only the final state names the two sides.
    pub struct Finding {
        pub finding_id: Text,
        pub summary: Text,
        pub category: Text,
        pub ticket_ids: Vec<Text>,
        pub origin_worker: Text,
        pub origin_evidence: Text,
        pub discovered_by: Vec<Text>,
        pub source_items: Vec<Text>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub evidence_artifacts: Option<Vec<Artifact>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub source: Option<Source>,
        pub classification: Option<Class>,
        pub resolution: Option<Resolution>,
        pub rounds: Vec<Ballot>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub consensus_workers: Option<Vec<Text>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub dissenting_workers: Option<Vec<Text>>,
    }

    pub struct Ballot {
        pub round: usize,
        pub votes: Votes,
    }

    pub struct RoundRecord {
        pub round: usize,
        pub input_queue_size: usize,
        pub resolved_count: usize,
        pub carried_forward_count: usize,
        pub dispatches: Vec<Dispatch>,
        pub skipped_workers: Vec<Skipped>,
    }

    pub struct Counts {
        pub full_consensus: usize,
        pub partial_consensus: usize,
        pub contested: usize,
        pub worker_unique: usize,
    }
}

impl From<Group> for Finding {
    fn from(group: Group) -> Self {
        Self {
            finding_id: group.finding_id,
            summary: group.summary,
            category: group.category,
            ticket_ids: group.ticket_ids,
            origin_worker: group.origin_worker,
            origin_evidence: group.origin_evidence,
            discovered_by: group.discovered_by,
            source_items: group.source_items,
            evidence_artifacts: group.evidence_artifacts,
            source: None,
            classification: None,
            resolution: None,
            rounds: Vec::new(),
            consensus_workers: None,
            dissenting_workers: None,
        }
    }
}
