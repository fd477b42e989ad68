//! A race as a terminal shows it.

use anyhow::Result;
use console::Style;
use treant_core::analysis::compare::Effects;
use treant_core::analysis::compare::race::{Placing, RaceTable, Standing};
use treant_core::text::{count, grouped, percent, quote, short};
use treant_harness::run::RaceReport;

use super::document::{Document, Format, json};

/// How many of the solver's figures get a column.
const METRICS: usize = 3;
/// How many entrants a sentence names.
const NAMED: usize = 4;

pub fn render(race: &RaceReport, format: Format) -> Result<String> {
    if format == Format::Json {
        return json(race);
    }
    let mut page = Document::new(format);
    for failure in &race.first_failures {
        let case = &failure.case;
        page.line(format!(
            "{}: {} on seed {}: {}",
            failure.label, case.verdict, case.seed, case.reason
        ));
        page.verbatim(format!("    $ {}", case.reproduce));
    }
    page.gap();
    page.line(heading(race));
    places(&mut page, &race.table);
    effects(&mut page, &race.table);
    noise(&mut page, &race.table.entrants);
    if race.table.entrants.len() > 1 {
        let style = if race.table.winner.is_some() { Style::new().green() } else { Style::new() };
        page.strong(conclusion(race), style);
    }
    let leader = &race.table.entrants[0];
    if race.table.winner.is_some() && leader.cases < race.table.planned {
        let entrant = format!("{}/{}", race.title, leader.label);
        page.line("It stopped early, so its lead may be overstated. To give it every seed:");
        page.verbatim(format!("    $ {}", quote(["tester", "run", "--extend", &entrant])));
    }
    Ok(page.finish())
}

fn heading(race: &RaceReport) -> String {
    let RaceTable { entrants, planned, measure, .. } = &race.table;
    let mut text = format!("Race {}: ", race.title);
    if entrants.len() > 1 {
        text += &format!("{} on ", count(entrants.len(), "entrant"));
    }
    text += &count(*planned, "seed");
    if race.repeats > 1 {
        text += &format!(", {} tries of each", race.repeats);
    }
    text += &format!(", by {}", measure.title().to_lowercase());
    let all = entrants.len() * race.repeats * planned;
    if race.played < all {
        text += &format!("; {} of {} cases played", grouped(race.played), grouped(all));
    }
    text
}

fn places(page: &mut Document, table: &RaceTable) {
    let has_failures = table.entrants.iter().any(|it| it.failures > 0);
    let row = |placing: &Placing| {
        let is_leader = placing.standing == Standing::Leader;
        let interval = placing.gap.gain_interval.filter(|_| !is_leader);
        let mut cells = vec![
            placing.rank.to_string(),
            name(placing),
            grouped(placing.cases),
            match placing.figure {
                _ if table.all_or_nothing && placing.failures > 0 => "scores 0".into(),
                figure => figure.map_or("-".into(), |figure| table.measure.format(figure)),
            },
        ];
        cells.extend(has_failures.then(|| grouped(placing.failures)));
        if table.entrants.len() > 1 {
            cells.push(placing.gap.gain.filter(|_| !is_leader).map(percent).unwrap_or_default());
            let ends = interval.map(|[low, high]| format!("{} to {}", percent(low), percent(high)));
            cells.push(ends.unwrap_or_default());
            cells.push(placing.standing.name().into());
        }
        cells
    };
    let figure = format!("?>{}", table.measure.heading());
    let mut headings = vec!["??>rank", "entrant", ">seeds", &figure];
    headings.extend(has_failures.then_some(">failed"));
    if table.entrants.len() > 1 {
        headings.extend([">gap", ">95% interval", "standing"]);
    }
    page.table(&headings, table.entrants.iter().map(row));
    if table.all_or_nothing && has_failures {
        page.line("In this contest, a submission that fails one case scores 0.");
    }
}

fn name(placing: &Placing) -> String {
    format!("{}{}", placing.label, if placing.is_baseline { " (baseline)" } else { "" })
}

/// The leader's figures, and how the others' differ on the seeds that they share with it.
fn effects(page: &mut Document, table: &RaceTable) {
    let placings = &table.entrants;
    let all = Vec::from_iter(placings.iter().filter_map(|it| Some((it, it.effects.as_ref()?))));
    let mut metrics = Vec::from_iter(all.iter().flat_map(|(_, effects)| &effects.metrics));
    let size = |change: Option<f64>| change.map_or(0.0, f64::abs);
    metrics.sort_by(|a, b| size(b.mean.change).total_cmp(&size(a.mean.change)));
    let mut names = Vec::new();
    for metric in metrics {
        if names.len() < METRICS && !names.contains(&&metric.name) {
            names.push(&metric.name);
        }
    }
    let is_same = |placing: &Placing, effects: &Effects| {
        placing.standing != Standing::Leader && effects.answers.identical == Some(true)
    };
    let has_twins = all.iter().any(|(placing, effects)| is_same(placing, effects));
    let row = |&(placing, effects): &(&Placing, &Effects)| {
        let is_leader = placing.standing == Standing::Leader;
        // A mean of the cases that both passed would flatter the one that fails.
        let is_whole = placing.failures + placings[0].failures == 0;
        let mut cells = vec![placing.label.clone()];
        if placings.len() > 1 {
            let points = effects.points_per_case.filter(|_| !is_leader && is_whole);
            // Adding 0 turns -0 into 0.
            let points = points.map(|it| table.objective.towards_score(it) + 0.0);
            let sign = if points > Some(0.0) { "+" } else { "" };
            cells.push(points.map(|it| format!("{sign}{}", short(it))).unwrap_or_default());
        }
        let time = |time: f64| format!("{} ms", grouped(time.round()));
        cells.push(effects.cpu_ms.candidate.map_or("-".into(), time));
        cells.push(effects.slowest.candidate.first().map_or("-".into(), |case| {
            let share =
                case.share_of_limit.map(|share| format!(" {:>3}%", (share * 100.0).floor()));
            time(case.time_ms) + &share.unwrap_or_default()
        }));
        for name in &names {
            let mean = effects.metrics.iter().find(|it| it.name == **name).map(|it| it.mean);
            let change = mean.and_then(|it| it.change).filter(|_| !is_leader);
            let change = change.map(|it| format!(" {}", percent(it))).unwrap_or_default();
            cells.push(mean.and_then(|it| it.candidate).map_or("-".into(), short) + &change);
        }
        let answers = if is_same(placing, effects) { "the leader's" } else { "" };
        cells.extend(has_twins.then(|| answers.into()));
        cells
    };
    let columns = Vec::from_iter(names.iter().map(|name| format!("?>{name}")));
    let mut headings = vec!["entrant"];
    headings.extend((placings.len() > 1).then_some(">points/case"));
    headings.extend([">CPU", ">slowest, of limit"]);
    headings.extend(columns.iter().map(String::as_str));
    headings.extend(has_twins.then_some("answers"));
    page.table(&headings, all.iter().map(row));
}

fn noise(page: &mut Document, placings: &[Placing]) {
    let all =
        Vec::from_iter(placings.iter().filter_map(|it| Some((&it.label, it.noise.as_ref()?))));
    let Some((_, first)) = all.first() else { return };
    let sizes = first.best_of.iter().map(|best| format!("?>best of {}", best.tries));
    let headings = Vec::from_iter(
        ["entrant", ">spread on one seed"].map(String::from).into_iter().chain(sizes),
    );
    let rows = all.iter().map(|(label, noise)| {
        let spread = percent(noise.spread).replace('+', "±");
        let gains = noise.best_of.iter().map(|best| percent(best.gain));
        [label.to_string(), spread].into_iter().chain(gains).collect()
    });
    page.table(&Vec::from_iter(headings.iter().map(String::as_str)), rows);
}

fn conclusion(race: &RaceReport) -> String {
    let entrants = &race.table.entrants;
    let with = |standing| Vec::from_iter(entrants.iter().filter(|it| it.standing == standing));
    let leader = &entrants[0].label;
    if let Some(winner) = &race.table.winner {
        return format!("Winner: {winner}");
    } else if !race.finished {
        return "No winner yet: the race is not over".into();
    }
    let mut reasons = Vec::new();
    let tied = with(Standing::Tied);
    if !tied.is_empty() {
        let ends = tied.iter().flat_map(|it| it.gap.gain_interval).flatten();
        let reach = ends.map(f64::abs).reduce(f64::max);
        let within = reach.map(|it| format!(", within {}", percent(it).replace('+', "±")));
        reasons.push(format!("{leader} ties with {}{}", names(&tied), within.unwrap_or_default()));
    }
    let unclear = with(Standing::Unclear);
    if !unclear.is_empty() {
        let has_failures = entrants[0].failures > 0 || unclear.iter().any(|it| it.failures > 0);
        let why = if has_failures { "failed cases leave" } else { "so few seeds leave" };
        reasons.push(format!("{why} it open between {leader} and {}", names(&unclear)));
    }
    if reasons.is_empty() {
        reasons.push(format!("{leader} is ahead, but fails a case that another passes"));
    }
    format!("No winner: {}", reasons.join("; "))
}

fn names(placings: &[&Placing]) -> String {
    let mut names = Vec::from_iter(placings.iter().take(NAMED).map(|it| it.label.clone()));
    names.extend((placings.len() > NAMED).then(|| format!("{} more", placings.len() - NAMED)));
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}
