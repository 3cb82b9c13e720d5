//! Finds out whether a started robot holds a device or a way to another machine.

use std::collections::HashMap;
use std::ffi::CString;
use std::net::{IpAddr, SocketAddr};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;

use nix::errno::Errno;
use nix::ifaddrs::getifaddrs;
use nix::net::if_::InterfaceFlags;
use nix::sys::socket::{getsockopt, sockopt};
use procfs::ProcError;
use procfs::net::TcpState;
use procfs::process::{FDTarget, Process};

use super::{TargetError, tree};

/// Names for the devices that have no fixed number.
const DEVICE_PATHS: [(&str, &str); 9] = [
    ("/dev/ttyAMA", "serial"),
    ("/dev/ttyTHS", "serial"),
    ("/dev/ttymxc", "serial"),
    ("/dev/ttyUSB", "serial"),
    ("/dev/ttyACM", "serial"),
    ("/dev/hidraw", "USB"),
    ("/dev/gpio", "GPIO"),
    ("/dev/pcan", "CAN"),
    ("/dev/can", "CAN"),
];

/// Numbers are from the kernel's `devices.txt`; they hold under any udev name.
fn device_kind(path: &Path, major_minor: Option<(u32, u32)>) -> Option<&'static str> {
    let text = path.to_string_lossy();
    match major_minor {
        Some((4, 64..) | (166 | 188 | 204 | 216, _)) => Some("serial"),
        Some((180 | 189, _)) => Some("USB"),
        Some((89, _)) => Some("I2C"),
        Some((153, _)) => Some("SPI"),
        _ if text.starts_with("/sys/") && (text.contains("/gpio") || text.contains("/pwm")) => {
            Some("GPIO")
        }
        _ => DEVICE_PATHS.iter().find(|(start, _)| text.starts_with(start)).map(|(_, kind)| *kind),
    }
}

/// As `TCPv6` or `CAN_RAW`, with zeros after it; all zeros if the kernel does not say.
fn protocol(link: &str) -> [u8; 32] {
    let link = CString::new(link).unwrap_or_default();
    let mut protocol = [0u8; 32];
    let (name, into) = (c"system.sockprotoname", protocol.as_mut_ptr().cast());
    // SAFETY: both names end in a NUL, and the size is the buffer's.
    unsafe { libc::getxattr(link.as_ptr(), name.as_ptr(), into, protocol.len()) };
    protocol
}

/// Whether that socket of another process is tied to the loopback device, as `src/preload` does.
fn is_fenced(pid: i32, fd: i32) -> bool {
    // SAFETY: each call gives a new descriptor, or -1.
    let owned = |fd: libc::c_long| (fd >= 0).then(|| unsafe { OwnedFd::from_raw_fd(fd as i32) });
    // SAFETY: it takes only numbers.
    let process = owned(unsafe { libc::syscall(libc::SYS_pidfd_open, pid, 0) });
    let copy = process.and_then(|process| {
        // SAFETY: it takes only numbers.
        owned(unsafe { libc::syscall(libc::SYS_pidfd_getfd, process.as_raw_fd(), fd, 0) })
    });
    match copy {
        Some(socket) => {
            getsockopt(&socket, sockopt::BindToDevice).map_or(true, |device| device == "lo")
        }
        // One that has been closed since exposes nothing.
        None => matches!(Errno::last(), Errno::EBADF | Errno::ESRCH),
    }
}

struct Socket {
    fd: i32,
    local: SocketAddr,
    remote: SocketAddr,
    listening: bool,
}

#[derive(Debug, PartialEq)]
enum Reach {
    ThisMachine,
    Connected,
    Listening,
}

/// `outward` holds this machine's addresses other than loopback.
fn reach(socket: &Socket, outward: &[IpAddr]) -> Reach {
    let (local, remote) = (socket.local.ip().to_canonical(), socket.remote.ip().to_canonical());
    if !(remote.is_unspecified() || remote.is_loopback() || outward.contains(&remote)) {
        Reach::Connected
    } else if socket.listening && !local.is_loopback() && !outward.is_empty() {
        Reach::Listening
    } else {
        Reach::ThisMachine
    }
}

fn outward_addresses() -> Vec<IpAddr> {
    let interfaces = getifaddrs().into_iter().flatten().filter(|interface| {
        interface.flags.contains(InterfaceFlags::IFF_UP)
            && !interface.flags.contains(InterfaceFlags::IFF_LOOPBACK)
    });
    let addresses = interfaces.filter_map(|interface| interface.address);
    addresses
        .filter_map(|address| {
            let v4 = address.as_sockaddr_in().map(|v4| v4.ip().into());
            v4.or(address.as_sockaddr_in6().map(|v6| v6.ip().into()))
        })
        .collect()
}

/// Those of the process's network namespace that have one of these inodes.
fn sockets(process: &Process, inodes: &HashMap<u64, i32>, has_tcp: bool) -> Vec<Socket> {
    // The kernel takes milliseconds to walk its TCP tables, however empty they are.
    let tcp =
        has_tcp.then(|| [process.tcp(), process.tcp6()]).into_iter().flatten().flatten().flatten();
    let tcp = tcp.filter(|entry| inodes.contains_key(&entry.inode)).map(|entry| Socket {
        fd: inodes[&entry.inode],
        local: entry.local_address,
        remote: entry.remote_address,
        listening: entry.state == TcpState::Listen,
    });
    let udp = [process.udp(), process.udp6()].into_iter().flatten().flatten();
    let udp = udp.filter(|entry| inodes.contains_key(&entry.inode)).map(|entry| Socket {
        fd: inodes[&entry.inode],
        local: entry.local_address,
        remote: entry.remote_address,
        listening: entry.remote_address.port() == 0,
    });
    tcp.chain(udp).collect()
}

pub fn check(keeper: i32) -> Result<(), TargetError> {
    let outward = outward_addresses();
    for stat in tree::descendants(keeper) {
        let name = format!("{} (pid {})", stat.comm, stat.pid);
        let holds = |resource| Err(TargetError::Hardware { process: name.clone(), resource });
        let Ok(process) = Process::new(stat.pid) else {
            continue;
        };
        let files = match process.fd() {
            Ok(files) => files,
            // A process that is ending has no memory left, and its files then belong to root.
            Err(cause @ ProcError::PermissionDenied(_))
                if process.stat().is_ok_and(|now| now.vsize > 0) =>
            {
                return Err(TargetError::Opaque { process: name, cause: cause.to_string() });
            }
            Err(_) => continue,
        };
        let (mut inodes, mut has_tcp) = (HashMap::new(), false);
        for file in files.flatten() {
            let link = format!("/proc/{}/fd/{}", stat.pid, file.fd);
            match file.target {
                FDTarget::Socket(inode) => {
                    let protocol = protocol(&link);
                    if protocol.starts_with(b"CAN") {
                        return holds("a CAN socket".into());
                    }
                    has_tcp |= !["UDP", "UNIX", "NETLINK"]
                        .iter()
                        .any(|other| protocol.starts_with(other.as_bytes()));
                    inodes.insert(inode, file.fd);
                }
                FDTarget::Path(path) => {
                    let device = std::fs::metadata(&link).ok();
                    let device = device.filter(|file| file.file_type().is_char_device());
                    let number =
                        device.map(|file| (libc::major(file.rdev()), libc::minor(file.rdev())));
                    if let Some(kind) = device_kind(&path, number) {
                        return holds(format!("the {kind} device {}", path.display()));
                    }
                }
                _ => {}
            }
        }
        if inodes.is_empty() {
            continue;
        }
        for socket in sockets(&process, &inodes, has_tcp) {
            match reach(&socket, &outward) {
                Reach::ThisMachine => {}
                Reach::Connected => return holds(format!("a connection to {}", socket.remote)),
                Reach::Listening if is_fenced(stat.pid, socket.fd) => {}
                Reach::Listening => {
                    let address = socket.local.to_string();
                    return Err(TargetError::Exposed { process: name, address });
                }
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn devices_are_known_by_number_or_by_name() {
        for (path, number, kind) in [
            ("/dev/opencr", Some((166, 0)), Some("serial")),
            ("/dev/ttyS0", Some((4, 64)), Some("serial")),
            ("/dev/bus/usb/001/004", Some((189, 3)), Some("USB")),
            ("/dev/gpiochip0", Some((254, 0)), Some("GPIO")),
            ("/sys/devices/platform/gpiochip0/gpio/gpio17/value", None, Some("GPIO")),
            ("/dev/tty1", Some((4, 1)), None),
            ("/dev/pts/3", Some((136, 3)), None),
            ("/dev/null", Some((1, 3)), None),
            ("/home/lab/gpio.log", None, None),
        ] {
            assert_eq!(device_kind(Path::new(path), number), kind, "{path}");
        }
    }

    #[test]
    fn only_sockets_that_reach_another_machine_count() {
        let own = ["192.0.2.1".parse().unwrap()];
        for (local, remote, outward, expected) in [
            ("127.0.0.1:7410", "0.0.0.0:0", &own[..], Reach::ThisMachine),
            ("127.0.0.1:5000", "127.0.0.1:6000", &own, Reach::ThisMachine),
            ("[::1]:5000", "[::ffff:127.0.0.1]:6000", &own, Reach::ThisMachine),
            ("192.0.2.1:5000", "192.0.2.1:6000", &own, Reach::ThisMachine),
            ("0.0.0.0:9090", "0.0.0.0:0", &[], Reach::ThisMachine),
            ("0.0.0.0:9090", "0.0.0.0:0", &own, Reach::Listening),
            ("192.0.2.1:5000", "192.0.2.7:30002", &own, Reach::Connected),
        ] {
            let (local, remote): (SocketAddr, SocketAddr) =
                (local.parse().unwrap(), remote.parse().unwrap());
            let socket = Socket { fd: 0, local, remote, listening: remote.port() == 0 };
            assert_eq!(reach(&socket, outward), expected, "{local} to {remote}");
        }
    }
}
