//! `edit`: details from flags, or a whole document in the user's editor.

use super::args::EditArgs;
use super::change::carry_out;
use super::context::Context;
use super::exit::Exit;
use super::requests::on_levels;
use crate::base::error::{Error, Result};
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::level::document::Key;
use crate::level::{Role, Setting};
use crate::ops::edit::{Details, OnConflict, Opened};
use crate::ops::{Edit, Save};
use crate::session::Request;
use crate::session::outside::{OutsideEdit, Returned};
use crate::session::selection::Otherwise;

pub fn edit(context: &Context, args: &EditArgs) -> Result<Exit> {
    if let Some(key) = &args.editor {
        return in_editor(context, args, key.clone());
    }
    if args.fields {
        return fields(context, args);
    }
    let edit = Edit {
        levels: Vec::new(),
        details: Details {
            name: args.name.clone(),
            description: args.description.clone(),
            version: args.level_version.clone(),
            cover: args.cover.clone(),
            order: args.order.map(|order| order.to_string()),
            settings: args.set.clone(),
            ..Details::default()
        },
        add_tags: args.add_tag.clone(),
        remove_tags: args.remove_tag.clone(),
        add_authors: args.add_author.clone(),
        remove_authors: args.remove_author.clone(),
    };
    on_levels(context, &args.selection, |levels| Request::Edit(Edit { levels, ..edit.clone() }))
}

fn fields(context: &Context, args: &EditArgs) -> Result<Exit> {
    let library = context.library(args.selection.first())?;
    let [path] = &args.selection.paths(&library, Otherwise::Refuse)?[..] else {
        return Err(Error::usage("--fields lists one level's. Name one"));
    };
    let settings = &Opened::read(&library, path, Role::Metadata)?.settings;
    if context.console.json {
        return context.console.print_json(&serde_json::json!({"fields": settings})).map(|()| Exit::Done);
    }
    let cells = |one: &Setting| {
        let about = if one.choices.is_empty() { one.hint.to_owned() } else { text::some_of(&one.choices, 5) };
        [(Tone::Accent, one.key.clone()), (Tone::Plain, one.value.clone()), (Tone::Faint, about)]
    };
    let mut page = context.console.page();
    let mut advice = "For its name, authors, tags and cover, see: levelkeep edit --help".to_owned();
    if !settings.is_empty() {
        page.table(["Field", "Value", ""], &settings.iter().map(cells).collect::<Vec<_>>());
        advice = format!(
            "To set one, run: levelkeep edit {} --set FIELD=VALUE. {advice}",
            library.listed(path).called().word
        );
    }
    page.lines(&[Line::new(Tone::Faint, advice)]);
    context.console.write(page.text.as_bytes()).map(|()| Exit::Done)
}

fn in_editor(context: &Context, args: &EditArgs, key: Key) -> Result<Exit> {
    let console = context.console;
    let library = context.library(args.selection.first())?;
    let [level] = &args.selection.paths(&library, Otherwise::Refuse)?[..] else {
        return Err(Error::usage("--editor opens one level at a time. Name one"));
    };
    let opened = OutsideEdit::open(&library, level, key)?;
    let carry_out = |save: &Save| carry_out(context, &library.root, |_| Ok(Request::Save(save.clone())));
    let say_nothing_changed = |why: &str| {
        let report = serde_json::json!({"applied": false, "changes": []});
        console.answer(&report, || vec![Line::new(Tone::Plain, why)]).map(|()| Exit::Done)
    };
    if context.globals.dry_run {
        return say_nothing_changed(&format!("This was a dry run: {} was not opened.", opened.file_name()));
    }
    let mut outside_edit = OutsideEdit::begin(&library.root.path, opened)?;
    let mut save = loop {
        let mut editor = outside_edit.command();
        if console.json {
            editor.stdout(std::io::stderr());
        }
        match outside_edit.take_back(editor.status())? {
            Returned::Unchanged => return say_nothing_changed("Nothing was changed."),
            Returned::Ready(save) => break save,
            Returned::Faulty(cause) => {
                let is_reopened =
                    console.can_ask() && console.ask(&format!("{} Reopen it there?", text::sentence(&cause)))?;
                if !is_reopened {
                    return Err(Error::refused(format!(
                        "{cause}. Nothing was changed. {}",
                        outside_edit.where_it_is()
                    )));
                }
            }
        }
    };
    let question = format!(
        "{} has changed on disk meanwhile. Put your edit in its place? (No keeps both.)",
        save.opened.file_name()
    );
    if console.can_ask() && save.has_conflict(&library) {
        save.on_conflict = if console.ask(&question)? { OnConflict::Overwrite } else { OnConflict::Beside };
    }
    let exit = carry_out(&save);
    if outside_edit.path.exists() {
        console.tell(&[Line::new(Tone::Plain, outside_edit.where_it_is())]);
    }
    exit
}
