//! Making a Rust bundle set its variables as it starts.

use anyhow::{Result, anyhow, ensure};
use syn::spanned::Spanned;
use treant_core::model::Variables;

/// `text` with `variables` set at the top of each `main`, where there is still one thread.
pub fn with_variables(text: &str, variables: &Variables) -> Result<String> {
    if variables.is_empty() {
        return Ok(text.into());
    }
    let mut text = text.replace("forbid(unsafe_code)", "deny(unsafe_code)");
    let file =
        syn::parse_file(&text).map_err(|error| anyhow!("cannot read the bundle: {error}"))?;
    let mut starts = Vec::new();
    for item in &file.items {
        if let syn::Item::Fn(function) = item
            && function.sig.ident == "main"
        {
            let end = function.block.brace_token.span.close();
            let first = function.block.stmts.first().map_or(end, Spanned::span);
            starts.push(first.byte_range().start);
        }
    }
    let names = Vec::from_iter(variables.keys().map(String::as_str)).join(", ");
    ensure!(!starts.is_empty(), "the solver's root has no plain `fn main` in which to set {names}");

    let mut setting = String::from("#[allow(unsafe_code, unused_unsafe)]\n    unsafe {\n");
    for (name, value) in variables {
        setting += &format!("        ::std::env::set_var({name:?}, {value:?});\n");
    }
    setting += "    };\n    ";
    for start in starts.into_iter().rev() {
        text.insert_str(start, &setting);
    }
    Ok(text)
}
