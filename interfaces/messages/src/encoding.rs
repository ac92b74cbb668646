//! CDR, the form in which ROS 2 carries and stores messages.

use byteorder::{BigEndian, LittleEndian};

use crate::Message;

/// Bytes that are not the message they should be.
#[derive(Debug, thiserror::Error)]
#[error("not a well-formed {0}")]
pub struct DecodeError(&'static str);

/// The message as little-endian CDR, with its four-byte header.
pub fn encode<M: Message>(message: &M) -> Vec<u8> {
    // Most messages are not much longer than their types.
    let mut bytes = Vec::with_capacity(size_of::<M>() + 64);
    bytes.extend([0, 1, 0, 0]);
    cdr_encoding::to_writer::<M, LittleEndian, _>(&mut bytes, message)
        .expect("every field type has a CDR form");
    bytes
}

/// The inverse of [`encode`], for either byte order.
pub fn decode<M: Message>(bytes: &[u8]) -> Result<M, DecodeError> {
    let decoded = match bytes {
        [0, 0, _, _, body @ ..] => cdr_encoding::from_bytes::<M, BigEndian>(body).ok(),
        [0, 1, _, _, body @ ..] => cdr_encoding::from_bytes::<M, LittleEndian>(body).ok(),
        _ => None,
    };
    decoded.map(|(message, _)| message).ok_or(DecodeError(M::TYPE))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::sensor_msgs::Joy;
    use crate::std_msgs::Header;

    #[test]
    fn a_header_has_the_bytes_of_the_cdr_specification() {
        let header = Header::new(2_000_000_003, "map");
        let bytes = [0, 1, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 4, 0, 0, 0, b'm', b'a', b'p', 0];
        assert_eq!(encode(&header), bytes);
        assert_eq!(decode::<Header>(&bytes).unwrap(), header);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_damaged_message_is_refused_or_no_larger_than_its_bytes(at in 0..36usize, byte: u8, length in 0..=36usize) {
            let joy = Joy { header: Header::new(1, "a"), axes: vec![0.5; 2], buttons: Vec::new() };
            let mut bytes = encode(&joy);
            bytes[at] = byte;
            if let Ok(joy) = decode::<Joy>(&bytes[..length]) {
                prop_assert!(4 * (joy.axes.len() + joy.buttons.len()) < length);
            }
        }
    }
}
