//! What r2r cannot list: a topic's subscribers, and the topics of a graph in which one has two types.
//!
//! r2r keeps its handles to itself, so this has an `rcl` node of its own.

#![expect(unsafe_code, reason = "FFI")]

use std::ffi::{CStr, CString};
use std::ptr;

use bridge_protocol::{GraphEndpoint, Qos};
use r2r::QosProfile;
use r2r::qos::{DurabilityPolicy, ReliabilityPolicy};
use r2r_rcl::*;

use crate::Result;

pub struct GraphObserver {
    /// The node points into it, so it must not move.
    context: Box<rcl_context_t>,
    node: rcl_node_t,
}

// SAFETY: rcl's handles belong to no thread, and only their owner uses these.
unsafe impl Send for GraphObserver {}

fn check(code: rcl_ret_t) -> r2r::Result<()> {
    if code == RCL_RET_OK as rcl_ret_t { Ok(()) } else { Err(r2r::Error::from_rcl_error(code)) }
}

impl GraphObserver {
    pub fn new() -> Result<Self> {
        // SAFETY: each structure is zero-initialised as rcl asks, and each pointer outlives its call.
        unsafe {
            let mut observer = Self {
                context: Box::new(rcl_get_zero_initialized_context()),
                node: rcl_get_zero_initialized_node(),
            };
            let mut options = rcl_get_zero_initialized_init_options();
            check(rcl_init_options_init(&mut options, rcutils_get_default_allocator()))?;
            let started = rcl_init(0, ptr::null(), &options, &mut *observer.context);
            rcl_init_options_fini(&mut options);
            check(started)?;
            let options = rcl_node_options_t { enable_rosout: false, ..rcl_node_get_default_options() };
            // A leading underscore hides it from `ros2 node list`.
            check(rcl_node_init(
                &mut observer.node,
                c"_fieldtrial_observer".as_ptr(),
                c"".as_ptr(),
                &mut *observer.context,
                &options,
            ))?;
            Ok(observer)
        }
    }

    pub fn topics(&self) -> Result<Vec<String>> {
        // SAFETY: the node is initialised. On success there are `size` terminated names, which are copied before they
        // are freed.
        unsafe {
            let (mut allocator, mut found) =
                (rcutils_get_default_allocator(), rmw_get_zero_initialized_names_and_types());
            check(rcl_get_topic_names_and_types(&self.node, &mut allocator, false, &mut found))?;
            let name =
                |index: usize| CStr::from_ptr(*found.names.data.add(index)).to_string_lossy().into_owned();
            let topics = (0..found.names.size).map(name).collect();
            rmw_names_and_types_fini(&mut found);
            Ok(topics)
        }
    }

    pub fn subscribers(&self, topic: &str) -> Vec<GraphEndpoint> {
        let Ok(name) = CString::new(topic) else { return Vec::new() };
        // SAFETY: the node is initialised. On success the array has `size` entries with terminated strings, which are
        // copied before it is freed.
        unsafe {
            let (mut allocator, mut found) =
                (rcutils_get_default_allocator(), rmw_get_zero_initialized_topic_endpoint_info_array());
            if rcl_get_subscriptions_info_by_topic(
                &self.node,
                &mut allocator,
                name.as_ptr(),
                false,
                &mut found,
            ) != RCL_RET_OK as rcl_ret_t
            {
                return Vec::new();
            }
            let subscribers = (0..found.size).map(|index| {
                let info = &*found.info_array.add(index);
                let [message_type, node] =
                    [info.topic_type, info.node_name].map(|text| CStr::from_ptr(text).to_string_lossy());
                endpoint(topic, false, message_type.into(), &node, &info.qos_profile.into())
            });
            let subscribers = subscribers.collect();
            rmw_topic_endpoint_info_array_fini(&mut found, &mut allocator);
            subscribers
        }
    }
}

impl Drop for GraphObserver {
    fn drop(&mut self) {
        // SAFETY: rcl refuses, and does no harm to, a handle that was never initialised.
        unsafe {
            rcl_node_fini(&mut self.node);
            rcl_shutdown(&mut *self.context);
            rcl_context_fini(&mut *self.context);
        }
    }
}

pub fn endpoint(
    topic: &str,
    is_publisher: bool,
    message_type: String,
    node: &str,
    qos: &QosProfile,
) -> GraphEndpoint {
    let qos = Qos {
        is_reliable: qos.reliability == ReliabilityPolicy::Reliable,
        is_latched: qos.durability == DurabilityPolicy::TransientLocal,
    };
    let node =
        if node.starts_with("_NODE_NAME_UNKNOWN") { "a node".into() } else { format!("the node `{node}`") };
    GraphEndpoint { topic: topic.into(), is_publisher, message_type, node, qos }
}
