//! Lets one participant of a process reach the machines that the user has named, while all its
//! others, which face the robot, stay on loopback.

use std::ffi::{c_char, c_void};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};

use libloading::Library;

use super::RosError;

const LOOPBACK: &str = include_str!("../../config/loopback.xml");
const ADDRESS: &str = "<address>127.0.0.1</address>";
/// Jazzy's.
const FAST_DDS: &str = "libfastrtps.so.2.14";
const FACTORY: &str = "_ZN8eprosima7fastdds3dds24DomainParticipantFactory";

fn failed(action: &str, cause: impl ToString) -> RosError {
    RosError::Call { action: action.to_owned(), cause: cause.to_string() }
}

/// This machine's address on the way to `peer`. Nothing is sent.
fn own_address(peer: Ipv4Addr) -> Result<String, RosError> {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0));
    let own =
        socket.and_then(|socket| socket.connect((peer, 7400)).and_then(|()| socket.local_addr()));
    own.as_ref()
        .map(SocketAddr::ip)
        .map(|ip| ip.to_string())
        .map_err(|cause| failed(&format!("reach {peer}"), cause))
}

/// Fast DDS refuses a second profile of the same name.
fn renamed(suffix: &str) -> String {
    let names = ["this_machine", "\"robofuzz", "quick_repair"];
    names
        .iter()
        .fold(LOOPBACK.to_owned(), |text, name| text.replace(name, &format!("{name}_{suffix}")))
}

/// The loopback settings, opened to `peers` and to the interfaces that lead there.
pub fn settings(peers: &[Ipv4Addr]) -> Result<String, RosError> {
    let mut own = peers.iter().map(|&peer| own_address(peer)).collect::<Result<Vec<_>, _>>()?;
    own.sort();
    own.dedup();
    own.retain(|address| address != "127.0.0.1");
    let peers = Vec::from_iter(peers.iter().map(Ipv4Addr::to_string));
    let mut text = renamed("peers");
    for (end, addresses) in [
        ("</interfaceWhiteList>", &own),
        ("</metatrafficUnicastLocatorList>", &own),
        ("</initialPeersList>", &peers),
    ] {
        let entry = if end.contains("WhiteList") {
            ADDRESS.to_owned()
        } else {
            format!("<locator><udpv4>{ADDRESS}</udpv4></locator>")
        };
        let entries =
            String::from_iter(addresses.iter().map(|address| entry.replace("127.0.0.1", address)));
        text = text.replace(end, &(entries + end));
    }
    Ok(text)
}

/// Makes these the settings of the participants that are created from now on. rmw has no way to
/// ask for that, so this calls Fast DDS's factory itself.
fn load(xml: &str) -> Result<(), RosError> {
    // SAFETY: it is the middleware that rmw loads too, and it is never unloaded.
    let library =
        unsafe { Library::new(FAST_DDS) }.map_err(|cause| failed("set up peers", cause))?;
    let library = Box::leak(Box::new(library));
    type Factory = *mut c_void;
    let name = |method: &str| format!("{FACTORY}{method}");
    // SAFETY: these are the signatures that the mangled names spell out. A member function takes
    // its object first, and `ReturnCode_t` is a 32-bit number.
    let codes = unsafe {
        (|| {
            let factory =
                library.get::<extern "C" fn() -> Factory>(name("12get_instanceEv").as_bytes())?();
            let load_files = library
                .get::<extern "C" fn(Factory) -> u32>(name("13load_profilesEv").as_bytes())?;
            let load_text = library.get::<extern "C" fn(Factory, *const c_char, usize) -> u32>(
                name("24load_XML_profiles_stringEPKcm").as_bytes(),
            )?;
            let set = library.get::<extern "C" fn(Factory, *const c_void) -> u32>(
                name("27set_default_participant_qosERKNS1_20DomainParticipantQosE").as_bytes(),
            )?;
            let from_xml = library
                .get::<*const c_void>(b"_ZN8eprosima7fastdds3dds23PARTICIPANT_QOS_DEFAULTE")?;
            // The files first, or they would be read later and replace this.
            Ok([
                load_files(factory),
                load_text(factory, xml.as_ptr().cast(), xml.len()),
                set(factory, *from_xml),
            ])
        })()
    };
    match codes.map_err(|cause: libloading::Error| failed("set up peers", cause))? {
        [0, 0, 0] => Ok(()),
        codes => Err(failed("set up peers", format_args!("Fast DDS answered {codes:?}"))),
    }
}

/// Only the participant that `create` makes reaches `peers`. Call it once, before any other is made.
pub fn reaching<T>(
    peers: &[Ipv4Addr],
    create: impl FnOnce() -> Result<T, RosError>,
) -> Result<T, RosError> {
    if peers.is_empty() {
        return create();
    }
    load(&settings(peers)?)?;
    let created = create();
    withdraw()?;
    created
}

/// Every participant that is made from now on stays on loopback. Call it once.
pub fn withdraw() -> Result<(), RosError> {
    load(&renamed("again"))
}
