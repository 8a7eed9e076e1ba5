//! An edited state of ours does not replay.

use okstra_core::convergence::{State, same_groups, validate};
use serde_json::{Value, json};

use crate::support::*;

fn listed(state: &Value) -> String {
    problems(state).join("; ")
}

#[test]
fn each_edited_outcome_is_found_at_its_place() {
    let edits = json!({
        "/config/effectiveMaxRounds": 3,
        "/config/verificationMode": "lightweight",
        "/totalRounds": 2,
        "/round2SkippedReason": "not-skipped",
        "/finalClassificationCounts/contested": 0,
        "/findings/2/classification": "full-consensus",
        "/findings/2/resolution": "split",
        "/findings/2/dissentingWorkers/0": GONE,
        "/findings/2/consensusWorkers": GONE,
        "/findings/1/rounds/0/votes/third-worker/verdict": "agree",
        "/findings/1/rounds/0/votes/third-worker": GONE,
        "/findings/3/summary": "Something else",
        "/findings/3": GONE,
        "/roundHistory/0/resolvedCount": 1,
        "/criticVerification/gaps/1/status": "merged",
        "/queue": [],
    });
    for (at, value) in edits.as_object().unwrap() {
        let state = edited(&stored("final"), &json!({at: value}));
        assert_eq!(listed(&state), format!("state-mismatch {at}"));
        assert!(validate(&bytes(&state)).replayed);
    }
}

#[test]
fn a_mismatch_names_both_values() {
    let gap = &stored("final")["findings"][3];
    for (edits, stored_value, due) in [
        (json!({"/totalRounds": 5}), "5", "1"),
        (json!({"/queue": []}), "a list", "nothing"),
        (json!({"/findings/-": gap}), "an object", "nothing"),
    ] {
        let problems = validate(&bytes(&edited(&stored("final"), &edits))).problems;
        let message = format!("the state has {stored_value} where its groups and votes give {due}");
        assert_eq!(problems[0].message, message);
    }
}

#[test]
fn an_edited_vote_no_longer_gives_the_stored_class() {
    let vote = json!({"/findings/2/rounds/0/votes/second-worker/disagreeBasis": "burden-not-met"});
    let found = problems(&edited(&stored("work"), &vote));
    assert_eq!(
        found,
        [
            "state-mismatch /findings/2/classification",
            "state-mismatch /findings/2/resolution"
        ]
    );
}

#[test]
fn steps_that_could_not_have_happened_are_refused() {
    let work = stored("work");
    let table = json!([
        [{"/queue/-": "F-002"}, "state-mismatch /queue/0"],
        [{"/queue": GONE}, "state-mismatch /queue"],
        [{"/findings/2/rounds": []}, "missing-vote /findings/2/rounds"],
        [{"/findings/0/rounds": work["findings"][1]["rounds"]}, "unexpected-vote /findings/0/rounds"],
        [{"/roundHistory/0/dispatches/2": GONE}, "dispatch-mismatch /roundHistory/0/dispatches"],
        [{"/roundHistory/-": work["roundHistory"][0]}, "no-round-due /roundHistory/1"],
        [{"/roundHistory": []}, "round-pending /criticVerification"],
        [{"/criticVerification/critic": "report-writer"}, "not-an-analyser /criticVerification/critic"],
        [{"/criticVerification": GONE}, "state-mismatch /findings/3"],
        [{"/findings/1/findingId": "F-001"}, "duplicate-id /findings/1/findingId"],
        [
            {"/findings/1/rounds/0/votes/first-worker/verdict": "Agree"},
            "invalid-state /findings/1/rounds/0/votes/first-worker/verdict"
        ],
        [{"/findings/1/note": "x"}, "invalid-state /findings/1/note"],
        [{"/schemaVersion": "1.5"}, "unsupported-version /schemaVersion"],
        [{"/config/engine": "okstra-core/2"}, "unsupported-version /config/engine"],
        [{"/config/engine": "okstra-core/2", "/weights": 1}, "unsupported-version /config/engine"],
    ]);
    check_table(&work, table.clone(), listed);
    check_table(&work, table, |state| refusal(State::load(&bytes(state))));
}

#[test]
fn only_a_working_state_of_this_engine_loads() {
    assert_eq!(
        refusal(State::load(&stored_bytes("final"))),
        "already-final /schemaVersion"
    );
    let other = edited(&stored("work"), &json!({"/config/engine": "other/1"}));
    assert_eq!(
        refusal(State::load(&bytes(&other))),
        "invalid-state /config/engine"
    );
    assert_eq!(refusal(State::load(b" ")), "empty");
}

#[test]
fn bad_json_is_a_problem_and_not_a_replay() {
    let validation = validate(&stored_bytes("final")[..500]);
    assert!(!validation.replayed);
    assert_eq!(validation.problems[0].code, "cut-off");
}

#[test]
fn the_order_of_keys_does_not_matter() {
    let mut scenario = scenario("critic");
    scenario["groups"]["workers"]
        .as_array_mut()
        .unwrap()
        .reverse();
    let mut state = seed(&scenario["groups"]);
    state
        .apply_critic_gaps(&bytes(&scenario["critic"]))
        .unwrap();
    assert!(state.repeats_critic_gaps(&bytes(&scenario["critic"])));
    let sorted = okstra_core::json::canonical(&working(&state));
    assert_eq!(
        bytes(&working(&State::load(&sorted).unwrap())),
        bytes(&working(&state))
    );
}

#[test]
fn at_most_100_problems_are_listed() {
    let mut state = stored("final");
    let extra = vec![state["findings"][3].clone(); 150];
    state["findings"].as_array_mut().unwrap().extend(extra);
    assert_eq!(problems(&state).len(), 100);
}

#[test]
fn states_are_told_apart_by_their_groups() {
    let seeded = |edits: Value| bytes(&working(&seed(&edited(&stored("groups"), &edits))));
    assert!(same_groups(&seeded(json!({})), &stored_bytes("final")));
    assert!(!same_groups(b"{}", b"{}"));
    for edits in [
        json!({"/taskKey": "shop:billing:other"}),
        json!({"/config/maxRounds": 3}),
        json!({"/groups/2/summary": "Other"}),
        json!({"/groups/1/ticketIds": []}),
        json!({"/groups/0/evidenceArtifacts/0/command": "true"}),
    ] {
        assert!(!same_groups(&seeded(edits), &stored_bytes("work")));
    }
}

#[test]
fn a_mode_that_is_not_the_task_types_default_replays() {
    let mut groups = example("groups");
    groups["taskType"] = json!("error-analysis");
    groups["config"] = json!({"adversarial": false});
    assert_eq!(listed(&working(&seed(&groups))), "");
}

#[test]
fn a_duplicate_key_is_refused_before_any_version_is_believed() {
    let later_format = br#"{"schemaVersion": "9.0", "a": 1, "a": 2}"#;
    assert_eq!(State::seed(later_format).unwrap_err().code, "duplicate-key");
    let later_engine = br#"{"config": {"engine": "okstra-core/9"}, "a": 1, "a": 2}"#;
    assert_eq!(State::load(later_engine).unwrap_err().code, "duplicate-key");
}
