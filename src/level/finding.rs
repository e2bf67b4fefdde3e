//! Something wrong with a level: a stable code, its cause, and the way out.

use serde::Serialize;

use super::called::Called;
use crate::base::line::Tone;
use crate::base::{names, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Broken,
    Warning,
    Ok,
}

impl Severity {
    pub fn sign(self) -> (&'static str, Tone) {
        match self {
            Self::Error => ("✗", Tone::Bad),
            Self::Warning => ("!", Tone::Warning),
            Self::Note => ("i", Tone::Accent),
        }
    }
}

impl Status {
    pub fn sign(self) -> (&'static str, Tone) {
        match self {
            Self::Broken => Severity::Error.sign(),
            Self::Warning => Severity::Warning.sign(),
            Self::Ok => ("✓", Tone::Good),
        }
    }
    pub fn of(findings: &[Finding]) -> Self {
        match findings.iter().map(|finding| finding.severity).min() {
            Some(Severity::Error) => Self::Broken,
            Some(Severity::Warning) => Self::Warning,
            Some(Severity::Note) | None => Self::Ok,
        }
    }
}

/// The spellings are a public contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    Unavailable,
    NotUnderstood,
    NewerGeneration,
    Protected,
    LevelMissing,
    LevelUnreadable,
    MetadataMissing,
    MetadataUnreadable,
    BothFormats,
    WrongName,
    NestedFolder,
    Interrupted,
    DuplicateId,
    ConflictCopy,
    ResourceMissing,
    ResourceOutside,
    UnusedFile,
    BrokenReference,
    DuplicateObject,
    ParentCycle,
    BadValue,
    WorldMissing,
    OldFormat,
    ImageUnreadable,
    ImageMissing,
    ImageSize,
    ImportRefused,
    ImportVersion,
    ImportApproximate,
    FileUnreadable,
    DuplicateName,
    UnusedAsset,
    UnknownName,
    ModConflict,
    ReadOnly,
    LevelShrank,
    ConflictMarkers,
    IdCounter,
    OverLimit,
    MediaFormat,
    NotPublishable,
    CreditMissing,
    LicenceMissing,
    LicenceRefused,
    LicenceConflict,
    SourceRefused,
    SourceUnknown,
    TooLarge,
}

impl Code {
    /// A kind may grade it otherwise.
    fn severity(self) -> Severity {
        use Code::*;
        match self {
            Unavailable | LevelMissing | LevelUnreadable | MetadataMissing | MetadataUnreadable => Severity::Error,
            WrongName | NestedFolder | Interrupted => Severity::Error,
            NotUnderstood | NewerGeneration | BothFormats | DuplicateId | ConflictCopy | ResourceMissing => {
                Severity::Warning
            }
            WorldMissing | ImageUnreadable | ImportRefused => Severity::Error,
            BadValue | ImageMissing | ImageSize | ImportVersion => Severity::Warning,
            OldFormat | ImportApproximate | UnusedAsset | UnknownName | ModConflict => Severity::Note,
            FileUnreadable | ConflictMarkers => Severity::Error,
            DuplicateName | LevelShrank | IdCounter | OverLimit | MediaFormat | SourceUnknown => Severity::Warning,
            NotPublishable | CreditMissing | LicenceMissing | LicenceRefused | LicenceConflict | SourceRefused
            | TooLarge => Severity::Error,
            BrokenReference | DuplicateObject | ParentCycle => Severity::Warning,
            Protected | ReadOnly | ResourceOutside | UnusedFile => Severity::Note,
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }

    pub fn name(self) -> String {
        serde_json::to_string(&self).unwrap_or_default().replace('"', "")
    }
}

/// The way out. A command and the browser each say it in their own terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    Repair,
    Copy,
    Fork,
    Conflicts,
    Tidy,
    Unlock,
    /// A copy that is made for the importer will do.
    Export,
    /// Only the author can put it right, in the file itself.
    Edit,
    /// Likewise, in one of a project's many documents.
    EditFile,
    EditMetadata,
    /// In the details form.
    Credit,
    Collect,
    /// Merge this conflict copy, or compare with it first.
    MergeCopy(String),
    /// It is a conflict copy of the level that this word finds.
    MergeInto(String),
    /// Merge the two sides of its conflict markers.
    MergeSides,
    /// An earlier state may be better, but only the user can say.
    Restore,
    /// Restore this snapshot, or accept the level as it is.
    RestoreOrAccept(String),
    /// A sentence for what only the user can do.
    Advice(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    /// Relative to the level; empty for the level as a whole.
    pub file: String,
    /// A clause, with the place where there is one.
    pub cause: String,
    pub remedy: Remedy,
    /// The name of the file that a broken reference is to.
    pub wants: Option<String>,
    /// How many places have this fault. The cause names the first.
    pub count: usize,
}

impl Finding {
    pub fn new(code: Code, file: impl Into<String>, cause: impl Into<String>, remedy: Remedy) -> Self {
        Self { code, severity: code.severity(), file: file.into(), cause: cause.into(), remedy, wants: None, count: 1 }
    }

    pub fn graded(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// What, where, and the command to run next.
    pub fn message(&self, called: &Called) -> String {
        format!("{}: {}. {}", self.place(called), self.cause, self.way_out(called))
    }

    pub fn way_out(&self, called: &Called) -> String {
        let level = &called.word;
        match &self.remedy {
            Remedy::Repair => format!("Run: levelkeep repair {level}"),
            Remedy::Copy => format!("For a level of your own, run: levelkeep copy {level}"),
            Remedy::Fork => {
                let folder = text::shell_word(&format!("{}-fork", names::to_file_name(&called.title)));
                format!("If it is your own, add --mine. To build on it, run: levelkeep mods fork {level} {folder}")
            }
            Remedy::Conflicts => "Run: levelkeep mods conflicts".to_owned(),
            Remedy::EditFile => format!("Run: levelkeep edit --editor {} {level}", text::shell_word(&self.file)),
            Remedy::EditMetadata => {
                format!("Put it right in its editor, or run: levelkeep edit --editor metadata {level}")
            }
            Remedy::Credit => format!("To see what can be set, run: levelkeep edit --fields {level}"),
            Remedy::Collect => format!("To copy it in, run: levelkeep collect {level}"),
            Remedy::Tidy => format!("To remove it, run: levelkeep tidy {level}"),
            Remedy::Unlock => "To check it too, add --password-file and a file that holds the password.".to_owned(),
            Remedy::Export => format!("For a copy that passes, run: levelkeep export --as gravewright {level}"),
            Remedy::Edit => format!("Put it right in its editor, or run: levelkeep edit --editor level {level}"),
            Remedy::MergeCopy(copy) => format!(
                "To see how it differs, run: levelkeep diff {level} {}. To keep both, run: levelkeep merge {level}",
                text::shell_word(copy)
            ),
            Remedy::MergeInto(original) => format!("To keep both, run: levelkeep merge {original}"),
            Remedy::MergeSides => format!("To keep both sides, run: levelkeep merge {level}"),
            Remedy::Restore => {
                format!("Put it right in the file, or for an earlier state run: levelkeep restore {level}")
            }
            Remedy::RestoreOrAccept(snapshot) => format!(
                "To go back, run: levelkeep restore {level} {}. If it is meant, run: levelkeep accept {level}",
                text::shell_word(snapshot)
            ),
            Remedy::Advice(advice) => (*advice).to_owned(),
        }
    }

    pub fn place(&self, called: &Called) -> String {
        called.file(&self.file)
    }
}

/// One mistake can repeat in thousands of objects; past a limit they are counted.
pub fn capped(mut findings: Vec<Finding>) -> Vec<Finding> {
    const MOST: usize = 100;
    findings.sort_by_key(|finding| (finding.code as u8, finding.severity));
    let mut capped = Vec::new();
    for alike in findings.chunk_by(|a, b| a.code == b.code) {
        capped.extend(alike.iter().take(MOST).cloned());
        if let Some(next) = alike.get(MOST) {
            capped.push(Finding {
                file: String::new(),
                cause: format!("there are {} more like this", text::number(alike.len() - MOST)),
                remedy: Remedy::Advice("They are listed once these are put right."),
                count: alike[MOST..].iter().map(|finding| finding.count).sum(),
                ..next.clone()
            });
        }
    }
    capped
}
