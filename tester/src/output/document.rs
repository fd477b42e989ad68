//! Lines and tables, laid out for a terminal or as Markdown.

use comfy_table::{CellAlignment, Table, presets};
use console::{Style, Term};

use super::width::{self, Column};

/// How results are printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    #[value(alias = "text")]
    Terminal,
    #[value(alias = "md")]
    Markdown,
    Json,
}

impl Format {
    /// This format, unless `--json` was given.
    pub fn or_json(self) -> Self {
        if super::json::is_wanted() { Self::Json } else { self }
    }
}

/// Text being written for people. Whatever is put in stays text: it cannot become markup or move
/// the cursor.
pub struct Document {
    is_markdown: bool,
    width: usize,
    text: String,
}

impl Document {
    pub fn new(format: Format) -> Self {
        let is_markdown = format == Format::Markdown;
        let width = if is_markdown { usize::MAX } else { width::of(&Term::stdout()) };
        Self { is_markdown, width, text: String::new() }
    }

    /// A paragraph, wrapped to the terminal's width.
    pub fn line(&mut self, line: impl AsRef<str>) {
        self.put(&self.wrapped(line.as_ref()));
    }

    /// A line that is never wrapped, such as a command to paste.
    pub fn verbatim(&mut self, line: impl AsRef<str>) {
        self.put(&self.escaped(line.as_ref()));
    }

    pub fn lines(&mut self, lines: impl IntoIterator<Item = String>) {
        lines.into_iter().for_each(|line| self.line(line));
    }

    pub fn warnings(&mut self, warnings: &[impl std::fmt::Display]) {
        self.lines(warnings.iter().map(|warning| format!("Warning: {warning}")));
    }

    /// A line that stands out: bold, and in `style` on a terminal.
    pub fn strong(&mut self, line: impl AsRef<str>, style: Style) {
        let line = self.wrapped(line.as_ref());
        let styled = style.bold().apply_to(&line).to_string();
        self.put(&if self.is_markdown { format!("**{line}**") } else { styled });
    }

    /// A name and its value, which starts in `column` and wraps there.
    pub fn field(&mut self, column: usize, name: &str, value: impl AsRef<str>, style: Style) {
        let line = format!("{name:<0$} {1}", column - 1, self.escaped(value.as_ref()));
        self.put(&style.apply_to(width::wrapped(&line, self.width, column)).to_string());
    }

    /// A line of another program's, cut where the terminal ends.
    pub fn excerpt(&mut self, line: impl AsRef<str>) {
        self.put(&width::cut(&self.escaped(line.as_ref()), self.width));
    }

    /// One blank line, unless there is one already.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// A table that fits the terminal. Text wraps at spaces, unless marks start its heading:
    ///
    /// - `>` numbers: set to the right, and always whole;
    /// - `~` text that is cut with an ellipsis;
    /// - `?` left out if there is no room, `??` before `?`, and from the right; `???` goes even
    ///   before any text is cut.
    pub fn table(&mut self, headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        let mut columns = Vec::from_iter(headings.iter().map(|heading| Column::new(heading)));
        for row in rows {
            let mut cells = row.into_iter();
            columns.iter_mut().for_each(|it| it.cells.push(cells.next().unwrap_or_default()));
        }
        for cell in columns.iter_mut().flat_map(|column| &mut column.cells) {
            *cell = self.escaped(cell);
        }
        for columns in width::fitted(columns, self.width) {
            self.put_table(&columns);
        }
    }

    fn put_table(&mut self, columns: &[Column]) {
        let mut table = Table::new();
        let preset = if self.is_markdown { presets::ASCII_MARKDOWN } else { presets::NOTHING };
        let row = |row: usize| columns.iter().map(move |column| &column.cells[row]);
        table.load_preset(preset).set_header(row(0));
        table.add_rows((1..columns.first().map_or(0, |column| column.cells.len())).map(row));
        for (shown, column) in table.column_iter_mut().zip(columns) {
            if column.is_number {
                shown.set_cell_alignment(CellAlignment::Right);
            }
            if !self.is_markdown {
                shown.set_padding((0, width::GAP as u16));
            }
        }
        self.gap();
        self.put(&table.trim_fmt());
        self.gap();
    }

    pub fn finish(self) -> String {
        format!("{}\n", self.text.trim_end())
    }

    fn wrapped(&self, text: &str) -> String {
        let indent = text.len() - text.trim_start_matches(' ').len();
        width::wrapped(&self.escaped(text), self.width, indent + 2)
    }

    fn put(&mut self, text: &str) {
        self.text.push_str(text);
        self.text.push_str(if self.is_markdown { "\n\n" } else { "\n" });
    }

    fn escaped(&self, text: &str) -> String {
        let mut escaped = String::new();
        for letter in text.chars() {
            if self.is_markdown && "\\`*_[]<>|&~$#".contains(letter) {
                escaped.push('\\');
            }
            escaped.push(if letter.is_control() { ' ' } else { letter });
        }
        escaped
    }
}

/// `text` with its control characters spelt out, so that a terminal does not act on them.
pub fn inert(text: &str) -> String {
    let mut inert = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_control() { inert.extend(letter.escape_default()) } else { inert.push(letter) }
    }
    inert
}

/// Indented JSON and a newline.
pub fn json(value: &impl serde::Serialize) -> anyhow::Result<String> {
    let mut text = serde_json::to_string_pretty(value)? + "\n";
    // JSON allows these control characters in a string, but a terminal may act on them.
    while let Some(letter) = text.chars().find(|letter| ('\x7f'..='\u{9f}').contains(letter)) {
        text = text.replace(letter, &format!("\\u{:04x}", u32::from(letter)));
    }
    Ok(text)
}
