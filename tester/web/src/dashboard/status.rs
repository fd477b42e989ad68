//! The state of the server itself.

page_data! {
    /// What the page asks for several times a second.
    pub struct ServerStatus {
        pub project: String,
        /// Each stamp changes whenever what it stands for does.
        pub runs_stamp: String,
        pub studies_stamp: String,
        /// How many runs are in progress.
        pub running: usize,
        pub launch: Option<LaunchStatus>,
    }

    /// The last run that was started from the page.
    pub struct LaunchStatus {
        pub command: String,
        pub state: LaunchState,
        /// The end of what it has printed.
        pub output: String,
    }

    #[derive(Clone, Copy, PartialEq)]
    pub enum LaunchState {
        Running,
        Stopping,
        Stopped,
        Finished,
        Failed,
    }

    #[derive(Default)]
    pub struct VisualiserState {
        /// Where it can be fetched from.
        pub address: Option<String>,
        /// Where a frame finds the copy, if there is one.
        pub frame: Option<String>,
        /// The files that the copy needs and lacks.
        pub missing: Vec<String>,
    }
}
