using System.Text.Json;
using System.Text.RegularExpressions;

namespace Gamewarden.Core;

/// <summary>Another plugin's tool, as the hub takes it.</summary>
public sealed partial record GuestTool(string Name, string Description, JsonElement? InputSchema, string[] Capabilities)
{
    private const int LongestDescription = 1500;

    public static GuestTool Parse(JsonElement given)
    {
        var name = CheckName(given.Text("name"));
        var (isReadOnly, isDestructive) = (given.Find("readOnly")?.GetBoolean() == true, given.Find("destructive")?.GetBoolean() == true);
        string[] acting = [.. (given.Find("capabilities")?.As<string[]>() ?? []).Select(id => Capability.Find(id).Id).Except([Capability.Read])];
        var schema = given.Find("inputSchema");
        var fault = string.IsNullOrWhiteSpace(given.Text("description")) ? "It needs a description."
            : schema is { } it && it.Text("type") != "object" ? "Its inputSchema must have \"type\": \"object\"."
            : isReadOnly && isDestructive ? "It cannot be both readOnly and destructive."
            : isReadOnly && acting.Length > 0 ? "A readOnly tool can declare only read_game."
            : !isReadOnly && acting.Length == 0 ? "Declare what it does in capabilities, or make it readOnly."
            : null;
        return fault is null
            ? new(name, Cut(given.Get<string>("description"), LongestDescription), schema, isReadOnly ? [Capability.Read] : acting)
            : throw Refusal.Invalid($"{name}: {fault}");
    }

    public static string CheckName(string? name) => name is not null && NamePattern().IsMatch(name) ? name
        : throw Refusal.Invalid($"\"{Cut(name ?? "", 80)}\" cannot be a tool's name. Use 3 to 64 of a-z, 0-9 and _, starting with a letter.");

    public static string Cut(string text, int most) =>
        text.Length <= most ? text : text[..(char.IsHighSurrogate(text[most - 1]) ? most - 1 : most)];

    /// <summary>XIV MCP checks no schema, so one that the hub cannot check still has to work. The model gets it as prose.</summary>
    public GuestTool Unchecked() => this with
    {
        InputSchema = JsonElement.Parse("""{"type":"object"}"""),
        Description = Cut($"{Description} Arguments: {Json.Write(InputSchema)}", LongestDescription),
    };

    [GeneratedRegex(@"^[a-z][a-z0-9_]{2,63}\z")]
    private static partial Regex NamePattern();
}
