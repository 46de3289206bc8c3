//! `Errors.txt`, as the overlay's compilers have written it.

use std::sync::LazyLock;

use regex::Regex;

/// `[time, file(line, column)] code: message`, and the compiler's own `file(line,column): error code: message`.
static FORMS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [
        r"^\[(?<time>[^,]*), (?<file>.*?)\((?<line>[0-9]+), *(?<column>[0-9]+)\)\] *(?<code>[A-Za-z0-9]*):(?<message>.*)",
        r"^(?:(?<file>.*?)\((?<line>[0-9]+), *(?<column>[0-9]+)\): )?error (?<code>[A-Za-z0-9]*):(?<message>.*)",
    ]
    // A file that has been through a web page has no-break spaces.
    .map(|form| Regex::new(&form.replace(' ', "[ \u{a0}]")).expect("the tests use both"))
});

#[derive(Debug, Default, PartialEq)]
pub struct Reported<'a> {
    /// In the user's locale, and so only text.
    pub time: &'a str,
    pub file: &'a str,
    pub line: usize,
    pub column: usize,
    pub code: &'a str,
    pub message: String,
}

/// A line of no known form continues the one before. With none before, it is a message of its own.
pub fn parse(text: &str) -> Vec<Reported<'_>> {
    let mut found: Vec<Reported<'_>> = Vec::new();
    for line in
        text.split(['\n', '\r']).map(str::trim).filter(|it| !it.is_empty() && !it.eq_ignore_ascii_case("Build failed:"))
    {
        match (FORMS.iter().find_map(|form| form.captures(line)), found.last_mut()) {
            (Some(parts), _) => {
                let part = |name| parts.name(name).map_or("", |it| it.as_str().trim());
                let number = |name| part(name).parse().unwrap_or(0);
                found.push(Reported {
                    time: part("time"),
                    file: part("file"),
                    line: number("line"),
                    column: number("column"),
                    code: part("code"),
                    message: part("message").into(),
                });
            }
            (None, Some(last)) => last.message.extend(["\n", line]),
            (None, None) => found.push(Reported { message: line.into(), ..Reported::default() }),
        }
    }
    found
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn a_diagnostic_comes_back_as_written(
        time in "[0-9][0-9/.: -]{6,18}(0|pm|AM)", file in r"C:\\[a-zé \\,\[\]()]{0,30}\.cs", line in 0..99_999usize, column in 0..999usize,
        code in "(CS[0-9]{4}|NU1101)?", message in r"[a-zя][a-zя:\[\]' ]{0,30}\(1, 2\)\] x: y(\n[A-Z]{1,9})?", noise in r"\PC{0,60}",
    ) {
        let text = format!("Build failed:\r\n[{time}, {file}({line}, {column})] {code}: {message}\nerror CS0006: gone\n");
        let older = Reported { code: "CS0006", message: "gone".into(), ..Reported::default() };
        assert_eq!(parse(&text), [Reported { time: &time, file: &file, line, column, code: &code, message }, older]);
        assert_eq!(parse(&text.replace(", ", ",\u{a0}"))[0].line, line);
        assert_eq!(parse(&noise).len(), usize::from(!noise.trim().is_empty()));
    }
}
