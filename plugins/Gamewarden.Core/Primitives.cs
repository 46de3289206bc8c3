using System.Numerics;
using System.Text;
using System.Text.Json;

namespace Gamewarden.Core;

/// <summary>What the hub can ask of the game. Names, bounds and policy are the hub's.</summary>
public sealed class Primitives(Game game, Frames frames, Brake brake, Lookout lookout, Relay relay)
{
    private readonly Sheets sheets = new(game.Data);

    public Task<object?> HandleAsync(Request request)
    {
        var (it, cancellation) = (request.Params, request.Cancellation);
        var (world, hands, addons, data) = (game.World, game.Hands, game.Addons, game.Data);
        return request.Method.Replace("xiv.", "", StringComparison.Ordinal) switch
        {
            "state" => Look(world.State),
            "objects" => Look(world.Objects),
            "party" => Look(world.Party),
            "inventory" => Await(Task.WhenAll(it.Get<string[]>("containers").Select(name => Look(() => world.Container(name))))),
            "fates" => Look(world.Fates),
            "quests" => Look(world.Quests),
            "questsDone" when it.Get<uint[]>("ids") is var ids => Look(() => Array.FindAll(ids, world.IsQuestDone)),
            "actionStatus" when it.As<ActionOrder>() is var order => Look(() => world.ActionStatus(order.Type, order.Id, order.Target)),
            "dutyActions" => Look(world.DutyActions),
            "aetherytes" => Look(world.Aetherytes),
            "flag" => Look(world.Flag),
            "addons" => Look(addons.List),
            "addonTree" => Look(() => addons.Tree(Addon())),
            "addonValues" => Look(() => addons.Values(Addon())),
            "menu" => Look(() => addons.Menu(Addon())),
            "peek" when Gate(it) is var call => Look(call),
            "screenshot" => Await(game.Camera.CaptureAsync(it.Get<bool>("withOverlay"), it.Get<int>("maxWidth"), it.Get<int>("maxHeight"), cancellation)),

            "sheets" => Read(() => data.SheetNames),
            "sheet" => Read(() => sheets.Open(it).Header),
            "rows" => Read(() => sheets.Rows(it)),
            "row" => Read(() => sheets.Row(it)),
            "findQuests" when it.Find("id")?.GetUInt32() is { } id => Read(() => data.Quests().Where(quest => quest.Id == id).ToArray()),
            "findQuests" => Read(() => Sheets.Named(data.Quests(), quest => quest.Name, Text())),
            "findActions" => Read(() => Sheets.Named(data.Actions(it.Get<bool>("isPvP")), action => action.Name, Text())),
            "findPlaces" => Read(() => Sheets.Named(data.Places(it.Get<string>("kind"), name => Sheets.Holds(name, Text())), place => place.Name, Text())),
            "maps" => Read(() => data.Maps().ToArray()),
            "objectsLike" => Read(() => data.ObjectsLike(it.Get<uint>("id"))),
            "plugins" => Read(game.Plugins.List),
            "packages" => Await(Task.Run(() => game.Plugins.PackagesAsync(it.As<PluginOrder>()))),

            "setTarget" when it.Get<Id>("id") is var id => Show(() => hands.SetTarget(id)),
            "interact" when it.Get<bool>("needsSight") is var needsSight => Act(() => hands.Interact(needsSight)),
            "useAction" when it.As<ActionOrder>() is var order => Act(() => UseAction(order)),
            "useDutyAction" when (it.Get<int>("index"), it.Get<uint>("id")) is var (index, id) => Act(() => UseDutyAction(index, id)),
            "teleport" when (it.Get<uint>("id"), it.Get<byte>("subIndex")) is var (id, subIndex) => Move(() => hands.Teleport(id, subIndex)),
            "command" => Act(() => hands.Command(Text())),
            "setFlag" when (it.As<Flag>(), it.Get<bool>("opensMap")) is var (flag, opens) => Show(() => hands.SetFlag(flag, opens, it.Text("title"))),
            "tell" => Show(() => hands.Tell(Text())),
            "addonInput" when it.As<InputOrder>() is var order => Act(() => addons.Input(order)),
            "addonEvent" when it.As<EventOrder>() is var order => Do(() => addons.Event(order)),
            "addonCallback" when (it.Get<int[]>("values"), it.Get<bool>("updateState")) is var (values, updates) =>
                Do(() => addons.Callback(Addon(), values, updates)),
            "selectMenu" when it.As<MenuEntry>() is var entry => Do(() => Select(Addon(), entry)),
            "ipc" when it.Find("offThread")?.GetBoolean() == true => Aside(() => Task.FromResult(Gate(it)())),
            "ipc" when it.Get<string>("gate").Split('.')[0] is "vnavmesh" or "Lifestream" => Move(Gate(it)),
            "ipc" when Gate(it) is var call => Act(call),
            "managePlugin" => Aside(async () =>
            {
                await game.Plugins.ManageAsync(it.As<PluginOrder>());
                return null;
            }),

            // These end or tidy up, so the stop button does not hold them back.
            "halt" => Look(Nothing(brake.Halt)),
            "clearFlag" => Look(Nothing(hands.ClearFlag)),
            "subscribe" => Read(() => relay.Subscribe(Channel(), it.Get<int>("capacity"))),
            "poll" => Read(() => relay.Poll(Channel(), it.Get<int>("maxItems"), it.Get<int>("maxBytes"))),
            "unsubscribe" => Read(() => relay.Unsubscribe(Channel())),
            _ => throw new Refusal("failed", $"The plugin has no primitive {request.Method}.", "Update the plugin."),
        };

        string Addon() => it.Text("addon") ?? "";
        string Text() => it.Text("text") ?? "";
        string Channel() => it.Get<string>("channel");
        Task<object?> Look(Func<object?> work) => frames.RunAsync(work, cancellation);
        Task<object?> Read(Func<object?> work) => Task.Run(work, cancellation);
        Task<object?> Do(Action work) => Act(Nothing(work));
        Task<object?> Show(Action work) => Act(Nothing(work), isHarmless: true);
        Task<object?> Move(Func<object?> work) => brake.Mover is { } tool
            ? throw Refusal.Conflict("already_moving", $"{tool} is moving the character, so nothing was done")
            : Act(work);

        Task<object?> Act(Func<object?> work, bool isHarmless = false)
        {
            var expected = it.Get<Expected>("expect");
            return Look(() =>
            {
                brake.Check();
                expected.Check(world.Pulse());
                if (!isHarmless)
                {
                    brake.NoteAct();
                }
                return work();
            });
        }

        async Task<object?> Aside(Func<Task<object?>> work)
        {
            await Do(() => { });
            return await Task.Run(work);
        }
    }

    private static async Task<object?> Await<T>(Task<T> work) => await work;

    private static Func<object?> Nothing(Action work) => () =>
    {
        work();
        return null;
    };

    private Func<object?> Gate(JsonElement call)
    {
        var (gate, arguments) = (call.Get<string>("gate"), call.GetProperty("arguments").EnumerateArray().Select(Argument).ToArray());
        return () => new RawJson(Encoding.UTF8.GetBytes(game.Ipc.Invoke(gate, arguments)));
    }

    private static object? Argument(JsonElement given) => given.Find("value") is not { } value ? null : given.Text("kind") switch
    {
        "bool" => value.GetBoolean(),
        "int" => value.GetInt32(),
        "uint" => value.GetUInt32(),
        "long" => value.GetInt64(),
        "ulong" => value.GetUInt64(),
        "float" => value.GetSingle(),
        "double" => value.GetDouble(),
        "vector3" => (Vector3)value.As<Position>(),
        _ => value.GetString(),
    };

    private bool UseAction(ActionOrder order)
    {
        var isAccepted = game.Hands.UseAction(order);
        var data = new { actionType = order.Type, actionId = order.Id, targetObjectId = order.Target };
        lookout.Events.Add(new(isAccepted ? "action.accepted" : "action.rejected", data, order.CorrelationId));
        return isAccepted;
    }

    private bool UseDutyAction(int index, uint id) => game.World.DutyActions().ElementAtOrDefault(index)?.Id == id
        ? game.Hands.UseDutyAction(index)
        : throw Refusal.Conflict("invalid_slot", "The slot has changed, so nothing was done");

    private void Select(string addon, MenuEntry entry)
    {
        if (!game.Addons.Menu(addon).Contains(entry))
        {
            throw Refusal.Conflict("label_not_found", "The menu has changed, so nothing was chosen");
        }
        game.Addons.Select(addon, entry.Index);
    }

    /// <summary>The game as the policy, and the person who approved, saw it.</summary>
    private sealed record Expected(Id? ContentId, uint? TerritoryId, uint? ClassJobId, Id? TargetId, Id? SoftTargetId)
    {
        public void Check(Pulse now)
        {
            var reason = (ContentId ?? now.ContentId) != now.ContentId ? "not_logged_in"
                : (TerritoryId ?? now.TerritoryId) != now.TerritoryId ? "territory_mismatch"
                : (ClassJobId ?? now.ClassJobId) != now.ClassJobId ? "class_job_mismatch"
                : (TargetId ?? now.TargetId, SoftTargetId ?? now.SoftTargetId) != (now.TargetId, now.SoftTargetId) ? "target_mismatch"
                : null;
            if (reason is not null)
            {
                throw Refusal.Conflict(reason, "The game has changed since the call was checked, so nothing was done", "Look again.");
            }
        }
    }
}
