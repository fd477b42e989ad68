//! The flags that set a case's limits.

use std::path::PathBuf;
use std::time::Duration;

use treant_harness::run::CaseOptions;

use super::parse_time_limit;

#[derive(clap::Args, Clone, Debug, Default)]
pub struct CaseArgs {
    /// The folder of cases; missing ones are made [default: in]
    #[arg(long = "in", value_name = "DIR")]
    pub in_dir: Option<PathBuf>,
    /// Wall time for each case [default: 2]
    #[arg(long, value_name = "SECS", value_parser = parse_time_limit)]
    pub time_limit: Option<Duration>,
    /// Memory for each case [default: 1024]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u64).range(1..))]
    pub memory_limit: Option<u64>,
}

impl CaseArgs {
    pub fn options(&self) -> CaseOptions {
        let Self { in_dir, time_limit, memory_limit } = self.clone();
        CaseOptions { in_dir, time_limit, memory_limit, ..CaseOptions::default() }
    }
}
