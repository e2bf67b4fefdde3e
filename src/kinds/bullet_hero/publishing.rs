//! What stands between a level and each audience that the game publishes to.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::assets::{Asset, AssetType};
use super::codec::Node;
use super::content::as_game;
use super::credits::{self, Credited};
use super::licences::{Licence, Typical};
use super::media::{Media, MediaType};
use super::metadata::shown;
use crate::base::clock::Time;
use crate::base::text;
use crate::disk::look;
use crate::level::{Audience, Code, Finding, Reading, Remedy, Resource, Role, Severity, Source};

const REFUSED_HOSTS: [&str; 4] = ["youtube.com", "youtu.be", "soundcloud.com", "spotify.com"];
const TRUSTED_HOSTS: [&str; 10] = [
    "kenney.nl",
    "ccmixter.org",
    "freesound.org",
    "incompetech.com",
    "teknoaxe.com",
    "polyhaven.com",
    "ambientcg.com",
    "pexels.com",
    "unsplash.com",
    "fonts.google.com",
];
const MB: u64 = 1 << 20;

pub fn hindrances(own: &Reading, audience: Audience, now: Time) -> Vec<Finding> {
    let root = |role| Some(as_game(own.content(role)?)?.root());
    let mut review = Review { own, audience, now, findings: Vec::new() };
    if audience == Audience::Workshop && own.file(Role::Level).is_some_and(|file| file.is_encrypted) {
        let remedy = Remedy::Advice("Unprotect it first.");
        review.add(Role::Level, Code::NotPublishable, "the Workshop takes no protected level".into(), remedy);
    }
    if let (Some(level), Some(metadata)) = (root(Role::Level), root(Role::Metadata)) {
        review.details(metadata);
        review.places(level, metadata);
        review.credits(level, metadata);
        review.sizes();
    }
    review.findings
}

struct Review<'a> {
    own: &'a Reading,
    audience: Audience,
    now: Time,
    findings: Vec<Finding>,
}

impl Review<'_> {
    fn add(&mut self, role: Role, code: Code, cause: String, remedy: Remedy) {
        let file = self.own.file(role).map(|file| file.name()).unwrap_or_default();
        self.findings.push(Finding::new(code, file, cause, remedy));
    }

    /// One that the details form puts right.
    fn fault(&mut self, code: Code, severity: Severity, cause: String) {
        self.add(Role::Metadata, code, cause, Remedy::Credit);
        if let Some(finding) = self.findings.last_mut() {
            finding.severity = severity;
        }
    }

    /// The Workshop only warns of some things.
    fn mildly(&self) -> Severity {
        if self.audience == Audience::Workshop { Severity::Warning } else { Severity::Error }
    }

    fn details(&mut self, metadata: Node) {
        self.licence("the level", &Licence::of(metadata.get("license")), false);
        if self.audience == Audience::Workshop {
            for (key, noun, most) in [("name", "title", 128), ("desc", "description", 8_000)] {
                let length = shown(metadata.get(key)).encode_utf16().count();
                if length > most {
                    let cause =
                        format!("the {noun} has {length} characters, and the Workshop takes {}", text::number(most));
                    self.fault(Code::NotPublishable, Severity::Error, cause);
                }
            }
            return;
        }
        if metadata.get("age_rating").int() == Some(0) {
            self.fault(Code::CreditMissing, Severity::Error, "the level has no age rating".into());
        }
        if credits::author_names(metadata).is_empty() {
            self.fault(Code::CreditMissing, Severity::Error, "the level names no author".into());
        }
    }

    fn licence(&mut self, name: &str, licence: &Licence, is_permitted: bool) {
        let (code, severity, cause) = match licence {
            Licence::Typical(typical) if typical.suits(self.audience) => return,
            Licence::Unstated => (Code::LicenceMissing, self.mildly(), format!("{name} has no licence")),
            Licence::Typical(Typical { name: own, .. }) => (
                Code::LicenceRefused,
                Severity::Error,
                format!("{name} is under {own}, which {} does not take", self.audience),
            ),
            Licence::Custom(own) => {
                (Code::LicenceRefused, Severity::Error, format!("{name} has a licence ({own}) that never passes alone"))
            }
        };
        if is_permitted {
            self.fault(
                code,
                Severity::Warning,
                format!("{cause}, but there is a permission, which someone may have to check"),
            );
        } else {
            self.fault(code, severity, cause);
        }
    }

    /// Where the files are said to be.
    fn places(&mut self, level: Node, metadata: Node) {
        let mut keys = vec![(Role::Metadata, "the cover", metadata.get("logo"))];
        for media in Media::all_in(level.get("resources")) {
            keys.extend(media.node.get("src").items().map(|key| (Role::Level, media.name(), key)));
        }
        for (role, name, key) in keys {
            let (how, remedy) = match super::content::source(key) {
                None | Some(Source::Inside(_) | Source::Shipped) => continue,
                Some(Source::Url(_)) if self.audience != Audience::Strict => continue,
                Some(Source::Outside(path)) => (format!("{path}, a path outside its folder"), Remedy::Collect),
                Some(Source::Url(uri) | Source::Unclear(uri)) => {
                    let remedy = Remedy::Advice("Put the file in the level's folder, and choose it again in the game.");
                    (format!("{uri}, which {} does not take", self.audience), remedy)
                }
            };
            self.add(role, Code::NotPublishable, format!("{name} is named by {how}"), remedy);
        }
    }

    fn credits(&mut self, level: Node, metadata: Node) {
        let all: indexmap::IndexMap<_, _> = credits::creditable(self.own).into_iter().collect();
        let mut recorded = HashSet::from([Credited::COVER]);
        let mut audio = Vec::new();
        for record in metadata.get("resources_meta").items() {
            let credited = Credited::by(record);
            recorded.insert(credited);
            let resource = all.get(&credited);
            let Some(name) = resource.map(Resource::label).or_else(|| asset_of(record, level)) else {
                let cause =
                    format!("the credit record \"{}\" is for nothing that the level has", shown(record.get("title")));
                self.add(Role::Metadata, Code::UnusedAsset, cause, Remedy::Advice("It does no harm."));
                continue;
            };
            let is_permitted = record.get("permissions").items().any(|permission| holds(permission, self.now));
            let licence = Licence::of(record.get("license"));
            self.licence(&name, &licence, is_permitted);
            self.source(&name, record.get("url").text().unwrap_or_default().trim());
            if self.audience == Audience::Strict {
                self.proof(&name, record, resource.and_then(|resource| resource.file_in(self.own.top())));
            }
            if let Licence::Typical(typical) = licence
                && credited.0 == MediaType::Audio as i64
                && !is_permitted
            {
                audio.push((name, typical));
            }
        }
        for (_, resource) in all.iter().filter(|(credited, _)| !recorded.contains(credited)) {
            self.fault(Code::CreditMissing, self.mildly(), format!("{} has no credits", resource.label()));
        }
        self.music(&audio, &Licence::of(metadata.get("license")));
    }

    fn source(&mut self, name: &str, url: &str) {
        let host = host_of(url);
        let is_among =
            |hosts: &[&str]| hosts.iter().any(|known| host == *known || host.ends_with(&format!(".{known}")));
        if url.is_empty() {
            self.fault(Code::SourceUnknown, Severity::Warning, format!("{name} has no source"));
        } else if is_among(&REFUSED_HOSTS) {
            let cause = format!("{name} comes from {host}, which gives no right to pass it on");
            self.fault(Code::SourceRefused, Severity::Error, cause);
        } else if !is_among(&TRUSTED_HOSTS) {
            let cause = format!("{name} comes from {host}, whose terms the game does not know");
            self.fault(Code::SourceUnknown, Severity::Warning, cause);
        }
    }

    fn proof(&mut self, name: &str, record: Node, file: Option<PathBuf>) {
        if credits::author_names(record).is_empty() {
            self.fault(Code::CreditMissing, Severity::Error, format!("{name} names no author"));
        }
        if credits::hashes(record).next().is_none() {
            self.fault(Code::CreditMissing, Severity::Error, format!("{name} has no hash in its credits"));
        } else if let Some(own) = file.and_then(|file| look::sha256(&file).ok())
            && !credits::hashes(record).any(|hash| hash.eq_ignore_ascii_case(&own))
        {
            self.fault(
                Code::CreditMissing,
                Severity::Note,
                format!("{name} is not the file that its credits have the hash of"),
            );
        }
    }

    /// Setting music to moving pictures makes a derived work of it.
    fn music(&mut self, audio: &[(String, &Typical)], level: &Licence) {
        let mut shared_alike: Vec<(&str, &[i64])> = Vec::new();
        for (name, typical) in audio {
            if typical.forbids_derivatives() {
                let cause = format!("{name} is under {}, which forbids making a level with it", typical.name);
                self.fault(Code::LicenceConflict, self.mildly(), cause);
            }
            let Some(allowed) = typical.passed_on_as() else { continue };
            if !matches!(level, Licence::Typical(own) if allowed.contains(&own.number)) {
                let cause = format!("{name} is under {}, so the level must have that licence too", typical.name);
                self.fault(Code::LicenceConflict, self.mildly(), cause);
            }
            if let Some((other, _)) =
                shared_alike.iter().find(|(_, theirs)| !theirs.iter().any(|one| allowed.contains(one)))
            {
                let cause = format!("{name} and {other} are ShareAlike, with no licence in common");
                self.fault(Code::LicenceConflict, self.mildly(), cause);
            }
            if shared_alike.iter().all(|(_, theirs)| *theirs != allowed) {
                shared_alike.push((name, allowed));
            }
        }
    }

    fn sizes(&mut self) {
        let [resource, document, in_all] =
            if self.audience == Audience::Strict { [32, 16, 128] } else { [64, 32, 256] };
        let mut files = BTreeMap::new();
        for (credited, used) in credits::creditable(self.own) {
            let Some(file) = used.file_in(self.own.top()) else { continue };
            let is_preview = credited == Credited::COVER && self.audience == Audience::Workshop;
            if is_preview
                && !matches!(self.own.picture(&file), Some((image::ImageFormat::Png | image::ImageFormat::Jpeg, _)))
            {
                self.fault(Code::NotPublishable, Severity::Error, "the Workshop takes only a PNG or JPEG cover".into());
            }
            files.insert(file, (if is_preview { 1 } else { resource }, "Make the file smaller."));
        }
        for file in self.own.documents.iter().filter_map(|document| document.file()) {
            files.insert(file.path.clone(), (document, "A blob is far smaller than JSON; else remove objects."));
        }
        let mut sum = 0;
        for (file, (most, advice)) in files {
            let size = file.metadata().map_or(0, |file| file.len());
            sum += size;
            self.size(
                text::slashed(file.strip_prefix(self.own.top()).unwrap_or(Path::new(&*text::file_name(&file)))),
                size,
                most,
                advice,
            );
        }
        self.size(String::new(), sum, in_all, "Use fewer or smaller files.");
    }

    fn size(&mut self, file: String, size: u64, most: u64, advice: &'static str) {
        if size > most * MB {
            let what = if file.is_empty() { "in all it takes" } else { "it takes" };
            let cause = format!("{what} {}, and {} allows {most} MB", text::size(size), self.audience);
            self.findings.push(Finding::new(Code::TooLarge, file, cause, Remedy::Advice(advice)));
        }
    }
}

/// The theme, effect, shape or prefab that a record is for.
fn asset_of(record: Node, level: Node) -> Option<String> {
    let asset_type = AssetType::ALL.into_iter().find(|asset_type| asset_type.number() == Credited::by(record).0)?;
    let id = record.get("resource_guid").guid()?;
    Some(Asset::of(asset_type, asset_type.all_in(level).find(|(own, _)| *own == id)?.1).describe())
}

/// Whether a permission has a scope and a proof, and has not lapsed.
fn holds(permission: Node, now: Time) -> bool {
    let has = |key| permission.get(key).text().is_some_and(|text| !text.trim().is_empty());
    let has_lapsed = permission.get("expires_at").time().is_some_and(|end| end < now.timestamp());
    permission.get("permission_scope").int() > Some(0) && (has("proof_url") || has("proof_text")) && !has_lapsed
}

fn host_of(url: &str) -> String {
    let after_scheme = url.split_once("://").filter(|(scheme, _)| !scheme.contains('/')).map_or(url, |(_, rest)| rest);
    let authority = after_scheme.split(['/', '\\', '?', '#']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default().split(':').next().unwrap_or_default();
    host.trim_end_matches('.').to_lowercase()
}
