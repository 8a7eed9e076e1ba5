//! The strict reader and the two writers.

use okstra_core::json;
use serde_json::{Value, json};

/// A refusal as `code line pointer`.
fn refusal(bytes: &[u8]) -> String {
    let error = json::parse(bytes).unwrap_err();
    assert!(!error.hint.is_empty());
    let place = format!("{} {}", error.line.unwrap_or(0), error.pointer);
    format!("{} {}", error.code, place.trim())
}

#[test]
fn a_byte_order_mark_names_the_encoding() {
    let text = "\u{feff}{\"환불\": \"🙂\"}\r\n\r\n";
    let utf16 = |unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
    let utf32 = |unit: fn(u32) -> [u8; 4]| text.chars().map(u32::from).flat_map(unit).collect();
    let files: [Vec<u8>; 5] = [
        text.into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        utf32(u32::to_le_bytes),
        utf32(u32::to_be_bytes),
    ];
    for file in files {
        assert_eq!(json::parse(&file), Ok(json!({"환불": "🙂"})));
    }
}

#[test]
fn a_refusal_has_its_cause_and_place() {
    let cases: [(&[u8], &str); 16] = [
        (b"", "empty 1"),
        (b"\xEF\xBB\xBF \r\n", "empty 1"),
        (b"{\"a\": [1,\n 2", "cut-off 2 /a/1"),
        (b"{\"a\": \"b", "cut-off 1 /a"),
        (
            b"{\"a/~\": [{}, {\"b\": 1,\n\"\\u0062\": 2}]}",
            "duplicate-key 2 /a~1~0/1/b",
        ),
        (b"{\"a\\\"]\": {\"b\": NaN}}", "invalid-json 1 /a\"]/b"),
        (b"{}\n{}", "invalid-json 2"),
        (b"[\"\\ud800\"]", "invalid-json 1 /0"),
        (b"[1e999]", "invalid-json 1 /0"),
        (
            b"[1, \"2\", 3.5, 1e30, 18446744073709551616]",
            "integer-too-large 1 /4",
        ),
        (b"[-9223372036854775809]", "integer-too-large 1 /0"),
        (b"[\n\"\xC8\xAF\xBA\xD2\"]", "invalid-encoding 2"),
        (b"[\0]\0", "invalid-encoding 1"),
        (b"\0[\0]", "invalid-encoding 1"),
        (b"\xFF\xFE[\0\n\0]", "invalid-encoding 2"),
        (b"\xFF\xFE\0\xD8]\0", "invalid-encoding 1"),
    ];
    for (bytes, expected) in cases {
        assert_eq!(refusal(bytes), expected, "{}", bytes.escape_ascii());
    }
}

#[test]
fn a_duplicate_is_found_in_a_large_object() {
    let keys: String = (0..40).map(|key| format!("\"k{key}\": 0, ")).collect();
    assert_eq!(
        refusal(format!("{{{keys}\"k7\": 0}}").as_bytes()),
        "duplicate-key 1 /k7"
    );
}

#[test]
fn the_limits_are_exact() {
    let nested = |levels: usize| "[".repeat(levels) + &"]".repeat(levels);
    assert!(json::parse(nested(100).as_bytes()).is_ok());
    for levels in [101, 100_000] {
        assert_eq!(
            json::parse(nested(levels).as_bytes()).unwrap_err().code,
            "too-deep"
        );
    }
    assert_eq!(refusal(&vec![0; json::MAX_BYTES + 1]), "too-large 0");
    assert_eq!(refusal(&vec![0; json::MAX_BYTES]), "invalid-encoding 1");
}

#[test]
fn numbers_are_read_and_written_as_python_does() {
    let text = "[-0,-0.0,0.00001,-0.000012,1e-7,1e-10,0.0001,1e15,1e16,18446744073709551615]";
    let written =
        "[0,-0.0,1e-05,-1.2e-05,1e-07,1e-10,0.0001,1000000000000000.0,1e+16,18446744073709551615]";
    assert_eq!(
        json::canonical(&json::parse(text.as_bytes()).unwrap()),
        written.as_bytes()
    );
}

#[test]
fn canonical_keys_sort_by_code_point_and_only_controls_are_escaped() {
    let value = json!({"🙂": {"b": [], "a": {}}, "\u{ffff}": "\u{7f}\n\u{1}\"/"});
    let written = "{\"\u{ffff}\":\"\u{7f}\\n\\u0001\\\"/\",\"🙂\":{\"a\":{},\"b\":[]}}";
    assert_eq!(json::canonical(&value), written.as_bytes());
}

#[test]
fn an_escape_is_found_at_every_place_of_a_string() {
    for length in 1..50 {
        for place in 0..length {
            let text = Value::from("x".repeat(place) + "\\" + &"x".repeat(length - place - 1));
            assert_eq!(json::canonical(&text), text.to_string().as_bytes());
        }
    }
}

#[test]
fn the_indented_layout_is_pythons() {
    let value = json!({"b": [1e-5, {}, [[]]], "a": null});
    let written =
        "{\n  \"b\": [\n    1e-05,\n    {},\n    [\n      []\n    ]\n  ],\n  \"a\": null\n}\n";
    assert_eq!(json::pretty(&value), written.as_bytes());
    assert_eq!(json::to_bytes(&value).unwrap(), written.as_bytes());
}

#[test]
fn indentation_is_given_up_before_the_size_limit_is_passed() {
    let mut deep = json!(vec![0; 1_400_000]);
    for _ in 0..99 {
        deep = Value::Array(vec![deep]);
    }
    assert_eq!(json::to_bytes(&deep).unwrap(), json::canonical(&deep));
}
