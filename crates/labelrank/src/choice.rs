//! Enums that a user picks from by name.

use crate::{Error, Result};

/// Declares an enum that has the same kebab-case spelling in text and in JSON. The literal is the
/// name of the setting, for errors. Values after a `;` are left out of `ALL`: programs loop over it,
/// and count on each value to suit any data.
#[doc(hidden)]
#[macro_export]
macro_rules! __choice {
    (
        $(#[$meta:meta])*
        pub enum $name:ident for $setting:literal {
            $($(#[$doc:meta])* $variant:ident,)*
            $(; $($(#[$special_doc:meta])* $special:ident,)*)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[derive(strum::Display, strum::IntoStaticStr)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        #[non_exhaustive]
        pub enum $name { $($(#[$doc])* $variant,)* $($($(#[$special_doc])* $special,)*)? }

        impl $name {
            /// Every general value. Later versions may add more.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// [`ALL`](Self::ALL), and any values that are meant for a special kind of data or job.
            pub const WITH_SPECIAL: &[Self] = &[$(Self::$variant,)* $($(Self::$special,)*)?];

            /// Its spelling in flags, JSON and Python, which `parse` reads.
            pub fn name(self) -> &'static str {
                self.into()
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::Error;

            fn from_str(text: &str) -> $crate::Result<Self> {
                $crate::internal::parse_choice($setting, Self::WITH_SPECIAL, text)
            }
        }
    };
}

pub(crate) use __choice as choice;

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
