//! `bullet-hero.limits`, parsed. Like the schema it is part of the program, so a mistake in it is a panic.

#[derive(Clone, Debug, PartialEq)]
pub enum Bound {
    Range(f64, f64),
    Count(usize),
    Length(usize),
    /// The values of an enum.
    Choices(Vec<i64>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Limit {
    pub bound: Bound,
    /// What is bounded, for a message.
    pub noun: &'static str,
}

pub struct Rule {
    record: &'static str,
    field: &'static str,
    pub limit: Limit,
}

impl Rule {
    pub fn all() -> Vec<Self> {
        let lines = include_str!("bullet-hero.limits").lines();
        lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(Self::parse).collect()
    }

    fn parse(line: &'static str) -> Self {
        let (head, noun) = line.split_once(" : ").expect("a limit has a noun");
        let words: Vec<_> = head.split(' ').collect();
        let number = |word: &str| word.parse::<f64>().expect("a limit is a number");
        let bound = match words[2..] {
            ["range", low, high] => Bound::Range(number(low), number(high)),
            ["count", most] => Bound::Count(number(most) as usize),
            ["length", most] => Bound::Length(number(most) as usize),
            _ => panic!("not a limit: {line}"),
        };
        Self { record: words[0], field: words[1], limit: Limit { bound, noun } }
    }

    pub fn is_for(&self, record: &str, key: &str, is_track: bool) -> bool {
        if self.field != key && !(is_track && self.field == "@track") {
            return false;
        }
        match self.record.split_once('*') {
            Some((start, end)) => record.starts_with(start) && record.ends_with(end),
            None => record == self.record,
        }
    }
}
