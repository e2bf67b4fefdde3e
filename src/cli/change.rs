//! How every command that changes something goes: plan, show, ask, run, report.

use std::sync::Arc;

use super::context::Context;
use super::exit::Exit;
use crate::base::error::Result;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::library::{Library, Root};
use crate::ops::Report;
use crate::present::{batches, plans};
use crate::session::{Prepared, Request};

/// `request` is asked again after what a crash left has been settled, since that may move levels.
pub fn carry_out(context: &Context, root: &Root, request: impl Fn(&Library) -> Result<Request>) -> Result<Exit> {
    let mut library = Arc::new(Library::scan(root, context.clock)?);
    let mut wanted = request(&library)?;
    let mut whole = Report { root: root.path.display().to_string(), ..Report::default() };
    let mut exit = Exit::Done;
    if root.is_assumed && !context.console.json && !context.console.is_quiet {
        context.console.print(&[Line::new(Tone::Faint, format!("In {}:", root.levels.display()))])?;
    }
    if wanted.must_wait_for_settling(&library) {
        let consent = if wanted.only_adds() { Consent::Implied } else { Consent::Needed };
        (whole, exit) = one_plan(context, &library, &Request::Settle, consent)?;
        if whole.applied {
            library = Arc::new(Library::scan(root, context.clock)?);
            wanted = request(&library)?;
        }
    }
    if exit == Exit::Done && (whole.applied || library.interrupted.is_empty()) {
        let is_harmless = wanted.only_adds() && !(wanted.may_go_astray(root) && context.console.can_ask());
        let consent = if is_harmless { Consent::Implied } else { Consent::Needed };
        let (report, own_exit) = one_plan(context, &library, &wanted, consent)?;
        whole.skipped = report.skipped;
        whole.combination = report.combination;
        whole.applied |= report.applied;
        whole.changes.extend(report.changes);
        exit = own_exit;
    }
    // An export may be of any folder that was at hand.
    if whole.applied && !matches!(wanted, Request::Export(_) | Request::ExportCollection(_) | Request::MergeMods(_)) {
        context.remember(root);
    }
    if context.console.json {
        context.console.print_json(&whole)?;
    } else if whole.changes.is_empty() && !context.console.is_quiet {
        context.console.print(&[Line::new(Tone::Plain, wanted.nothing_to_do())])?;
    }
    Ok(exit)
}

#[derive(PartialEq)]
enum Consent {
    Needed,
    /// Typing the command is enough, unless the plan overwrites a file.
    Implied,
}

fn one_plan(context: &Context, library: &Arc<Library>, request: &Request, consent: Consent) -> Result<(Report, Exit)> {
    let Context { console, globals, .. } = context;
    let prepare =
        || console.with_progress("Planning", |progress| Prepared::new(library.clone(), request.clone(), progress));
    let mut prepared = prepare()?;
    if prepared.plan.wants_password().is_some() && context.ask_for_password()? {
        prepared = prepare()?;
    }
    let plan = &prepared.plan;
    let planned = prepared.report.clone();
    let say = |lines: &[Line]| if console.json { Ok(()) } else { console.print(lines) };
    let remark = |text: &str| [Line::new(Tone::Faint, text)];
    let aside = |text: &str| if console.is_quiet { Ok(()) } else { say(&remark(text)) };
    let in_full = |report: &Report| {
        if console.is_verbose { plans::plan(report) } else { batches::plan(report, "--verbose lists all") }
    };
    let shown = |report: &Report| if console.is_quiet { plans::problems(&planned, report) } else { in_full(report) };
    if globals.dry_run || !plan.has_work() {
        say(&shown(&planned))?;
        if planned.combination.conflicts.iter().any(|conflict| conflict.chosen.is_none()) {
            say(&remark(
                "To settle them all one way, add --prefer mine or --prefer theirs. The browser takes each by itself.",
            ))?;
        }
        if plan.has_work() {
            aside("This was a dry run: nothing was changed.")?;
        }
        let exit = Exit::failed_if(planned.has_failures());
        return Ok((planned, exit));
    }
    let asks = (consent == Consent::Needed || plan.overwrites()) && !globals.yes;
    if asks {
        console.print(&in_full(&planned))?;
        if !console.can_ask() {
            console.tell(&remark("Nothing was changed. To carry out this plan, add --yes."));
            return Ok((planned, Exit::Usage));
        }
        if !console.ask("Go ahead?")? {
            console.tell(&remark("Nothing was changed."));
            return Ok((planned, Exit::Usage));
        }
    }
    let done = console.with_progress(&text::capitalized(&plan.verb.to_string()), |progress| prepared.run(progress));
    say(&if asks { plans::surprises(&planned, &done) } else { shown(&done) })?;
    let can_undo = prepared.can_be_undone();
    if done.applied && (asks || can_undo || matches!(request, Request::Undo(_))) {
        aside(match request {
            Request::Undo(_) => "Done. To do it again, run: levelkeep redo",
            _ if can_undo => "Done. To take it back, run: levelkeep undo",
            _ => "Done.",
        })?;
    }
    let exit = Exit::failed_if(done.has_failures());
    Ok((done, exit))
}
