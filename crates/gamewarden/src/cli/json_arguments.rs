//! The arguments of `gamewarden call`: JSON from the command line, a file or stdin.

use std::{collections::HashSet, io::Read};

use clap::ArgMatches;
use gamewarden_op::{Arguments, Error, Json, Request, Result, text};

pub fn read(flags: &ArgMatches) -> Result<Arguments> {
    let (file, given) = (flags.get_one::<String>("file"), flags.get_one::<String>("arguments"));
    let unreadable = |error| Error::invalid(format!("Cannot read {}: {error}.", file.map_or("stdin", String::as_str)));
    let source: Box<dyn Read> = match (file, given.map(String::as_str)) {
        (Some(path), _) => Box::new(std::fs::File::open(path).map_err(unreadable)?),
        (None, None) => return Ok(Arguments::new()),
        (None, Some("-")) => Box::new(std::io::stdin()),
        (None, Some(text)) => Box::new(text.as_bytes()),
    };
    let mut bytes = Vec::new();
    source.take(Request::LARGEST as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    Request::check_size(&bytes)?;
    let (json, ..) = encoding_rs::UTF_8.decode(&bytes);
    if let Some(key) = repeated_key(&Json::parse(&json).unwrap_or_default()) {
        return Err(
            Error::invalid(format!("The arguments have {} twice in one object.", text::quote(key))).hint("Remove one.")
        );
    }
    serde_json::from_str(&json).map_err(|error| {
        Error::invalid(format!("The arguments are not a JSON object: {error}."))
            .hint("Write them like '{\"query\": \"dragon\"}', or save them and pass --file.")
    })
}

fn repeated_key<'a>(json: &'a Json<'_>) -> Option<&'a str> {
    let mut seen = HashSet::new();
    let own = json.entries().iter().map(|(key, _)| &**key).find(|key| !seen.insert(*key));
    own.or_else(|| json.values().find_map(repeated_key))
}
