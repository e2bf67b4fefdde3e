//! How every command that changes something goes: plan, show, ask, run, report.

use super::context::Context;
use super::exit::Exit;
use crate::base::error::Result;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::library::{Library, Root};
use crate::ops::Report;
use crate::present::plans;
use crate::session::{self, Request};

/// `request` is asked again after what a crash left has been settled, since that may move levels.
pub fn carry_out(context: &Context, root: &Root, request: impl Fn(&Library) -> Result<Request>) -> Result<Exit> {
    let mut library = Library::scan(root, context.clock)?;
    let mut wanted = request(&library)?;
    let (mut whole, mut exit) = (Report { root: root.path.display().to_string(), ..Report::default() }, Exit::Done);
    if root.is_assumed && !context.console.json {
        context.console.print(&[Line::new(Tone::Faint, format!("In {}:", root.levels.display()))])?;
    }
    if wanted.must_wait_for_settling(&library) {
        (whole, exit) = one_plan(context, &library, &Request::Settle, !wanted.only_adds())?;
        if whole.applied {
            library = Library::scan(root, context.clock)?;
            wanted = request(&library)?;
        }
    }
    if exit == Exit::Done && (whole.applied || library.interrupted.is_empty()) {
        // The current folder is easily taken for the library, when it only holds a level that was unpacked there.
        let may_go_astray = matches!(wanted, Request::Import(_)) && root.is_assumed && context.console.can_ask();
        let (report, own_exit) = one_plan(context, &library, &wanted, !wanted.only_adds() || may_go_astray)?;
        whole.skipped = report.skipped;
        whole.applied |= report.applied;
        whole.changes.extend(report.changes);
        exit = own_exit;
    }
    if context.console.json {
        context.console.print_json(&whole)?;
    } else if whole.changes.is_empty() {
        context.console.print(&[Line::new(Tone::Plain, wanted.nothing_to_do())])?;
    }
    Ok(exit)
}

fn one_plan(context: &Context, library: &Library, request: &Request, needs_consent: bool) -> Result<(Report, Exit)> {
    let Context { console, globals, .. } = context;
    let propose = || console.with_progress("Planning", |progress| session::propose(library, request, progress));
    let mut plan = propose()?.plan;
    if plan.wants_password().is_some() && context.ask_for_password()? {
        plan = propose()?.plan;
    }
    let planned = Report::of(library, request, &plan);
    let say = |lines: &[Line]| if console.json { Ok(()) } else { console.print(lines) };
    let remark = |text: &str| [Line::new(Tone::Faint, text)];
    if globals.dry_run || !plan.has_work() {
        say(&plans::plan(&planned))?;
        if plan.has_work() {
            say(&remark("This was a dry run: nothing was changed."))?;
        }
        let exit = Exit::failed_if(planned.has_failures());
        return Ok((planned, exit));
    }
    let asks = (needs_consent || plan.overwrites()) && !globals.yes;
    if asks {
        console.print(&plans::plan(&planned))?;
        if !console.can_ask() {
            console.tell(&remark("Nothing was changed. To carry out this plan, add --yes."));
            return Ok((planned, Exit::Usage));
        }
        if !console.ask("Go ahead?")? {
            console.tell(&remark("Nothing was changed."));
            return Ok((planned, Exit::Usage));
        }
    }
    let done = console
        .with_progress(&text::capitalized(plan.verb), |progress| session::run(library, request, &plan, progress));
    say(&if asks { plans::surprises(&planned, &done) } else { plans::plan(&done) })?;
    let can_undo = request.can_be_undone() && plan.root == library.root.path;
    if done.applied && (asks || can_undo) {
        say(&remark(if can_undo { "Done. To take it back, run: levelkeep undo" } else { "Done." }))?;
    }
    let exit = Exit::failed_if(done.has_failures());
    Ok((done, exit))
}
