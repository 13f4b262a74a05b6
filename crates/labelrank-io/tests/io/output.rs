use std::fs;
use std::io::Write;

use labelrank_io::OutputFile;
use labelrank_io::internal::{TableWriter, write_file};

use crate::support::*;

#[test]
fn text_that_a_spreadsheet_would_run_gets_an_apostrophe() {
    let mut bytes = Vec::new();
    let mut writer = TableWriter::new(&mut bytes);
    for cell in ["=1+1", "@x", "-a", "+a", "'=b", "-5", "it's"] {
        writer.cell(cell).unwrap();
    }
    writer.end_row().unwrap();
    drop(writer);
    assert_eq!(bytes, b"'=1+1,'@x,'-a,'+a,''=b,-5,it's\n");
}

#[test]
fn an_existing_file_changes_only_at_commit() {
    let folder = Folder::new();
    let path = folder.file("out", "old");
    let mut output = OutputFile::create(&path).unwrap();
    output.write_all(b"half").and_then(|()| output.flush()).unwrap();
    // Nothing is left to clean up if the process is killed now.
    #[cfg(unix)]
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 1);
    drop(output);
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 1);
    write_file(&path, b"new").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
}

#[test]
fn a_destination_that_cannot_be_written_is_known_at_once() {
    let folder = Folder::new();
    says(&OutputFile::create(folder.0.path().join("no/out")).unwrap_err().to_string(), &["no/out"]);
    for name in ["", "new/", "new/.", &"x".repeat(300)] {
        assert!(OutputFile::create(folder.0.path().join(name)).is_err(), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let (link, target) = (folder.0.path().join("link"), folder.0.path().join("target"));
    symlink("target", &link).unwrap();
    write_file(&link, b"one").unwrap();
    assert_eq!(mode(&target), mode(&folder.file("ordinary", "")));

    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    write_file(&link, b"two").unwrap();
    assert!(link.is_symlink());
    assert_eq!((fs::read(&target).unwrap(), mode(&target)), (b"two".to_vec(), 0o640));
}
