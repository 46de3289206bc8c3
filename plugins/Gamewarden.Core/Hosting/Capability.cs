namespace Gamewarden.Core;

/// <summary>The capabilities of XIV MCP's API version 2. The hub has them under the same names.</summary>
public sealed record Capability(string Id, string Risk, string Title, string Description)
{
    public const string Read = "read_game";

    public static readonly Capability[] All =
    [
        new(Read, "low", "Read the game", "Looks at the character, its belongings and its surroundings."),
        new("game_ui", "medium", "Use windows", "Shows things, and opens or operates the game's windows."),
        new("move_character", "medium", "Move the character", "Walks, teleports or changes zone."),
        new("move_items", "medium", "Move items", "Moves items between containers."),
        new("network", "medium", "Use the network", "Talks to services outside the game."),
        new("combat", "high", "Fight", "Uses actions, or enters duties."),
        new("spend_gil", "high", "Spend gil", "Buys things or pays fees."),
        new("spend_currency", "high", "Spend currencies", "Spends tomestones, seals and the like."),
        new("trade_items", "high", "Trade items", "Sells items, or gives them to others."),
        new("chat_send", "high", "Send chat", "Writes what other players see."),
        new("login", "high", "Log out", "Logs out, or switches characters."),
        new("edit_settings", "high", "Change settings", "Changes the game's or a plugin's settings."),
        new("discard_items", "critical", "Destroy items", "Discards items for good."),
    ];

    public string Default => Id == Read ? "allow" : "ask";

    public static Capability Find(string? id) => All.FirstOrDefault(it => it.Id == id)
        ?? throw Refusal.Invalid($"There is no capability \"{id}\". Choose from {string.Join(", ", All.Select(it => it.Id))}.");
}
