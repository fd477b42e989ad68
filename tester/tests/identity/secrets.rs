//! What is stored as source, and who may read it.

use std::os::unix::fs::PermissionsExt;

use crate::folder::Folder;
use crate::project::contest;

fn mode(folder: &Folder, name: &str) -> u32 {
    folder.path(name).metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn keys_and_what_links_reach_are_not_stored_unless_the_solver_reads_them() {
    let home = Folder::with_solver("");
    for name in [".ssh/id_rsa", "diary.txt", "project/notes.py", "library/notes.txt"] {
        home.write(name, "hunter1");
    }
    home.write("library/tree.hpp", "a library");
    let folder = contest("run = 'sh main.sh'");
    folder.write("main.sh", ". ./.env.solver; echo $DEPTH");
    folder.write(".env.solver", "DEPTH=5");
    for name in [".env", "deploy/rented.pem", "cookies.json", "login", ".aws/config"] {
        folder.write(name, "hunter2");
    }
    folder.write("rented", ["-----BEGIN PRIVATE KEY", "-----\nhunter3"].concat());
    folder.write("conf.json", r#"{"token": "hunter6"}"#);
    folder.write("login.sh", "export ATCODER_PASSWORD=hunter7");
    let away = home.path("").display().to_string();
    let script = format!(
        "chmod 600 login .env.solver; chmod 640 main.sh; ln -s \"{away}\" home; ln -s \"{away}library\" lib"
    );
    folder.run(&format!("sh -c '{script}'")).exits(0);
    folder.commit();
    folder.write(".env", "hunter4");
    folder.write("login", "hunter5");
    assert_eq!(folder.gains(&format!("env HOME='{away}' tester run"))[0], 5);
    assert!(!folder.has_stored("hunter"));
    assert_eq!(mode(&folder, ".tester"), 0o700);

    folder.run("tester restore latest -o out/back").exits(0);
    assert_eq!(folder.read("out/back/lib/tree.hpp"), "a library");
    assert_eq!(mode(&folder, "out/back/.env.solver"), 0o600);
    assert_eq!(mode(&folder, "out/back/main.sh"), 0o640);
}

#[test]
fn a_folder_of_answers_is_no_source_and_crowds_out_nothing() {
    let folder = contest("run = 'sh zz/main.sh'");
    folder.write("zz/main.sh", "cat results/7.ans");
    for number in 0..6000 {
        folder.write(&format!("results/{number}.ans"), number.to_string());
    }
    assert!(!folder.run("tester run").exits(0).stderr.contains("leaves out"));
    folder.run("tester restore latest -o out/back").expect_stderr(0, "Wrote 4 files");

    for number in 0..5100 {
        folder.write(&format!("attempts/{number}.sh"), "");
    }
    folder.run("tester run --name crowded").expect_stderr(0, "leaves out");
    folder.run("rm -r zz results").exits(0);
    assert_eq!(folder.gains("tester run --again crowded")[0], 7);
}
