//! Starting a program at login, with no administrator and no window.
//!
//! service-manager and auto-launch write and register in one call, so neither can say beforehand what it would write.
//! On Windows the first needs an administrator, and the second leaves a console window open.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

const RUN_KEY: &str = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run";

/// Where a system looks for what to start.
pub struct Login {
    system: &'static str,
    name: String,
    /// The unit, the agent, or on Windows the program's copy.
    pub file: PathBuf,
}

pub enum Step {
    Write(String),
    /// A copy of this program that Windows opens no console for.
    CopyWithoutWindow(PathBuf),
    Remove,
    Run(Vec<String>),
    /// It fails where there is nothing to stop, which is fine.
    Try(Vec<String>),
    /// It is not waited for.
    Launch(Vec<String>),
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).collect()
}

impl Login {
    /// `name` has only letters, digits and hyphens. `None` for a user with no home folder.
    pub fn named(name: &str) -> Option<Self> {
        let folders = etcetera::choose_base_strategy().ok()?;
        let system = std::env::consts::OS;
        let file = match system {
            "windows" => folders.cache_dir().join("levelkeep").join(format!("{name}.exe")),
            "macos" => folders.home_dir().join("Library/LaunchAgents").join(format!("{name}.plist")),
            _ => folders.config_dir().join("systemd/user").join(format!("{name}.service")),
        };
        Some(Self { system, name: name.to_owned(), file })
    }

    pub fn is_installed(&self) -> bool {
        self.file.is_file()
    }

    /// A file outside any root, which says that the user has been told of this.
    pub fn offer_mark(&self) -> Option<PathBuf> {
        Some(super::places::state_folder()?.join(format!("{}.offered", self.name)))
    }

    /// What starts `program` now and at each login, in place of one that was installed before.
    pub fn install(&self, program: &str, arguments: &[String]) -> Result<Vec<Step>, String> {
        let file = self.file.to_string_lossy();
        let unit = format!("{}.service", self.name);
        Ok(match self.system {
            "windows" => {
                const LONGEST: usize = 260;
                let command = [&[file.into_owned()], arguments].concat();
                let line = command.iter().map(|word| windows_word(word)).collect::<Vec<_>>().join(" ");
                if line.encode_utf16().count() > LONGEST {
                    return Err(format!(
                        "Windows starts no command of over {LONGEST} characters at login. Move the levels to a shorter path"
                    ));
                }
                vec![
                    self.stop_on_windows(),
                    Step::CopyWithoutWindow(program.into()),
                    Step::Run(words(&["reg", "add", RUN_KEY, "/v", &self.name, "/t", "REG_SZ", "/d", &line, "/f"])),
                    Step::Launch(command),
                ]
            }
            "macos" => vec![
                Step::Try(words(&["launchctl", "unload", &file])),
                Step::Write(agent(&self.name, program, arguments)),
                Step::Run(words(&["launchctl", "load", "-w", &file])),
            ],
            _ => vec![
                Step::Write(systemd_unit(program, arguments)),
                Step::Run(words(&["systemctl", "--user", "daemon-reload"])),
                Step::Run(words(&["systemctl", "--user", "enable", &unit])),
                Step::Run(words(&["systemctl", "--user", "restart", &unit])),
            ],
        })
    }

    pub fn remove(&self) -> Vec<Step> {
        match self.system {
            "windows" => vec![
                Step::Try(words(&["reg", "delete", RUN_KEY, "/v", &self.name, "/f"])),
                self.stop_on_windows(),
                Step::Remove,
            ],
            "macos" => vec![Step::Try(words(&["launchctl", "unload", &self.file.to_string_lossy()])), Step::Remove],
            _ => vec![
                Step::Try(words(&["systemctl", "--user", "disable", "--now", &format!("{}.service", self.name)])),
                Step::Remove,
                Step::Try(words(&["systemctl", "--user", "daemon-reload"])),
            ],
        }
    }

    fn stop_on_windows(&self) -> Step {
        Step::Try(words(&["taskkill", "/f", "/im", &format!("{}.exe", self.name)]))
    }
}

fn systemd_unit(program: &str, arguments: &[String]) -> String {
    let quoted = |word: &str| {
        let escaped = word.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('\r', r"\r");
        format!("\"{}\"", escaped.replace('%', "%%"))
    };
    // Variables are expanded in the arguments only.
    let arguments: Vec<_> = arguments.iter().map(|word| quoted(word).replace('$', "$$")).collect();
    format!(
        "[Unit]\nDescription=levelkeep keeps every save of a folder of levels\n\n\
         [Service]\nExecStart={} {}\nRestart=on-failure\nRestartSec=30\n\n\
         [Install]\nWantedBy=default.target\n",
        quoted(program),
        arguments.join(" ")
    )
}

fn agent(name: &str, program: &str, arguments: &[String]) -> String {
    let string = |word: &str| {
        format!("    <string>{}</string>\n", word.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
    };
    let command: String = std::iter::once(program).chain(arguments.iter().map(String::as_str)).map(string).collect();
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>{name}</string>
  <key>ProgramArguments</key>
  <array>
{command}  </array>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
"#
    )
}

/// No path there holds a quote, but a last backslash would escape the closing one.
fn windows_word(word: &str) -> String {
    if word.contains(' ') {
        format!("\"{word}{}\"", if word.ends_with('\\') { "\\" } else { "" })
    } else {
        word.to_owned()
    }
}

/// A Windows program's bytes, marked as one that needs no console. That is one field of its header.
pub fn without_window(program: &Path) -> std::io::Result<Vec<u8>> {
    const HEADER_OFFSET: usize = 0x3c;
    const SUBSYSTEM: usize = 92;
    const WINDOWS_GUI: u8 = 2;
    let mut bytes = std::fs::read(program)?;
    let header =
        bytes.get(HEADER_OFFSET..).and_then(<[u8]>::first_chunk).map(|offset| u32::from_le_bytes(*offset) as usize);
    match header.and_then(|header| bytes.get_mut(header..=header + SUBSYSTEM)) {
        Some([b'P', b'E', 0, 0, .., subsystem]) => *subsystem = WINDOWS_GUI,
        _ => return Err(std::io::Error::other("it is no Windows program")),
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(system: &'static str, root: &str) -> Result<String, String> {
        let login = Login { system, name: "levelkeep-1".into(), file: "F".into() };
        let step = |step| match step {
            Step::Write(text) => text,
            Step::Run(words) => words.join("|"),
            _ => String::new(),
        };
        Ok(login.install("/my bin/levelkeep", &words(&["-C", root, "watch"]))?.into_iter().map(step).collect())
    }

    #[test]
    fn a_roots_name_stays_one_argument_on_every_system() {
        let unit = shown("linux", "/a \"b\" 100% $HOME\\\nExecStop=x").unwrap();
        assert!(
            unit.contains(r#"ExecStart="/my bin/levelkeep" "-C" "/a \"b\" 100%% $$HOME\\\nExecStop=x" "watch""#),
            "{unit}"
        );
        assert!(shown("macos", "/a & <b>").unwrap().contains("<string>/a &amp; &lt;b&gt;</string>"));
        assert!(shown("windows", r"D:\my levels\").unwrap().contains(r#"|/d|F -C "D:\my levels\\" watch|/f"#));
        assert!(shown("windows", &"x".repeat(260)).unwrap_err().contains("260"));
    }
}
