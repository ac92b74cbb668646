//! A type of message as a value, for carriers that learn their topics at run time.

use crate::{DecodeError, Message, decode, encode};

/// A type of message, and its conversions between CDR and other forms.
#[derive(Clone, Copy, Debug)]
pub struct MessageSchema {
    /// Such as `nav_msgs/msg/Path`.
    pub message_type: &'static str,
    /// Gives its `.msg` text.
    pub definition: fn() -> String,
    /// From CDR. A number that is not finite becomes `null`.
    pub to_json: fn(&[u8]) -> Result<String, DecodeError>,
    /// From CDR.
    pub to_cbor: fn(&[u8]) -> Result<ciborium::Value, DecodeError>,
    /// To CDR. A field that is left out is zero or empty.
    pub from_json: fn(serde_json::Value) -> serde_json::Result<Vec<u8>>,
}

impl MessageSchema {
    /// That of `M`.
    pub const fn of<M: Message>() -> Self {
        Self {
            message_type: M::TYPE,
            definition: M::definition,
            to_json: |cdr| Ok(serde_json::to_string(&decode::<M>(cdr)?).expect("a message is plain data")),
            to_cbor: |cdr| {
                Ok(ciborium::Value::serialized(&decode::<M>(cdr)?).expect("a message is plain data"))
            },
            from_json: |json| serde_json::from_value::<M>(json).map(|message| encode(&message)),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::sensor_msgs::CompressedImage;

    #[test]
    fn bytes_are_base64_in_json_and_raw_elsewhere() {
        let schema = MessageSchema::of::<CompressedImage>();
        let cdr = (schema.from_json)(json!({"data": [1, 2, 255]})).unwrap();
        assert!(cdr.ends_with(&[3, 0, 0, 0, 1, 2, 255]));
        assert!((schema.to_json)(&cdr).unwrap().ends_with(r#""data":"AQL/"}"#));
        assert_eq!((schema.from_json)(json!({"data": "AQL/"})).unwrap(), cdr);
        assert_eq!((schema.to_cbor)(&cdr).unwrap().as_map().unwrap()[2].1.as_bytes().unwrap(), &[1, 2, 255]);
        assert!((schema.from_json)(json!({"date": []})).unwrap_err().to_string().contains("`date`"));
    }
}
