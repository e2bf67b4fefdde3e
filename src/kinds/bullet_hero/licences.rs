//! The licences that the game knows, and what each allows.

use super::codec::Node;
use crate::level::Audience;

#[derive(PartialEq)]
pub struct Typical {
    pub number: i64,
    pub name: &'static str,
}

const fn typical(number: i64, name: &'static str) -> Typical {
    Typical { number, name }
}

/// The likely ones first, as the form offers them.
pub static TYPICAL: [Typical; 21] = [
    typical(100, "CC0 1.0"),
    typical(101, "CC BY 4.0"),
    typical(103, "CC BY-NC 4.0"),
    typical(107, "CC BY 3.0"),
    typical(109, "CC BY-NC 3.0"),
    typical(7, "SIL OFL 1.1"),
    typical(2, "MIT"),
    typical(6, "Apache 2.0"),
    typical(1, "Unlicense"),
    typical(102, "CC BY-SA 4.0"),
    typical(104, "CC BY-NC-SA 4.0"),
    typical(105, "CC BY-ND 4.0"),
    typical(106, "CC BY-NC-ND 4.0"),
    typical(108, "CC BY-SA 3.0"),
    typical(110, "CC BY-NC-SA 3.0"),
    typical(111, "CC BY-ND 3.0"),
    typical(112, "CC BY-NC-ND 3.0"),
    typical(3, "GPL 3.0"),
    typical(4, "AGPL 3.0"),
    typical(5, "LGPL 3.0"),
    typical(0, "Proprietary"),
];

impl Typical {
    pub fn suits(&self, audience: Audience) -> bool {
        match audience {
            Audience::Workshop => matches!(self.number, 1 | 2 | 6 | 7 | 100..=112),
            Audience::Standard | Audience::Strict => matches!(self.number, 1 | 2 | 6 | 7 | 100 | 101 | 103 | 107 | 109),
        }
    }

    pub fn forbids_derivatives(&self) -> bool {
        self.name.contains("-ND")
    }

    /// For a ShareAlike licence, those that a work made with it may have: itself, and its later version.
    pub fn passed_on_as(&self) -> Option<&'static [i64]> {
        match self.number {
            102 => Some(&[102]),
            104 => Some(&[104]),
            108 => Some(&[108, 102]),
            110 => Some(&[110, 104]),
            _ => None,
        }
    }
}

pub enum Licence {
    Unstated,
    Typical(&'static Typical),
    /// With what to call it. One of a number that is not known counts as this too.
    Custom(String),
}

impl Licence {
    pub fn of(licence: Node) -> Self {
        if let Some(name) = licence.get("name").text() {
            return Self::Custom(format!("custom: {name}"));
        }
        let Some(number) = licence.get("license_type").int() else { return Self::Unstated };
        match TYPICAL.iter().find(|typical| typical.number == number) {
            Some(typical) => Self::Typical(typical),
            None => Self::Custom(format!("number {number}")),
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Unstated => String::new(),
            Self::Typical(typical) => typical.name.to_owned(),
            Self::Custom(name) => name.clone(),
        }
    }
}

/// Any other name than a typical licence's gives none.
pub fn json_of(name: &str) -> String {
    match TYPICAL.iter().find(|typical| typical.name == name) {
        Some(typical) => format!(r#"[1,{{"license_type":{}}}]"#, typical.number),
        None => r#"[0,{"src":0}]"#.into(),
    }
}
