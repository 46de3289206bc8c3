/// A type of top-level document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Actor,
    Item,
    Journal,
    Scene,
    Table,
    Message,
    Combat,
    User,
    Folder,
    Macro,
    Playlist,
    Cards,
    Setting,
}

/// Each kind with its document type, its key in the world, and its name in messages. In the enum's order.
const KINDS: [(Kind, &str, &str, &str); Kind::COUNT] = [
    (Kind::Actor, "Actor", "actors", "actor"),
    (Kind::Item, "Item", "items", "item"),
    (Kind::Journal, "JournalEntry", "journal", "journal"),
    (Kind::Scene, "Scene", "scenes", "scene"),
    (Kind::Table, "RollTable", "tables", "roll table"),
    (Kind::Message, "ChatMessage", "messages", "chat message"),
    (Kind::Combat, "Combat", "combats", "combat"),
    (Kind::User, "User", "users", "user"),
    (Kind::Folder, "Folder", "folders", "folder"),
    (Kind::Macro, "Macro", "macros", "macro"),
    (Kind::Playlist, "Playlist", "playlists", "playlist"),
    (Kind::Cards, "Cards", "cards", "card stack"),
    (Kind::Setting, "Setting", "settings", "setting"),
];

impl Kind {
    pub const COUNT: usize = 13;

    pub fn all() -> impl Iterator<Item = Self> {
        KINDS.iter().map(|row| row.0)
    }

    pub fn of_type(document_type: &str) -> Option<Self> {
        KINDS.iter().find(|row| row.1.eq_ignore_ascii_case(document_type)).map(|row| row.0)
    }

    pub fn of_key(key: &str) -> Option<Self> {
        KINDS.iter().find(|row| row.2 == key).map(|row| row.0)
    }

    pub fn document_type(self) -> &'static str {
        KINDS[self as usize].1
    }

    /// In a server's download, and on disk.
    pub fn key(self) -> &'static str {
        KINDS[self as usize].2
    }

    pub fn noun(self) -> &'static str {
        KINDS[self as usize].3
    }
}

/// Each embedded document type, and the field of its parent that lists it.
const EMBEDDED: [(&str, &str); 20] = [
    ("Item", "items"),
    ("ActiveEffect", "effects"),
    ("Token", "tokens"),
    ("Wall", "walls"),
    ("AmbientLight", "lights"),
    ("AmbientSound", "sounds"),
    ("Note", "notes"),
    ("Tile", "tiles"),
    ("Drawing", "drawings"),
    ("MeasuredTemplate", "templates"),
    ("Region", "regions"),
    ("RegionBehavior", "behaviors"),
    ("Level", "levels"),
    ("JournalEntryPage", "pages"),
    ("JournalEntryCategory", "categories"),
    ("Combatant", "combatants"),
    ("CombatantGroup", "groups"),
    ("TableResult", "results"),
    ("PlaylistSound", "sounds"),
    ("Card", "cards"),
];

/// The type as Foundry spells it, and its field.
pub fn embedded(document_type: &str) -> Option<(&'static str, &'static str)> {
    EMBEDDED.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(document_type))
}

pub fn is_embedded_field(key: &str) -> bool {
    EMBEDDED.iter().any(|(_, field)| *field == key)
}

/// Under a token, both names lead to its `delta`.
pub fn is_token_actor(document_type: &str) -> bool {
    ["ActorDelta", "Actor"].iter().any(|name| name.eq_ignore_ascii_case(document_type))
}
