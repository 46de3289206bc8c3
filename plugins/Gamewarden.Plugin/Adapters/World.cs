using Dalamud.Game.Chat;
using Dalamud.Game.ClientState.Conditions;
using Dalamud.Game.ClientState.Objects.Types;
using Dalamud.Game.DutyState;
using Dalamud.Game.Inventory;
using FFXIVClientStructs.FFXIV.Client.Game;
using FFXIVClientStructs.FFXIV.Client.Game.UI;
using FFXIVClientStructs.FFXIV.Client.UI.Agent;
using FFXIVClientStructs.FFXIV.Client.UI.Misc;
using Gamewarden.Core;

namespace Gamewarden.Plugin.Adapters;

using Container = Core.Container;
using Sheets = Lumina.Excel.Sheets;

public sealed unsafe class World : IWorld, IDisposable
{
    private const uint Gil = 1;

    private static readonly GameInventoryType[] Belongings = [.. Enum.GetValues<GameInventoryType>().Where(type =>
        type is GameInventoryType.Crystals or GameInventoryType.EquippedItems
        || new[] { "Inventory", "Armory", "SaddleBag", "PremiumSaddleBag" }.Any(start => type.ToString().StartsWith(start, StringComparison.Ordinal)))];

    private readonly Services services;
    private bool isDutyComplete;

    public World(Services services)
    {
        this.services = services;
        services.Chat.ChatMessage += OnChat;
        services.Duty.DutyCompleted += OnDutyCompleted;
        services.Client.TerritoryChanged += OnTerritoryChanged;
    }

    public event Action<ChatLine>? Chatted;

    public void Dispose()
    {
        services.Chat.ChatMessage -= OnChat;
        services.Duty.DutyCompleted -= OnDutyCompleted;
        services.Client.TerritoryChanged -= OnTerritoryChanged;
    }

    public Pulse Pulse()
    {
        UInt128 conditions = 0;
        for (var flag = 0; flag < Math.Min(services.Conditions.MaxEntries, 128); flag++)
        {
            conditions |= services.Conditions[flag] ? UInt128.One << flag : 0;
        }
        var (player, targets) = (services.Player, services.Targets);
        var cast = services.Objects.LocalPlayer is { IsCasting: true } caster ? caster.CastActionId : 0;
        return new(
            player.IsLoaded ? player.ContentId : 0, services.Client.TerritoryType, player.IsLoaded ? player.ClassJob.RowId : 0,
            targets.Target?.GameObjectId ?? 0, targets.SoftTarget?.GameObjectId ?? 0, cast, conditions);
    }

    public Totals Totals()
    {
        var party = default(HashCode);
        foreach (var member in services.Party)
        {
            party.Add((member.ContentId, member.ClassJob.RowId));
        }
        var (slots, quantity) = Count(Belongings);
        return new(party.ToHashCode(), slots, quantity);
    }

    public Holdings Holdings()
    {
        var currencies = new Dictionary<uint, long>();
        foreach (var item in services.Inventory.GetInventoryItems(GameInventoryType.Currency))
        {
            currencies[item.ItemId] = currencies.GetValueOrDefault(item.ItemId) + item.Quantity;
        }
        currencies.Remove(Gil, out var gil);
        var pulse = Pulse();
        return new(pulse.ContentId, pulse.TerritoryId, services.Player.CurrentWorld.RowId, gil, currencies, Count(Belongings).Quantity);
    }

    public GameState State()
    {
        var (client, player) = (services.Client, services.Player);
        var character = player.IsLoaded && services.Objects.LocalPlayer is { } own
            ? new Player(
                player.CharacterName, player.ContentId, own.GameObjectId, WorldOf(player.HomeWorld), WorldOf(player.CurrentWorld),
                new(player.ClassJob.RowId, player.ClassJob.ValueNullable?.Name.ExtractText() ?? ""), player.Level, own.Position)
            : null;
        var row = services.Data.GetExcelSheet<Sheets.TerritoryType>().GetRowOrDefault(client.TerritoryType);
        var duty = row?.ContentFinderCondition is { RowId: > 0, ValueNullable: { } found } ? new Ref(found.RowId, found.Name.ExtractText()) : null;
        var territory = new Territory(
            client.TerritoryType, Data.NameOf(row?.PlaceName), Data.NameOf(row?.PlaceNameRegion), Data.NameOf(row?.PlaceNameZone),
            row?.TerritoryIntendedUse.RowId ?? 0, duty);
        return new(
            character, territory, character is null ? null : OwnHouse(), client.MapId, client.Instance, client.ClientLanguage.ToString(),
            [.. services.Conditions.AsReadOnlySet().Where(flag => flag != ConditionFlag.None).Select(flag => flag.ToString())],
            services.Duty.IsDutyStarted, isDutyComplete, client.IsPvP, client.IsGPosing, client.IsClientIdle(),
            services.Targets.Target is { } target ? Describe(target) : null, services.Targets.SoftTarget is { } soft ? Describe(soft) : null);

        static Ref WorldOf(Lumina.Excel.RowRef<Sheets.World> world) => new(world.RowId, world.ValueNullable?.Name.ExtractText() ?? "");
    }

    public Entity[] Objects() => [.. services.Objects.Select(Describe)];

    public Party Party() => new((ulong)services.Party.PartyId, services.Party.IsAlliance, [.. services.Party.Select((it, index) => new Member(
        index, index == services.Party.PartyLeaderIndex, it.ContentId, (ulong)it.EntityId, it.Name.TextValue, it.World.RowId, it.ClassJob.RowId,
        it.Level, it.CurrentHP, it.MaxHP, it.CurrentMP, it.MaxMP, it.Position.X, it.Position.Y, it.Position.Z))]);

    public Container Container(string name)
    {
        var type = Enum.Parse<GameInventoryType>(name);
        var container = InventoryManager.Instance()->GetInventoryContainer((InventoryType)type);
        var slots = container is not null && container->IsLoaded ? services.Inventory.GetInventoryItems(type).ToArray() : [];
        return new(name, slots.Length, [.. slots.Where(it => !it.IsEmpty).Select(it => new Item(
            name, it.InventorySlot, it.ItemId, it.BaseItemId, Data.ItemName(services.Data, it.BaseItemId) ?? "", it.Quantity, it.IsHq, it.Condition,
            it.SpiritbondOrCollectability, it.GlamourId))]);
    }

    public Fate[] Fates() => [.. services.Fates.Select(it => new Fate(
        it.FateId, it.Name.TextValue, it.State.ToString(), it.Level, it.MaxLevel, it.Progress,
        it.StartTimeEpoch > 0 ? Math.Max(it.TimeRemaining, 0) : null, it.HasBonus, it.Position, it.Objective.TextValue, it.Description.TextValue))];

    public Quests Quests() => QuestLog.Read(services.Data);

    public bool IsQuestDone(uint id) => QuestManager.IsQuestComplete(id);

    public ActionStatus ActionStatus(string type, uint id, Id target)
    {
        var kind = Enum.Parse<ActionType>(type);
        var manager = Hands.Actions();
        var name = Data.ActionName(services.Data, kind, id) ?? throw Refusal.NotFound("action_not_found", $"There is no {type} {id}");
        var adjusted = kind == ActionType.Action ? manager->GetAdjustedActionId(id) : id;
        return new(name, adjusted, manager->GetActionStatus(kind, adjusted, target.Value));
    }

    public Ref[] DutyActions()
    {
        var manager = DutyActionManager.GetInstanceIfReady();
        if (manager is null || !RaptureHotbarModule.Instance()->DutyActionsPresent)
        {
            return [];
        }
        // The hotbar has no further buttons to press.
        var ids = manager->ActionId[..Math.Min(manager->NumValidSlots, RaptureHotbarModule.Instance()->DutyActionSlots.Length)].ToArray();
        return [.. ids.Select(id => new Ref(id, Data.ActionName(services.Data, ActionType.Action, id) ?? ""))];
    }

    public Aetheryte[] Aetherytes()
    {
        if (services.Objects.LocalPlayer is null || Telepo.Instance()->UpdateAetheryteList() is null)
        {
            return [];
        }
        var sheet = services.Data.GetExcelSheet<Sheets.Aetheryte>();
        return [.. Telepo.Instance()->TeleportList.AsSpan().ToArray().Select(it => new Aetheryte(
            it.AetheryteId, it.SubIndex, Data.NameOf(sheet.GetRowOrDefault(it.AetheryteId)?.PlaceName),
            Data.ZoneOf(services.Data, it.TerritoryId), it.GilCost))];
    }

    public Flag? Flag()
    {
        var map = AgentMap.Instance();
        if (map is null || map->FlagMarkerCount == 0)
        {
            return null;
        }
        var flag = map->FlagMapMarkers[0];
        return new(flag.TerritoryId, flag.MapId, new(flag.XFloat, 0, flag.YFloat));
    }

    private static Entity Describe(IGameObject it)
    {
        var entity = new Entity(
            it.GameObjectId, it.EntityId, it.BaseId, it.Name.TextValue, it.ObjectKind.ToString(), it.IsTargetable, it.IsDead,
            it.Position.X, it.Position.Y, it.Position.Z, it.HitboxRadius);
        return it is not IBattleChara { IsCasting: true } caster ? entity : entity with
        {
            IsCasting = true,
            CastActionType = caster.CastActionType,
            CastActionId = caster.CastActionId,
            CastTargetObjectId = caster.CastTargetObjectId,
            CurrentCastTime = caster.CurrentCastTime,
            TotalCastTime = caster.TotalCastTime,
        };
    }

    private static string? OwnHouse()
    {
        var housing = HousingManager.Instance();
        if (housing is null || housing->IsInWorkshop())
        {
            return housing is null ? null : "workshop";
        }
        var here = housing->IsInside() ? housing->GetCurrentIndoorHouseId() : (HouseId?)null;
        return here == HousingManager.GetOwnedHouseId(EstateType.PersonalEstate) ? "home"
            : here == HousingManager.GetOwnedHouseId(EstateType.FreeCompanyEstate) ? "fc"
            : here == HousingManager.GetOwnedHouseId(EstateType.ApartmentRoom) ? "apartment"
            : null;
    }

    private (int Slots, long Quantity) Count(GameInventoryType[] containers)
    {
        var (slots, quantity) = (0, 0L);
        foreach (var type in containers)
        {
            foreach (ref readonly var item in services.Inventory.GetInventoryItems(type))
            {
                (slots, quantity) = item.IsEmpty ? (slots, quantity) : (slots + 1, quantity + item.Quantity);
            }
        }
        return (slots, quantity);
    }

    private void OnChat(IHandleableChatMessage it) => Chatted?.Invoke(new(
        DateTime.UtcNow, (int)it.LogKind, it.LogKind.ToString(), it.OriginalSender.ExtractText(), it.OriginalMessage.ExtractText(),
        IsOwn(it) ? "LocalPlayer" : it.SourceKind.ToString(), it.TargetKind.ToString()));

    /// <summary>The game links every sender but oneself, and may put a party number before a name.</summary>
    private bool IsOwn(IChatMessage line) => services.Player is { IsLoaded: true, CharacterName: var name }
        && line.Sender.Payloads.All(it => it.Type != Dalamud.Game.Text.SeStringHandling.PayloadType.Player)
        && line.Sender.TextValue is var sender && sender.EndsWith(name, StringComparison.Ordinal) && sender.Length <= name.Length + 1;

    private void OnDutyCompleted(IDutyStateEventArgs duty) => isDutyComplete = true;

    private void OnTerritoryChanged(uint territory) => isDutyComplete = false;
}
