//! A virtual X display that delivers real mouse, keyboard and drag-and-drop events.

use std::{
    error::Error,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use tempfile::TempDir;
use x11rb::{
    CURRENT_TIME,
    connection::Connection,
    protocol::{Event, xproto::*},
    wrapper::ConnectionExt as _,
};

use crate::create_example_command;

/// A child process that is killed on drop.
pub struct ChildGuard(Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// A virtual X display, whose frame buffer is a file.
pub struct Desktop {
    temp_directory: TempDir,
    display: String,
    _server: ChildGuard,
}

impl Desktop {
    const SIZE: (usize, usize) = (640, 400);

    /// Starts Xvfb.
    pub fn open() -> Self {
        let temp_directory = TempDir::new().unwrap();
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "640x400x24", "-fbdir"])
            .arg(temp_directory.path());
        let mut server = ChildGuard(server.stdout(Stdio::piped()).spawn().unwrap());
        let display_number =
            std::io::BufRead::lines(std::io::BufReader::new(server.0.stdout.take().unwrap()))
                .next()
                .unwrap()
                .unwrap();
        Self { temp_directory, display: format!(":{display_number}"), _server: server }
    }

    pub fn start_example(&self, name: &str, args: &[&str]) -> ChildGuard {
        let mut command = create_example_command(name, self.temp_directory.path());
        let app = ChildGuard(
            command
                .env("DISPLAY", &self.display)
                .args(["--size", "640x400"])
                .args(args)
                .spawn()
                .unwrap(),
        );
        self.run_xdotool(&format!("search --sync --onlyvisible --name {name} windowfocus --sync"));
        app
    }

    pub fn run_xdotool(&self, arguments: &str) {
        let status = Command::new("timeout")
            .args(["120", "xdotool"])
            .args(arguments.split(' '))
            .env("DISPLAY", &self.display)
            .status();
        assert!(status.unwrap().success());
    }

    /// Reads the RGB value of pixel (`x`, `y`) from the frame buffer.
    pub fn read_pixel(&self, x: usize, y: usize) -> [u8; 3] {
        let frame_buffer = std::fs::read(self.temp_directory.path().join("Xvfb_screen0")).unwrap();
        let offset = frame_buffer.len() - 4 * Self::SIZE.0 * (Self::SIZE.1 - y) + 4 * x;
        [frame_buffer[offset + 2], frame_buffer[offset + 1], frame_buffer[offset]]
    }

    #[track_caller]
    pub fn wait_until(&self, description: &str, mut condition: impl FnMut() -> bool) {
        let start = Instant::now();
        while !condition() {
            assert!(
                start.elapsed() < Duration::from_secs(120),
                "timed out after 120 s waiting until {description}"
            );
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// Writes a file, and drops it on the focused window as a file manager does, by XDND.
    pub fn drop_file(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<(), Box<dyn Error>> {
        let path = self.temp_directory.path().join(name);
        std::fs::write(&path, contents)?;
        let (connection, screen) = x11rb::connect(Some(&self.display))?;
        let intern_atom = |name: &str| -> Result<_, Box<dyn Error>> {
            Ok(connection.intern_atom(false, name.as_bytes())?.reply()?.atom)
        };
        let (source, target) =
            (connection.generate_id()?, connection.get_input_focus()?.reply()?.focus);
        let root = connection.setup().roots[screen].root;
        connection.create_window(
            0,
            source,
            root,
            0,
            0,
            1,
            1,
            0,
            WindowClass::INPUT_ONLY,
            0,
            &Default::default(),
        )?;
        connection.set_selection_owner(source, intern_atom("XdndSelection")?, CURRENT_TIME)?;
        let send_client_message = |kind, data: [u32; 5]| -> Result<_, Box<dyn Error>> {
            let message = ClientMessageEvent::new(32, target, intern_atom(kind)?, data);
            Ok(connection.send_event(false, target, EventMask::NO_EVENT, message)?.check()?)
        };

        const XDND_VERSION: u32 = 5;
        send_client_message(
            "XdndEnter",
            [source, XDND_VERSION << 24, intern_atom("text/uri-list")?, 0, 0],
        )?;
        send_client_message(
            "XdndPosition",
            [source, 0, 0, CURRENT_TIME, intern_atom("XdndActionCopy")?],
        )?;
        let SelectionRequestEvent { time, requestor, selection, target: kind, property, .. } = loop {
            if let Event::SelectionRequest(request) = connection.wait_for_event()? {
                break request;
            }
        };
        let uri_list = format!("file://{}\r\n", path.display());
        connection.change_property8(
            PropMode::REPLACE,
            requestor,
            property,
            kind,
            uri_list.as_bytes(),
        )?;
        let notification = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time,
            requestor,
            selection,
            target: kind,
            property,
        };
        connection.send_event(false, requestor, EventMask::NO_EVENT, notification)?;
        send_client_message("XdndDrop", [source, 0, CURRENT_TIME, 0, 0])?;
        let finished = intern_atom("XdndFinished")?;
        while !matches!(
            connection.wait_for_event()?,
            Event::ClientMessage(reply) if reply.type_ == finished
        ) {}
        Ok(())
    }

    pub fn quit_with_key(&self, mut app: ChildGuard, key: &str) {
        self.run_xdotool(&format!("key {key}"));
        self.wait_until("the process exits", || app.0.try_wait().unwrap().is_some());
        assert!(app.0.wait().unwrap().success());
    }
}
