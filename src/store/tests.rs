use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use super::*;

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

fn rel(text: &str) -> RelPath {
    text.to_owned().try_into().unwrap()
}

#[test]
fn replace_makes_folders_and_keeps_the_mode() {
    let home = tempfile::tempdir().unwrap();
    let (path, ordinary) = (home.path().join("a/b/c"), home.path().join("ordinary"));
    fs::write(&ordinary, "").unwrap();
    replace(&path, b"one").unwrap();
    assert_eq!(mode(&path), mode(&ordinary));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o750)).unwrap();
    replace(&path, b"two").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"two");
    assert_eq!(mode(&path), 0o750);
    assert_eq!(fs::read_dir(home.path().join("a/b")).unwrap().count(), 1);
}

#[test]
fn create_adopts_equal_bytes_and_refuses_others() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("a/file");
    assert!(create(&path, b"one").unwrap());
    assert!(!create(&path, b"one").unwrap());
    for other in ["two", "on", "one more"] {
        assert_eq!(create(&path, other.as_bytes()).unwrap_err().code, EXISTS);
    }
    assert_eq!(fs::read(&path).unwrap(), b"one");
}

#[test]
fn nothing_is_written_or_read_through_a_link() {
    let home = tempfile::tempdir().unwrap();
    let (link, target) = (home.path().join("link"), home.path().join("target"));
    fs::write(&target, "kept").unwrap();
    symlink(&target, &link).unwrap();
    assert!(create(&link, b"kept").is_err());
    assert_eq!(append(&link, b"x").unwrap_err().code, NOT_A_FILE);
    assert_eq!(read(&link, 9).unwrap_err().code, NOT_A_FILE);
    assert_eq!(read_input(&link, 9).unwrap(), b"kept");
    replace(&link, b"new").unwrap();
    assert_eq!(fs::read(&target).unwrap(), b"kept");
}

#[test]
fn append_closes_a_cut_off_line() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("log");
    append(&path, b"one").unwrap();
    append(&path, b"two\n").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"one\ntwo\n");
    fs::write(&path, "one\ntw").unwrap();
    append(&path, b"three").unwrap();
    assert_eq!(append(&path, b"a\nb").unwrap_err().code, "invalid-line");
    assert_eq!(fs::read(&path).unwrap(), b"one\ntw\nthree\n");
}

#[test]
fn a_tree_is_created_once_and_read_within_its_limit() {
    let home = tempfile::tempdir().unwrap();
    let (folder, ordinary) = (home.path().join("a/tree"), home.path().join("ordinary"));
    let tree = Tree::from([("x".into(), b"12".into()), ("y/z".into(), b"34".into())]);
    assert!(create_tree(&folder, &tree).unwrap());
    assert!(!create_tree(&folder, &Tree::from([("w".into(), vec![])])).unwrap());
    assert_eq!(read_tree(&folder, 4).unwrap(), tree);
    assert_eq!(read_tree(&folder, 3).unwrap_err().code, "too-large");
    assert_eq!(read(&folder.join("x"), 1).unwrap_err().code, "too-large");
    assert_eq!(fs::read_dir(home.path().join("a")).unwrap().count(), 1);
    fs::create_dir(&ordinary).unwrap();
    assert_eq!(mode(&folder), mode(&ordinary));
}

#[test]
fn locks_share_or_exclude() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("a/x.lock");
    let attempt = |shared| Lock::acquire(&path, shared, false).unwrap();
    let reader = attempt(true).unwrap();
    assert!(attempt(true).is_some() && attempt(false).is_none());
    drop(reader);
    let writer = Lock::exclusive(&path).unwrap();
    assert!(attempt(true).is_none() && attempt(false).is_none());
    drop(writer);
    assert!(attempt(false).is_some());
}

#[test]
fn paths_resolve_to_their_real_form_inside_the_root() {
    let home = tempfile::tempdir().unwrap();
    let project = home.path().join("project");
    fs::create_dir_all(project.join("real")).unwrap();
    symlink("real", project.join("alias")).unwrap();
    symlink(home.path(), project.join("out")).unwrap();
    symlink(home.path().join("absent"), project.join("broken")).unwrap();
    let root = Root::open(&project).unwrap();
    for path in [
        "real/a/b",
        "alias/a/./b",
        "real/../alias/a/b",
        "out/project/real/a/b",
    ] {
        assert_eq!(root.resolve(path).unwrap(), rel("real/a/b"), "{path}");
    }
    for path in [
        "..",
        "../project2/x",
        "out/x",
        "broken",
        "broken/",
        "broken/x",
        "new/../../x",
        "/",
    ] {
        assert_eq!(root.resolve(path).unwrap_err().code, OUTSIDE, "{path}");
    }
}

#[test]
fn relative_paths_are_normalised_and_compared_by_part() {
    for text in ["", "/a", "a/", "a//b", "./a", "a/../b"] {
        assert!(RelPath::try_from(text.to_owned()).is_err(), "{text}");
    }
    assert!(rel("a/b").is_under(&rel("a")) && rel("a").is_under(&RelPath::top()));
    assert!(!rel("ab/c").is_under(&rel("a")) && !rel("a").is_under(&rel("a")));
    assert!(!RelPath::top().is_under(&RelPath::top()));
}
