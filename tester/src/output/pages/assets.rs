//! The styles and scripts under `web/`, built into the program.

macro_rules! web {
    ($($path:literal),+ $(,)?) => {
        concat!($(include_str!(concat!("../../../web/", $path))),+)
    };
}

const SHARED_STYLE: &str = web!("styles/base.css", "styles/player.css");
const SHARED_SCRIPT: &str = web!(
    "src/dom.js",
    "src/chart.js",
    "src/timeline.js",
    "src/board.js",
    "src/panel.js",
    "src/player.js",
);

/// What one page adds to the styles and scripts that both have.
pub struct Assets {
    style: &'static str,
    script: &'static str,
}

impl Assets {
    pub const REPLAY: Assets = Assets { style: "", script: web!("src/replay-page.js") };
    pub const REPORT: Assets = Assets {
        style: web!("styles/report.css"),
        script: web!(
            "src/cases.js",
            "src/table.js",
            "src/case-charts.js",
            "src/summary-charts.js",
            "src/report-page.js",
        ),
    };

    pub fn style(&self) -> String {
        [SHARED_STYLE, self.style].concat()
    }

    /// The page's modules as one, so that building needs no bundler. For that, each import is one
    /// line with no renaming, and no two modules have a top-level name in common.
    pub fn script(&self) -> String {
        let lines = [SHARED_SCRIPT, self.script].into_iter().flat_map(str::lines);
        lines.filter(|line| !line.starts_with("import ")).flat_map(|line| [line, "\n"]).collect()
    }

    /// Chart.js, with the licences that must travel with each copy.
    pub fn chart_library(&self) -> String {
        let licences = web!("vendor/chart.js-LICENSE.txt", "vendor/kurkle-color-LICENSE.txt");
        let library = web!("vendor/chart.umd.min.js");
        // The source map is not in the page, and a browser's tools would look for it.
        let code = library.split("//# sourceMappingURL").next().unwrap_or(library);
        format!("/*\n{licences}*/\n{code}")
    }
}
