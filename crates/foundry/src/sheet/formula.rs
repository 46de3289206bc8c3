//! The arithmetic in a sheet's formulas. Nothing is rolled here.

const DEEPEST: usize = 32;

/// Replaces each `@path` that `data` knows.
pub fn substitute(formula: &str, data: &dyn Fn(&str) -> Option<String>) -> String {
    let mut pieces = formula.split('@');
    let mut out = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let end =
            piece.find(|it: char| !it.is_ascii_alphanumeric() && !matches!(it, '.' | '_' | '-')).unwrap_or(piece.len());
        // Identifiers hold hyphens, but so does `@prof-1`.
        let minus = piece[..end].rfind('-');
        match [Some(end), minus].into_iter().flatten().find_map(|end| Some((data(&piece[..end])?, end))) {
            Some((value, end)) => out.extend([&value, &piece[end..]]),
            None => out.extend(["@", piece]),
        }
    }
    out
}

/// The value of a formula without dice.
pub fn evaluate(formula: &str) -> Option<f64> {
    Parser::run(formula, false)
}

/// The average that a stat block prints: rounded down.
pub fn average(formula: &str) -> Option<f64> {
    Parser::run(formula, true).map(f64::floor)
}

/// Whether a formula rolls anything.
pub fn has_dice(formula: &str) -> bool {
    evaluate(formula).is_none() && average(formula).is_some()
}

/// The terms of a sum that are not plain numbers, as written, and the total of those that are.
pub fn split_constant(formula: &str) -> (String, f64) {
    let (mut rest, mut constant) = (String::new(), 0.0);
    let (mut depth, mut start, mut after_operand) = (0, 0, false);
    for (at, letter) in formula.char_indices().chain([(formula.len(), '+')]) {
        if matches!(letter, '+' | '-') && (at == formula.len() || (depth == 0 && after_operand)) {
            let term = formula[start..at].trim().trim_start_matches(['+', ' ']);
            match (evaluate(term), term.strip_prefix('-')) {
                (Some(value), _) => constant += value,
                _ if term.is_empty() => {}
                (None, Some(negated)) => rest.extend([" - ", negated.trim()]),
                (None, None) => rest.extend([" + ", term]),
            }
            start = at;
        }
        depth += i32::from(matches!(letter, '(' | '[' | '{')) - i32::from(matches!(letter, ')' | ']' | '}'));
        // A hyphen inside a name that stayed unresolved is no minus.
        let in_name = letter.is_alphabetic() && formula.as_bytes().get(at + 1) == Some(&b'-');
        after_operand =
            if letter == ' ' { after_operand } else { !in_name && !matches!(letter, '+' | '-' | '*' | '/') };
    }
    (rest, constant)
}

/// `1d6 + 2 + 3` as `1d6 + 5`.
pub fn simplify(formula: &str) -> String {
    let (rest, constant) = split_constant(formula);
    let rest = rest.strip_prefix(" + ").unwrap_or(&rest).trim_start();
    match constant {
        _ if rest.is_empty() => format!("{constant}"),
        0.0 => rest.into(),
        ..0.0 => format!("{rest} - {}", -constant),
        _ => format!("{rest} + {constant}"),
    }
}

struct Parser<'a> {
    rest: &'a str,
    averaging: bool,
}

impl Parser<'_> {
    fn run(formula: &str, averaging: bool) -> Option<f64> {
        let mut parser = Parser { rest: formula, averaging };
        parser.sum(0).filter(|value| value.is_finite() && parser.rest.trim().is_empty())
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, belongs: fn(char) -> bool) -> &str {
        let text = self.rest.trim_start();
        let (taken, rest) = text.split_at(text.find(|letter| !belongs(letter)).unwrap_or(text.len()));
        self.rest = rest;
        taken
    }

    fn sum(&mut self, depth: usize) -> Option<f64> {
        let mut total = self.product(depth)?;
        while let Some(sign) = [('+', 1.0), ('-', -1.0)].into_iter().find(|(symbol, _)| self.eat(*symbol)) {
            total += sign.1 * self.product(depth)?;
        }
        Some(total)
    }

    fn product(&mut self, depth: usize) -> Option<f64> {
        let mut total = self.dice(depth)?;
        while let Some(symbol) = ['*', '/'].into_iter().find(|symbol| self.eat(*symbol)) {
            let operand = self.dice(depth)?;
            total = if symbol == '*' { total * operand } else { total / operand };
        }
        Some(total)
    }

    fn dice(&mut self, depth: usize) -> Option<f64> {
        let mut value = if self.rest.trim_start().starts_with('d') { 1.0 } else { self.atom(depth)? };
        if self.eat('d') {
            value *= (self.atom(depth).filter(|_| self.averaging)? + 1.0) / 2.0;
        }
        if self.eat('[') {
            self.rest = self.rest.split_once(']')?.1;
        }
        Some(value)
    }

    fn atom(&mut self, depth: usize) -> Option<f64> {
        if depth > DEEPEST {
            return None;
        }
        if let Some(sign) = [('+', 1.0), ('-', -1.0)].into_iter().find(|(symbol, _)| self.eat(*symbol)) {
            return Some(sign.1 * self.dice(depth + 1)?);
        }
        let function = self.take(|letter| letter.is_ascii_alphabetic()).to_owned();
        if !self.eat('(') {
            return self
                .take(|letter| letter.is_ascii_digit() || letter == '.')
                .parse()
                .ok()
                .filter(|_| function.is_empty());
        }
        let mut arguments = vec![self.sum(depth + 1)?];
        while self.eat(',') {
            arguments.push(self.sum(depth + 1)?);
        }
        self.eat(')').then_some(())?;
        match (function.as_str(), &arguments[..]) {
            ("", [only]) => Some(*only),
            ("floor", [only]) => Some(only.floor()),
            ("ceil", [only]) => Some(only.ceil()),
            ("round", [only]) => Some((only + 0.5).floor()),
            ("abs", [only]) => Some(only.abs()),
            ("min", _) => arguments.into_iter().reduce(f64::min),
            ("max", _) => arguments.into_iter().reduce(f64::max),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn formulas_are_worked_out_or_left_alone() {
        let data =
            |path: &str| [("prof", "3"), ("scale.a-b", "2d6")].iter().find(|it| it.0 == path).map(|it| it.1.into());
        assert_eq!(evaluate(&substitute("max(1, floor(@prof / 2)) + @prof-1", &data)), Some(3.0));
        assert_eq!(simplify(&substitute("@scale.a-b + @prof + -4 + @odd-name", &data)), "2d6 + @odd-name - 1");
        assert_eq!((evaluate("2d10 + 8"), average("2d10[fire] + 8"), average("d4")), (None, Some(19.0), Some(2.0)));
        assert_eq!(
            [evaluate("1/0"), evaluate("2 3"), evaluate(&"(".repeat(99_999)), evaluate(&"-".repeat(99_999))],
            [None; 4]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn simplifying_keeps_the_average(formula in "([1-9]|[1-3]d[468])( ?[-+] ?([1-9]|[1-3]d[468]|\\(2 - 1d4\\)|2 \\* -3)){0,5}") {
            prop_assert!(average(&formula).is_some());
            prop_assert_eq!(average(&simplify(&formula)), average(&formula));
        }

        #[test]
        fn what_has_a_value_has_that_average(formula in "([-+*/(),d@é. 0-9\\[\\]]|max|floor){0,10}") {
            _ = simplify(&substitute(&formula, &|_| None));
            if let Some(value) = evaluate(&formula) {
                prop_assert_eq!(average(&formula), Some(value.floor()));
            }
        }
    }
}
