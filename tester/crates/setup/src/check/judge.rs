//! Finding how a judge is called, by what it does.

use std::path::Path;

use anyhow::Result;
use treant_harness::problem::Attempt;
use treant_process::{Cause, Launch, interrupt};

use super::stage::Stage;
use super::usage;
use crate::calls::Calls;
use crate::paths;
use crate::tools::Tools;

/// The ways in which judges print a score, besides `Score = N`. A bare number must be all that its
/// stream holds: among several, nothing says which is the score.
const PATTERNS: [&str; 2] = [
    r"(?i)^\s*(?:total |final )?score\s*[:=]?\s*(-?\d+(?:\.\d+)?)\s*$",
    r"\A\s*(-?\d+(?:\.\d+)?)\s*\z",
];

/// A way to call the judge.
#[derive(Clone)]
pub struct Way {
    pub calls: Calls,
    /// Why the user should confirm it, though it works.
    pub doubt: Option<String>,
}

pub struct Search<'a> {
    pub stage: &'a Stage,
    pub tools: &'a Tools,
}

impl Search<'_> {
    /// The first way in which a judge starts a solver. It needs none that works.
    pub fn interactive(&self, calls: &Calls) -> Result<Option<Way>> {
        let silent = self.stage.repeating(b"")?;
        let starts =
            |way: &Way| match self.stage.play(&way.calls, &silent).map(|attempt| attempt.outcome) {
                Ok(Err(failure)) => {
                    ![Cause::NeverStarted, Cause::CannotLoad].contains(&failure.cause)
                }
                outcome => outcome.is_ok(),
            };
        let found = self.ways(calls, true).find(starts);
        interrupt::check()?;
        Ok(found)
    }

    /// Plays the case, mending `way` if the judge then gives a score.
    pub fn play(&self, way: &mut Way, solver: &Launch) -> Result<Attempt> {
        let first = self.stage.play(&way.calls, solver)?;
        let Err(failure) = &first.outcome else { return Ok(first) };
        let mut found = None;
        if failure.is_judges && way.calls.is_interactive {
            found = self.mend(way, &first, solver)?;
        } else if failure.is_judges {
            let answer = self.stage.repeating(&first.ending.stdout)?;
            for other in self.ways(&way.calls, false) {
                let Ok(attempt) = self.stage.play(&other.calls, &answer) else { continue };
                if let Some((other, judged)) = self.mend(&other, &attempt, &answer)? {
                    found = Some((other, Attempt { outcome: judged.outcome, ..first.clone() }));
                    break;
                }
            }
        }
        if found.is_none()
            && !way.calls.is_interactive
            && let Some(other) = self.interactive(&way.calls)?
        {
            found = self.mend(&other, &self.stage.play(&other.calls, solver)?, solver)?;
        }
        interrupt::check()?;
        let Some((mended, attempt)) = found else { return Ok(first) };
        *way = Way { doubt: way.doubt.take().or(mended.doubt), calls: mended.calls };
        Ok(attempt)
    }

    /// The ways to try, the likeliest first: `calls` itself, then each program in each convention.
    fn ways(&self, calls: &Calls, is_interactive: bool) -> impl Iterator<Item = Way> {
        let plain: Vec<String> =
            calls.judge.iter().take_while(|word| !word.contains('{')).cloned().collect();
        let name = |program: &[String]| program.last().map(|word| paths::stem(Path::new(word)));
        let mut programs = vec![plain.clone()];
        programs.extend(
            self.tools
                .judges()
                .into_iter()
                .map(|judge| judge.0)
                .filter(|program| *program != plain),
        );
        programs.retain(|program| !program.is_empty());
        let given = Way { calls: Calls { is_interactive, ..calls.clone() }, doubt: None };
        let others = programs.into_iter().flat_map({
            let given = given.clone();
            move |program| {
                // A `vis` can score a solver that has read what an interactive problem hides.
                let is_doubtful = !is_interactive && name(&plain).as_deref() == Some("tester") && name(&program) != name(&plain);
                let doubt = is_doubtful.then(|| "`tester` neither started the solver nor scored its answer, so the problem is taken to be a batch one".to_string());
                let way = |args: &[String]| Way { calls: Calls { judge: [&program, args].concat(), ..given.calls.clone() }, doubt: doubt.clone() };
                let mut ways = vec![way(&[])];
                if let Some(usage) = usage::ask(self.stage, &program).filter(|usage| usage.is_interactive == is_interactive) {
                    let unknown = usage.unknown.join(" and ");
                    let guess = (!unknown.is_empty()).then(|| format!("the judge also takes {unknown}, for which 0 is given"));
                    ways.push(Way { doubt: guess.or(doubt.clone()), ..way(&usage.args) });
                }
                ways.extend(is_interactive.then(|| way(&["{in}".into()])));
                ways.retain(|way| way.calls != given.calls);
                ways
            }
        });
        [given].into_iter().chain(others)
    }

    /// `way` if `attempt` has a score, else `way` with a pattern or a working folder that gets one.
    fn mend(
        &self,
        way: &Way,
        attempt: &Attempt,
        solver: &Launch,
    ) -> Result<Option<(Way, Attempt)>> {
        let Err(failure) = &attempt.outcome else {
            return Ok(Some((way.clone(), attempt.clone())));
        };
        let with = |calls| Way { calls, doubt: way.doubt.clone() };
        if failure.cause == Cause::NoScore {
            for pattern in PATTERNS {
                let calls = Calls { score_regex: Some(pattern.into()), ..way.calls.clone() };
                let attempt = self.stage.play(&calls, solver)?;
                if attempt.outcome.is_ok() {
                    return Ok(Some((with(calls), attempt)));
                }
            }
        } else if failure.cause == Cause::Crashed
            && failure.is_judges
            && way.calls.judge_folder.is_none()
        {
            for folder in [Path::new("."), &self.tools.folder] {
                let Some(stand_in) = self.stage.empty_copy(folder)? else { continue };
                let moved = with(Calls { judge_folder: Some(stand_in), ..way.calls.clone() });
                let attempt = self.stage.play(&moved.calls, solver)?;
                if let Some((found, attempt)) = self.mend(&moved, &attempt, solver)? {
                    let calls = Calls { judge_folder: Some(folder.into()), ..found.calls };
                    return Ok(Some((with(calls), attempt)));
                }
            }
        }
        Ok(None)
    }
}
