//! The one key table. Dispatch, the footer, the menu, help and the docs all read it.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

use super::cursor::Step;
use crate::games::next_run::Towards;
use crate::level::parts::Prefer;
use crate::level::{Remedy, Role};
use crate::session::offers::Operation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Move(Step),
    NextPane,
    Filter,
    Sort,
    Problems,
    Mark,
    MarkAll,
    Back,
    Menu,
    Repair,
    Convert,
    Backup,
    Autosave,
    AcceptSize,
    Edit,
    Raw(Role),
    Outside(Role),
    Copy,
    Rename,
    Tidy,
    New,
    Watch,
    Drafts,
    Import,
    View,
    Pan(i8, i8),
    Zoom(i8),
    Fit,
    NextLayer(i8),
    NextPin,
    Follow,
    Toggle(usize),
    Export,
    Protect,
    Unprotect,
    Unlock,
    Libraries,
    Fork,
    Conflicts,
    OwnResources,
    Delete,
    Details,
    Verify,
    Prune,
    Restore,
    Deleted,
    Undo,
    Log,
    Reload,
    Help,
    Quit,
    Demo,
    Roots,
    OfferedRoot(usize),
    Kinds,
    Accept,
    Cancel,
    NextChoice,
    Save,
    Leave,
    Finish,
    NextField,
    PreviousField,
    Open,
    Unfold,
    Fold,
    Search,
    NextMatch,
    PreviousMatch,
    OtherDocument,
    Timeline,
    OpenAsCopy,
    Label,
    BeforeDrop,
    AllDifferences,
    Status,
    Service,
    PurgeDeleted,
    PurgeTidied,
    Merge,
    Duplicates,
    GitSetup,
    Parts,
    Values,
    Choose(Prefer),
    ChooseAll(Prefer),
    Collect,
    Publish,
    Collections,
    RenamePart,
    Shift(Towards),
    Entities,
    Redo,
    Star,
}

impl Action {
    /// What it does to levels, if it is for levels.
    pub fn operation(self) -> Option<Operation> {
        Some(match self {
            Self::AcceptSize => Operation::Accept,
            Self::Autosave => Operation::Autosave,
            Self::Backup => Operation::Backup,
            Self::Collect => Operation::Collect,
            Self::Publish => Operation::Publish,
            Self::RenamePart => Operation::RenamePart,
            Self::Conflicts | Self::Shift(_) | Self::Entities => Operation::Conflicts,
            Self::Convert => Operation::Convert,
            Self::Copy => Operation::Copy,
            Self::Delete => Operation::Delete,
            Self::Details => Operation::Show,
            Self::Edit => Operation::EditDetails,
            Self::Export => Operation::Export,
            Self::Fork => Operation::Fork,
            Self::Libraries | Self::OwnResources => Operation::Resources,
            Self::Merge => Operation::Merge,
            Self::Protect => Operation::Protect,
            Self::Prune => Operation::Prune,
            Self::Raw(role) | Self::Outside(role) => Operation::Open(role),
            Self::Rename => Operation::Rename,
            Self::Repair => Operation::Repair,
            Self::Tidy => Operation::Tidy,
            Self::Timeline => Operation::Timeline,
            Self::Unlock => Operation::Unlock,
            Self::Unprotect => Operation::Unprotect,
            Self::Verify => Operation::Verify,
            Self::View => Operation::Draw,
            _ => return None,
        })
    }
}

/// Where a key works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Lists,
    /// Finding and marking levels.
    Levels,
    /// Acting on the marked levels, or else the one under the cursor.
    Level,
    History,
    /// Needs a root, but no level.
    Root,
    Anywhere,
    Start,
    Dialog,
    Editor,
    Form,
    Tree,
    Viewer,
    Timeline,
    Changes,
    Merging,
    Twins,
    Ordering,
}

impl Place {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Lists => "Moving",
            Self::Levels => "Finding and marking",
            Self::Level => "On the marked levels, or the one under the cursor",
            Self::History => "In the history pane",
            Self::Root => "On the whole folder",
            Self::Anywhere => "The browser",
            Self::Start => "On the start screen",
            Self::Dialog => "In a dialog",
            Self::Editor => "While editing",
            Self::Form => "In the details form",
            Self::Viewer => "In the viewer",
            Self::Timeline => "In the timeline",
            Self::Changes => "In a list of differences",
            Self::Merging => "In a merge's conflicts",
            Self::Twins => "In the duplicates",
            Self::Tree => "In the raw data",
            Self::Ordering => "In the mods' order",
        }
    }
}

pub struct Binding {
    pub place: Place,
    /// With none, it is only in the menu.
    pub keys: &'static [&'static str],
    pub action: Action,
    /// For the footer.
    pub word: &'static str,
    pub help: &'static str,
}

const fn bind(
    place: Place,
    keys: &'static [&'static str],
    action: Action,
    word: &'static str,
    help: &'static str,
) -> Binding {
    Binding { place, keys, action, word, help }
}

#[rustfmt::skip]
pub static TABLE: &[Binding] = {
    use {Action::*, Place::*};
    &[
        bind(Lists, &["↓", "j"], Move(Step::Down), "down", "Down"),
        bind(Lists, &["↑", "k"], Move(Step::Up), "up", "Up"),
        bind(Lists, &["PgDn"], Move(Step::PageDown), "page", "A page down"),
        bind(Lists, &["PgUp"], Move(Step::PageUp), "page", "A page up"),
        bind(Lists, &["Home", "g"], Move(Step::First), "first", "To the top"),
        bind(Lists, &["End", "G"], Move(Step::Last), "last", "To the bottom"),
        bind(Levels, &["Tab", "Shift-Tab"], NextPane, "copies", "Switch between the list and the history"),
        bind(Levels, &["/"], Filter, "filter", "Filter as you type; Tab completes tag:, is:, size: and more"),
        bind(Levels, &["s"], Sort, "sort", "Sort by the next column"),
        bind(Levels, &["!"], Problems, "problems", "Show only levels with findings"),
        bind(Levels, &["Space"], Mark, "mark", "Mark or unmark this level"),
        bind(Levels, &["Ctrl-a"], MarkAll, "all", "Mark all that are shown"),
        bind(Level, &["Enter"], Menu, "menu", "Open the menu of every action"),
        bind(Level, &["m"], View, "view", "View the map, or the rooms"),
        bind(Level, &["r"], Repair, "repair", "Repair"),
        bind(Level, &["h"], Action::Timeline, "history", "History: the timeline of every save"),
        bind(Level, &["*"], Star, "star", "Star it as a favourite, or take the star off"),
        bind(Level, &["J"], Merge, "merge", "Merge another copy into it: a friend's, or a conflict copy"),
        bind(Level, &["f"], Convert, "format", "Switch format, JSON or blob"),
        bind(Level, &["b"], Backup, "backup", "Back up, with an optional label"),
        bind(Level, &["a"], Autosave, "autosave", "Autosave now"),
        bind(Level, &["A"], AcceptSize, "shrunk", "A level that has shrunk: go back, or accept it"),
        bind(Level, &["e"], Edit, "edit", "Edit the details: name, tags, authors, cover, credits"),
        bind(Level, &["P"], Publish, "publish", "Is it ready to publish? See what is left to do"),
        bind(Level, &["l"], Collect, "collect", "Collect: copy in the files that lie outside its folder"),
        bind(Level, &["v"], Raw(Role::Level), "raw", "View and edit the level's raw data"),
        bind(Level, &["V"], Raw(Role::Metadata), "raw", "View and edit the raw metadata"),
        bind(Level, &["E"], Outside(Role::Level), "editor", "Open the level in $EDITOR"),
        bind(Level, &["M"], Outside(Role::Metadata), "editor", "Open the metadata in $EDITOR"),
        bind(Level, &["c"], Copy, "copy", "Copy, with a new id"),
        bind(Level, &["F"], Fork, "fork", "Fork the mod, so that the game's sync leaves it alone"),
        bind(Level, &["C"], Conflicts, "conflicts", "Show where the mods disagree, and which wins"),
        bind(Level, &["+"], Shift(Towards::Up), "up", "Move the mod up the order, so that it wins"),
        bind(Level, &["-"], Shift(Towards::Down), "down", "Move the mod down the order"),
        bind(Level, &["N"], Entities, "entities", "Show an entity's final values, and the mod behind each"),
        bind(Level, &["F2"], Rename, "rename", "Rename the folder"),
        bind(Level, &["F3"], RenamePart, "rename a part", "Rename a sprite, object, room, tileset or sound"),
        bind(Level, &["T"], Tidy, "tidy", "Tidy: back up, then remove unused files"),
        bind(Level, &["x"], Export, "export", "Export as an archive or a folder"),
        bind(Level, &["d"], Delete, "delete", "Delete, into a backup"),
        bind(Level, &["I"], Details, "details", "Show all details and findings"),
        bind(Level, &["R"], Libraries, "libraries", "Show the libraries, and import a theme, effect, shape or prefab"),
        bind(Level, &[], OwnResources, "resources", "Copy one of the level's own resources into the library"),
        bind(Level, &[], Protect, "protect", "Protect with a password"),
        bind(Level, &[], Unprotect, "unprotect", "Unprotect"),
        bind(Level, &["p"], Unlock, "password", "Give a protected level's password, for this run"),
        bind(Level, &[], Verify, "verify", "Verify the snapshots"),
        bind(Level, &[], Prune, "prune", "Prune old backups"),
        bind(History, &["Enter"], Restore, "restore", "Show what differs, then restore"),
        bind(History, &["o"], Parts, "parts", "List what differs, and bring back only some of it"),
        bind(History, &["h"], Action::Timeline, "timeline", "Open the timeline of every save"),
        bind(History, &["Tab", "Shift-Tab"], NextPane, "levels", "Back to the list"),
        bind(Root, &["n"], New, "new", "New level"),
        bind(Root, &["i"], Import, "import", "Import an archive or a folder"),
        bind(Root, &["w"], Watch, "watch", "Switch autosave of changed levels on or off"),
        bind(Root, &["W"], Service, "service", "Keep every save while levelkeep is closed: a watcher at login"),
        bind(Root, &["S"], Status, "status", "Status: am I safe?"),
        bind(Root, &[], Drafts, "drafts", "Reopen unsaved changes"),
        bind(Root, &["u"], Undo, "undo", "Undo the newest change"),
        bind(Root, &["U", "Ctrl-r"], Redo, "redo", "Redo: take back the newest undo"),
        bind(Root, &["L"], Log, "log", "Show the log of changes"),
        bind(Root, &["D"], Deleted, "deleted levels", "Bring back a deleted level"),
        bind(Root, &["="], Duplicates, "duplicates", "Find duplicates and near copies"),
        bind(Root, &["B"], Collections, "collections", "List, check, back up, export and import collections"),
        bind(Root, &["K"], Kinds, "add a game", "List the kinds of level, or add another game"),
        bind(Root, &[], GitSetup, "git", "Set up git to diff and merge levels"),
        bind(Root, &[], PurgeDeleted, "purge", "Purge deleted levels for good"),
        bind(Root, &[], PurgeTidied, "purge", "Purge tidied files for good"),
        bind(Root, &["F5"], Reload, "reload", "Read and check everything again"),
        bind(Anywhere, &["Esc"], Back, "back", "Cancel running work; else clear the marks, then the filter"),
        bind(Anywhere, &["O"], Roots, "open", "Open another folder: a game's, or one that was opened before"),
        bind(Anywhere, &["?"], Help, "help", "Show the keys"),
        bind(Anywhere, &["q", "Ctrl-c"], Quit, "quit", "Quit"),
        bind(Start, &["Enter", "d"], Demo, "demo", "Try the demo, on a copy of the samples"),
        bind(Start, &["1"], OfferedRoot(0), "open", "Open the first folder that is offered"),
        bind(Start, &["2"], OfferedRoot(1), "open", "Open the second"),
        bind(Start, &["3"], OfferedRoot(2), "open", "Open the third"),
        bind(Start, &["4"], OfferedRoot(3), "open", "Open the fourth"),
        bind(Dialog, &["Enter", "y"], Accept, "accept", "Accept (y only where there is no text field)"),
        bind(Dialog, &["Esc", "n", "q", "Ctrl-c"], Cancel, "cancel", "Cancel or close (likewise n and q)"),
        bind(Dialog, &["Tab", "→", "←"], NextChoice, "choose", "Pick the next choice; ↑ and ↓ pick too"),
        bind(Editor, &["Ctrl-s"], Save, "save", "Save now"),
        bind(Editor, &["Esc", "Ctrl-c"], Leave, "leave", "Leave; asks whether to save or discard"),
        bind(Form, &["Tab", "↓"], NextField, "next", "Next field; Tab first takes the completion shown"),
        bind(Form, &["Shift-Tab", "↑"], PreviousField, "previous", "Previous field"),
        bind(Form, &["Enter"], Finish, "save and close", "Save and close"),
        bind(Tree, &["Enter", "Space"], Open, "open or edit", "Edit the value, or open or close the branch"),
        bind(Tree, &["→", "l"], Unfold, "open", "Open the branch"),
        bind(Tree, &["←", "h"], Fold, "close", "Close the branch, or go to its parent"),
        bind(Tree, &["/"], Search, "search", "Search keys and values"),
        bind(Tree, &["n"], NextMatch, "next", "Next match"),
        bind(Tree, &["N"], PreviousMatch, "previous", "Previous match"),
        bind(Tree, &["Tab"], OtherDocument, "other file", "Switch to the other document, or pick a project's"),
        bind(Tree, &["q"], Leave, "leave", "Leave"),
        bind(Place::Timeline, &["Enter"], Restore, "restore", "Show what differs, then restore this save, or a sitting's last"),
        bind(Place::Timeline, &["→"], Unfold, "saves", "Open the sitting"),
        bind(Place::Timeline, &["←"], Fold, "close", "Close the sitting"),
        bind(Place::Timeline, &["c"], OpenAsCopy, "copy", "Open it as a copy, beside the level"),
        bind(Place::Timeline, &["l"], Label, "label", "Label it, which keeps it for good"),
        bind(Place::Timeline, &["Space"], Mark, "compare", "Mark it, to compare any other with it"),
        bind(Place::Timeline, &["d"], AllDifferences, "details", "List every difference, and take some back"),
        bind(Place::Timeline, &["o"], Parts, "parts", "List how it differs from today, and bring back only some of it"),
        bind(Place::Timeline, &["b"], BeforeDrop, "before drop", "Go to the last save before a drop"),
        bind(Changes, &["Space"], Mark, "mark", "Mark or unmark this row"),
        bind(Changes, &["Ctrl-a"], MarkAll, "all", "Mark all that were removed"),
        bind(Changes, &["Enter"], Restore, "take back", "Take back the marked rows, or this one"),
        bind(Changes, &["v"], Values, "values", "Show or hide the raw values"),
        bind(Merging, &["←", "m"], Choose(Prefer::Mine), "mine", "Keep mine"),
        bind(Merging, &["→", "t"], Choose(Prefer::Theirs), "theirs", "Take theirs"),
        bind(Merging, &["M"], ChooseAll(Prefer::Mine), "all mine", "Keep mine in all that are left"),
        bind(Merging, &["T"], ChooseAll(Prefer::Theirs), "all theirs", "Take theirs in all that are left"),
        bind(Merging, &["Enter"], Accept, "show the plan", "Show the plan, once each has a choice"),
        bind(Twins, &["Enter"], Open, "go there", "Go to the older of the two in the list"),
        bind(Twins, &["J"], Merge, "merge", "Merge the older into the newer"),
        bind(Ordering, &["+", "="], Shift(Towards::Up), "up", "Move this mod up"),
        bind(Ordering, &["-"], Shift(Towards::Down), "down", "Move this mod down"),
        bind(Ordering, &["Enter"], Accept, "save", "Save the order, as one change"),

        bind(Viewer, &["←", "h"], Pan(-1, 0), "pan", "Pan left"),
        bind(Viewer, &["→", "l"], Pan(1, 0), "pan", "Pan right"),
        bind(Viewer, &["↑", "k"], Pan(0, -1), "pan", "Pan up"),
        bind(Viewer, &["↓", "j"], Pan(0, 1), "pan", "Pan down"),
        bind(Viewer, &["+", "="], Zoom(1), "zoom", "Zoom in"),
        bind(Viewer, &["-"], Zoom(-1), "zoom", "Zoom out"),
        bind(Viewer, &["0"], Fit, "fit", "Show the whole layer"),
        bind(Viewer, &["]", "PgDn"], NextLayer(1), "layer", "Next layer"),
        bind(Viewer, &["[", "PgUp"], NextLayer(-1), "layer", "Previous layer"),
        bind(Viewer, &["Tab"], NextPin, "marker", "Go to the next marker"),
        bind(Viewer, &["Enter"], Follow, "follow", "Follow the marked marker's link to its layer"),
        bind(Viewer, &["1"], Toggle(0), "walls", "Show or hide the walls"),
        bind(Viewer, &["2"], Toggle(1), "doors", "Show or hide the doors"),
        bind(Viewer, &["3"], Toggle(2), "lights", "Show or hide the lights"),
    ]
};

/// A key as the table spells it.
fn name(key: KeyEvent) -> Option<String> {
    let is_held = |modifier| key.modifiers.contains(modifier);
    Some(match key.code {
        _ if is_held(KeyModifiers::ALT) => return None,
        KeyCode::Char(letter) if is_held(KeyModifiers::CONTROL) => format!("Ctrl-{letter}"),
        KeyCode::Char(' ') => "Space".into(),
        KeyCode::Char(letter) => letter.into(),
        KeyCode::Up => "↑".into(),
        KeyCode::Down => "↓".into(),
        KeyCode::Left => "←".into(),
        KeyCode::Right => "→".into(),
        KeyCode::PageUp => "PgUp".into(),
        KeyCode::PageDown => "PgDn".into(),
        KeyCode::BackTab => "Shift-Tab".into(),
        KeyCode::F(number) => format!("F{number}"),
        other => format!("{other:?}"),
    })
}

/// What a key does in the first of `places` that has it.
pub fn action_of(places: &[Place], event: &Event) -> Option<Action> {
    let name = name(event.as_key_event()?)?;
    let in_place = |place: &Place| TABLE.iter().find(|one| one.place == *place && one.keys.contains(&name.as_str()));
    places.iter().find_map(in_place).map(|binding| binding.action)
}

/// Like [`action_of`], but leaves to a text field the keys that write or move in it.
pub fn action_beside_text(places: &[Place], event: &Event) -> Option<Action> {
    let key = event.as_key_event()?;
    let writes = matches!(key.code, KeyCode::Char(_)) && !key.modifiers.contains(KeyModifiers::CONTROL);
    let moves = matches!(key.code, KeyCode::Left | KeyCode::Right | KeyCode::Home | KeyCode::End);
    if writes || moves { None } else { action_of(places, event) }
}

pub fn binding(action: Action) -> &'static Binding {
    TABLE.iter().find(|binding| binding.action == action).expect("every action is in the table")
}

impl Binding {
    pub fn key(&self) -> &'static str {
        self.keys.first().copied().unwrap_or_default()
    }
}

/// The table by place, in order.
pub fn groups() -> impl Iterator<Item = (Place, &'static [Binding])> {
    TABLE.chunk_by(|a, b| a.place == b.place).map(|group| (group[0].place, group))
}

/// The action that is the way out of a finding, and what it does there.
pub fn for_remedy(remedy: &Remedy) -> Option<(Action, &'static str)> {
    Some(match remedy {
        Remedy::Repair => (Action::Repair, "Show what can be done"),
        Remedy::Copy => (Action::Copy, "Make a copy of your own"),
        Remedy::Fork => (Action::Fork, "Fork it, to build on it"),
        Remedy::Conflicts => (Action::Conflicts, "Show every conflict"),
        Remedy::Unlock => (Action::Unlock, "Give the password, to check it"),
        Remedy::Export => (Action::Export, "Export a copy that passes"),
        Remedy::Tidy => (Action::Tidy, "Back up, then remove what is unused"),
        Remedy::Edit | Remedy::EditFile => (Action::Raw(Role::Level), "Open the raw data"),
        Remedy::EditMetadata => (Action::Raw(Role::Metadata), "Open the raw metadata"),
        Remedy::Credit => (Action::Edit, "Edit the details and credits"),
        Remedy::Collect => (Action::Collect, "Copy the file into the level"),
        Remedy::MergeCopy(_) => (Action::Merge, "Merge it, and put it away"),
        Remedy::MergeInto(_) => (Action::Merge, "Merge it into that, and put it away"),
        Remedy::MergeSides => (Action::Merge, "Merge its two sides"),
        Remedy::Restore => (Action::NextPane, "Pick an earlier state in the history"),
        Remedy::RestoreOrAccept(_) => (Action::AcceptSize, "Go back to the full copy, or accept it"),
        Remedy::Advice(_) => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_means_two_things_in_one_view() {
        use Place::*;
        for view in [
            &[Lists, Levels, Level, Root, Anywhere][..],
            &[Start, Root, Anywhere],
            &[Dialog, Lists],
            &[Editor, Form],
            &[Viewer, Anywhere],
            &[Changes, Lists, Anywhere],
            &[Merging, Lists, Anywhere],
            &[Twins, Lists, Anywhere],
            &[Editor, Tree, Lists],
        ] {
            let mut keys: Vec<_> =
                TABLE.iter().filter(|one| view.contains(&one.place)).flat_map(|one| one.keys).collect();
            keys.sort();
            assert_eq!(keys.windows(2).find(|pair| pair[0] == pair[1]), None);
        }
    }

    #[test]
    fn the_docs_hold_the_key_table() {
        let mut tables = String::new();
        for (place, group) in groups() {
            tables += &format!("\n### {}\n\n| keys | action |\n|---|---|\n", place.heading());
            for binding in group {
                let keys: Vec<_> = binding.keys.iter().map(|key| format!("`{key}`")).collect();
                let keys = if keys.is_empty() { "in the menu".into() } else { keys.join(" ") };
                tables += &format!("| {keys} | {} |\n", binding.help);
            }
        }
        crate::testing::assert_in_docs("docs/browser.md", "keys", &tables);
    }
}
