//! Plans, and the results that answer them.

use serde_json::{Value, json};

use crate::support::*;

/// The refusal of these results, which must leave the state as it was.
fn refused(results: &Value) -> String {
    let mut state = seed(&stored("groups"));
    let before = working(&state);
    let refused = refusal(apply(&mut state, results));
    assert_eq!(working(&state), before);
    refused
}

fn applied(edits: Value) -> Value {
    let mut state = seed(&stored("groups"));
    apply(&mut state, &edited(&example("round-results"), &edits)).unwrap();
    working(&state)
}

#[test]
fn the_dispatches_are_exactly_the_plans() {
    let table = json!([
        [{"/round": 2}, "wrong-round /round"],
        [{"/dispatches/2": GONE}, "dispatch-mismatch /dispatches"],
        [{"/dispatches/2/worker": "report-writer"}, "dispatch-mismatch /dispatches/2/worker"],
        [{"/dispatches/2/worker": "first-worker"}, "dispatch-mismatch /dispatches/2/worker"],
        [{"/dispatches/2/reason": GONE}, "missing-reason /dispatches/2/reason"],
        [{"/dispatches/2/status": "done"}, "invalid-results /dispatches/2/status"],
        [{"/dispatches/0/durationMs": -1}, "invalid-results /dispatches/0/durationMs"],
        [{"/schemaVersion": "1.1"}, "unsupported-version /schemaVersion"],
    ]);
    check_table(&example("round-results"), table, refused);
}

#[test]
fn each_completed_worker_votes_on_exactly_its_findings() {
    let vote = json!({"verdict": "agree", "explanation": "Yes."});
    for at in [
        "/votesByFinding/F-002/second-worker",
        "/votesByFinding/F-002/third-worker",
        "/votesByFinding/F-002/report-writer",
        "/votesByFinding/F-003/a-stranger",
    ] {
        let results = edited(&example("round-results"), &json!({at: vote}));
        assert_eq!(refused(&results), format!("unexpected-vote {at}"));
    }
    let table = json!([
        [{"/votesByFinding/F-003": GONE}, "missing-vote /votesByFinding/F-003"],
        [{"/votesByFinding/F-003": {}}, "missing-vote /votesByFinding/F-003"],
        [{"/votesByFinding/F-001": {"third-worker": vote}}, "unexpected-vote /votesByFinding/F-001"],
        [{"/votesByFinding/F-009": {}}, "unexpected-vote /votesByFinding/F-009"],
    ]);
    check_table(&example("round-results"), table, refused);
}

#[test]
fn a_vote_has_a_verdict_a_reason_and_a_fitting_basis() {
    let (agree, disagree) = (
        "/votesByFinding/F-002/first-worker",
        "/votesByFinding/F-003/second-worker",
    );
    for (vote, key, value, code) in [
        (agree, "verdict", "maybe", "invalid-results"),
        (agree, "explanation", "\n", "invalid-results"),
        (agree, "disagreeBasis", "burden-not-met", "invalid-basis"),
        (disagree, "disagreeBasis", GONE, "invalid-basis"),
        (disagree, "disagreeBasis", "hunch", "invalid-results"),
    ] {
        let results = edited(
            &example("round-results"),
            &json!({format!("{vote}/{key}"): value}),
        );
        assert_eq!(refused(&results), format!("{code} {vote}/{key}"));
    }
    let mut state = seed(&edited(
        &stored("groups"),
        &json!({"/config/adversarial": false}),
    ));
    let outcome = apply(&mut state, &example("round-results"));
    assert_eq!(
        refusal(outcome),
        format!("invalid-basis {disagree}/disagreeBasis")
    );
}

#[test]
fn votes_are_an_object_with_each_key_once() {
    let mut state = seed(&stored("groups"));
    let planned = bytes(&plan(&state));
    let twice = example("round-results")
        .to_string()
        .replace("F-003", "F-002");
    let outcome = state.apply_round(&planned, twice.as_bytes());
    assert_eq!(refusal(outcome), "duplicate-key /votesByFinding/F-002");
    let listed = edited(&example("round-results"), &json!({"/votesByFinding": []}));
    let error = apply(&mut state, &listed).unwrap_err();
    assert_eq!(error.message, "invalid type: array, expected an object");
}

#[test]
fn a_whole_number_may_have_a_point() {
    let pointed = json!({"/round": 1.0, "/dispatches/0/durationMs": 8200.0});
    assert_eq!(applied(pointed), applied(json!({})));
    let results = edited(&example("round-results"), &json!({"/round": 1.5}));
    let error = apply(&mut seed(&stored("groups")), &results).unwrap_err();
    assert!(error.message.ends_with("`1.5`, expected a whole number"));
    assert_eq!(error.pointer, "/round");
}

#[test]
fn only_this_states_own_plan_is_accepted() {
    let mut state = seed(&stored("groups"));
    let results = bytes(&example("round-results"));
    let table = json!([
        [{"/stateDigest": "sha256:0"}, "stale-plan /stateDigest"],
        [{"/dispatches/2/findingIds/0": GONE}, "invalid-plan"],
        [{"/round": 2}, "invalid-plan"],
        [{"/dispatches": GONE}, "invalid-plan"],
        [{"/schemaVersion": "9.0"}, "unsupported-version /schemaVersion"],
    ]);
    check_table(&stored("plan-1"), table, |plan| {
        refusal(state.apply_round(&bytes(plan), &results))
    });
    state
        .apply_round(&stored_bytes("plan-1"), &results)
        .unwrap();
    let again = state.apply_round(&stored_bytes("plan-1"), &results);
    assert_eq!(refusal(again), "stale-plan /stateDigest");
    assert_eq!(
        refusal(apply(&mut state, &example("round-results"))),
        "no-round-due"
    );
}

#[test]
fn finalize_is_refused_while_a_round_is_due() {
    assert_eq!(
        refusal(seed(&stored("groups")).finalize().map(drop)),
        "round-pending"
    );
}

#[test]
fn a_stop_has_the_first_reason_that_applies() {
    let reason = |name: &str, edits: Value| {
        let scenario = edited(&scenario(name), &edits);
        let mut state = seed(&scenario["groups"]);
        for results in scenario["rounds"].as_array().unwrap() {
            apply(&mut state, results).unwrap();
        }
        plan(&state)["reason"].clone()
    };
    assert_eq!(
        reason("single-analyser", json!({"/groups/groups": []})),
        "queue-empty"
    );
    let one_round = json!({"/groups/config": {"maxRounds": 1}});
    assert_eq!(reason("unverified", one_round), "all-reverify-non-result");
    assert_eq!(reason("split", json!({})), "max-rounds");
    assert_eq!(
        reason("split", json!({"/groups/config": {"maxRounds": 3}})),
        Value::Null
    );
}

#[test]
fn a_failed_worker_leaves_the_start_of_its_reason_on_each_finding() {
    let reason = "한".repeat(100);
    let state = applied(json!({"/dispatches/2/reason": reason}));
    let stand_in = json!({
        "verdict": "verification-error", "disagreeBasis": null,
        "explanation": format!("timeout: {}", "한".repeat(66)),
    });
    assert_eq!(
        state["findings"][1]["rounds"][0]["votes"]["third-worker"],
        stand_in
    );
    assert_eq!(state["roundHistory"][0]["dispatches"][2]["reason"], reason);
}

#[test]
fn votes_are_stored_in_roster_order_whatever_the_order_of_ids() {
    let mut groups = stored("groups");
    groups["workers"].as_array_mut().unwrap().reverse();
    groups["groups"].as_array_mut().unwrap().reverse();
    let mut state = seed(&groups);
    apply(&mut state, &example("round-results")).unwrap();
    let done = closed(&state);
    let voters = done["findings"][0]["rounds"][0]["votes"]
        .as_object()
        .unwrap()
        .keys();
    assert!(voters.eq(["third-worker", "second-worker"]));
    assert_eq!(done["findings"][0]["resolution"], "refuted");
    assert_eq!(done["findings"][1]["resolution"], "agreed");
    assert_eq!(
        done["roundHistory"][0]["dispatches"][0]["worker"],
        "third-worker"
    );
    assert_eq!(problems(&done), [""; 0]);
}

#[test]
fn only_the_last_results_count_as_a_repeat() {
    let mut results = example("round-results");
    assert!(!seed(&stored("groups")).repeats_round(&bytes(&results)));
    let state = after_rounds();
    results["dispatches"].as_array_mut().unwrap().reverse();
    assert!(state.repeats_round(&bytes(&results)));
    let other = json!({"/votesByFinding/F-002/first-worker/explanation": "Other."});
    assert!(!state.repeats_round(&bytes(&edited(&results, &other))));
    assert!(!state.repeats_round(b"{"));

    let failed = edited(
        &scenario("unverified"),
        &json!({"/rounds/0/votesByFinding/F-001": {}}),
    );
    let mut state = seed(&failed["groups"]);
    apply(&mut state, &failed["rounds"][0]).unwrap();
    assert!(state.repeats_round(&bytes(&failed["rounds"][0])));
}
