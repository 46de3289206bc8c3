// Questions for lookup_rule, each with the titles of the sections that answer it. Model-labelled.
// Ranking may be tuned on the first list only.

export type Question = [edition: "2014" | "2024", question: string, titles: RegExp];

export const TUNING: Question[] = [
  ["2014", "how does grappling work?", /^Grappl(ing|ed)$/],
  ["2014", "what happens when I drop to 0 hit points?", /^(Dropping to 0 Hit Points|Falling Unconscious)$/],
  ["2014", "how much damage do you take from a fall?", /^Falling$/],
  ["2014", "can I fight with two weapons at once?", /^Two-Weapon Fighting$/],
  ["2014", "what does half cover give me?", /^(Half )?Cover$/],
  ["2014", "how long can a character hold their breath?", /^Suffocating$/],
  ["2014", "what do I get back on a long rest?", /^Long Rest$/],
  ["2014", "what breaks concentration on a spell?", /^Concentration$/],
  ["2014", "how far can I jump?", /^(Jumping|Long Jump)$/],
  ["2014", "what is the range of fireball?", /^Fireball$/],
  ["2014", "does a poisoned creature have disadvantage?", /^Poisoned$/],
  ["2014", "how many magic items can I attune to?", /^Attunement$/],
  ["2014", "how much weight can my character carry?", /^(Lifting and Carrying|Carrying Capacity|Encumbrance)$/],
  ["2014", "can I knock someone out instead of killing them?", /^Knocking a Creature Out$/],
  ["2014", "do temporary HP stack?", /^Temporary Hit Points$/],
  ["2024", "what are the effects of exhaustion?", /^Exhaustion/],
  ["2024", "how do I hide from enemies?", /^Hid(e|ing)/],
  ["2024", "what does the topple mastery do?", /^Topple$/],
  ["2024", "what happens on a crit?", /^Critical Hits?$/],
  ["2024", "who goes first in a fight when initiative is tied?", /^Initiative$/],
];

export const HELD_BACK: Question[] = [
  ["2014", "when do I provoke an opportunity attack?", /^Opportunity Attacks?$/],
  ["2014", "how do death saves work?", /^Death Saving Throws$/],
  ["2014", "what does it cost to stand up from prone?", /^(Being )?Prone$/],
  ["2014", "what happens if the party is surprised?", /^Surprise$/],
  ["2014", "how do I shove an enemy?", /^Shoving( a Creature)?$/],
  ["2014", "can a stunned monster take reactions?", /^Stunned$/],
  ["2014", "how do I spend hit dice to heal?", /^Short Rest$/],
  ["2014", "how does casting a ritual work?", /^Rituals?$/],
  ["2014", "what are the penalties for fighting underwater?", /^Underwater Combat$/],
  ["2014", "how does counterspell work against a higher level spell?", /^Counterspell$/],
  ["2014", "can I shoot a bow with an enemy next to me?", /^Ranged Attacks( in Close Combat)?$/],
  ["2014", "how is passive perception calculated?", /^Passive (Checks?|Perception)$/],
  ["2014", "what happens if I have both advantage and disadvantage?", /^Advantage and Disadvantage$/],
  ["2014", "how far can we travel in a day?", /^Travel Pace$/],
  ["2014", "how do I ready an action?", /^Ready$/],
  ["2024", "what can a frightened creature not do?", /^Frightened/],
  ["2024", "how does difficult terrain slow movement?", /^Difficult Terrain$/],
  ["2024", "what is heroic inspiration used for?", /^Heroic Inspiration$/],
  ["2024", "how do I stabilize a dying friend?", /^Stabiliz/],
  ["2024", "what can I see with darkvision?", /^Darkvision$/],
];
