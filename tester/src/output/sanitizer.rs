//! The useful lines of a sanitizer's report.
