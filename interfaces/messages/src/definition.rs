//! One declaration gives a message its Rust type, its ROS name and its `.msg` text.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_big_array::BigArray;

/// A type that a message's field can have.
pub trait FieldType {
    /// How the type is written in a `.msg` file.
    fn ros_type() -> String;

    /// Adds the name and `.msg` text of each message type in this one, itself first, once each.
    fn describe(_definitions: &mut Vec<(String, String)>) {}
}

/// A ROS 2 message.
pub trait Message: FieldType + Serialize + DeserializeOwned {
    /// Such as `geometry_msgs/msg/Twist`.
    const TYPE: &'static str;

    /// The `.msg` text followed by that of every type it uses, as rosbag2 stores it.
    fn definition() -> String {
        let mut definitions = Vec::new();
        Self::describe(&mut definitions);
        let rule = "=".repeat(80);
        let section = |(index, (name, text)): (usize, (String, String))| match index {
            0 => text,
            _ => format!("{rule}\nMSG: {name}\n{text}"),
        };
        definitions.into_iter().enumerate().map(section).collect()
    }
}

/// A fixed number of `float64`, such as a covariance or a matrix, row by row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Float64Array<const N: usize>(#[serde(with = "BigArray")] pub [f64; N]);

impl<const N: usize> Default for Float64Array<N> {
    fn default() -> Self {
        Self([0.0; N])
    }
}

impl<const N: usize> FieldType for Float64Array<N> {
    fn ros_type() -> String {
        format!("float64[{N}]")
    }
}

/// A `uint8[]`. In text it is base64, as rosbridge has it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bytes(pub Vec<u8>);

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => serializer.serialize_str(&BASE64_STANDARD.encode(&self.0)),
            false => serializer.serialize_bytes(&self.0),
        }
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "base64, or a list of bytes")]
        enum Text {
            Base64(String),
            List(Vec<u8>),
        }
        if !deserializer.is_human_readable() {
            return serde_bytes::deserialize(deserializer).map(Self);
        }
        match Text::deserialize(deserializer)? {
            Text::Base64(text) => BASE64_STANDARD.decode(text).map(Self).map_err(serde::de::Error::custom),
            Text::List(bytes) => Ok(Self(bytes)),
        }
    }
}

impl<T: FieldType> FieldType for Vec<T> {
    fn ros_type() -> String {
        format!("{}[]", T::ros_type())
    }

    fn describe(definitions: &mut Vec<(String, String)>) {
        T::describe(definitions);
    }
}

macro_rules! primitives {
    ($($rust:ty => $ros:literal),+) => {$(
        impl FieldType for $rust {
            fn ros_type() -> String {
                $ros.into()
            }
        }
    )+};
}

primitives! {
    bool => "bool", i8 => "int8", u8 => "uint8", u16 => "uint16", i32 => "int32", u32 => "uint32",
    f32 => "float32", f64 => "float64", String => "string", Bytes => "uint8[]"
}

/// Declares the messages of one ROS package. Fields must be in the order of the `.msg` file.
macro_rules! messages {
    ($package:literal: $($name:ident { $($field:ident: $type:ty),+ $(,)? })+) => {$(
        #[doc = concat!("`", $package, "/msg/", stringify!($name), "`.")]
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $(#[doc = concat!("The ROS field `", stringify!($field), "`.")] pub $field: $type,)+
        }

        impl $crate::Message for $name {
            const TYPE: &'static str = concat!($package, "/msg/", stringify!($name));
        }

        impl $crate::FieldType for $name {
            fn ros_type() -> std::string::String {
                concat!($package, "/", stringify!($name)).into()
            }

            fn describe(definitions: &mut Vec<(std::string::String, std::string::String)>) {
                if definitions.iter().all(|(name, _)| *name != Self::ros_type()) {
                    let lines = [$(format!("{} {}\n", <$type>::ros_type(), stringify!($field).trim_start_matches("r#"))),+];
                    definitions.push((Self::ros_type(), lines.concat()));
                    $(<$type>::describe(definitions);)+
                }
            }
        }
    )+};
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_definition_lists_each_type_once() {
        let rule = "=".repeat(80);
        let expected = format!(
            "geometry_msgs/Vector3 linear\ngeometry_msgs/Vector3 angular\n\
             {rule}\nMSG: geometry_msgs/Vector3\nfloat64 x\nfloat64 y\nfloat64 z\n"
        );
        assert_eq!(crate::geometry_msgs::Twist::definition(), expected);
    }
}
