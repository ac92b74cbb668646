//! The fields of a message: packed, and big-endian.

pub(super) trait MessageField: Sized {
    fn put(&self, bytes: &mut Vec<u8>);

    /// Takes it off the front. `None` if too few bytes are left, or if they are no value of it.
    fn take(bytes: &mut &[u8]) -> Option<Self>;
}

fn take_array<const SIZE: usize>(bytes: &mut &[u8]) -> Option<[u8; SIZE]> {
    let (first, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(*first)
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl MessageField for $number {
            fn put(&self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_be_bytes());
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                take_array(bytes).map(Self::from_be_bytes).filter(|number| f64::from(*number).is_finite())
            }
        }
    )*};
}

numbers!(u8, i8, u16, i16, u32, i32, f32, f64);

impl MessageField for bool {
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.push((*self).into());
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        u8::take(bytes).filter(|byte| *byte <= 1).map(|byte| byte == 1)
    }
}

impl<T: MessageField, const COUNT: usize> MessageField for [T; COUNT] {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.iter().for_each(|item| item.put(bytes));
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        (0..COUNT).map(|_| T::take(bytes)).collect::<Option<Vec<_>>>()?.try_into().ok()
    }
}

/// ASCII that ends with a NUL, in so many bytes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AsciiField<const SIZE: usize>(String);

impl<const SIZE: usize> From<&str> for AsciiField<SIZE> {
    fn from(text: &str) -> Self {
        let fit = |letter: char| if letter.is_ascii() && letter != '\0' { letter } else { '?' };
        Self(text.chars().map(fit).take(SIZE - 1).collect())
    }
}

impl<const SIZE: usize> MessageField for AsciiField<SIZE> {
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.0.bytes().chain(std::iter::repeat(0)).take(SIZE));
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        let all = take_array::<SIZE>(bytes)?;
        let text = std::ffi::CStr::from_bytes_until_nul(&all).ok()?.to_str().ok()?;
        text.is_ascii().then(|| Self(text.into()))
    }
}

/// Declares enums that take one byte, counting from 0.
macro_rules! choices {
    ($($(#[$about:meta])* $name:ident { $first:ident $(, $other:ident)* })*) => {$(
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub enum $name {
            #[default]
            $first,
            $($other),*
        }

        impl MessageField for $name {
            fn put(&self, bytes: &mut Vec<u8>) {
                bytes.push(*self as u8);
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                [Self::$first, $(Self::$other),*].get(usize::from(u8::take(bytes)?)).copied()
            }
        }
    )*};
}

/// Declares each message as a struct of its fields in order, and `MessageBody` as any of them.
macro_rules! bodies {
    ($($(#[$about:meta])* $number:literal $name:ident { $($field:ident: $type:ty),* $(,)? })*) => {
        $(
            $(#[$about])*
            #[derive(Clone, Debug, Default, PartialEq)]
            pub struct $name {
                $(pub $field: $type),*
            }

            impl From<$name> for MessageBody {
                fn from(body: $name) -> Self {
                    Self::$name(body)
                }
            }
        )*

        /// What follows the time and the two ids.
        #[derive(Clone, Debug, PartialEq)]
        pub enum MessageBody {
            $($name($name)),*
        }

        impl MessageBody {
            pub(super) const NUMBERS: &[u32] = &[$($number),*];

            pub(super) fn number(&self) -> u32 {
                match self {
                    $(Self::$name(_) => $number),*
                }
            }

            pub(super) fn put(&self, bytes: &mut Vec<u8>) {
                match self {
                    $(Self::$name(body) => { $(body.$field.put(bytes);)* })*
                }
            }

            pub(super) fn take(number: u32, bytes: &mut &[u8]) -> Option<Self> {
                match number {
                    $($number => Some($name { $($field: MessageField::take(bytes)?),* }.into()),)*
                    _ => None,
                }
            }
        }
    };
}

pub(super) use bodies;
pub(super) use choices;
