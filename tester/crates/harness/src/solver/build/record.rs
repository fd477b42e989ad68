//! What the last build read and made. `make` and its kin go by files' times and know nothing of
//! their own arguments, so this is how a build that did too little is found out.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use treant_core::hash::short_hash;
use treant_core::model::Content;
use treant_process::files::{self, Stamp};

use super::trace::{Trace, Use};
use super::{BuildRequest, Builder};
use crate::inputs::Place;
use crate::inputs::variables::{self, Text};
use crate::language::Language;
use crate::store::source::{content_of, is_compiled, is_intermediate};

/// make's built-in rules use these, though no makefile names them.
const IMPLICIT: [&str; 7] = ["CC", "CFLAGS", "CPPFLAGS", "CXX", "CXXFLAGS", "LDFLAGS", "LDLIBS"];

#[derive(Default, Serialize, Deserialize)]
pub struct BuildRecord {
    pub steps: Vec<Vec<String>>,
    pub source: Option<String>,
    /// The path to run, if cargo named it.
    pub program: Option<String>,
    /// By key. `None` if the build could not be watched.
    pub sources: Option<BTreeMap<String, Content>>,
    /// What it has compiled, now or before.
    products: BTreeMap<PathBuf, Stamp>,
    /// A hash of what may bear on every product: makefiles, headers and the shell's variables.
    pub rules: String,
}

impl BuildRecord {
    pub fn read(path: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(path).ok()?).ok()
    }

    /// Whether it is of the same steps and, if nothing more is known, of the same source.
    pub fn is_of(&self, request: BuildRequest<'_>) -> bool {
        let is_same_source = request.source.is_some() && self.source.as_deref() == request.source;
        self.steps == request.steps && (self.sources.is_some() || is_same_source)
    }

    pub fn has_made(&self, path: &Path) -> bool {
        self.products.contains_key(path)
    }

    /// Whether what it compiled is as it left it.
    pub fn is_intact(&self) -> bool {
        self.products.iter().all(|(path, stamp)| Stamp::of(path).is_none_or(|now| now == *stamp))
    }

    /// The record of a build that has just ended. Unless that `is_whole`, the `earlier` one still
    /// holds for the files that it had no need to open.
    pub fn of(builder: &Builder, trace: &Trace, earlier: Option<&Self>, is_whole: bool) -> Self {
        let mut record = Self::default();
        let is_own = |path: &&PathBuf| builder.place_of(path) == Place::Own;
        let written = trace.written().filter(is_own).filter(|path| is_product(path));
        for path in written.chain(earlier.iter().flat_map(|earlier| earlier.products.keys())) {
            record.products.extend(Stamp::of(path).map(|stamp| (path.clone(), stamp)));
        }
        let mut sources = BTreeMap::new();
        let kept = earlier.filter(|_| !is_whole).and_then(|earlier| earlier.sources.as_ref());
        let kept = kept.into_iter().flatten().map(|(key, _)| builder.physical(key));
        for path in builder.own_files(trace).map(|(path, _)| path.clone()).chain(kept) {
            let was_made = record.products.contains_key(&path)
                || trace.paths.get(&path) == Some(&Use::Written);
            let is_read = trace.paths.get(&path) == Some(&Use::Read);
            if !was_made
                && (is_read || !is_product(&path))
                && let Ok(content) = content_of(&path)
            {
                sources.insert(builder.key_of(&path), content);
            }
        }
        record.sources = (!trace.is_partial).then_some(sources);
        record.rules = rules(builder, record.sources.as_ref());
        record
    }

    /// The sources that have changed since this record, and that the build in `trace` did not read.
    pub fn overlooked(&self, builder: &Builder, trace: &Trace) -> Vec<PathBuf> {
        let sources = self.sources.iter().flatten().map(|(key, it)| (builder.physical(key), it));
        let is_overlooked = |(path, content): &(PathBuf, &Content)| {
            trace.paths.get(path).is_none_or(|&used| used == Use::Looked)
                && files::short_hash_of(path).is_ok_and(|hash| hash != content.hash)
        };
        sources.filter(is_overlooked).map(|(path, _)| path).collect()
    }

    /// Leaves a build nothing to go by: what it has compiled goes, and `overlooked` become new.
    pub fn discard(&self, overlooked: &[PathBuf]) {
        for path in self.products.keys() {
            let _ = fs::remove_file(path);
        }
        for path in overlooked {
            let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
        }
    }
}

pub fn is_product(path: &Path) -> bool {
    is_intermediate(path) || is_compiled(path)
}

/// With no `sources` to search, any variable may count.
fn rules(builder: &Builder, sources: Option<&BTreeMap<String, Content>>) -> String {
    let is_unit = |key: &str| Language::of_file(key.as_ref()).is_some_and(Language::is_compiled);
    let shared = sources.into_iter().flatten().filter(|(key, _)| !is_unit(key));
    let texts = shared.clone().filter_map(|(key, _)| files::read(&builder.physical(key), 1).ok());
    let named = Vec::from_iter(texts.flat_map(|text| variables::named_in(&text, Text::Source)));
    let values = variables::of_shell().iter().filter(|(name, _)| {
        sources.is_none() || named.contains(name) || IMPLICIT.contains(&name.as_str())
    });
    let hashes = Vec::from_iter(shared.map(|(key, content)| (key, &content.hash)));
    short_hash(format!("{hashes:?} {:?}", Vec::from_iter(values)).as_bytes())
}
