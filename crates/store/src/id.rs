use std::{fmt, str::FromStr};

use serde::{Serialize, Serializer};

macro_rules! id {
    ($name:ident, $noun:literal) => {
        #[doc = concat!("The number of a ", $noun, ". JSON has it as a string.")]
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, schemars::JsonSchema,
        )]
        #[schemars(with = "String", inline)]
        pub struct $name(pub i64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = &'static str;

            fn from_str(text: &str) -> Result<$name, Self::Err> {
                text.trim()
                    .parse()
                    .map($name)
                    .map_err(|_| concat!("a ", $noun, " is named by its number"))
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    };
}

id!(RunId, "run");
id!(GameId, "game");
id!(EntrantId, "run's player");
id!(CallId, "call");
id!(UserId, "user");
