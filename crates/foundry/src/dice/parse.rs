use gamewarden_op::{Error, Result, text};

use super::{
    letters::Letters,
    modifier::{Comparison, Modifier, Rule},
    refusal,
};

const DEEPEST: usize = 32;

/// Terms with the operators between them, as Foundry keeps them. Precedence comes in when it is added up.
pub struct Expression {
    pub first: Term,
    pub rest: Vec<(char, Term)>,
}

pub struct Term {
    pub position: usize,
    pub form: Form,
    pub label: Option<String>,
}

pub enum Form {
    Number(f64),
    Dice(Box<Term>, Faces, Vec<Modifier>),
    Group(Box<Expression>),
    Pool(Vec<Expression>, Vec<Modifier>),
    Function(String, Vec<Expression>),
}

pub enum Faces {
    Numbered(Box<Term>),
    Fate,
    Coin,
}

pub fn parse(letters: &Letters) -> Result<Expression> {
    let mut parser = Parser { letters, rest: &letters.text };
    let expression = parser.expression(0)?;
    if parser.rest.is_empty() { Ok(expression) } else { Err(parser.unexpected("an operator")) }
}

struct Parser<'a> {
    letters: &'a Letters,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn position(&self) -> usize {
        self.letters.positions[self.letters.text.len() - self.rest.len()]
    }

    fn unexpected(&self, wanted: &str) -> Error {
        let found = if self.rest.is_empty() {
            "it ends".into()
        } else {
            format!("{} is not understood", text::quote(&text::clip(self.rest, 20)))
        };
        refusal(self.position(), format_args!("{found}: {wanted} should come here"))
            .hint("Formulas look like 2d20kh + 5, 4d6dl, 3d6x or 2d6[fire] + @abilities.str.mod.")
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|letter| !belongs(letter)).unwrap_or(self.rest.len()));
        taken
    }

    fn expression(&mut self, depth: usize) -> Result<Expression> {
        let mut expression = Expression { first: self.term(depth)?, rest: Vec::new() };
        while let Some(operator) = self.rest.chars().next().filter(|letter| "+-*/%".contains(*letter)) {
            self.rest = &self.rest[1..];
            expression.rest.push((operator, self.term(depth)?));
        }
        Ok(expression)
    }

    fn term(&mut self, depth: usize) -> Result<Term> {
        let is_negated = self.take(|letter| matches!(letter, '+' | '-')).matches('-').count() % 2 == 1;
        let position = self.position();
        let plain = |form| Term { position, form, label: None };
        let mut form = if self.rest.starts_with('d') { Form::Number(1.0) } else { self.atom(depth)? };
        if matches!(form, Form::Number(_) | Form::Group(_) | Form::Function(..)) && self.eat("d") {
            let faces = self.faces(depth)?;
            form = Form::Dice(Box::new(plain(form)), faces, self.modifiers()?);
        }
        let label = self.eat("[").then(|| self.take(|letter| letter != ']').trim().to_owned());
        if label.is_some() && !self.eat("]") {
            return Err(self.unexpected("]"));
        }
        Ok(match (is_negated, form) {
            (true, Form::Number(number)) => Term { position, form: Form::Number(0.0 - number), label },
            // Foundry has no term for a sign, and writes it this way too.
            (true, form) => {
                let (first, rest) = (Term { position, form, label }, vec![('*', plain(Form::Number(-1.0)))]);
                plain(Form::Group(Box::new(Expression { first, rest })))
            }
            (false, form) => Term { position, form, label },
        })
    }

    fn faces(&mut self, depth: usize) -> Result<Faces> {
        let position = self.position();
        match self.rest.chars().next() {
            _ if self.eat("f") => Ok(Faces::Fate),
            _ if self.eat("c") => Ok(Faces::Coin),
            Some('(' | '0'..='9') => {
                Ok(Faces::Numbered(Box::new(Term { position, form: self.atom(depth)?, label: None })))
            }
            _ => Err(self.unexpected("a number of faces")),
        }
    }

    fn atom(&mut self, depth: usize) -> Result<Form> {
        if depth > DEEPEST {
            return Err(
                refusal(self.position(), format_args!("brackets are nested over {DEEPEST} deep")).hint("Flatten it.")
            );
        }
        if self.eat("(") {
            let inner = self.expression(depth + 1)?;
            return if self.eat(")") {
                Ok(Form::Group(Box::new(inner)))
            } else {
                Err(self.unexpected("an operator or )"))
            };
        }
        if self.eat("{") {
            return Ok(Form::Pool(self.list(depth, "}")?, self.modifiers()?));
        }
        let start = self.rest;
        let name = self.take(|letter| letter.is_ascii_alphabetic());
        if !name.is_empty() && self.eat("(") {
            return Ok(Form::Function(name.into(), self.list(depth, ")")?));
        }
        let number = self.take(|letter| letter.is_ascii_digit() || letter == '.').parse().ok();
        number.filter(|_| name.is_empty()).map(Form::Number).ok_or_else(|| {
            self.rest = start;
            self.unexpected("a number or a die")
        })
    }

    fn list(&mut self, depth: usize, end: &str) -> Result<Vec<Expression>> {
        let mut list = vec![self.expression(depth + 1)?];
        while self.eat(",") {
            list.push(self.expression(depth + 1)?);
        }
        if self.eat(end) { Ok(list) } else { Err(self.unexpected(&format!("a comma or {end}"))) }
    }

    fn modifiers(&mut self) -> Result<Vec<Modifier>> {
        let mut modifiers = Vec::new();
        loop {
            let (start, position) = (self.rest, self.position());
            let Some(&(_, rule)) = Rule::WORDS.iter().find(|(word, _)| self.eat(word)) else { return Ok(modifiers) };
            let digits = |parser: &mut Self| parser.take(|letter| letter.is_ascii_digit()).parse::<f64>().ok();
            let first = digits(self);
            let comparison =
                Comparison::SIGNS.iter().find(|(sign, _)| self.eat(sign)).map(|(_, comparison)| *comparison);
            let (most, number) = match comparison {
                Some(_) => (first, Some(digits(self).ok_or_else(|| self.unexpected("a number"))?)),
                None => (None, first),
            };
            let text = start[..start.len() - self.rest.len()].into();
            modifiers.push(Modifier { position, text, rule, most, comparison, number }.checked()?);
        }
    }
}
