use compact_str::CompactString;
use gamewarden_op::Json;

/// How much of a document a user is shown: Foundry's four levels, and a game master above them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    None,
    Limited,
    Observer,
    Owner,
    Gm,
}

/// Who may see a document. A missing level means "as the parent".
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ownership {
    default: Option<Level>,
    users: Box<[(CompactString, Option<Level>)]>,
    /// A whisper: Foundry keeps it even from a game master who is not part of it.
    private: bool,
}

impl Ownership {
    pub fn read(ownership: &Json<'_>) -> Self {
        let level = |value: &Json<'_>| match value.as_number().map(|number| number as i64) {
            Some(-1) => None,
            Some(1) => Some(Level::Limited),
            Some(2) => Some(Level::Observer),
            Some(3) => Some(Level::Owner),
            None if value.is_null() => None,
            _ => Some(Level::None),
        };
        let users = ownership.entries().iter().filter(|(id, value)| id != "default" && !value.is_null());
        Self {
            default: level(ownership.get("default")),
            users: users.map(|(id, value)| (id.as_ref().into(), level(value))).collect(),
            private: false,
        }
    }

    pub fn everyone() -> Self {
        Self { default: Some(Level::Observer), ..Self::default() }
    }

    /// A blind roll is hidden from its own author.
    pub fn of_message(author: &str, whisper: &[Json<'_>], blind: bool) -> Self {
        if whisper.is_empty() && !blind {
            return Self::everyone();
        }
        let readers = whisper.iter().map(Json::as_text).chain((!blind).then_some(author));
        let users = readers.map(|id| (id.into(), Some(Level::Observer))).collect();
        Self { default: None, users, private: !whisper.is_empty() }
    }

    /// An unlinked token's permissions: its own entries, then its base actor's.
    pub fn overlaid(&self, top: &Self) -> Self {
        let users = top.users.iter().chain(&self.users).cloned().collect();
        Self { default: top.default.or(self.default), users, private: false }
    }

    pub fn is_private(&self) -> bool {
        self.private
    }

    pub fn is_inherited(&self) -> bool {
        self.default.is_none() && self.users.is_empty()
    }

    pub fn level(&self, viewer: &Viewer, inherited: Level) -> Level {
        if viewer.is_gm && !self.private {
            return Level::Gm;
        }
        if self.private && viewer.behind.as_ref().is_some_and(|login| self.level(login, inherited) == Level::None) {
            return Level::None;
        }
        let own = self.users.iter().find(|(id, _)| *id == viewer.id).map(|(_, level)| *level);
        match own.unwrap_or(self.default).unwrap_or(inherited) {
            Level::None => Level::None,
            _ if viewer.is_gm => Level::Gm,
            level => level,
        }
    }
}

/// The user whose eyes an answer is given through.
pub struct Viewer {
    pub id: CompactString,
    pub role: u8,
    pub is_gm: bool,
    /// The game master who is looking through this user's eyes.
    pub behind: Option<Box<Viewer>>,
}

impl Viewer {
    pub fn new(id: &str, role: u8) -> Self {
        const ASSISTANT: u8 = 3;
        Self { id: id.into(), role, is_gm: role >= ASSISTANT, behind: None }
    }
}
