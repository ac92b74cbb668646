//! Services, whose requests and responses cross the link as JSON. So a layout may differ between distributions.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use bridge_protocol::FromBridge;
use futures::StreamExt;
use r2r::{Node, QosProfile, WrappedServiceTypeSupport};
use tokio::sync::mpsc::Sender;

use crate::Result;

type ServiceResponder = Box<dyn FnOnce(&str) -> Result + Send>;

/// The calls that wait for the simulator's answer.
#[derive(Clone, Default)]
pub struct PendingServiceCalls(Arc<Mutex<BTreeMap<u64, ServiceResponder>>>);

impl PendingServiceCalls {
    /// Types that this ROS 2 lacks are added to `missing`.
    pub fn serve(
        node: &mut Node,
        wanted: &[(String, String)],
        to_simulator: &Sender<FromBridge>,
        missing: &mut Vec<String>,
    ) -> Result<Self> {
        let services = Self::default();
        for (index, (name, service_type)) in wanted.iter().enumerate() {
            macro_rules! by_type {
                ($($(#[$condition:meta])? $package:ident $type:ident,)+) => {
                    match service_type.as_str() {
                        $($(#[$condition])? concat!(stringify!($package), "/srv/", stringify!($type)) => {
                            services.add::<r2r::$package::srv::$type::Service>(node, name, index, to_simulator.clone())?
                        })+
                        _ => missing.push(service_type.clone()),
                    }
                };
            }
            by_type! {
                rcl_interfaces SetParameters,
                #[cfg(has_std_srvs)] std_srvs Trigger,
                #[cfg(has_simulation_interfaces)] simulation_interfaces GetSimulatorFeatures,
                #[cfg(has_simulation_interfaces)] simulation_interfaces GetSimulationState,
                #[cfg(has_simulation_interfaces)] simulation_interfaces SetSimulationState,
                #[cfg(has_simulation_interfaces)] simulation_interfaces StepSimulation,
                #[cfg(has_simulation_interfaces)] simulation_interfaces ResetSimulation,
                #[cfg(has_simulation_interfaces)] simulation_interfaces GetEntityState,
                #[cfg(has_simulation_interfaces)] simulation_interfaces SetEntityState,
            }
        }
        Ok(services)
    }

    fn add<T>(&self, node: &mut Node, name: &str, service: usize, to_simulator: Sender<FromBridge>) -> Result
    where
        T: WrappedServiceTypeSupport + 'static,
        T::Request: Send,
    {
        static CALLS: AtomicU64 = AtomicU64::new(0);
        let (mut calls, waiting) =
            (node.create_service::<T>(name, QosProfile::services_default())?, self.0.clone());
        tokio::spawn(async move {
            while let Some(caller) = calls.next().await {
                let call = CALLS.fetch_add(1, Ordering::Relaxed);
                let request = serde_json::to_string(&caller.message).unwrap_or_default();
                let respond: ServiceResponder = Box::new(move |response| {
                    // The caller may have gone.
                    _ = caller.respond(serde_json::from_str(response)?);
                    Ok(())
                });
                waiting.lock().unwrap_or_else(PoisonError::into_inner).insert(call, respond);
                _ = to_simulator.send(FromBridge::Called { call, service, request }).await;
            }
        });
        Ok(())
    }

    pub fn reply(&self, call: u64, response: &str) -> Result {
        let respond = self.0.lock().unwrap_or_else(PoisonError::into_inner).remove(&call);
        respond.ok_or("the simulator answered a call that was not made")?(response)
    }
}
