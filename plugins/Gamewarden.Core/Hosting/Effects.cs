namespace Gamewarden.Core;

/// <summary>Compares the game before and after a plugin's call with what its tool has declared. Gains never count.</summary>
public sealed class Effects
{
    private static readonly HashSet<string> SharedChannels =
    [
        "Say", "Shout", "Yell", "TellOutgoing", "Party", "CrossParty", "Alliance", "FreeCompany", "NoviceNetwork", "PvPTeam",
        "CustomEmote", "StandardEmote", .. Enumerable.Range(1, 8).SelectMany(n => new[] { $"Ls{n}", $"CrossLinkShell{n}" }),
    ];

    /// <summary>What an order of the hub could account for.</summary>
    private static readonly string[] OwnDoings = ["move_character", "spend_gil", "spend_currency"];

    private readonly IWorld world;
    private readonly List<Watch> open = [];
    private int linesSent;

    public Effects(IWorld world) => this.world = world;

    // All of these are for the framework thread.

    public void NoteChat(ChatLine line) =>
        linesSent += SharedChannels.Contains(line.ChannelName) && (line.SourceKind == "LocalPlayer" || line.ChannelName == "TellOutgoing") ? 1 : 0;

    public void NoteOwnAct() => open.ForEach(watch => watch.Covered.UnionWith(OwnDoings));

    /// <summary>Of calls that overlap, none is blamed for what another may do.</summary>
    public Watch Begin(string[] declared)
    {
        var watch = new Watch(world.Holdings(), linesSent, declared, [.. declared, .. open.SelectMany(it => it.Declared)]);
        open.ForEach(other => other.Covered.UnionWith(declared));
        open.Add(watch);
        return watch;
    }

    /// <summary>The evidence of what was not declared.</summary>
    public string[] End(Watch watch)
    {
        open.Remove(watch);
        return watch.Before.ContentId == default ? [] : [.. Seen(watch, world.Holdings()).Where(it => !watch.Covered.Overlaps(it.CoveredBy)).Select(it => it.Evidence)];
    }

    private IEnumerable<(string Evidence, string[] CoveredBy)> Seen(Watch watch, Holdings after)
    {
        var before = watch.Before;
        if (after.ContentId != before.ContentId)
        {
            yield return ("the character was logged out or switched (logged_out_or_switched)", ["login"]);
            yield break;
        }
        if ((after.TerritoryId, after.WorldId) != (before.TerritoryId, before.WorldId))
        {
            var route = $"zone {before.TerritoryId} on world {before.WorldId} to zone {after.TerritoryId} on world {after.WorldId}";
            yield return ($"the character went from {route} (moved)", ["move_character", "combat"]);
        }
        if (after.Gil < before.Gil)
        {
            yield return ($"gil fell from {before.Gil} to {after.Gil} (spent_gil)", ["spend_gil"]);
        }
        foreach (var (item, count) in before.Currencies.Where(it => after.Currencies.GetValueOrDefault(it.Key) < it.Value))
        {
            yield return ($"currency {item} fell from {count} to {after.Currencies.GetValueOrDefault(item)} (spent_currency)", ["spend_currency"]);
        }
        if (after.Items < before.Items)
        {
            yield return ($"items fell from {before.Items} to {after.Items} (items_removed)", ["move_items", "trade_items", "discard_items", "spend_currency"]);
        }
        if (linesSent > watch.LinesSent)
        {
            yield return ($"chat lines were sent: {linesSent - watch.LinesSent} (chat_sent)", ["chat_send"]);
        }
    }

    public sealed class Watch(Holdings before, int linesSent, string[] declared, HashSet<string> covered)
    {
        public Holdings Before { get; } = before;
        public int LinesSent { get; } = linesSent;
        public string[] Declared { get; } = declared;
        public HashSet<string> Covered { get; } = covered;
    }
}
