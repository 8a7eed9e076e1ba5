//! Plays each file of `tests/fixtures/convergence/scenarios`.

use okstra_core::convergence::{State, validate};
use okstra_core::json::to_bytes;
use serde_json::{Value, json};

use crate::support::*;

fn play(scenario: &Value) -> Value {
    let mut state = seed(&scenario["groups"]);
    for results in scenario["rounds"].as_array().unwrap() {
        assert_eq!(plan(&state)["action"], "dispatch");
        apply(&mut state, results).unwrap();
        state = State::load(&bytes(&working(&state))).unwrap();
    }
    assert_eq!(plan(&state)["action"], "finalize");
    if let Some(gaps) = scenario.get("critic") {
        state.apply_critic_gaps(&bytes(gaps)).unwrap();
    }
    closed(&state)
}

#[test]
fn every_scenario_ends_as_it_expects_and_replays() {
    let mut played = 0;
    for file in std::fs::read_dir(fixtures().join("scenarios")).unwrap() {
        let path = file.unwrap().path();
        let scenario = scenario(path.file_stem().unwrap().to_str().unwrap());
        let (done, expected) = (play(&scenario), &scenario["expected"]);
        assert_eq!(
            done["round2SkippedReason"], expected["round2SkippedReason"],
            "{path:?}"
        );
        assert_eq!(
            done["totalRounds"],
            scenario["rounds"].as_array().unwrap().len()
        );
        let findings = expected["findings"].as_array().unwrap();
        assert_eq!(done["findings"].as_array().unwrap().len(), findings.len());
        for (index, finding) in findings.iter().enumerate() {
            for (key, value) in finding.as_object().unwrap() {
                assert_eq!(done["findings"][index][key], *value, "{path:?}: {key}");
            }
        }
        let count = |class: &str| {
            findings
                .iter()
                .filter(|f| f["classification"] == class)
                .count()
        };
        let counts = json!({
            "fullConsensus": count("full-consensus"), "partialConsensus": count("partial-consensus"),
            "contested": count("contested"), "workerUnique": count("worker-unique"),
        });
        assert_eq!(done["finalClassificationCounts"], counts);
        let validation = validate(&bytes(&done));
        assert!(
            validation.replayed && validation.problems.is_empty(),
            "{validation:?}"
        );
        played += 1;
    }
    assert!(played >= 9, "each row of the table has a scenario");
}

#[test]
fn the_history_counts_what_each_round_resolved() {
    let history = &play(&scenario("tie-stays-queued"))["roundHistory"];
    let counts = |round: &Value| {
        [
            "round",
            "inputQueueSize",
            "resolvedCount",
            "carriedForwardCount",
        ]
        .map(|key| round[key].as_u64().unwrap())
    };
    assert_eq!(counts(&history[0]), [1, 1, 0, 1]);
    assert_eq!(counts(&history[1]), [2, 1, 1, 0]);
    assert_eq!(
        history[0]["skippedWorkers"],
        json!([{"worker": "w1", "reason": "no-items"}])
    );
}

/// Users keep these files, so neither their bytes nor the plans' digests may change.
#[test]
fn the_stored_formats_are_reproduced_byte_for_byte() {
    let first_plan = to_bytes(&seed(&stored("groups")).plan_round()).unwrap();
    assert_eq!(first_plan, stored_bytes("plan-1"));
    let mut state = after_rounds();
    let before_critic = plan(&state);
    state
        .apply_critic_gaps(&bytes(&example("critic-results")))
        .unwrap();
    assert_ne!(plan(&state), before_critic);
    assert_eq!(to_bytes(&state).unwrap(), stored_bytes("work"));
    assert_eq!(
        to_bytes(&state.plan_round()).unwrap(),
        stored_bytes("plan-2")
    );
    assert_eq!(
        to_bytes(&state.finalize().unwrap()).unwrap(),
        stored_bytes("final")
    );
}
