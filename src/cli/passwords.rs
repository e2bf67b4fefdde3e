//! A password comes from a file or a hidden prompt, and never from an argument.

use super::context::Context;
use crate::base::error::{Error, IoContext, Result};
use crate::base::password::Password;

impl Context {
    pub fn read_password_file(&self) -> Result<()> {
        let Some(path) = &self.globals.password_file else { return Ok(()) };
        let unreadable =
            |cause: String| Error::usage(format!("cannot read the password in {}: {cause}", path.display()));
        let bytes = std::fs::read(path).map_err(|error| unreadable(error.to_string()))?;
        // This heeds a byte order mark: PowerShell writes UTF-16.
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            return Err(unreadable("it is not UTF-8. Save it as that".into()));
        }
        let Some(password) = text.lines().next().and_then(Password::new) else {
            return Err(Error::usage(format!("{} has no password on its first line", path.display())));
        };
        self.keyring.add(password);
        Ok(())
    }

    fn prompt(&self, label: &str) -> Result<Option<Password>> {
        Ok(Password::new(&rpassword::prompt_password(label).doing("read", "the password".as_ref())?))
    }

    /// Asks once a run, and only at a terminal. Says whether there is a new password to try.
    pub fn ask_for_password(&self) -> Result<bool> {
        if !self.console.can_ask() || !self.keyring.all().is_empty() {
            return Ok(false);
        }
        let Some(password) = self.prompt("Password: ")? else { return Ok(false) };
        self.keyring.add(password);
        Ok(true)
    }

    /// Does `work` again if it needed a password and one was typed.
    pub fn with_password<T>(&self, work: impl Fn() -> Result<T>) -> Result<T> {
        match work() {
            Err(Error::Locked(_)) if self.ask_for_password()? => work(),
            result => result,
        }
    }

    /// One to encrypt with. It is typed twice, since a slip would lock the level for good.
    pub fn new_password(&self) -> Result<Password> {
        if let Some(given) = self.keyring.all().into_iter().next() {
            return Ok(given);
        }
        if !self.console.can_ask() {
            return Err(Error::refused("no password was given. Type it at a terminal, or use --password-file"));
        }
        let first = self
            .prompt("New password: ")?
            .ok_or_else(|| Error::refused("the password is empty, and nothing was changed"))?;
        if self.prompt("Once more: ")?.as_ref() != Some(&first) {
            return Err(Error::refused("the two passwords differ, and nothing was changed"));
        }
        Ok(first)
    }
}
