using Dalamud.Game.Inventory;
using Dalamud.Game.Text;
using Dalamud.Plugin.Services;
using Dalamud.Utility;
using FFXIVClientStructs.FFXIV.Client.Game;
using Gamewarden.Core;
using Lumina.Data;
using Lumina.Excel;

namespace Gamewarden.Plugin.Adapters;

using Sheets = Lumina.Excel.Sheets;

public sealed class Data(Services services) : IData
{
    private readonly IDataManager data = services.Data;

    /// <summary>Dalamud's version stands for the field names, which come with it.</summary>
    public string Version { get; } = $"game={services.Data.GameData.Repositories.GetValueOrDefault("ffxiv")?.Version.Trim()};"
        + $"dalamud={services.Interface.GetDalamudVersion().Version};lumina={typeof(ExcelModule).Assembly.GetName().Version}";

    public string Language => LanguageUtil.GetLanguageStr(data.GameData.Options.DefaultExcelLanguage);
    public IReadOnlyList<string> SheetNames => data.Excel.SheetNames;
    public string[] Containers { get; } = Enum.GetNames<GameInventoryType>();
    public string[] ChatChannels { get; } = Enum.GetNames<XivChatType>();

    public static string NameOf(RowRef<Sheets.PlaceName>? place) => place?.ValueNullable?.Name.ExtractText() ?? "";

    public static Ref ZoneOf(IDataManager data, uint territory) =>
        new(territory, NameOf(data.GetExcelSheet<Sheets.TerritoryType>().GetRowOrDefault(territory)?.PlaceName));

    public static string? ItemName(IDataManager data, uint id) => ItemUtil.IsEventItem(id)
        ? data.GetExcelSheet<Sheets.EventItem>().GetRowOrDefault(id)?.Name.ExtractText()
        : data.GetExcelSheet<Sheets.Item>().GetRowOrDefault(ItemUtil.GetBaseId(id).ItemId)?.Name.ExtractText();

    /// <summary>Null where the game has no such row. It looks each one up unchecked.</summary>
    public static string? ActionName(IDataManager data, ActionType type, uint id) => type switch
    {
        ActionType.Item or ActionType.EventItem => ItemName(data, id),
        ActionType.Action or ActionType.PvPAction => data.GetExcelSheet<Sheets.Action>().GetRowOrDefault(id)?.Name.ExtractText(),
        ActionType.GeneralAction => data.GetExcelSheet<Sheets.GeneralAction>().GetRowOrDefault(id)?.Name.ExtractText(),
        ActionType.CraftAction => data.GetExcelSheet<Sheets.CraftAction>().GetRowOrDefault(id)?.Name.ExtractText(),
        ActionType.MainCommand => data.GetExcelSheet<Sheets.MainCommand>().GetRowOrDefault(id)?.Name.ExtractText(),
        ActionType.Mount => data.GetExcelSheet<Sheets.Mount>().GetRowOrDefault(id)?.Singular.ExtractText(),
        ActionType.Companion => data.GetExcelSheet<Sheets.Companion>().GetRowOrDefault(id)?.Singular.ExtractText(),
        _ => data.Excel.GetRawSheet(type.ToString()).HasRow(id) ? $"{type} {id}" : null,
    };

    public ISheet Open(string sheet, string language) =>
        Excel.Open(data.Excel, sheet, LanguageUtil.LanguageMap.FirstOrDefault(it => it.Value == language).Key);

    public IEnumerable<NamedQuest> Quests() =>
        data.GetExcelSheet<Sheets.Quest>().Where(it => !it.Name.IsEmpty).Select(it => new NamedQuest(it.RowId, it.Name.ExtractText(), it.ClassJobLevel[0]));

    public IEnumerable<NamedAction> Actions(bool isPvP) => data.GetExcelSheet<Sheets.Action>().Where(it => !it.Name.IsEmpty)
        .Select(it => new NamedAction(it.RowId, it.Name.ExtractText(), it.IsPlayerAction && it.IsPvP == isPvP));

    public IEnumerable<Map> Maps() => data.GetExcelSheet<Sheets.Map>().Where(it => it.TerritoryType.RowId > 0 && it.SizeFactor > 0)
        .Select(it => new Map(it.RowId, ZoneOf(data, it.TerritoryType.RowId), it.SizeFactor, it.OffsetX, it.OffsetY));

    public Kin ObjectsLike(uint dataId)
    {
        var names = data.GetExcelSheet<Sheets.EObjName>();
        var name = names.GetRow(dataId).Singular;
        return new(name.ExtractText(), [.. names.Where(it => it.Singular == name).Select(it => it.RowId)]);
    }

    public IEnumerable<Place> Places(string kind, Func<string, bool> isWanted)
    {
        if (kind == "npc")
        {
            var people = data.GetExcelSheet<Sheets.ENpcResident>().Select(it => (it.RowId, Name: it.Singular.ExtractText()))
                .Where(it => isWanted(it.Name)).ToDictionary();
            return data.GetExcelSheet<Sheets.Level>().Where(it => people.ContainsKey(it.Object.RowId) && it.Territory.IsValid)
                .Select(it => At(people[it.Object.RowId], it.Territory.Value, it.Map.RowId, new(it.X, it.Y, it.Z), hasHeight: true));
        }
        return data.GetExcelSheet<Sheets.FishingSpot>()
            .Where(it => it.TerritoryType is { RowId: > 0, ValueNullable.Map.ValueNullable.SizeFactor: > 0 } && isWanted(NameOf(it.PlaceName)))
            .Select(it =>
            {
                // These are pixels of the map's picture, which is 2048 wide.
                var map = it.TerritoryType.Value.Map.Value;
                float InWorld(short pixel, short offset) => ((pixel - 1024) * 100f / map.SizeFactor) - offset;
                var position = new Position(InWorld(it.X, map.OffsetX), 0, InWorld(it.Z, map.OffsetY));
                return At(NameOf(it.PlaceName), it.TerritoryType.Value, map.RowId, position, hasHeight: false);
            });
    }

    private Place At(string name, Sheets.TerritoryType zone, uint mapId, Position position, bool hasHeight)
    {
        var shards = data.GetExcelSheet<Sheets.Aetheryte>().Where(it => it.Territory.RowId == zone.RowId && !it.IsAetheryte && !it.Invisible);
        var shard = shards.Select(it => NameOf(it.AethernetName)).FirstOrDefault(it => it.Length > 0);
        return new(name, ZoneOf(data, zone.RowId), mapId, position, hasHeight, zone.Aetheryte.RowId, shard);
    }
}
