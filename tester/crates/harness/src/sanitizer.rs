//! The few lines of a sanitizer's report that say what went wrong, and where.

use treant_core::text::printable;

const FRAMES: usize = 5;

/// The report's first line, the first frames of its first stack, and its summary. `None` if
/// `stderr` holds no report.
pub fn excerpt(stderr: &str) -> Option<Vec<String>> {
    let stderr = console::strip_ansi_codes(stderr);
    let lines: Vec<&str> = stderr.lines().map(str::trim).collect();
    let is_undefined_behaviour = |line: &&str| line.contains(": runtime error: ");
    let head = lines.iter().position(|line| is_head(line));
    let head = head.or_else(|| lines.iter().position(is_undefined_behaviour))?;
    let rest = &lines[head + 1..];

    let mut shown = vec![without_pid(lines[head]).to_string()];
    let access = rest.first().filter(|line| line.contains(" of size "));
    shown.extend(access.map(|line| line.to_string()));
    let stack = rest.iter().skip_while(|line| !line.starts_with("#0 "));
    let frames = stack.take_while(|line| line.starts_with('#')).take(FRAMES);
    shown.extend(frames.map(|frame| without_address(frame)));
    let summary = rest.iter().rfind(|line| line.starts_with("SUMMARY: "));
    shown.extend(summary.map(|line| line.to_string()));
    Some(shown.iter().map(|line| shortened(line)).collect())
}

/// `==12==ERROR: AddressSanitizer: …` or `WARNING: ThreadSanitizer: …`
fn is_head(line: &str) -> bool {
    let tools =
        ["ERROR: ", "WARNING: "].map(|word| line.split_once(word)?.1.split([':', ' ']).next());
    tools.iter().flatten().any(|tool| tool.ends_with("Sanitizer"))
}

fn without_pid(line: &str) -> &str {
    let rest = line.strip_prefix("==").and_then(|rest| rest.split_once("=="));
    rest.map_or(line, |(_, rest)| rest.trim_start())
}

/// `#0 0x55d0 in main a.cpp:7` becomes `#0 main a.cpp:7`.
fn without_address(frame: &str) -> String {
    match frame.splitn(3, ' ').collect::<Vec<_>>()[..] {
        [number, address, rest] if address.starts_with("0x") => {
            format!("{number} {}", rest.strip_prefix("in ").unwrap_or(rest.trim_start()))
        }
        _ => frame.into(),
    }
}

/// A C++ function's name can fill the screen, and the file and line come after it.
fn shortened(line: &str) -> String {
    let letters: Vec<char> = line.chars().collect();
    if letters.len() <= 200 {
        return printable(line);
    }
    let ends = [&letters[..100], &['…'], &letters[letters.len() - 99..]];
    printable(&String::from_iter(ends.concat()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_the_fault_its_first_stack_and_the_summary() {
        let frames: String =
            (1..9).map(|n| format!("    #{n} 0x4{n} in f{n} a.cpp:{n}\n")).collect();
        let report = format!(
            "debug\n\x1b[31m==7==ERROR: AddressSanitizer: heap-buffer-overflow\x1b[0m\n\
             READ of size 4 at 0x60\n    #0 0x40 in {} a.cpp:9\n{frames}\nallocated here:\n\
             #0 0x50 in new\nSUMMARY: AddressSanitizer: a.cpp:9\nShadow byte legend\n==7==ABORTING\n",
            "vector<int>".repeat(40)
        );
        let shown = excerpt(&report).unwrap();
        assert_eq!(
            shown[..2],
            ["ERROR: AddressSanitizer: heap-buffer-overflow", "READ of size 4 at 0x60"]
        );
        assert!(shown[2].starts_with("#0 vector<int>") && shown[2].ends_with(" a.cpp:9"));
        assert_eq!(shown[6..], ["#4 f4 a.cpp:4", "SUMMARY: AddressSanitizer: a.cpp:9"]);
    }

    #[test]
    fn undefined_behaviour_is_a_report_and_a_solvers_own_error_is_not() {
        let line = "a.cpp:3:9: runtime error: signed integer overflow";
        assert_eq!(excerpt(&format!("{line}\nturn 2\n")).unwrap(), [line]);
        assert_eq!(excerpt("ERROR: no move\n"), None);
    }
}
