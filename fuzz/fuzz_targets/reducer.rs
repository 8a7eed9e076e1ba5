//! Whatever the reducer accepts replays, and a refused step changes nothing.
//!
//! An input is tried as a stored state, and as a scenario: `groups`, `rounds` and `critic`.
#![no_main]

use okstra_core::convergence::{State, validate};
use okstra_core::json;

fn written(state: &State) -> Vec<u8> {
    json::to_bytes(state).unwrap()
}

fn assert_replays(state: &State) {
    let closed = state
        .clone()
        .finalize()
        .and_then(|closed| json::to_bytes(&closed));
    for document in closed.into_iter().chain([written(state)]) {
        let validation = validate(&document);
        assert!(
            validation.replayed && validation.problems.is_empty(),
            "{validation:?}"
        );
    }
}

fn attempt(state: &mut State, step: impl FnOnce(&mut State) -> okstra_core::Result<()>) -> bool {
    let before = written(state);
    let applied = step(state).is_ok();
    assert_eq!(applied, written(state) != before);
    applied
}

fn play(bytes: &[u8]) -> Option<()> {
    let scenario = json::parse(bytes).ok()?;
    let mut state = State::seed(&json::pretty(&scenario["groups"])).ok()?;
    for results in scenario["rounds"].as_array()?.iter().map(json::pretty) {
        let plan = json::to_bytes(&state.plan_round()).unwrap();
        if attempt(&mut state, |state| state.apply_round(&plan, &results)) {
            assert!(state.repeats_round(&results));
        }
    }
    let gaps = json::pretty(&scenario["critic"]);
    if attempt(&mut state, |state| state.apply_critic_gaps(&gaps)) {
        assert!(state.repeats_critic_gaps(&gaps));
    }
    assert_replays(&state);
    Some(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let validation = validate(bytes);
    if let Ok(state) = State::load(bytes) {
        assert!(validation.problems.is_empty());
        assert_replays(&state);
    }
    play(bytes);
});
