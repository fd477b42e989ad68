//! `gen seeds.txt` writes `in/0000.txt` and so on, named by line.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let seeds = std::fs::read_to_string(std::env::args().nth(1).ok_or("usage: gen seeds.txt")?)?;
    std::fs::create_dir_all("in")?;
    for (line, seed) in seeds.split_whitespace().enumerate() {
        std::fs::write(format!("in/{line:04}.txt"), tools::generate(seed.parse()?).to_string())?;
    }
    Ok(())
}
