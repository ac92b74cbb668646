//! Reads a formula in signal temporal logic, and checks its names and its units.

mod quantities;
mod signals;

use config::units::TIME;
use config::{InputError, Located};
use tasks::{Formula, FormulaNode, Signal, TimeWindow};

use self::quantities::Kind;
use crate::names::NameLookup;

const MOST_LETTERS: usize = 2000;
const MOST_NODES: usize = 200;
const MOST_SIGNALS: usize = 16;
const DEEPEST: usize = 32;

type Temporal = fn(TimeWindow) -> FormulaNode;
const UNARY: [(&str, Temporal); 4] = [
    ("always", FormulaNode::Always),
    ("eventually", FormulaNode::Eventually),
    ("historically", FormulaNode::Historically),
    ("once", FormulaNode::Once),
];
const BINARY: [(&str, Temporal); 2] = [("until", FormulaNode::Until), ("since", FormulaNode::Since)];
const KEYWORDS: [&str; 11] =
    ["always", "eventually", "historically", "once", "until", "since", "not", "and", "or", "implies", "abs"];

pub(crate) fn read(text: &Located<String>, names: NameLookup) -> Result<Formula, InputError> {
    let too_large = |what: String| {
        text.error(format!("this formula has over {what}")).help("split it into several criteria")
    };
    if text.chars().count() > MOST_LETTERS {
        return Err(too_large(format!("{MOST_LETTERS} characters")));
    }
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ").replace('≤', "<=").replace('≥', ">=");
    let mut parser = Parser { rest: &line, text, names, nodes: Vec::new(), signals: Vec::new(), depth: 0 };
    parser.whole().map_err(|error| error.or_at(&text.place))?;
    let Parser { nodes, signals, .. } = parser;
    match () {
        _ if nodes.len() > MOST_NODES => Err(too_large(format!("{MOST_NODES} operators and operands"))),
        _ if signals.len() > MOST_SIGNALS => Err(too_large(format!("{MOST_SIGNALS} signals"))),
        _ => Ok(Formula { text: line, signals, nodes }),
    }
}

/// Each method reads one level of the grammar, from the loosest operator to the tightest, and gives what it has read.
struct Parser<'a> {
    rest: &'a str,
    text: &'a Located<String>,
    names: NameLookup<'a>,
    nodes: Vec<FormulaNode>,
    signals: Vec<(String, Signal)>,
    depth: usize,
}

type Parsed = Result<Kind, InputError>;

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

impl<'a> Parser<'a> {
    fn whole(&mut self) -> Result<(), InputError> {
        let kind = self.implication()?;
        if !self.rest.is_empty() {
            return Err(self
                .unexpected("an operator")
                .help("the operators are <, <=, >, >=, and, or, implies, until and since"));
        }
        conditions("a formula", [kind])?;
        // Only the first sample would be judged, which is hardly ever meant.
        if !self.nodes.iter().any(|it| {
            matches!(it, FormulaNode::Always(_) | FormulaNode::Eventually(_) | FormulaNode::Until(_))
        }) {
            return Err(InputError::new("this formula does not say when it must hold")
                .help("put it inside `always(...)` or `eventually(...)`; for the start alone, write `always[0, 0](...)`"));
        }
        match self.signals.is_empty() {
            true => Err(InputError::new("this formula names no signal").help("add one, such as `speed`")),
            false => Ok(()),
        }
    }

    fn unexpected(&self, wanted: &str) -> InputError {
        InputError::new(match self.rest {
            "" => format!("this formula ends where it needs {wanted}"),
            rest => format!("this formula needs {wanted} at `{rest:.30}`"),
        })
        .help("write it like `always(distance(worker) < 10 m implies speed < 2 m/s)`")
    }

    fn skip(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn take(&mut self, token: &str) -> bool {
        let is_whole = |rest: &str| !(token.ends_with(is_in_word) && rest.starts_with(is_in_word));
        self.rest.strip_prefix(token).is_some_and(is_whole).then(|| self.skip(token.len())).is_some()
    }

    fn take_one<T: Copy>(&mut self, choices: &[(&'static str, T)]) -> Option<(&'static str, T)> {
        choices.iter().copied().find(|(token, _)| self.take(token))
    }

    fn expect(&mut self, token: &str) -> Result<(), InputError> {
        self.take(token).then_some(()).ok_or_else(|| self.unexpected(&format!("`{token}`")))
    }

    fn nested(&mut self, read: fn(&mut Self) -> Parsed) -> Parsed {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(InputError::new(format!("this formula is over {DEEPEST} levels deep"))
                .help("split it into several criteria"));
        }
        let kind = read(self);
        self.depth -= 1;
        kind
    }

    fn add(&mut self, node: FormulaNode, kind: Parsed) -> Parsed {
        self.nodes.push(node);
        kind
    }

    fn implication(&mut self) -> Parsed {
        let first =
            self.chain("or", FormulaNode::Or, |it| it.chain("and", FormulaNode::And, Self::temporal_pair))?;
        if !(self.take("implies") || self.take("->")) {
            return Ok(first);
        }
        let second = self.nested(Self::implication)?;
        self.add(FormulaNode::Implies, conditions("`implies`", [first, second]))
    }

    fn chain(&mut self, word: &str, node: FormulaNode, operand: fn(&mut Self) -> Parsed) -> Parsed {
        let mut kind = operand(self)?;
        while self.take(word) {
            let second = operand(self)?;
            kind = self.add(node, conditions(&format!("`{word}`"), [kind, second]))?;
        }
        Ok(kind)
    }

    fn temporal_pair(&mut self) -> Parsed {
        let first = self.prefixed()?;
        let Some((word, node)) = self.take_one(&BINARY) else { return Ok(first) };
        let (window, second) = (self.window()?, self.prefixed()?);
        self.add(node(window), conditions(&format!("`{word}`"), [first, second]))
    }

    fn prefixed(&mut self) -> Parsed {
        let (word, node) = match self.take_one(&UNARY) {
            Some((word, node)) => (word, node(self.window()?)),
            None if self.take("not") => ("not", FormulaNode::Not),
            None => return self.comparison(),
        };
        // In `always a implies b`, the operator would reach less far than its writer thinks.
        let is_next = |start: &str| self.rest.starts_with(start);
        if word != "not" && !is_next("(") && !UNARY.iter().any(|(other, _)| is_next(other)) {
            return Err(self.unexpected(&format!("`(` after `{word}`")));
        }
        let operand = self.nested(Self::prefixed)?;
        self.add(node, conditions(&format!("`{word}`"), [operand]))
    }

    fn window(&mut self) -> Result<TimeWindow, InputError> {
        if !self.take("[") {
            return Ok(TimeWindow::default());
        }
        let whole =
            self.rest.find(']').map(|end| self.skip(end + 1)).ok_or_else(|| self.unexpected("`]`"))?;
        let wrong = |cause: &str| {
            InputError::new(format!("the window `[{whole}` {cause}"))
                .help("write it like `[0, 3 s]` or `[3 s, inf]`")
        };
        let [from, to] = whole.trim_end_matches(']').split([',', ':']).collect::<Vec<_>>()[..] else {
            return Err(wrong("does not have two times"));
        };
        let samples =
            |text: &str| TIME.parse(text, 0.0..=1e6).map(|time| time * TimeWindow::SAMPLES_PER_SECOND);
        let first = (samples(from)? - 1e-6).ceil() as usize;
        let last =
            (to.trim() != "inf").then(|| samples(to).map(|last| (last + 1e-6) as usize)).transpose()?;
        match last.is_some_and(|last| last < first) {
            true => Err(wrong("holds no sample; they are 0.02 s apart")),
            false => Ok(TimeWindow { first, last }),
        }
    }

    fn comparison(&mut self) -> Parsed {
        use FormulaNode::{AtLeast, AtMost, Greater, Less};
        let (start, first) = (self.nodes.len(), self.sum()?);
        let Some((sign, node)) =
            self.take_one(&[("<=", AtMost), (">=", AtLeast), ("<", Less), (">", Greater)])
        else {
            return Ok(first);
        };
        let second = self.sum()?;
        let is_slip = |node: &FormulaNode| matches!(node, FormulaNode::Signal(it) if self.signals[*it].1 == Signal::Slip);
        if let ([a, b], (Kind::Bare(number), _) | (_, Kind::Bare(number))) =
            (&self.nodes[start..], (first, second))
            && (is_slip(a) || is_slip(b))
            && number > 1.0
        {
            return Err(InputError::new(format!("a slip is at most 1, so `{number}` is out of range"))
                .help(format!("write `{number} %`")));
        }
        quantities(sign, [first, second])?;
        self.add(node, first.common(second).map(|_| Kind::Condition))
    }

    fn sum(&mut self) -> Parsed {
        let mut kind = self.product()?;
        while !self.rest.starts_with("->")
            && let Some((sign, node)) =
                self.take_one(&[("+", FormulaNode::Sum), ("-", FormulaNode::Difference)])
        {
            let second = self.product()?;
            quantities(sign, [kind, second])?;
            kind = self.add(node, kind.common(second))?;
        }
        Ok(kind)
    }

    fn product(&mut self) -> Parsed {
        let mut kind = self.factor()?;
        while let Some((sign, (node, power))) =
            self.take_one(&[("*", (FormulaNode::Product, 1)), ("/", (FormulaNode::Quotient, -1))])
        {
            let second = self.factor()?;
            quantities(sign, [kind, second])?;
            kind = self.add(node, Ok(kind.times(second, power)))?;
        }
        Ok(kind)
    }

    fn factor(&mut self) -> Parsed {
        if let Some((sign, node)) = self.take_one(&[("-", FormulaNode::Negative), ("abs", FormulaNode::Abs)])
        {
            let kind = self.nested(Self::factor)?;
            return self.add(node, quantities(sign, [kind]).map(|()| kind));
        }
        if self.take("(") {
            let kind = self.nested(Self::implication)?;
            return self.expect(")").map(|()| kind);
        }
        if self.rest.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            self.number()
        } else {
            self.signal()
        }
    }

    fn number(&mut self) -> Parsed {
        let (number, rest) = config::units::split(self.rest).ok_or_else(|| self.unexpected("a number"))?;
        self.rest = rest;
        if rest.strip_prefix(',').is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit())) {
            return Err(InputError::new(format!("the number at `{number}{rest:.10}` has a comma"))
                .help("write it with a decimal point"));
        }
        let run = rest
            .split(|letter: char| !is_in_word(letter) && !"%°/^".contains(letter))
            .next()
            .unwrap_or_default();
        let word = run.split('/').next().unwrap_or_default();
        if word.is_empty() || KEYWORDS.contains(&word) {
            return self.add(FormulaNode::Constant(number), Ok(Kind::Bare(number)));
        }
        let known = [run, word].into_iter().find_map(|unit| Some((unit, Kind::with_unit(number, unit)?)));
        let (unit, (kind, value)) = known.ok_or_else(|| {
            InputError::new(format!("`{run}` is not a unit that a formula knows"))
                .help("use one of a length, a time, a speed, an acceleration, an angle, a turn rate or an energy, or `%`")
        })?;
        self.skip(unit.len());
        self.add(FormulaNode::Constant(value.clamp(f64::MIN, f64::MAX)), Ok(kind))
    }

    fn signal(&mut self) -> Parsed {
        let word = self.rest.split(|letter| !is_in_word(letter)).next().unwrap_or_default();
        if word.is_empty() || KEYWORDS.contains(&word) {
            return Err(self.unexpected("a signal or a number"));
        }
        self.skip(word.len());
        let (label, (signal, kind)) = match signals::WITH_NAME.contains(&word) {
            false => (word.into(), signals::plain(word, &KEYWORDS)?),
            true => {
                self.expect("(")?;
                let quote = self.rest.chars().next().filter(|first| ['"', '\''].contains(first));
                let end = quote.map_or(self.rest.find(')'), |quote| Some(self.rest[1..].find(quote)? + 2));
                let name = self.skip(end.ok_or_else(|| self.unexpected("a name and `)`"))?).trim();
                let value = name.trim_matches(|letter| Some(letter) == quote).into();
                self.expect(")")?;
                let located = Located { value, place: self.text.place.clone() };
                (format!("{word}({name})"), signals::named(word, &located, self.names)?)
            }
        };
        let index = self.signals.iter().position(|(_, known)| *known == signal).unwrap_or(self.signals.len());
        self.signals.extend((index == self.signals.len()).then_some((label, signal)));
        self.add(FormulaNode::Signal(index), Ok(kind))
    }
}

fn conditions<const N: usize>(operator: &str, kinds: [Kind; N]) -> Parsed {
    match kinds.into_iter().find(|kind| *kind != Kind::Condition) {
        Some(kind) => Err(InputError::new(format!("{operator} needs a condition, and has {}", kind.name()))
            .help("compare it with something, as in `speed < 2 m/s`")),
        None => Ok(Kind::Condition),
    }
}

fn quantities<const N: usize>(operator: &str, kinds: [Kind; N]) -> Result<(), InputError> {
    match kinds.contains(&Kind::Condition) {
        true => Err(InputError::new(format!("`{operator}` needs a quantity, and has a condition"))
            .help("join conditions with `and`, `or` or `implies`")),
        false => Ok(()),
    }
}
