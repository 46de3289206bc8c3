//! Our own small tables. Entries are separated by bars.

/// A kind of people, with the starts and ends of its given names, and its family names. The first is for any other.
pub const NAMES: [(&str, &str, &str, &str); 6] = [
    (
        "human",
        "Al|Ber|Cor|Dag|Ed|Fen|Gis|Hal|Is|Jor|Lis|Mar|Od|Ros|Tam|Wil",
        "a|ard|ben|da|ek|et|ian|ina|mund|ra|ric|wen",
        "Ashby|Barrow|Carter|Dunmore|Fallow|Garrick|Hale|Marsh|Pike|Reeve|Thatcher|Vane",
    ),
    (
        "dwarf",
        "Bal|Brun|Dor|Gar|Grim|Hel|Kil|Mor|Run|Thra|Tor|Vig",
        "da|dek|din|ga|grim|hild|in|na|rik|run",
        "Anvilmark|Coalbraid|Deepdelver|Flintbrow|Ironvein|Orebeck|Slatehand|Stonecask",
    ),
    (
        "elf",
        "Ae|Cae|Ela|Fae|Ili|Lia|Mae|Nae|Sae|Syl|Thae|Vae",
        "driel|lan|lith|nor|ra|riel|rion|thas|vyn|wen",
        "Dawnleaf|Duskwillow|Evenmere|Fernsong|Mistbough|Reedwhisper|Silverfrond|Starfen",
    ),
    (
        "halfling",
        "Bil|Cal|Dob|Fin|Hob|Lot|Mil|Nel|Per|Pos|Tan|Wen",
        "bin|by|da|die|go|kin|la|lo|ry|sy",
        "Applewick|Butterburr|Greenkettle|Hayloft|Puddlefoot|Quickspoon|Teasel|Thimble",
    ),
    (
        "gnome",
        "Bim|Dim|Fiz|Glim|Nim|Or|Pip|Quil|Tink|Wren|Zan|Zook",
        "bet|ble|dle|ette|ick|kin|let|na|o|wick",
        "Brasspin|Cogwhistle|Fiddlespring|Glimmerjar|Nettlefuse|Sprocket|Tumblelock|Wicket",
    ),
    (
        "orc",
        "Bra|Dru|Gha|Gor|Kra|Mog|Rha|Sha|Thu|Ugh|Vor|Zu",
        "g|ga|gash|k|ka|mak|nak|rg|sha|z",
        "Ashjaw|Bonetally|Elkrunner|Ironhide|Nightdrum|Redtusk|Stormback|Wolfmark",
    ),
];
pub const PEOPLES: &str = "human|human|human|dwarf|elf|halfling|gnome|half-orc";

pub const BUILDS: &str = "Tall and stooped|Short and broad|Wiry|Heavy and slow-moving|Gaunt|Young and long-limbed|Old and very upright|Small and quick";
pub const FEATURES: &str = "a burn across one hand|hair cropped with a knife|a gap between the front teeth|ink-stained cuffs|one clouded eye|
    a coat that was made for someone larger|a ring on every finger|a broken nose, badly set|a faded regimental tattoo|boots far better than the rest";
pub const MANNERS: &str =
    "counts things under their breath|never finishes a sentence|stands too close|laughs a moment late|watches the door|
    repeats your name often|is always eating|speaks very softly|bargains over everything|quotes a grandmother";
pub const MOTIVES: &str = "To pay off a debt before the next new moon|To find a sibling who left and never wrote|To be taken seriously by the guild|
    To get out of this town for good|To see a rival ruined|To keep the family business open one more year|To earn back a lost title|
    To learn what lies under the old chapel|To protect an apprentice from their own talent|To be owed favours by important people|
    To undo one bad night's work|To be left alone";
pub const SECRETS: &str = "Lives under the name of someone who died|Reports on strangers to the local lord|Started last year's fire|
    Is hiding a deserter in the cellar|Cannot read, and has signed something terrible|Owes their luck to a bargain that falls due soon|
    Knows a way past the walls|Has been selling forged relics|Is the heir that everyone is looking for|Saw the murder, and was paid to forget it|
    Has met one of the party before, in disguise|Has a week to live";

/// Each class, with words from the names of stat blocks that suit it.
pub const CLASSES: [(&str, &str); 13] = [
    ("barbarian", "berserker|tribal|gladiator|tough"),
    ("bard", "performer|noble|spy"),
    ("cleric", "acolyte|priest|cult"),
    ("commoner", "commoner|noble|pirate"),
    ("druid", "druid"),
    ("fighter", "guard|veteran|knight|gladiator|warrior"),
    ("monk", "monk|acolyte|gladiator"),
    ("paladin", "knight|guard|priest"),
    ("ranger", "scout|hunter|archer"),
    ("rogue", "bandit|spy|thug|assassin"),
    ("sorcerer", "mage|cult"),
    ("warlock", "cult|mage"),
    ("wizard", "mage|apprentice|acolyte"),
];

pub const GEMS: &str = "banded agate|river pearl|smoky quartz|piece of amber|garnet|moonstone|black opal|star sapphire";
pub const ART: &str = "silver comb|ivory game piece|embroidered stole|enamelled locket|bronze mask|gilded drinking horn|painted fan|jade seal";
pub const GEAR: &str = "coil of good rope|hooded lantern|set of lockpicks|oilskin cloak|hunting knife|spyglass|bundle of torches|map of the next valley";
pub const WEAPONS: &str = "short sword|war axe|spear|hunting bow|mace|crossbow";
pub const ARMOR: &str = "leather coat|mail shirt|round shield|steel helm|scale coat";
pub const POTIONS: &str = "healing draught|flask of night sight|vial of antidote|tonic of sure footing";
pub const SCROLLS: &str =
    "scroll of a warding spell|scroll of a fire spell|scroll of a mending spell|scroll of a finding spell";
pub const WONDERS: &str = "ring that warms near water|candle that burns without air|cloak that sheds all rain|bell that only its owner hears|key that fits any simple lock once";
