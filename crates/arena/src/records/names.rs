//! Which player a user means.

use plyground_players::ProtocolChoice;

/// Those of some players, each with its name and its contestant, that fit a name best.
pub(super) fn meant_by<'a, T: Copy>(
    name: &str,
    players: impl Iterator<Item = (T, &'a String, &'a String)>,
) -> Vec<T> {
    let name = name.trim().to_lowercase();
    let players: Vec<_> = players
        .map(|(player, own, key)| (player, own.to_lowercase(), key.to_lowercase()))
        .collect();
    let matching = |fits: &Fits<'_>| -> Vec<T> {
        players.iter().filter(|(_, own, key)| fits(own, key)).map(|(player, ..)| *player).collect()
    };
    let is_part = |own: &str| {
        let bare = own.split([',', '(']).next().unwrap_or(own).trim_end();
        bare == name
            || own.split('/').next() == Some(&name)
            || bare.rsplit('/').next() == Some(&name)
    };
    let has_the_settings = |own: &str, key: &str| {
        let has = |typed: &str| {
            own.split(',').chain(key.split(',')).any(|part| is_setting(part, typed.trim()))
        };
        name.contains(',') && name.split(',').all(has)
    };
    let ways: [&Fits<'_>; 3] =
        [&|own, key| own == name || key == name, &|own, _| is_part(own), &has_the_settings];
    ways.into_iter().map(matching).find(|players| !players.is_empty()).unwrap_or_default()
}

/// A test of a player's name and key.
type Fits<'a> = dyn Fn(&str, &str) -> bool + 'a;

/// Whether a part of a contestant is what a user typed, who names a protocol by its file.
fn is_setting(part: &str, typed: &str) -> bool {
    let protocols = part.strip_prefix("protocol=").zip(typed.strip_prefix("protocol="));
    part == typed || protocols.is_some_and(|(name, path)| ProtocolChoice::is_name_of(name, path))
}
