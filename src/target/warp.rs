//! The bridge's hold on the clocks of one copy of the robot, through the library in `src/warp`.

#[path = "../warp/dial.rs"]
mod dial;

use std::fs::File;
use std::num::NonZeroUsize;
use std::os::fd::AsRawFd;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::SeqCst;

use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::mman::{MapFlags, ProtFlags, mmap, munmap};
use nix::time::{ClockId, clock_gettime};

use super::installed;
use dial::Dial;

const SIZE: NonZeroUsize = NonZeroUsize::new(size_of::<Dial>()).unwrap();

pub struct Warp {
    /// It has no name, so nothing is left behind however the bridge ends.
    file: File,
    dial: NonNull<Dial>,
}

fn monotonic_ns() -> i64 {
    clock_gettime(ClockId::CLOCK_MONOTONIC)
        .map_or(0, |now| std::time::Duration::from(now).as_nanos() as i64)
}

impl Warp {
    pub fn new() -> std::io::Result<Self> {
        let file = File::from(memfd_create(c"robofuzz-dial", MFdFlags::MFD_CLOEXEC)?);
        file.set_len(SIZE.get() as u64)?;
        let access = ProtFlags::PROT_READ | ProtFlags::PROT_WRITE;
        // SAFETY: a new mapping of a file of that size, whose zeros are a valid dial.
        let dial = unsafe { mmap(None, SIZE, access, MapFlags::MAP_SHARED, &file, 0) }?.cast();
        Ok(Self { file, dial })
    }

    /// The library to preload into a robot, and the variable that it needs.
    pub fn environment(&self) -> Option<(String, (&'static str, String))> {
        let path = format!("/proc/{}/fd/{}", std::process::id(), self.file.as_raw_fd());
        Some((
            installed::preloadable("librobofuzz_warp.so")?,
            (dial::VARIABLE.to_str().ok()?, path),
        ))
    }

    fn dial(&self) -> &Dial {
        // SAFETY: it stays mapped until this is dropped, and has only atomics in it.
        unsafe { self.dial.as_ref() }
    }

    /// How far ahead of this machine the robot is now, and at what rate it runs.
    pub fn read(&self) -> (i64, f64) {
        self.dial().read(monotonic_ns)
    }

    pub fn set_rate(&mut self, rate: f64) {
        let dial = self.dial();
        let gain = f64::from_bits(dial.gain.load(SeqCst));
        if gain != rate - 1.0 {
            dial.version.fetch_add(1, SeqCst);
            let now_ns = monotonic_ns();
            dial.lead_ns.fetch_add(
                ((now_ns - dial.since_ns.swap(now_ns, SeqCst)) as f64 * gain) as i64,
                SeqCst,
            );
            dial.gain.store((rate - 1.0).to_bits(), SeqCst);
            dial.version.fetch_add(1, SeqCst);
        }
    }
}

impl Drop for Warp {
    fn drop(&mut self) {
        // SAFETY: it is this mapping, and nothing borrows from it any more.
        let _ = unsafe { munmap(self.dial.cast(), SIZE.get()) };
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    /// Each waits for 100 s of the robot's time, which a test that was not sped up would not sit out.
    const WAITS: &str = "
import select, threading, time
for wait in (time.sleep, threading.Event().wait, lambda s: select.select([], [], [], s),
             lambda s: select.poll().poll(s * 1000), select.epoll().poll):
    steady, wall = time.monotonic(), time.time()
    wait(100)
    assert time.monotonic() - steady >= 99.9 and time.time() - wall >= 99.9, wait
";

    #[test]
    fn every_wait_lasts_its_time_on_the_robots_clocks_while_the_rate_changes() {
        let mut warp = Warp::new().unwrap();
        let (library, dial) = warp.environment().unwrap();
        warp.set_rate(2_000.0);
        let mut robot = Command::new("python3")
            .args(["-c", WAITS])
            .envs([("LD_PRELOAD", library), dial])
            .spawn()
            .unwrap();
        let (began, mut last_ns) = (std::time::Instant::now(), 0);
        for rate in [1_000.0, 3_000.0].into_iter().cycle() {
            warp.set_rate(rate);
            assert!(std::mem::replace(&mut last_ns, warp.read().0) <= last_ns);
            if robot.try_wait().unwrap().is_some() || began.elapsed().as_secs() > 60 {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(3));
        }
        robot.kill().unwrap();
        assert!(robot.wait().unwrap().success());
    }
}
