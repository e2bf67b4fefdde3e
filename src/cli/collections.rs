//! `collections`: the device's collections.

use serde_json::json;

use super::args::CollectionsCommand;
use super::change::carry_out;
use super::context::Context;
use super::exit::Exit;
use crate::base::error::Result;
use crate::base::line::{Line, Tone};
use crate::base::{platform, text};
use crate::games::bullet_hero::{Catalogue, ExportCollection};
use crate::level::Finding;
use crate::level::finding::Status;
use crate::present::collections as words;
use crate::session::Request;

pub fn collections(context: &Context, command: CollectionsCommand) -> Result<Exit> {
    let request = match command {
        CollectionsCommand::List => return list(context).map(|()| Exit::Done),
        CollectionsCommand::Check { collection, strict } => return check(context, collection.as_deref(), strict),
        CollectionsCommand::Backup => Request::backup_of_other_folders(),
        CollectionsCommand::Export { collection, form, out } => {
            Request::ExportCollection(ExportCollection { collection, form, out })
        }
        CollectionsCommand::Import { sources } => {
            Request::ImportCollections(sources.iter().flat_map(|source| platform::expand_wildcards(source)).collect())
        }
    };
    carry_out(context, &context.root(None)?, |_| Ok(request.clone()))
}

fn row(catalogue: &Catalogue, index: usize, findings: &[Finding]) -> serde_json::Value {
    let one = &catalogue.collections[index];
    let finding = |finding: &Finding| json!({"code": finding.code, "severity": finding.severity, "file": finding.file, "message": words::message(one, finding)});
    json!({
        "id": one.id(), "name": one.name, "path": one.path.to_string_lossy(), "authors": one.contents.authors,
        "licence": one.contents.licence, "holds": words::holdings(catalogue, index), "status": Status::of(findings),
        "findings": findings.iter().map(finding).collect::<Vec<_>>(),
    })
}

fn list(context: &Context) -> Result<()> {
    let catalogue = Catalogue::of(&context.library(None)?)?;
    let all: Vec<_> = (0..catalogue.collections.len()).map(|index| (index, catalogue.findings_of(index))).collect();
    if context.console.json {
        let rows: Vec<_> = all.iter().map(|(index, findings)| row(&catalogue, *index, findings)).collect();
        return context.console.print_json(&json!({"collections": rows}));
    }
    if all.is_empty() {
        return context.console.print(&[Line::new(Tone::Plain, "There are no collections.")]);
    }
    let cells = |(index, findings): &(usize, Vec<Finding>)| {
        let one = &catalogue.collections[*index];
        let (sign, tone) = Status::of(findings).sign();
        let [name, holds, id] =
            [one.name.clone(), words::holdings(&catalogue, *index), one.id()].map(|cell| (Tone::Plain, cell));
        [(tone, sign.to_owned()), name, holds, id]
    };
    let mut page = context.console.page();
    page.table(["", "Name", "Holds", "Id"], &all.iter().map(cells).collect::<Vec<_>>());
    context.console.write(page.text.as_bytes())
}

fn check(context: &Context, typed: Option<&str>, strict: bool) -> Result<Exit> {
    let catalogue = Catalogue::of(&context.library(None)?)?;
    let chosen = typed.map(|typed| catalogue.collection(typed)).transpose()?;
    let (mut rows, mut lines, mut worst) = (Vec::new(), Vec::new(), Status::Ok);
    for index in chosen.map_or(0..catalogue.collections.len(), |index| index..index + 1) {
        let findings = catalogue.findings_of(index);
        worst = worst.min(Status::of(&findings));
        rows.push(row(&catalogue, index, &findings));
        lines.extend(words::findings(&catalogue.collections[index], &findings));
    }
    let end = if worst == Status::Ok { ": no errors, no warnings" } else { "" };
    lines.push(Line::new(Tone::Strong, format!("Checked {}{end}.", text::count(rows.len(), "collection"))));
    context.console.report(&json!({"collections": rows}), || lines)?;
    Ok(Exit::failed_if(worst == Status::Broken || (strict && worst == Status::Warning)))
}
