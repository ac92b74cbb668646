//! To and from the bytes of a PDU, through `dis-rs`.

use bytes::BytesMut;
use dis_rs::entity_state::model::{DrParameters, EntityAppearance, EntityMarking, EntityState};
use dis_rs::enumerations::{DeadReckoningAlgorithm, ForceId, PduType};
use dis_rs::model::{EntityType, Location, Orientation, Pdu, PduBody, PduHeader, VectorF32};
use nalgebra::{UnitQuaternion, Vector3};

use super::state::EntityMotion;
use crate::DropCounts;

const HEADER_SIZE: usize = 12;
const MARKING_SIZE: usize = 11;
const MALFORMED: &str = "a malformed PDU was dropped";
// Bits of the appearance, and the number of an algorithm, from SISO-REF-010.
const FROZEN: u32 = 1 << 21;
const DEACTIVATED: u32 = 1 << 23;
/// Constant velocity and rate of turn, in the Earth's axes.
const RPW: u8 = 3;

/// The site, the application and the entity.
pub type EntityId = [u16; 3];

/// What an entity is, as far as every simulator will know.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum EntityKind {
    UnmannedGround,
    UnmannedAir,
    UnmannedUnderwater,
    GroundVehicle,
    Aircraft,
    Person,
    Animal,
    Structure,
    Other,
}

impl EntityKind {
    fn entity_type(self) -> EntityType {
        // The kind, domain and category of SISO-REF-010.
        let (kind, domain, category): (u8, u8, u8) = match self {
            Self::UnmannedGround => (1, 1, 50),
            Self::UnmannedAir => (1, 2, 50),
            Self::UnmannedUnderwater => (1, 4, 8),
            Self::GroundVehicle => (1, 1, 0),
            Self::Aircraft => (1, 2, 0),
            Self::Person => (3, 1, 0),
            Self::Animal => (3, 1, 200),
            Self::Structure => (5, 1, 0),
            Self::Other => (0, 1, 0),
        };
        EntityType { kind: kind.into(), domain: domain.into(), category, ..EntityType::default() }
    }
}

/// One that is ours to tell of.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct LocalEntity {
    pub id: EntityId,
    pub name: String,
    pub kind: EntityKind,
    pub is_friendly: bool,
}

/// As much of a name as a marking holds. Markings are padded in many ways, so it ends with a letter or a digit.
pub fn marking(name: &str) -> String {
    let start: String =
        name.chars().filter(char::is_ascii).take(MARKING_SIZE).take_while(|it| *it != '\0').collect();
    start.trim_end_matches(|letter: char| !letter.is_alphanumeric()).into()
}

pub(super) fn encode(exercise: u8, entity: &LocalEntity, state: &EntityMotion, time: f64) -> Vec<u8> {
    let floats = |vector: Vector3<f64>| VectorF32::new(vector.x as f32, vector.y as f32, vector.z as f32);
    let ([site, application, number], (phi, theta, psi)) = (entity.id, state.earth_from_body.euler_angles());
    let appearance = u32::from(state.is_frozen) * FROZEN + u32::from(state.is_gone) * DEACTIVATED;
    let body = EntityState {
        entity_id: dis_rs::model::EntityId::new(site, application, number),
        force_id: if entity.is_friendly { ForceId::Friendly } else { ForceId::Other },
        entity_type: entity.kind.entity_type(),
        alternative_entity_type: entity.kind.entity_type(),
        entity_linear_velocity: floats(state.velocity),
        entity_location: Location::new(state.position.x, state.position.y, state.position.z),
        entity_orientation: Orientation::new(psi as f32, theta as f32, phi as f32),
        entity_appearance: EntityAppearance::Unspecified(appearance.to_be_bytes()),
        dead_reckoning_parameters: DrParameters::default()
            .with_algorithm(DeadReckoningAlgorithm::from(RPW))
            .with_angular_velocity(floats(state.angular_velocity)),
        // The library would pad it with spaces.
        entity_marking: EntityMarking::new_ascii(format!("{:\0<MARKING_SIZE$}", marking(&entity.name))),
        ..EntityState::default()
    };
    // The share of the hour, in 31 bits. The lowest bit is clear, as the clock is not UTC.
    let stamp = (((time / 3600.0).fract() * f64::from(1u32 << 31)) as u32) << 1;
    let header = PduHeader::new_v7(exercise, PduType::EntityState);
    let pdu = Pdu::finalize_from_parts(header, PduBody::EntityState(body), stamp);
    let mut bytes = BytesMut::with_capacity(pdu.pdu_length().into());
    pdu.serialize(&mut bytes).expect("the buffer is of the PDU's length");
    bytes.into()
}

/// What has been heard of one entity.
#[derive(Debug, PartialEq)]
pub(super) struct ReceivedEntityState {
    pub id: EntityId,
    pub marking: String,
    pub state: EntityMotion,
}

/// The Entity State PDUs of an exercise in a datagram. Other PDUs are an exercise's usual traffic, and are not parsed.
pub(super) fn decode(mut datagram: &[u8], exercise: u8, tally: &mut DropCounts) -> Vec<ReceivedEntityState> {
    let mut heard = Vec::new();
    loop {
        let length = match *datagram {
            [4..=7, _, _, _, _, _, _, _, high, low, ..] => usize::from(u16::from_be_bytes([high, low])),
            _ => 0,
        };
        let Some(pdu) = datagram.get(..length).filter(|_| length >= HEADER_SIZE) else {
            tally.count(MALFORMED);
            return heard;
        };
        if pdu[1] == exercise && PduType::from(pdu[2]) == PduType::EntityState {
            entity_state(pdu).map_or_else(|| tally.count(MALFORMED), |it| heard.push(it));
        }
        // Version 7 starts each PDU of a bundle at a multiple of eight bytes.
        let next = if pdu[0] == 7 { length.next_multiple_of(8) } else { length };
        match datagram.get(next..) {
            None | Some([]) => return heard,
            Some(rest) => datagram = rest,
        }
    }
}

fn entity_state(pdu: &[u8]) -> Option<ReceivedEntityState> {
    const BASE_SIZE: usize = 144;
    const PARAMETER_SIZE: usize = 16;
    const PARAMETER_COUNT_OFFSET: usize = 19;
    // The library ignores the length, and would take what is left over for a PDU of any type.
    if pdu.len() != BASE_SIZE + PARAMETER_SIZE * usize::from(*pdu.get(PARAMETER_COUNT_OFFSET)?) {
        return None;
    }
    let PduBody::EntityState(body) = dis_rs::parse(pdu).ok()?.into_iter().next()?.body else { return None };
    let vector = |it: VectorF32| {
        Vector3::new(it.first_vector_component, it.second_vector_component, it.third_vector_component)
            .cast::<f64>()
    };
    let (Location { x_coordinate, y_coordinate, z_coordinate }, Orientation { psi, theta, phi }) =
        (body.entity_location, body.entity_orientation);
    let earth_from_body = UnitQuaternion::from_euler_angles(phi.into(), theta.into(), psi.into());
    let (reckoning, appearance) = (body.dead_reckoning_parameters, u32::from(&body.entity_appearance));
    // Algorithms 2 to 5 have the Earth's axes, and 6 to 9 are the same in the body's. The rest stand still.
    let algorithm = u8::from(reckoning.algorithm);
    let axes = if algorithm >= 6 { earth_from_body } else { UnitQuaternion::identity() };
    let under =
        |algorithms: &[u8], it| if algorithms.contains(&algorithm) { vector(it) } else { Vector3::zeros() };
    let state = EntityMotion {
        position: Vector3::new(x_coordinate, y_coordinate, z_coordinate),
        earth_from_body,
        velocity: axes * under(&[2, 3, 4, 5, 6, 7, 8, 9], body.entity_linear_velocity),
        acceleration: axes * under(&[4, 5, 8, 9], reckoning.linear_acceleration),
        angular_velocity: under(&[3, 4, 7, 8], reckoning.angular_velocity),
        is_frozen: appearance & FROZEN != 0,
        is_gone: appearance & DEACTIVATED != 0,
    };
    let vectors = [state.position, state.velocity, state.acceleration, state.angular_velocity];
    let is_finite = vectors.iter().flatten().chain(&earth_from_body.coords).all(|number| number.is_finite());
    let dis_rs::model::EntityId { simulation_address: owner, entity_id } = body.entity_id;
    is_finite.then(|| ReceivedEntityState {
        id: [owner.site_id, owner.application_id, entity_id],
        marking: marking(&body.entity_marking.marking_string),
        state,
    })
}
