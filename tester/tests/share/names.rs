//! Naming runs and races.

use crate::Machine;

#[test]
fn a_name_that_is_taken_moves_with_a_word_and_its_holder_keeps_a_number() {
    let machine = Machine::new();
    machine.project("one", 1, "echo 5");
    machine.run("one", "tester run --name best").exits(0);
    machine.run("one", "tester run --name best").expect_stderr(0, "which is now `best.1`");
    let [first, second] = ["latest~1", "latest"].map(|name| machine.id("one", name));
    assert_eq!([machine.id("one", "best.1"), machine.id("one", "best")], [&*first, &*second]);

    let named = machine.run("one", "tester name best.1 best --json").exits(0).json();
    assert_eq!(named["renamed"]["id"], second);
    assert_eq!([machine.id("one", "best"), machine.id("one", "best.1")], [&*first, &*second]);
    assert_eq!(machine.run("one", "tester name best best").exits(0).stderr, "");

    machine.run("one", "tester name best latest").expect_stderr(2, "cannot name a run");
    machine.run("one", "tester name none good").expect_stderr(2, "no stored run");
    machine.run("one", "tester name best --remove").expect(0, "no name");
    machine.run("one", "tester show best").exits(2);
}

#[test]
fn a_race_takes_and_gives_up_a_name_as_a_run_does() {
    let machine = Machine::new();
    machine.project("one", 2, "echo $V");
    machine.run("one", "tester run --name best --env V=1").exits(0);
    let race = machine.run("one", "tester run --name best --sweep V=2,3");
    race.expect_stderr(0, "which is now `best.1`");
    machine.run("one", "tester name best.1 best").expect_stderr(0, "that of race");
    machine.run("one", "tester name best.1 sweep").expect(0, "Race");
    machine.run("one", "tester show sweep/V=3 --answer 0").expect(0, "3");
    machine.run("one", "tester show best --answer 0").expect(0, "1");
}
