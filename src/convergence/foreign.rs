//! Checks a final state that the original okstra wrote.
//!
//! Its full shape is not published, so it cannot be replayed. It is held to the
//! documented rules on the fields that they name; other nested fields are tolerated.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Map, Value};

use super::apply::{check_basis, unexpected_vote};
use super::documents::Counts;
use super::reading::{RESTORE, check_version};
use super::refusal;
use super::seed::repeated;
use super::text::is_blank;
use super::validate::Problems;
use super::words::{Audience, Basis, Class, Mode, Verdict};
use crate::json::Pointer;
use crate::{Error, Result};

const VERSIONS: [&str; 5] = ["1.0", "1.1", "1.2", "1.3", "1.4"];
const FIRST_CLOSED_VERSION: &str = "1.3";
const TOP_LEVEL: [&str; 11] = [
    "schemaVersion",
    "taskKey",
    "taskType",
    "workers",
    "config",
    "totalRounds",
    "findings",
    "roundHistory",
    "round2SkippedReason",
    "criticVerification",
    "finalClassificationCounts",
];

/// Notes each broken rule. An error means that the document is no final state at all.
pub fn check(state: &Value, problems: &mut Problems) -> Result<()> {
    let root = Pointer::Root;
    let fields = object(state, root)?;
    let version = text(&state["schemaVersion"], root.key("schemaVersion"))?;
    check_version(version, &VERSIONS)?;
    if fields.contains_key("queue") {
        return Err(invalid(
            "only a working state of this engine can be checked",
            root.key("queue"),
        ));
    }
    if version >= FIRST_CLOSED_VERSION {
        for key in fields
            .keys()
            .filter(|key| !TOP_LEVEL.contains(&key.as_str()))
        {
            problems.note(Err(invalid(
                format!("unknown field `{key}`"),
                root.key(key),
            )));
        }
    }
    problems.note(check_config(&state["config"], root.key("config")));

    let findings_at = root.key("findings");
    let rules = Rules::of(state);
    let (mut ids, mut classes) = (HashSet::new(), Vec::new());
    for (index, finding) in array(&state["findings"], findings_at)?.iter().enumerate() {
        let at = findings_at.index(index);
        if let Some(id) = finding["findingId"].as_str().filter(|id| !ids.insert(*id)) {
            problems.note(Err(repeated("finding id", id).at(at.key("findingId"))));
        }
        problems.note(rules.check_finding(finding, at));
        classes.extend(
            finding["classification"]
                .as_str()
                .and_then(Class::from_word),
        );
    }
    if let Some(stored) = fields.get("finalClassificationCounts") {
        let at = root.key("finalClassificationCounts");
        let counts = serde_json::to_value(Counts::of(classes.into_iter())).unwrap_or_default();
        for (key, count) in object(&counts, at)? {
            problems.compare(at.key(key), &stored[key], count);
        }
    }
    Ok(())
}

fn check_config(config: &Value, at: Pointer<'_>) -> Result<()> {
    if !matches!(config["adversarial"], Value::Null | Value::Bool(_)) {
        return Err(invalid("expected true or false", at.key("adversarial")));
    }
    let (rounds, effective) = (&config["maxRounds"], &config["effectiveMaxRounds"]);
    if !rounds.is_null() && !effective.is_null() && rounds != effective {
        return Err(invalid(
            "it must equal maxRounds",
            at.key("effectiveMaxRounds"),
        ));
    }
    let mode = &config["verificationMode"];
    if config["adversarial"] == true && !mode.is_null() && mode != Mode::FullReanalysis.word() {
        return Err(invalid(
            "an adversarial run is full-reanalysis",
            at.key("verificationMode"),
        ));
    }
    Ok(())
}

struct Rules<'a> {
    adversarial: bool,
    report_writers: HashSet<&'a str>,
}

impl<'a> Rules<'a> {
    fn of(state: &'a Value) -> Self {
        let workers = state["workers"].as_array().into_iter().flatten();
        let writers = workers.filter(|worker| worker["audience"] == Audience::ReportWriter.word());
        Self {
            adversarial: state["config"]["adversarial"] == true,
            report_writers: writers
                .filter_map(|worker| worker["workerId"].as_str())
                .collect(),
        }
    }

    fn check_finding(&self, finding: &Value, at: Pointer<'_>) -> Result<()> {
        let class_at = at.key("classification");
        let class = word(
            &finding["classification"],
            Class::from_word,
            Class::WORDS,
            class_at,
        )?;
        let (tickets_at, rounds_at) = (at.key("ticketIds"), at.key("rounds"));
        for (index, ticket) in optional_array(&finding["ticketIds"], tickets_at)?
            .iter()
            .enumerate()
        {
            text(ticket, tickets_at.index(index))?;
        }
        let mut standing = BTreeMap::new();
        for (index, round) in optional_array(&finding["rounds"], rounds_at)?
            .iter()
            .enumerate()
        {
            let round_at = rounds_at.index(index);
            let votes_at = round_at.key("votes");
            for (worker, vote) in object(&round["votes"], votes_at)? {
                let at = votes_at.key(worker);
                if finding["originWorker"] == *worker || self.report_writers.contains(&**worker) {
                    return Err(unexpected_vote(format!("{worker} has no vote here")).at(at));
                }
                let (verdict, basis) = self.check_vote(vote, at)?;
                if verdict != Verdict::VerificationError {
                    standing.insert(worker, basis);
                }
            }
        }
        let refuted = standing
            .into_values()
            .any(|basis| basis == Some(Basis::CounterEvidence));
        if refuted && class != Class::Contested {
            return Err(invalid(
                "a finding with counter-evidence is contested",
                class_at,
            ));
        }
        Ok(())
    }

    fn check_vote(&self, vote: &Value, at: Pointer<'_>) -> Result<(Verdict, Option<Basis>)> {
        let verdict = word(
            &vote["verdict"],
            Verdict::from_word,
            Verdict::WORDS,
            at.key("verdict"),
        )?;
        text(&vote["explanation"], at.key("explanation"))?;
        let basis = match &vote["disagreeBasis"] {
            Value::Null => None,
            basis => Some(word(
                basis,
                Basis::from_word,
                Basis::WORDS,
                at.key("disagreeBasis"),
            )?),
        };
        check_basis(self.adversarial, verdict, basis.is_some(), at)?;
        Ok((verdict, basis))
    }
}

fn invalid(message: impl Into<String>, at: Pointer<'_>) -> Error {
    refusal("invalid-state", message, RESTORE).at(at)
}

fn object<'v>(value: &'v Value, at: Pointer<'_>) -> Result<&'v Map<String, Value>> {
    value
        .as_object()
        .ok_or_else(|| invalid("expected an object", at))
}

fn array<'v>(value: &'v Value, at: Pointer<'_>) -> Result<&'v [Value]> {
    let items = value.as_array().map(Vec::as_slice);
    items.ok_or_else(|| invalid("expected an array", at))
}

fn optional_array<'v>(value: &'v Value, at: Pointer<'_>) -> Result<&'v [Value]> {
    if value.is_null() {
        Ok(&[])
    } else {
        array(value, at)
    }
}

fn text<'v>(value: &'v Value, at: Pointer<'_>) -> Result<&'v str> {
    let text = value.as_str().filter(|text| !is_blank(text));
    text.ok_or_else(|| invalid("expected a string that is not blank", at))
}

fn word<T>(
    value: &Value,
    read: fn(&str) -> Option<T>,
    words: &[&str],
    at: Pointer<'_>,
) -> Result<T> {
    let found = value.as_str().and_then(read);
    found.ok_or_else(|| invalid(format!("expected one of {}", words.join(", ")), at))
}
