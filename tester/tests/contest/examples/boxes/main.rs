//! Opens each box once, then the best one ever after.

fn read_numbers() -> Vec<usize> {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).unwrap();
    line.split_whitespace().map(|token| token.parse().unwrap()).collect()
}

fn main() {
    let [boxes, turns] = read_numbers()[..] else { panic!("the first line is `N TURNS`") };
    let (mut best_payout, mut best_box) = (0, 0);
    for turn in 0..turns {
        let choice = if turn < boxes { turn } else { best_box };
        println!("{choice}");
        (best_payout, best_box) = (best_payout, best_box).max((read_numbers()[0], choice));
    }
    eprintln!("[DATA] best_payout = {best_payout}");
}
