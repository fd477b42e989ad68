//! Finding the case and the answer behind a row of results, and drawing them. A picture of another
//! answer would mislead, so both are checked against the row.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use treant_core::model::{CaseResult, Run, hashes_agree};
use treant_seeds::file_name;

use super::external::cases;
use super::{Drawing, Panel, Scene, Visualiser};

/// Shows the cases of any problem.
pub struct Viewer {
    /// With the reason, if the contest's programs cannot be had.
    pub(crate) visualiser: Result<Box<dyn Visualiser>>,
    pub(crate) root: PathBuf,
    pub(crate) in_dir: PathBuf,
    /// Has the answers of results that are not in the history.
    pub(crate) out_dir: PathBuf,
}

impl Viewer {
    fn visualiser(&self) -> Result<&dyn Visualiser> {
        self.visualiser.as_deref().map_err(|cause| anyhow!("{cause:#}"))
    }

    pub fn read_case(&self, path: &Path) -> Result<String> {
        self.visualiser()?.read_case(path)
    }

    /// The seed's case, from its file or else from the generator.
    fn case(&self, seed: u64) -> Result<String> {
        let path = self.in_dir.join(file_name(seed));
        let made = if path.exists() { None } else { self.visualiser()?.generate(seed)? };
        made.map_or_else(|| self.read_case(&path), Ok)
    }

    /// The case that `row` of `run` ran. One that is missing is made again.
    pub fn case_of(&self, run: &Run, row: &CaseResult) -> Result<String> {
        let visualiser = self.visualiser()?;
        let own = run.stored.iter().map(|stored| self.root.join(&stored.info.request.in_dir));
        let paths = own.chain([self.in_dir.clone()]).map(|folder| folder.join(file_name(row.seed)));
        let on_disk = paths.filter_map(|path| visualiser.read_case(&path).ok());
        let made = std::iter::once_with(|| visualiser.generate(row.seed).ok()?).flatten();
        let path = self.in_dir.join(file_name(row.seed));
        let trouble = "is missing or is not the case that it ran, and `gen` does not make that";
        let found = on_disk.chain(made).find(|case| is_case_of(row, case));
        found.with_context(|| format!("{} {trouble}", path.display()))
    }

    /// Draws each panel, or notes in it why that cannot be done.
    pub fn draw(&self, scene: &mut Scene<'_>) -> Result<()> {
        for panel in &mut scene.panels {
            panel.drawing = Some(self.draw_panel(scene.seed, &mut scene.case, panel));
        }
        let answers = scene.answers();
        if let Some(case) = scene.case.as_ref().filter(|_| !answers.is_empty()) {
            scene.animation = self.visualiser()?.animate(case, &answers)?;
        }
        Ok(())
    }

    /// The first panel that is drawn settles the scene's case.
    fn draw_panel(
        &self,
        seed: u64,
        scene_case: &mut Option<String>,
        panel: &mut Panel<'_>,
    ) -> Result<Drawing> {
        let visualiser = self.visualiser()?;
        let usual = self.out_dir.join(file_name(seed));
        // A later run may have replaced the file in the usual place.
        let unproven = panel.result.filter(|_| panel.answer.is_none());
        let answer = match (panel.answer.take(), panel.path) {
            (Some(answer), _) => answer,
            (None, Some(path)) => visualiser.read_answer(path)?,
            (None, None) => visualiser.read_answer(&usual).context("its answer is not stored")?,
        };
        let case = match (&*scene_case, panel.run.zip(panel.result)) {
            (Some(case), _) => case.clone(),
            (None, Some((run, row))) => self.case_of(run, row)?,
            (None, None) => self.case(seed)?,
        };
        let is_its_case = panel.result.is_none_or(|row| is_case_of(row, &case));
        ensure!(is_its_case, "seed {seed} is a different case in the two runs");
        let drawing = visualiser.draw(seed, &case, panel.with_answer(&answer))?;
        if let Some(row) = unproven {
            let agrees = match row.is_accepted() {
                true => drawing.score == Some(row.score),
                // Any file is illegal on some case, so that proves nothing unless the case is known.
                false => drawing.is_illegal && row.case_hash.is_some(),
            };
            let (path, score) = (usual.display(), row.score);
            ensure!(agrees, "its answer is not stored, and {path} is not seen to score {score}");
        }
        *scene_case = Some(case);
        panel.answer = Some(answer);
        Ok(drawing)
    }

    /// The drawing alone. An animation is shown at `turn`.
    pub fn svg(&self, scene: &Scene<'_>, turn: u32) -> Result<String> {
        const REMEDY: &str = "give -o a name that ends in .html";
        if let Some(case) = scene.case.as_ref().filter(|_| scene.animation.is_some()) {
            return self.visualiser()?.frame(&scene.title, case, &scene.answers(), turn);
        }
        ensure!(scene.panels.len() == 1, "two pictures need a page; {REMEDY}");
        let picture = scene.panels[0].drawn().and_then(|drawing| drawing.picture.as_ref());
        let svg = picture.context("there is no picture")?.svg();
        Ok(svg.with_context(|| format!("the picture is a page; {REMEDY}"))?.into())
    }
}

fn is_case_of(row: &CaseResult, case: &str) -> bool {
    hashes_agree(Some(&cases::hash(case)), row.case_hash.as_deref())
}
