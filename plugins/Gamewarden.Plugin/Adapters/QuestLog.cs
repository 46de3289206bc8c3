using Dalamud.Plugin.Services;
using FFXIVClientStructs.FFXIV.Client.Game;
using FFXIVClientStructs.FFXIV.Client.Game.UI;
using FFXIVClientStructs.FFXIV.Client.UI.Agent;
using Gamewarden.Core;

namespace Gamewarden.Plugin.Adapters;

using GameMap = FFXIVClientStructs.FFXIV.Client.Game.UI.Map;
using Sheets = Lumina.Excel.Sheets;

internal static unsafe class QuestLog
{
    /// <summary>The game counts quests from 0, and its sheet from here.</summary>
    private const uint FirstRow = 0x10000;
    private const byte TrackedQuest = 1;
    private const byte TrackedLeve = 2;

    public static Quests Read(IDataManager data)
    {
        var manager = QuestManager.Instance();
        var map = GameMap.Instance();
        if (manager is null || map is null)
        {
            return new([], [], []);
        }
        var (markers, leveMarkers) = (map->QuestMarkers.ToArray(), map->LevequestMarkers.ToArray());
        var (quests, leves) = (manager->NormalQuests.ToArray(), manager->LeveQuests.ToArray());
        Quest Normal(uint id, int sequence, bool isTracked, IEnumerable<MarkerInfo> from)
        {
            var row = data.GetExcelSheet<Sheets.Quest>().GetRowOrDefault(id | FirstRow);
            var own = from.Where(it => (it.ObjectiveId | FirstRow) == (id | FirstRow));
            return new(id | FirstRow, row?.Name.ExtractText() ?? "", row?.ClassJobLevel[0] ?? 0, "Normal", sequence, isTracked, Markers(own));
        }

        List<Quest> accepted = [];
        foreach (var tracked in manager->TrackedQuests)
        {
            if (tracked.QuestType == TrackedQuest && quests.ElementAtOrDefault(tracked.Index) is { QuestId: > 0 } quest)
            {
                accepted.Add(Normal(quest.QuestId, quest.Sequence, true, markers));
            }
            else if (tracked.QuestType == TrackedLeve && leves.ElementAtOrDefault(tracked.Index) is { LeveId: > 0 } leve)
            {
                var row = data.GetExcelSheet<Sheets.Leve>().GetRowOrDefault(leve.LeveId);
                var own = Markers(leveMarkers.Where(it => it.ObjectiveId == leve.LeveId));
                accepted.Add(new(leve.LeveId, row?.Name.ExtractText() ?? "", row?.ClassJobLevel ?? 0, "Leve", leve.Sequence, true, own));
            }
        }
        Quest[] untracked = [.. quests.Where(it => it.QuestId > 0 && accepted.All(known => known.Id != (it.QuestId | FirstRow)))
            .Select(it => Normal(it.QuestId, it.Sequence, false, markers))];
        List<MarkerInfo> offered = [];
        foreach (var marker in map->UnacceptedQuestMarkers)
        {
            offered.Add(marker);
        }
        var available = offered.GroupBy(it => it.ObjectiveId).Select(it => Normal(it.Key, 0, false, it));
        var agent = AgentMap.Instance();
        LinkMarker[] links = agent is null ? [] : [.. Links("map", &agent->MapQuestLinkContainer), .. Links("minimap", &agent->MiniMapQuestLinkContainer)];
        return new([.. accepted, .. untracked], [.. available], links);
    }

    private static Marker[] Markers(IEnumerable<MarkerInfo> groups) => [.. groups.SelectMany(group => group.MarkerData.AsSpan().ToArray()).Select(it => new Marker(
        it.ObjectiveId, it.DataId, it.MapId, it.TerritoryTypeId, it.PlaceNameZoneId, it.PlaceNameId, it.RecommendedLevel, it.Radius, it.Position,
        it.TooltipString is null ? "" : Addons.Plain(it.TooltipString->AsSpan())))];

    private static List<LinkMarker> Links(string scope, QuestLinkContainer* container)
    {
        List<LinkMarker> links = [];
        foreach (ref var it in container->Markers)
        {
            if (it.Valid != 0 && it.QuestId != 0)
            {
                var tooltip = Addons.Plain(it.TooltipText.AsSpan());
                links.Add(new(scope, it.QuestId | FirstRow, tooltip, it.RecommendedLevel, it.IconId, it.LevelId, it.SourceMapId, it.TargetMapId));
            }
        }
        return links;
    }
}
