using Dalamud.Interface.ImGuiNotification;
using FFXIVClientStructs.FFXIV.Client.Game;
using FFXIVClientStructs.FFXIV.Client.Game.Control;
using FFXIVClientStructs.FFXIV.Client.Game.Object;
using FFXIVClientStructs.FFXIV.Client.Game.UI;
using FFXIVClientStructs.FFXIV.Client.UI.Agent;
using FFXIVClientStructs.FFXIV.Client.UI.Misc;
using Gamewarden.Core;

namespace Gamewarden.Plugin.Adapters;

public sealed unsafe class Hands(Services services) : IHands
{
    public static ActionManager* Actions() => ActionManager.Instance() is var manager && manager is not null
        ? manager
        : throw Refusal.Failed("action_manager_unavailable", "The game is not ready for actions");

    public void SetTarget(Id id) => services.Targets.Target = services.Objects.SearchById(id.Value) switch
    {
        null => throw Refusal.NotFound("object_not_found", "The object has gone"),
        { IsTargetable: false } => throw Refusal.Failed("object_not_targetable", "The object can no longer be targeted"),
        var found => found,
    };

    public bool Interact(bool needsSight) =>
        services.Targets.Target is { } target && TargetSystem.Instance()->InteractWithObject((GameObject*)target.Address, needsSight) != 0;

    public bool UseAction(ActionOrder order) => Actions()->UseAction(
        Enum.Parse<ActionType>(order.Type), order.Id, order.Target.Value, order.ExtraParam, Enum.Parse<ActionManager.UseActionMode>(order.Mode),
        order.ComboRouteId);

    public bool UseDutyAction(int index) => RaptureHotbarModule.Instance()->ExecuteDutyActionSlot((uint)index);

    public bool Teleport(uint aetheryteId, byte subIndex) => Telepo.Instance()->Teleport(aetheryteId, subIndex);

    public void CancelCast()
    {
        if (services.Objects.LocalPlayer?.IsCasting == true)
        {
            UIState.Instance()->Hotbar.CancelCast();
        }
    }

    public bool Command(string text) => services.Commands.ProcessCommand(text);

    public void SetFlag(Flag flag, bool opensMap, string? title)
    {
        AgentMap.Instance()->SetFlagMapMarker(flag.TerritoryId, flag.MapId, flag.Position);
        if (opensMap)
        {
            AgentMap.Instance()->OpenMap(flag.MapId, flag.TerritoryId, title);
        }
    }

    public void ClearFlag() => AgentMap.Instance()->FlagMarkerCount = 0;

    public void Tell(string text)
    {
        services.Chat.Print(text, "Gamewarden");
        services.Notifications.AddNotification(new Notification { Title = "Gamewarden", Content = text, Minimized = false });
    }
}
