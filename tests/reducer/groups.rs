//! What a groups document may hold.

use okstra_core::convergence::State;
use serde_json::{Value, json};

use crate::support::*;

fn refused(groups: &Value) -> String {
    refusal(State::seed(&bytes(groups)))
}

fn seeded(edits: Value) -> Value {
    working(&seed(&edited(&stored("groups"), &edits)))
}

#[test]
fn a_wrong_shape_is_refused_at_its_place() {
    let table = json!([
        [{"/queue": []}, "invalid-groups /queue"],
        [{"/groups/1/classification": "contested"}, "invalid-groups /groups/1/classification"],
        [{"/groups/2/summary": GONE}, "invalid-groups /groups/2"],
        [{"/groups/0": []}, "invalid-groups /groups/0"],
        [{"/groups/1/ticketIds": ["A-1", " \t"]}, "invalid-groups /groups/1/ticketIds/1"],
        [{"/groups/1/ticketIds": [7]}, "invalid-groups /groups/1/ticketIds/0"],
        [{"/taskKey": ""}, "invalid-groups /taskKey"],
        [{"/workers/1/audience": "lead"}, "invalid-groups /workers/1/audience"],
        [{"/config/adversarial": "yes"}, "invalid-groups /config/adversarial"],
        [{"/schemaVersion": 1.0}, "invalid-groups /schemaVersion"],
        [{"/schemaVersion": "1.1"}, "unsupported-version /schemaVersion"],
        [{"/schemaVersion": "2.0", "/groups": GONE}, "unsupported-version /schemaVersion"],
    ]);
    check_table(&stored("groups"), table, refused);
}

#[test]
fn a_refusal_says_what_was_expected_and_on_which_line() {
    for (pointer, message) in [
        ("/taskKey", "a string"),
        ("/workers", "an array"),
        ("/config", "an object"),
        ("/workers/0/audience", "one of analysis, report-writer"),
        (
            "/groups/0/evidenceArtifacts/0/environment",
            "a string or an object of strings",
        ),
    ] {
        let groups = bytes(&edited(&stored("groups"), &json!({pointer: 777})));
        let error = State::seed(&groups).unwrap_err();
        assert_eq!(
            error.message,
            format!("invalid type: integer `777`, expected {message}")
        );
        let line = str::from_utf8(&groups)
            .unwrap()
            .lines()
            .position(|line| line.contains("777"));
        assert_eq!(error.line, line.map(|index| index + 1));
    }
}

#[test]
fn ids_are_well_formed_and_unique() {
    let table = json!([
        [{"/groups/1/findingId": "F-01"}, "invalid-id /groups/1/findingId"],
        [{"/groups/1/findingId": "G-001"}, "invalid-id /groups/1/findingId"],
        [{"/groups/1/findingId": "F-00a"}, "invalid-id /groups/1/findingId"],
        [{"/groups/2/findingId": "F-001"}, "duplicate-id /groups/2/findingId"],
        [{"/workers/2/workerId": "a b"}, "invalid-id /workers/2/workerId"],
        [{"/workers/2/workerId": "작업자"}, "invalid-id /workers/2/workerId"],
        [{"/workers/2/workerId": "first-worker"}, "duplicate-id /workers/2/workerId"],
        [{"/groups/2/sourceItems/0": "first-worker"}, "invalid-id /groups/2/sourceItems/0"],
        [{"/groups/2/sourceItems/0": "first-worker: "}, "invalid-id /groups/2/sourceItems/0"],
        [{"/groups/2/sourceItems/0": ":3"}, "invalid-id /groups/2/sourceItems/0"],
        [{"/groups/2/sourceItems/0": "first-worker:1"}, "duplicate-id /groups/2/sourceItems/0"],
    ]);
    check_table(&stored("groups"), table, refused);
    let error = State::seed(&bytes(&edited(
        &stored("groups"),
        &json!({"/groups/2/findingId": "F-001"}),
    )));
    assert_eq!(error.unwrap_err().message, "finding id F-001 is used twice");
}

#[test]
fn discoverers_are_the_analysers_of_the_source_items() {
    let table = json!([
        [{"/groups/2/discoveredBy/-": "report-writer"}, "not-an-analyser /groups/2/discoveredBy/1"],
        [{"/groups/2/discoveredBy/-": "stranger"}, "not-an-analyser /groups/2/discoveredBy/1"],
        [{"/groups/2/discoveredBy/-": "first-worker"}, "duplicate-id /groups/2/discoveredBy/1"],
        [{"/groups/2/discoveredBy/-": "third-worker"}, "discoverers-mismatch /groups/2/discoveredBy/1"],
        [{"/groups/2/sourceItems/-": "third-worker:9"}, "discoverers-mismatch /groups/2/sourceItems/1"],
        [{"/groups/2/originWorker": "third-worker"}, "discoverers-mismatch /groups/2/originWorker"],
        [{"/groups/2/discoveredBy": []}, "discoverers-mismatch /groups/2/originWorker"],
    ]);
    check_table(&stored("groups"), table, refused);
}

#[test]
fn two_items_of_one_worker_are_no_consensus() {
    let state = seeded(json!({"/groups/2/sourceItems/-": "first-worker:a:b c"}));
    assert_eq!(state["queue"], json!(["F-002", "F-003"]));
}

#[test]
fn an_artifact_lies_under_okstra_and_has_a_digest() {
    let at = "/groups/0/evidenceArtifacts/0";
    let outside = [
        "/etc/passwd",
        ".okstra/",
        ".okstra/../x",
        ".okstra/a\\..\\..\\x",
        ".okstrax/a",
    ];
    let paths = outside.map(|path| ("path", path.to_owned()));
    let digests = ["ab".repeat(31), "zz".repeat(32)].map(|digest| ("sha256", digest));
    for (key, value) in paths.into_iter().chain(digests) {
        let groups = edited(&stored("groups"), &json!({format!("{at}/{key}"): value}));
        assert_eq!(refused(&groups), format!("invalid-artifact {at}/{key}"));
    }
    let state = seeded(json!({
        format!("{at}/sha256"): format!("sha256:{}", "0".repeat(64)),
        format!("{at}/environment"): {"os": "linux", "db": ""},
    }));
    let environment = &state["findings"][0]["evidenceArtifacts"][0]["environment"];
    assert_eq!(environment.to_string(), r#"{"db":"","os":"linux"}"#);
}

#[test]
fn the_task_type_gives_the_defaults() {
    for (task_type, adversarial, rounds) in [
        ("requirements-discovery", true, 1),
        ("error-analysis", true, 2),
        ("implementation-planning", true, 2),
        ("project-analysis", true, 2),
        ("feature-analysis", true, 2),
        ("change-impact-analysis", true, 2),
        ("implementation", false, 2),
    ] {
        let mode = if adversarial {
            "full-reanalysis"
        } else {
            "lightweight"
        };
        let config = json!({
            "adversarial": adversarial, "effectiveMaxRounds": rounds,
            "verificationMode": mode, "engine": "okstra-core/1",
        });
        assert_eq!(
            seeded(json!({"/taskType": task_type, "/config": GONE}))["config"],
            config
        );
    }
}

#[test]
fn settings_override_the_defaults_but_must_agree_with_each_other() {
    let mut config = json!({
        "adversarial": false, "maxRounds": 10, "effectiveMaxRounds": 10, "verificationMode": "lightweight",
    });
    let state = seeded(json!({"/config": config}));
    config["engine"] = "okstra-core/1".into();
    assert_eq!(state["config"], config);
    let table = json!([
        [{"/config/maxRounds": 0}, "invalid-config /config/maxRounds"],
        [{"/config/maxRounds": 11}, "limit-exceeded /config/maxRounds"],
        [{"/config/effectiveMaxRounds": 3}, "invalid-config /config/effectiveMaxRounds"],
        [{"/config/verificationMode": "lightweight"}, "invalid-config /config/verificationMode"],
    ]);
    check_table(&stored("groups"), table, refused);
}

#[test]
fn a_roster_holds_64_workers() {
    let roster = |size: usize| {
        let worker = |number| json!({"workerId": format!("w_{number}.x"), "audience": "analysis"});
        json!({"/workers": (0..size).map(worker).collect::<Value>(), "/groups": []})
    };
    assert_eq!(seeded(roster(64))["workers"].as_array().unwrap().len(), 64);
    assert_eq!(
        refused(&edited(&stored("groups"), &roster(65))),
        "limit-exceeded /workers"
    );
}

#[test]
fn no_groups_at_all_is_valid() {
    let done = closed(&seed(&edited(
        &stored("groups"),
        &json!({"/groups": [], "/workers": []}),
    )));
    assert_eq!(done["round2SkippedReason"], "queue-empty");
    assert_eq!(problems(&done), [""; 0]);
}
