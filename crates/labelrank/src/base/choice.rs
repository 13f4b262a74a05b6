//! Enums that a user picks from by name.

/// Declares an enum that has the same kebab-case spelling in text and in JSON. The literal is the
/// name of the setting, for errors.
#[doc(hidden)]
#[macro_export]
macro_rules! __choice {
    (
        $(#[$meta:meta])*
        pub enum $name:ident for $setting:literal {
            $($(#[$doc:meta])* $variant:ident,)*

        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[derive(strum::Display, strum::IntoStaticStr)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        #[non_exhaustive]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            /// Every value. Later versions may add more.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];



            /// Its spelling in flags, JSON and Python, which `parse` reads.
            pub fn name(self) -> &'static str {
                self.into()
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::Error;

            fn from_str(text: &str) -> $crate::Result<Self> {
                $crate::internal::parse_choice($setting, Self::ALL, text)
            }
        }
    };
}

pub(crate) use __choice as choice;

use crate::base::{Error, Result};

/// The one of `values` that is spelled `text`.
pub fn parse_choice<T>(setting: &'static str, values: &[T], text: &str) -> Result<T>
where
    T: Copy + Into<&'static str>,
{
    values.iter().copied().find(|&value| value.into() == text).ok_or_else(|| {
        let names: Vec<&str> = values.iter().map(|&value| value.into()).collect();
        Error::option(setting, format!("must be one of {}, not {text:?}", names.join(", ")))
    })
}
