//! Measures the CPU time of the engine's threads, which excludes the driver's threads.

use std::{fs, path::PathBuf, time::Duration};

/// The scheduler statistics of the calling thread and of Bevy's compute threads. Linux only.
pub struct EngineClock(Vec<PathBuf>);

impl EngineClock {
    pub fn new() -> Self {
        let threads = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
        let is_compute_thread = |thread: &PathBuf| {
            fs::read_to_string(thread.join("comm"))
                .is_ok_and(|name| name.starts_with("Compute Task"))
        };
        let threads = threads.map(|thread| thread.path()).filter(is_compute_thread);
        Self(
            threads
                .chain(["/proc/thread-self".into()])
                .map(|path| path.join("schedstat"))
                .collect(),
        )
    }

    /// Returns the total time for which the threads have run, or zero if it is unavailable.
    pub fn read_total(&self) -> Duration {
        // The kernel updates a running thread's total when the thread yields.
        std::thread::yield_now();
        let read_nanoseconds =
            |path| fs::read_to_string(path).ok()?.split(' ').next()?.parse::<u64>().ok();
        Duration::from_nanos(self.0.iter().filter_map(read_nanoseconds).sum())
    }
}
