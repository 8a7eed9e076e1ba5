//! A final state without our engine is held to the documented rules.

use okstra_core::convergence::validate;
use serde_json::{Value, json};

use crate::support::*;

fn foreign() -> Value {
    edited(&stored("final"), &json!({"/config/engine": GONE}))
}

fn listed(state: &Value) -> String {
    assert!(!validate(&bytes(state)).replayed);
    problems(state).join("; ")
}

#[test]
fn unknown_fields_are_tolerated_except_at_the_top_from_1_3() {
    let table = json!([
        [{}, ""],
        [{"/config/engine": "another/1"}, ""],
        [{"/findings/1/note": 1, "/config/critic": {}, "/findings/1/rounds/0/note": 1}, ""],
        [{"/schemaVersion": "1.0", "/phase": 5, "/config": GONE, "/findings/2/rounds": GONE}, ""],
        [{"/schemaVersion": "1.2", "/phase": 5, "/finalClassificationCounts": GONE}, ""],
        [{"/schemaVersion": "1.3", "/phase": 5}, "invalid-state /phase"],
        [{"/phase": 5}, "invalid-state /phase"],
        [{"/schemaVersion": "1.5"}, "unsupported-version /schemaVersion"],
        [{"/schemaVersion": GONE}, "invalid-state /schemaVersion"],
        [{"/schemaVersion": "1.0", "/queue": []}, "invalid-state /queue"],
        [{"/findings": {}}, "invalid-state /findings"],
    ]);
    check_table(&foreign(), table, listed);
    assert_eq!(listed(&json!([])), "invalid-state");
}

#[test]
fn each_documented_rule_is_checked() {
    let (agree, veto) = (
        "/findings/1/rounds/0/votes/first-worker",
        "/findings/2/rounds/0/votes/second-worker",
    );
    let vote = json!({"verdict": "agree", "explanation": "Yes."});
    for (at, value, code) in [
        (
            "/config/adversarial".to_owned(),
            json!("yes"),
            "invalid-state",
        ),
        (
            "/config/effectiveMaxRounds".to_owned(),
            json!(3),
            "invalid-state",
        ),
        (
            "/config/verificationMode".to_owned(),
            json!("lightweight"),
            "invalid-state",
        ),
        (
            "/findings/1/findingId".to_owned(),
            json!("F-001"),
            "duplicate-id",
        ),
        (
            "/findings/1/classification".to_owned(),
            json!("likely"),
            "invalid-state",
        ),
        (
            "/findings/2/classification".to_owned(),
            json!("worker-unique"),
            "invalid-state",
        ),
        (
            "/findings/1/ticketIds/0".to_owned(),
            json!(" "),
            "invalid-state",
        ),
        (
            "/findings/1/ticketIds".to_owned(),
            json!("SHOP-7"),
            "invalid-state",
        ),
        (
            "/findings/1/rounds/0/votes".to_owned(),
            json!([]),
            "invalid-state",
        ),
        (
            "/findings/1/rounds/0/votes/second-worker".to_owned(),
            vote.clone(),
            "unexpected-vote",
        ),
        (
            "/findings/1/rounds/0/votes/report-writer".to_owned(),
            vote,
            "unexpected-vote",
        ),
        (format!("{agree}/verdict"), json!("AGREE"), "invalid-state"),
        (format!("{agree}/explanation"), json!(""), "invalid-state"),
        (
            format!("{agree}/disagreeBasis"),
            json!("burden-not-met"),
            "invalid-basis",
        ),
        (
            format!("{veto}/disagreeBasis"),
            json!(null),
            "invalid-basis",
        ),
        (
            format!("{veto}/disagreeBasis"),
            json!("hunch"),
            "invalid-state",
        ),
        (
            "/finalClassificationCounts/contested".to_owned(),
            json!(0),
            "state-mismatch",
        ),
    ] {
        let found = problems(&edited(&foreign(), &json!({&at: value})));
        assert_eq!(found.first(), Some(&format!("{code} {at}")));
    }
}

#[test]
fn a_rule_does_not_apply_to_a_field_that_is_absent() {
    let table = json!([
        [{"/config/maxRounds": GONE}, ""],
        [{"/config/effectiveMaxRounds": GONE}, ""],
        [{"/config/verificationMode": GONE}, ""],
        [{"/config": {"adversarial": false, "verificationMode": "lightweight"}, "/findings/2/rounds": []}, ""],
    ]);
    check_table(&foreign(), table, listed);
}

#[test]
fn counter_evidence_stands_until_its_voter_votes_again() {
    let later = |verdict: &str| {
        let votes = json!({"second-worker": {"verdict": verdict, "explanation": "Later."}});
        let edits = json!({
            "/findings/2/rounds/-": {"round": 2, "votes": votes},
            "/findings/2/classification": "full-consensus",
            "/finalClassificationCounts": GONE,
        });
        listed(&edited(&foreign(), &edits))
    };
    assert_eq!(later("agree"), "");
    assert_eq!(
        later("verification-error"),
        "invalid-state /findings/2/classification"
    );
}
