//! The narrative parser answers with an object that is valid JSON, or refuses with a hint.
#![no_main]

use okstra_core::{json, report};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match report::parse_narrative(bytes, "error-analysis") {
        Ok(narrative) => {
            assert!(narrative.is_object());
            assert_eq!(json::parse(&json::canonical(&narrative)), Ok(narrative));
        }
        Err(error) => assert!(!error.hint.is_empty()),
    }
});
