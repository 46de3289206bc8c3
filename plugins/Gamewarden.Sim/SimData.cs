using System.Text.Json;
using Gamewarden.Core;

namespace Gamewarden.Sim;

/// <summary>The demo's sheets, and two made ones: Big, of 50,000 rows, and Subrows.</summary>
internal sealed class SimData(Scene scene) : IData
{
    private static readonly string[] Words = ["Iron", "Mythril", "Dragon's", "Ancient", "Ul’dahn", "Cobalt", "ミスリル", "Darksteel", "Silver"];
    private static readonly string[] Things = ["Sword", "Ring", "Ingot", "Robe", "Tea", "Shield", "ソード"];

    public string Version => scene.Get<string>("hello/dataVersion");
    public string Language => "en";
    public IReadOnlyList<string> SheetNames => [.. scene.Get<Dictionary<string, JsonElement>>("excel").Keys, "Big", "Subrows"];
    public string[] Containers => scene.Get<string[]>("hello/containers");
    public string[] ChatChannels => scene.Get<string[]>("hello/chatChannels");

    public ISheet Open(string sheet, string language)
    {
        if (language is not ("en" or "ja"))
        {
            throw Refusal.NotFound("invalid_language", "This game client does not have that language");
        }
        Field[] Fields(params string[] names) => [.. names.Select(name => new Field(name, "any"))];
        return sheet switch
        {
            "Big" => new Sheet(new(50_000, true, Fields("Name", "Description", "Level", "Price", "Category", "IsUnique", "Stats")), at =>
            [
                at * 2, language == "ja" ? $"品{at}" : $"{Words[at % 9]} {Things[at % 7]} {at}",
                $"A {Things[at % 5]} of the {at % 97}th age, which was once made of {Words[at % 8]} and is seldom seen in these parts.",
                at % 700, at * 7 % 9973, new { sheet = "Category", rowId = at % 40 }, at % 11 == 0, new[] { at % 3, at % 5, at % 13 },
            ]),
            "Subrows" => new Sheet(new(6, false, Fields("SubrowId", "column0")), at => [at / 3, at % 3, $"part {at}"]),
            _ => FromScene(sheet, scene.Get<JsonElement[][]>($"excel/{sheet}/rows")),
        };
    }

    private Sheet FromScene(string sheet, JsonElement[][] rows) =>
        new(new(rows.Length, true, scene.Get<Field[]>($"excel/{sheet}/fields")), at => [rows[at][0].GetInt32(), .. rows[at][1..].Cast<object>()]);

    public IEnumerable<NamedQuest> Quests() => scene.Get<NamedQuest[]>("findQuests");
    public IEnumerable<NamedAction> Actions(bool isPvP) => scene.Get<NamedAction[]>("findActions");
    public IEnumerable<Place> Places(string kind, Func<string, bool> isWanted) => (scene.Get<Place[]?>(kind) ?? []).Where(it => isWanted(it.Name));
    public IEnumerable<Map> Maps() => [new(12, new(129, "Limsa Lominsa Lower Decks"), 200, 0, 0), new(20, new(140, "Western Thanalan"), 100, 0, 0)];
    public Kin ObjectsLike(uint dataId) => new("", [dataId]);

    /// <summary>Each row starts with its id.</summary>
    private sealed class Sheet(SheetHeader header, Func<int, object[]> rowAt) : ISheet
    {
        public SheetHeader Header => header;

        public uint IdAt(int index) => (uint)(int)rowAt(index)[0];

        public void WriteCells(Utf8JsonWriter writer, int index) =>
            Array.ForEach(rowAt(index)[1..], cell => JsonSerializer.Serialize(writer, cell, Json.Options));
    }
}
