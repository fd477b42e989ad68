//! `vis in out` prints the score, and writes `vis.html` in the working folder.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, case, answer] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: vis in out".into());
    };
    let input = tools::parse_input(&std::fs::read_to_string(case)?);
    let score = tools::score(&input, &std::fs::read_to_string(answer)?).unwrap_or_else(|reason| {
        println!("{reason}");
        0
    });
    println!("Score = {score}");
    Ok(std::fs::write("vis.html", format!("<p>{score}</p>"))?)
}
