//! The real program in a pseudo-terminal.

use std::io::{Read, Write};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

pub struct Terminal {
    pub child: Box<dyn Child + Send + Sync>,
    pub parser: vt100::Parser,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    #[cfg_attr(not(unix), expect(dead_code, reason = "dropping it would close the terminal"))]
    master: Box<dyn MasterPty + Send>,
}

impl Terminal {
    pub fn open(command: &Command) -> Self {
        let pair =
            portable_pty::native_pty_system().openpty(PtySize { rows: 24, cols: 80, ..PtySize::default() }).unwrap();
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.env("TERM", "xterm-256color");
        command.get_current_dir().into_iter().for_each(|folder| builder.cwd(folder));
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => builder.env(name, value),
                None => builder.env_remove(name),
            }
        }
        let child = pair.slave.spawn_command(builder).unwrap();
        let (mut reader, (sender, output)) = (pair.master.try_clone_reader().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 14];
            while let Ok(length @ 1..) = reader.read(&mut buffer)
                && sender.send(buffer[..length].to_vec()).is_ok()
            {}
        });
        let keys = pair.master.take_writer().unwrap();
        Self { child, parser: vt100::Parser::new(24, 80, 0), keys, output, master: pair.master }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(|screen| screen.contains(text))
    }

    /// The limit only ends a test that has already failed.
    #[track_caller]
    pub fn wait_until(&mut self, holds: impl Fn(&str) -> bool) -> &mut Self {
        let limit = std::time::Instant::now() + Duration::from_secs(60);
        while !holds(&self.parser.screen().contents()) {
            let Ok(bytes) = self.output.recv_timeout(limit.saturating_duration_since(std::time::Instant::now())) else {
                panic!("it never came to the screen:\n{}", self.parser.screen().contents())
            };
            self.parser.process(&bytes);
        }
        self
    }

    #[cfg(target_os = "linux")]
    pub fn resize(&mut self, cols: u16, rows: u16) -> &mut Self {
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        // What was drawn for the old size may still be on its way, so the parser keeps room for it.
        self.parser = vt100::Parser::new(24, 80, 0);
        self
    }

    pub fn signal(&mut self, name: &str) -> &mut Self {
        let kill = format!("kill -{name} {}", self.child.process_id().unwrap());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        self
    }

    /// Waits until the terminal no longer echoes, which a prompt may see to only after it is printed.
    pub fn when_hidden(&mut self) -> &mut Self {
        #[cfg(unix)]
        while self
            .master
            .get_termios()
            .is_some_and(|termios| termios.local_flags.iter_names().any(|(name, _)| name == "ECHO"))
        {
            std::thread::yield_now();
        }
        self
    }

    /// Reads to the end, and gives the exit code.
    pub fn finish(&mut self) -> u32 {
        let code = self.child.wait().unwrap().exit_code();
        while let Ok(bytes) = self.output.recv_timeout(Duration::from_secs(2)) {
            self.parser.process(&bytes);
        }
        code
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // It has usually ended by itself.
        let _ = self.child.kill();
    }
}
