//! The `/robofuzz` topics, one for each message type.

use robofuzz_msgs::msg;

pub trait Topic: rosidl_runtime_rs::Message {
    const NAME: &str;
    /// How many messages a publisher keeps for late subscribers; `None` is the campaign's credit.
    const DEPTH: Option<u32>;
    fn concerns(&self, campaign: &str) -> bool;
    fn inbound(self) -> Inbound;
}

macro_rules! topics {
    ($($ty:ident: $name:literal, $depth:expr;)*) => {
        /// Nodes only send `Finding`, so it is never read from here.
        #[allow(dead_code)]
        pub enum Inbound {
            $($ty(msg::$ty),)*
        }

        $(impl Topic for msg::$ty {
            const NAME: &str = concat!("/robofuzz/", $name);
            const DEPTH: Option<u32> = $depth;

            fn concerns(&self, campaign: &str) -> bool {
                // Only an oracle or an offer may leave the campaign open.
                self.campaign == campaign || (self.campaign.is_empty() && ["oracles", "offers"].contains(&$name))
            }

            fn inbound(self) -> Inbound {
                Inbound::$ty(self)
            }
        })*
    };
}

topics! {
    Target: "targets", Some(1);
    Interfaces: "interfaces", Some(8);
    TwinTarget: "twin_targets", Some(32);
    TwinInterfaces: "twin_interfaces", Some(32);
    Case: "cases", None;
    Guest: "guests", Some(1);
    Offer: "offers", None;
    Trace: "traces", None;
    Announcement: "oracles", Some(1);
    Roster: "roster", Some(1);
    Verdict: "verdicts", None;
    Score: "scores", None;
    Docket: "docket", Some(64);
    Finding: "findings", Some(256);
    Status: "status", Some(1);
    Failure: "failures", Some(1);
}
