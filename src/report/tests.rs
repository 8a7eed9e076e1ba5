//! The markers, on a schema with shapes that the shipped one may lack.

use serde_json::{Value, json};

use super::Contract;

fn contract() -> Contract {
    Contract::new(json!({
        "properties": {
            "header": {"properties": {"taskType": {"enum": ["plan", "audit"]}}},
            "gate": {"x-task-type": "audit", "type": "string"},
            "stage": {"x-owner": "writer", "$ref": "#/$defs/Stage"},
        },
        "$defs": {"Stage": {"type": "object", "properties": {
            "days": {"type": "integer"},
            "share": {"type": ["number", "null"]},
            "risky": {"type": "boolean"},
            "owners": {"type": "object", "additionalProperties": {"type": "string", "x-prose": true}},
            "auditor": {"type": "string", "x-task-type": "audit"},
            "next": {"$ref": "#/$defs/Stage"},
        }}},
    }))
}

fn stage(body: &str) -> crate::Result<Value> {
    let text = format!("# OKSTRA Report Narrative\n- **Stage**\n{body}");
    Ok(contract().parse_narrative(&text, "plan")?["stage"].take())
}

#[test]
fn values_take_the_schemas_types() {
    let body = "  - **Days**\n    > 3\n  - **Share**\n    > 0.5\n  - **Risky**\n    > True\n";
    assert_eq!(
        stage(body),
        Ok(json!({"days": 3, "share": 0.5, "risky": true}))
    );
    for wrong in ["    > 2.5", "    > three", "    > 1e999", ""] {
        let error = stage(&format!("  - **Days**\n{wrong}")).unwrap_err();
        assert_eq!(
            (error.code, &*error.pointer),
            ("narrative-value", "/stage/days")
        );
    }
}

#[test]
fn a_free_key_stays_as_written_and_is_escaped_in_its_pointer() {
    let stage = stage("  - **Owners**\n    - **src/a b**\n      > Ours").unwrap();
    let record = json!({"stage": stage});
    let texts = contract().translatable(&record).unwrap();
    assert_eq!(
        Vec::from_iter(texts),
        [("/stage/owners/src~1a b".to_owned(), "Ours")]
    );
}

#[test]
fn a_recursive_schema_does_not_allow_endless_nesting() {
    let nested = |levels| -> String {
        (1..levels)
            .map(|level| "  ".repeat(level) + "- **Next**\n")
            .collect()
    };
    let deepest = json!({"stage": stage(&nested(99)).unwrap()});
    assert!(crate::json::parse(&crate::json::pretty(&deepest)).is_ok());
    assert_eq!(stage(&nested(100)).unwrap_err().code, "too-deep");
}

#[test]
fn a_field_of_another_task_type_is_refused() {
    assert_eq!(stage("  - **Auditor**").unwrap_err().code, "unknown-field");
    let facts = json!({"header": {"taskType": "plan"}, "gate": "open"});
    let error = contract().assemble(facts, json!({}), None).unwrap_err();
    assert_eq!((error.code, &*error.pointer), ("foreign-field", "/gate"));
}
