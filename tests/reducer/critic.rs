//! The critic's batch.

use serde_json::{Value, json};

use crate::support::*;

fn judged(scenario: &Value) -> Value {
    let mut state = seed(&scenario["groups"]);
    state
        .apply_critic_gaps(&bytes(&scenario["critic"]))
        .unwrap();
    let done = closed(&state);
    assert_eq!(problems(&done), [""; 0]);
    done
}

#[test]
fn the_ledger_keeps_every_gap_and_a_merged_one_is_the_critics_finding() {
    let done = judged(&scenario("critic"));
    let gaps = done["criticVerification"]["gaps"].as_array().unwrap();
    let statuses = gaps.iter().map(|gap| gap["status"].as_str().unwrap());
    assert!(statuses.eq([
        "duplicate",
        "merged",
        "rejected",
        "unverified",
        "merged",
        "rejected"
    ]));
    assert_eq!(gaps[2]["votes"]["w3"]["disagreeBasis"], "counter-evidence");
    assert_eq!(gaps[4]["findingId"], "F-003");
    let merged = &done["findings"][2];
    assert_eq!(merged["source"], "critic");
    assert_eq!(merged["originWorker"], "w2");
    assert_eq!(merged["discoveredBy"], json!(["w2"]));
    assert_eq!(merged["sourceItems"], json!(["w2:G-5"]));
}

#[test]
fn a_merged_gap_takes_the_id_after_the_highest() {
    let (nines, rolled) = (
        format!("F-{}", "9".repeat(30)),
        format!("F-1{}", "0".repeat(30)),
    );
    for (ids, next) in [
        (["F-001", "F-009", "F-004"], "F-010"),
        (["F-1299", "F-999", "F-00002"], "F-1300"),
        (["F-000", "F-999", "F-002"], "F-1000"),
        (["F-000", &nines, "F-002"], &rolled),
    ] {
        let mut scenario = scenario("critic");
        let groups = ids.map(|id| {
            let edits =
                json!({"/findingId": id, "/sourceItems": [format!("w1:{id}"), format!("w2:{id}")]});
            edited(&scenario["groups"]["groups"][0], &edits)
        });
        scenario = edited(
            &scenario,
            &json!({"/groups/groups": groups, "/critic/gaps/0": GONE}),
        );
        assert_eq!(judged(&scenario)["findings"][3]["findingId"], next);
    }
    let no_groups = json!({"/groups/groups": [], "/critic/gaps/0": GONE});
    assert_eq!(
        judged(&edited(&scenario("critic"), &no_groups))["findings"][0]["findingId"],
        "F-001"
    );
}

#[test]
fn a_bad_batch_is_refused_whole() {
    let scenario = scenario("critic");
    let mut state = seed(&scenario["groups"]);
    let before = working(&state);
    let vote = json!({"verdict": "agree", "explanation": "Yes."});
    let table = json!([
        [{"/critic": "a critic"}, "invalid-id /critic"],
        [{"/critic": "writer"}, "not-an-analyser /critic"],
        [{"/gaps/5/gapId": "G-2"}, "duplicate-id /gaps/5/gapId"],
        [{"/gaps/4/gapId": "1"}, "duplicate-id /gaps/4/gapId"],
        [{"/gaps/5/duplicateOf": "F-002"}, "unknown-finding /gaps/5/duplicateOf"],
        [{"/gaps/5/votes/w2": vote}, "unexpected-vote /gaps/5/votes/w2"],
        [{"/gaps/5/votes/writer": vote}, "unexpected-vote /gaps/5/votes/writer"],
        [{"/gaps/5/votes/w1/disagreeBasis": null}, "invalid-basis /gaps/5/votes/w1/disagreeBasis"],
        [{"/gaps/5/status": "merged"}, "invalid-critic-results /gaps/5/status"],
        [{"/schemaVersion": "1.1"}, "unsupported-version /schemaVersion"],
    ]);
    check_table(&scenario["critic"], table, |gaps| {
        refusal(state.apply_critic_gaps(&bytes(gaps)))
    });
    assert_eq!(working(&state), before);
}

#[test]
fn there_is_one_batch_and_it_follows_the_rounds() {
    let gaps = example("critic-results");
    let early = seed(&stored("groups")).apply_critic_gaps(&bytes(&gaps));
    assert_eq!(refusal(early), "round-pending");
    let mut state = after_rounds();
    assert!(!state.repeats_critic_gaps(&bytes(&gaps)));
    state.apply_critic_gaps(&bytes(&gaps)).unwrap();
    assert_eq!(
        refusal(state.apply_critic_gaps(&bytes(&gaps))),
        "critic-repeated"
    );
    assert!(state.repeats_critic_gaps(&bytes(&gaps)));
    for other in [json!({"/critic": "another"}), json!({"/gaps/1": GONE})] {
        assert!(!state.repeats_critic_gaps(&bytes(&edited(&gaps, &other))));
    }
}

#[test]
fn the_limit_is_on_the_sum_of_findings_and_merged_gaps() {
    let scenario = scenario("critic");
    let numbers = || (1..=1001).map(|n| format!("{n:04}"));
    let groups = numbers().map(|n| {
        let items = [format!("w1:{n}"), format!("w2:{n}")];
        let edits = json!({"/findingId": format!("F-{n}"), "/sourceItems": items});
        edited(&scenario["groups"]["groups"][0], &edits)
    });
    let merged = &scenario["critic"]["gaps"][1];
    let gaps = numbers().map(|n| edited(merged, &json!({"/gapId": format!("G-{n}")})));
    let (groups, gaps): (Vec<_>, Vec<_>) = (groups.collect(), gaps.collect());
    let many = json!({"/groups/groups": groups, "/critic/gaps": gaps});
    let done = judged(&edited(&scenario, &many));
    assert_eq!(done["findings"].as_array().unwrap().len(), 2002);
}
