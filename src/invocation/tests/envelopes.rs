use super::*;

const RESULT: &str = ".okstra/agent-invocations/review/call-1.result.json";
const MARKER: &str = ".okstra/agent-invocations/review/call-1.prompt.md.completion.json";

fn answer(project: &Fixture, metadata: &str, text: &str) -> crate::Result<Sealed> {
    materialize_result(
        &project.root,
        Path::new(metadata),
        &Text::Inline(text.into()),
    )
}

fn completed() -> Fixture {
    let project = Fixture::published();
    answer(&project, ALONE, "No faults.").unwrap();
    complete(&project.root, Path::new(ALONE)).unwrap();
    project
}

fn problems(project: &Fixture, path: &str) -> Vec<Problem> {
    verify_completion(&project.root, Path::new(path))
        .unwrap()
        .unwrap_err()
}

#[test]
fn an_answer_counts_only_once_completed() {
    let project = Fixture::published();
    let finish = || complete(&project.root, Path::new(ALONE));
    project.assert_problems(
        &problems(&project, ALONE),
        &[("missing-file", RESULT), ("missing-file", MARKER)],
    );
    assert!(finish().unwrap_err().hint.contains("materialize-result"));
    let result = answer(&project, ALONE, "No faults.").unwrap();
    assert_eq!(
        result.result_digest,
        Digest::of_bytes(&project.read(RESULT))
    );
    assert_eq!(
        project.read(RESULT),
        crate::json::canonical(&project.json(RESULT))
    );
    project.assert_problems(&problems(&project, ALONE), &[("missing-file", MARKER)]);
    assert_eq!(
        finish().unwrap(),
        Sealed {
            path: project.root.join(MARKER),
            ..result
        }
    );
    for path in [ALONE, MARKER] {
        let found = verify_completion(&project.root, Path::new(path)).unwrap();
        assert_eq!(found.unwrap(), "No faults.");
    }
}

#[test]
fn an_answer_is_published_once_and_only_to_a_sound_standalone_prompt() {
    let project = completed();
    answer(&project, ALONE, "No faults.").unwrap();
    let code = |metadata, text: &str| answer(&project, metadata, text).unwrap_err().code;
    assert_eq!(code(ALONE, "A fault."), "conflict");
    assert_eq!(code(ALONE, "\n"), "empty-text");
    assert_eq!(code(ALONE, &"x".repeat((64 << 20) + 1)), "too-large");
    assert_eq!(code(METADATA, "x"), "not-standalone");
    project.write(&beside(".prompt.md"), "x");
    assert_eq!(code(ALONE, "No faults."), "digest-drift");
    project.assert_problems(
        &problems(&project, ALONE),
        &[("digest-drift", &beside(".prompt.md"))],
    );
}

#[test]
fn any_changed_byte_withholds_the_answer() {
    let project = completed();
    for path in [RESULT, MARKER] {
        project.flip_each_byte(path, |at| {
            assert_ne!(problems(&project, ALONE), [], "byte {at}")
        });
    }
    project.write(
        RESULT,
        String::from_utf8(project.read(RESULT))
            .unwrap()
            .replace("No f", "Ten f"),
    );
    project.assert_problems(&problems(&project, ALONE), &[("digest-drift", RESULT)]);
}

#[test]
fn envelopes_cannot_be_lent_to_another_invocation() {
    let project = completed();
    materialize(
        &project.root,
        &Request {
            invocation_id: "call-2".into(),
            ..alone()
        },
    )
    .unwrap();
    let [metadata, result, marker] =
        [ALONE, RESULT, MARKER].map(|path| path.replace("call-1", "call-2"));
    project.write(&result, project.read(RESULT));
    project.write(&marker, project.read(MARKER));
    project.assert_problems(
        &problems(&project, &metadata),
        &[("identity-drift", &result), ("identity-drift", &marker)],
    );
    assert_eq!(
        complete(&project.root, Path::new(&metadata))
            .unwrap_err()
            .code,
        "identity-drift"
    );
}

#[test]
fn an_answer_does_not_outlive_its_prompt() {
    let project = completed();
    for suffix in [".instructions.md", ".prompt.md", ".prompt.md.meta.json"] {
        project.remove(&beside(suffix));
    }
    materialize(
        &project.root,
        &Request {
            instructions: Text::Inline("Other.".into()),
            ..alone()
        },
    )
    .unwrap();
    project.assert_problems(
        &problems(&project, ALONE),
        &[("identity-drift", RESULT), ("identity-drift", MARKER)],
    );
}
