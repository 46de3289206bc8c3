use gamewarden_op::Prompt;

pub const ALL: [Prompt; 3] = [
    Prompt {
        name: "prepare_scene",
        title: "Prepare a scene",
        description: "Plan an encounter or scene from the world's notes and compendiums.",
        arguments: &[("scene", "The scene's name. Left out: the active one."), ("idea", "What should happen there.")],
        text: "Help me prepare a scene in my Foundry world. Read it with get_scene_info, what my notes say of it with search_journals, and \
            the party with search_actors. Find fitting creatures with search_compendium, and use generate_npc and generate_loot where \
            they help. Then give me a short text to read aloud, who is there and what they want, how hard a fight would be for this \
            party, and the treasure. Say which parts come from my world and which are your ideas. Ask me before you import, place or \
            write anything, and place foes as hidden tokens.",
    },
    Prompt {
        name: "recap_last_game",
        title: "Recap the last game",
        description: "A summary for the players, without the game master's secrets.",
        arguments: &[("style", "Such as a bard's song, or five short points.")],
        text: "Write a recap of our last game for the players. Read the chat with get_chat_messages, and follow its cursor back until a \
            gap of several hours shows where that game began. You may be seeing the world as its game master, so use only what was \
            said or rolled in public: no whisper, blind roll, secret block or journal, no hidden token, and no monster's numbers. \
            Leave out what you are unsure of, and invent nothing. End with the open questions. Show it to me, and post it only if I say so.",
    },
    Prompt {
        name: "run_monster_turn",
        title: "Run a monster's turn",
        description: "Choose, roll and apply what the acting monster does.",
        arguments: &[("tactics", "How it should behave.")],
        text: "Run the turn of the monster that is acting in my Foundry combat. See who that is with get_combat_state, and stop if it \
            is a player's character. Read its stat block with get_actor_details by its tokenId, and the positions with get_scene_info. \
            Choose what it would do, and check any rule that you are unsure of with lookup_rule. Roll with roll_dice, and never make \
            up a result. Leave saving throws and reactions to the players, and wait for them. Tell me what happens, and once I agree, \
            apply it with move_token, apply_damage and apply_status_effect, and end with next_turn.",
    },
];
