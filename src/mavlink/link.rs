//! The socket to the vehicle. It listens on loopback only, and answers whoever spoke first.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use mavlink::dialects::common::{COMMAND_LONG_DATA, MavCmd, MavMessage, PARAM_VALUE_DATA};
use mavlink::{MavHeader, MavlinkReader};

use crate::telemetry::Telemetry;

/// The longest that a request from ROS waits for its turn.
const TURN: Duration = Duration::from_millis(2);
const ASK_AGAIN: Duration = Duration::from_millis(250);
/// Between two messages of a stream, in the vehicle's time.
const PERIOD_US: f32 = 20_000.0;

pub struct Link {
    socket: UdpSocket,
    /// Its address, and the header of its first heartbeat.
    vehicle: Option<(SocketAddr, MavHeader)>,
    own: MavHeader,
    telemetry: Telemetry,
    asked: Option<Instant>,
}

impl Link {
    pub fn open(port: u16, telemetry: Telemetry) -> Result<Self> {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, port));
        let socket = socket.with_context(|| format!("cannot listen on UDP port {port}"))?;
        socket.set_read_timeout(Some(TURN))?;
        Ok(Self { socket, vehicle: None, own: MavHeader::default(), telemetry, asked: None })
    }

    /// `message` gets the vehicle's system and component. Nothing is sent until it has been heard.
    pub fn send(&mut self, message: impl FnOnce(u8, u8) -> MavMessage) -> Result<()> {
        let Some((address, header)) = self.vehicle else { return Ok(()) };
        let (mut packet, message) =
            (Vec::new(), message(header.system_id as u8, header.component_id));
        mavlink::write_v2_msg(&mut packet, self.own, &message)?;
        self.own.sequence = self.own.sequence.wrapping_add(1);
        self.socket.send_to(&packet, address)?;
        Ok(())
    }

    /// Waits a moment for one packet. Publishes its telemetry, and returns the parameters in it.
    pub fn receive(&mut self) -> Result<Vec<PARAM_VALUE_DATA>> {
        self.ask_for_streams()?;
        let (mut packet, mut values) = ([0; 2048], Vec::new());
        let (length, address) = match self.socket.recv_from(&mut packet) {
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
            {
                return Ok(values);
            }
            received => received?,
        };
        let mut reader = MavlinkReader::with_capacity(packet.len(), &packet[..length]);
        loop {
            match reader.read_any_message() {
                Ok((header, MavMessage::HEARTBEAT(_))) => {
                    _ = self.vehicle.get_or_insert((address, header))
                }
                Ok((_, MavMessage::PARAM_VALUE(value))) => values.push(value),
                Ok((_, message)) => self.telemetry.publish(&message)?,
                // From a newer dialect.
                Err(mavlink::error::MessageReadError::Parse(_)) => {}
                Err(_) => return Ok(values),
            }
        }
    }

    fn ask_for_streams(&mut self) -> Result<()> {
        if self.vehicle.is_none() || self.asked.is_some_and(|asked| asked.elapsed() < ASK_AGAIN) {
            return Ok(());
        }
        self.asked = Some(Instant::now());
        for id in self.telemetry.unheard() {
            self.send(|target_system, target_component| {
                MavMessage::COMMAND_LONG(COMMAND_LONG_DATA {
                    command: MavCmd::MAV_CMD_SET_MESSAGE_INTERVAL,
                    param1: id as f32,
                    param2: PERIOD_US,
                    target_system,
                    target_component,
                    ..Default::default()
                })
            })?;
        }
        Ok(())
    }
}
