//! Names a state, so that a plan fits no other.
//!
//! Stored plans carry this digest, so what it covers and how must never change.

use super::State;
use super::documents::{Finding, Votes};
use super::text::Text;
use crate::sha256::Sha256;

impl State {
    /// A digest of everything that the state is replayed from.
    pub(super) fn digest(&self) -> &Text {
        self.digest.get_or_init(|| {
            let mut frame = self.groups_frame();
            frame.json(&(&self.history, &self.ledger));
            for ballot in self.findings.iter().flat_map(|finding| &finding.rounds) {
                frame.votes(&ballot.votes);
            }
            frame.finish()
        })
    }

    /// A digest of what the state was seeded from.
    pub(super) fn groups_digest(&self) -> Text {
        self.groups_frame().finish()
    }

    fn groups_frame(&self) -> Frame {
        let mut frame = Frame::default();
        frame.json(&(&self.task_key, &self.task_type, &self.workers, &self.config));
        for finding in self
            .findings
            .iter()
            .filter(|finding| finding.source.is_none())
        {
            frame.group(finding);
        }
        frame
    }
}

/// Hashes texts and lists, each closed by a byte that UTF-8 never holds.
///
/// This costs a fraction of writing the state as JSON.
#[derive(Default)]
struct Frame {
    hash: Sha256,
    pending: Vec<u8>,
}

const END_OF_TEXT: u8 = 0xFF;
const END_OF_LIST: u8 = 0xFE;

impl Frame {
    fn list<'a>(&mut self, texts: impl IntoIterator<Item = &'a str>) {
        for text in texts {
            self.pending.extend_from_slice(text.as_bytes());
            self.pending.push(END_OF_TEXT);
        }
        self.pending.push(END_OF_LIST);
    }

    fn flush(&mut self) {
        self.hash.update(&self.pending);
        self.pending.clear();
    }

    fn json(&mut self, value: &impl serde::Serialize) {
        let text = serde_json::to_string(value).expect("documents have only string keys");
        self.list([text.as_str()]);
    }

    fn group(&mut self, finding: &Finding) {
        self.list([
            &*finding.finding_id,
            &finding.summary,
            &finding.category,
            &finding.origin_worker,
            &finding.origin_evidence,
        ]);
        for texts in [
            &finding.ticket_ids,
            &finding.discovered_by,
            &finding.source_items,
        ] {
            self.list(texts.iter().map(|text| &**text));
        }
        if let Some(artifacts) = &finding.evidence_artifacts {
            self.json(artifacts);
        }
        self.flush();
    }

    fn votes(&mut self, votes: &Votes) {
        self.list(votes.0.iter().flat_map(|(worker, vote)| {
            let basis = vote.disagree_basis.map_or("", |basis| basis.word());
            [worker, vote.verdict.word(), basis, &vote.explanation]
        }));
        self.flush();
    }

    fn finish(mut self) -> Text {
        self.flush();
        crate::Digest::of_hashed(self.hash).as_str().into()
    }
}
