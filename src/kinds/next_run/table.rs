//! `components.txt`, parsed.

use std::sync::LazyLock;

pub struct Row {
    pub section: &'static str,
    pub name: &'static str,
    pub fields: Vec<Field>,
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub of_type: &'static str,
    pub choices: Vec<&'static str>,
    pub picture: Option<[u32; 2]>,
    pub names_a_list: bool,
}

pub static TABLE: LazyLock<Vec<Row>> = LazyLock::new(|| {
    include_str!("components.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .flat_map(rows)
        .collect()
});

pub fn section(prefix: &str) -> impl Iterator<Item = &'static Row> {
    TABLE.iter().filter(move |row| row.section.starts_with(prefix))
}

fn rows(line: &'static str) -> Vec<Row> {
    let mut columns = line.split(" | ");
    let (section, names) =
        columns.next().and_then(|head| head.split_once(' ')).expect("a line has a section and a name");
    let typed = columns.map(|column| column.split_once(": ").expect("fields have a type"));
    let fields: Vec<_> =
        typed.flat_map(|(of_type, words)| words.split(' ').flat_map(move |word| fields(of_type, word))).collect();
    names.split(' ').map(|name| Row { section, name, fields: fields.clone() }).collect()
}

fn fields(of_type: &'static str, word: &'static str) -> Vec<Field> {
    let (name, rest) = word.split_at(word.find(['=', '@', '>']).unwrap_or(word.len()));
    let number = |digits: &str| digits.parse::<u32>().expect("the table's numbers are whole");
    let field = |name: String| Field {
        name,
        of_type,
        choices: rest.strip_prefix('=').map(|choices| choices.split('/').collect()).unwrap_or_default(),
        picture: rest
            .strip_prefix('@')
            .and_then(|size| size.split_once('x'))
            .map(|(width, height)| [width, height].map(number)),
        names_a_list: rest == ">",
    };
    match name.split_once("1..") {
        Some((stem, last)) => (1..=number(last)).map(|at| field(format!("{stem}{at}"))).collect(),
        None => vec![field(name.to_owned())],
    }
}

impl Row {
    pub fn matches(&self, name: &str) -> bool {
        let mut parts = self.name.split('*');
        let Some(rest) = parts.next().and_then(|first| name.strip_prefix(first)) else { return false };
        let Some(last) = parts.next_back() else { return rest.is_empty() };
        parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)).is_some_and(|rest| rest.ends_with(last))
    }
}
