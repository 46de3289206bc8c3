using System.Threading.Channels;

namespace Gamewarden.Core;

public sealed record Status(string? Character, string? World, bool Stopped, string BellLocation);

/// <summary>Notices what changes from frame to frame, and tells the hub.</summary>
public sealed class Lookout
{
    private const int SlowEvery = 30;

    private readonly IWorld world;
    private readonly Settings settings;
    private readonly Channel<bool> news = Channel.CreateBounded<bool>(new BoundedChannelOptions(1) { FullMode = BoundedChannelFullMode.DropWrite });
    private Pulse? lastPulse;
    private Totals? lastTotals;
    private int frames;
    private volatile Player? player;

    public Lookout(IWorld world, Settings settings)
    {
        (this.world, this.settings) = (world, settings);
        Chat = new(1000, Wake);
        Events = new(2048, Wake);
    }

    public Journal<ChatLine> Chat { get; }
    public Journal<GameEvent> Events { get; }
    public Status Status => new(player?.Name, player?.HomeWorld.Name, settings.IsStopped, settings.BellLocation);

    public void Wake() => news.Writer.TryWrite(true);

    public void Tick()
    {
        var (before, now) = (lastPulse, world.Pulse());
        lastPulse = now;
        if (now != before)
        {
            Compare(before, now);
        }
        if (frames++ % SlowEvery == 0)
        {
            LookSlowly(now);
        }
    }

    public async Task ReportAsync(Connection hub)
    {
        long chatCursor = 0, eventCursor = 0;
        while (true)
        {
            var (chat, events) = (Chat.Take(ref chatCursor), Events.Take(ref eventCursor));
            var status = Status;
            await hub.AskAsync("backend.push", new { status, chat, events });
            if (chat.Entries.Length + events.Entries.Length < 100)
            {
                await news.Reader.ReadAsync(hub.Ended);
            }
        }
    }

    private void Compare(Pulse? earlier, Pulse now)
    {
        var state = world.State();
        Learn(state, now);
        if (earlier is not { } before)
        {
            return;
        }
        if (now.TerritoryId != before.TerritoryId)
        {
            Events.Add(new("territory.changed", new { previousTerritoryId = before.TerritoryId, territoryId = now.TerritoryId }));
        }
        if (now.TargetId != before.TargetId && state.Target is var target)
        {
            Events.Add(new("target.changed", new { hasTarget = target is not null, target?.GameObjectId, target?.Name, target?.ObjectKind }));
        }
        if (now.CastActionId != before.CastActionId)
        {
            Events.Add(new("cast.changed", new { isCasting = now.CastActionId != 0, castActionId = now.CastActionId }));
        }
        if (now.Conditions != before.Conditions)
        {
            Events.Add(new("condition.changed", new { activeFlags = state.Conditions }));
        }
    }

    private void LookSlowly(Pulse pulse)
    {
        var (earlier, now) = (lastTotals, world.Totals());
        lastTotals = now;
        if (pulse.ContentId != (player?.ContentId ?? default))
        {
            Learn(world.State(), pulse);
        }
        if (earlier is not { } before)
        {
            return;
        }
        if (now.PartyHash != before.PartyHash && world.Party() is var party)
        {
            Events.Add(new("party.changed", new { party.PartyId, memberCount = party.Members.Length }));
        }
        if ((now.OccupiedSlots, now.TotalQuantity) != (before.OccupiedSlots, before.TotalQuantity))
        {
            Events.Add(new("inventory.changed", new { now.OccupiedSlots, now.TotalQuantity }));
        }
    }

    /// <summary>A character keeps its name through a loading screen.</summary>
    private void Learn(GameState state, Pulse pulse)
    {
        var before = Status;
        player = state.Player ?? (player?.ContentId == pulse.ContentId ? player : null);
        if (Status != before)
        {
            Wake();
        }
    }
}
