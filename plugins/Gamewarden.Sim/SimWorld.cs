using Gamewarden.Core;

namespace Gamewarden.Sim;

internal sealed class SimWorld(Scene scene) : IWorld, IHands, IAddons, ICamera
{
    private const string OnePixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNgYGAAAAAEAAH2FzhVAAAAAElFTkSuQmCC";

    public event Action<ChatLine>? Chatted;

    public void Chat(ChatLine line) => Chatted?.Invoke(line with { Timestamp = DateTime.UtcNow });

    public GameState State() => scene.Peek<GameState>("state");
    public Entity[] Objects() => scene.Peek<Entity[]>("objects");
    public Party Party() => scene.Peek<Party>("party");
    public Container Container(string name) => Containers().FirstOrDefault(it => it.Name == name) ?? new(name, 0, []);
    public Fate[] Fates() => scene.Peek<Fate[]>("fates");
    public Quests Quests() => scene.Peek<Quests>("quests");
    public bool IsQuestDone(uint id) => scene.Peek<uint[]>("questsDone").Contains(id);
    public Ref[] DutyActions() => scene.Peek<Ref[]>("dutyActions");
    public Aetheryte[] Aetherytes() => scene.Peek<Aetheryte[]>("aetherytes");
    public Flag? Flag() => scene.Peek<Flag?>("flag");

    public Pulse Pulse()
    {
        var state = State();
        var conditions = (UInt128)(uint)state.Conditions.Aggregate(0, (hash, flag) => HashCode.Combine(hash, flag));
        return new(
            state.Player?.ContentId ?? default, state.Territory.Id, state.Player?.Job.Id ?? 0, state.Target?.GameObjectId ?? default,
            state.SoftTarget?.GameObjectId ?? default, state.Conditions.Contains("Casting") ? 5u : 0, conditions);
    }

    public Totals Totals() => new(Party().Members.Length, Belongings().Count(), Belongings().Sum(it => it.Quantity));

    public Holdings Holdings()
    {
        var currencies = Container("Currency").Items.ToDictionary(it => it.ItemId, it => (long)it.Quantity);
        currencies.Remove(1, out var gil);
        return new(Pulse().ContentId, State().Territory.Id, State().Player?.CurrentWorld.Id ?? 0, gil, currencies, Totals().TotalQuantity);
    }

    public ActionStatus ActionStatus(string type, uint id, Id target) => new(
        scene.Peek<NamedAction[]>("findActions").FirstOrDefault(it => it.Id == id)?.Name ?? throw Refusal.NotFound("action_not_found", "There is none"),
        id, scene.Peek<bool?>("refuses") == true ? 572u : 0);

    public void SetTarget(Id id)
    {
        scene.Do($"target {id.Value:X}");
        scene.Set("state/target", Objects().First(it => it.GameObjectId == id));
    }

    public bool Interact(bool needsSight) => scene.Do($"interact {State().Target?.Name}");
    public bool UseAction(ActionOrder order) => scene.Do($"use {order.Type} {order.Id} {order.Target.Value:X} {order.Mode}");
    public bool UseDutyAction(int index) => scene.Do($"duty {index}");
    public void CancelCast() => scene.Do("cancel cast");
    public bool Command(string text) => text.StartsWith("/xl", StringComparison.Ordinal) && scene.Do(text);
    public void SetFlag(Flag flag, bool opensMap, string? title) => scene.Set("flag", flag);
    public void ClearFlag() => scene.Set("flag", null);
    public void Tell(string text) => scene.Do($"tell {text}");

    public bool Teleport(uint aetheryteId, byte subIndex)
    {
        if (!scene.Do($"teleport {aetheryteId}"))
        {
            return false;
        }
        var zone = Aetherytes().First(it => it.Id == aetheryteId).Territory;
        scene.Set("state/conditions", new[] { "Casting" });
        scene.After(20, () => scene.Set("state", State() with { Conditions = [], Territory = State().Territory with { Id = zone.Id, Name = zone.Name } }));
        return true;
    }

    public Addon[] List() => scene.Peek<Addon[]>("addons");
    public Node[] Tree(string addon) => Open<Node[]>("addonTree", addon);
    public AddonValue[] Values(string addon) => Open<AddonValue[]>("addonValues", addon);
    public MenuEntry[] Menu(string addon) => Open<MenuEntry[]>("menu", addon);
    public bool Input(InputOrder order) => scene.Do($"input {order.Addon} {order.Kind} {order.Id} {order.State}");
    public void Callback(string addon, int[] values, bool updatesState) => scene.Do($"callback {addon} {string.Join(',', values)} {updatesState}");
    public void Select(string addon, int index) => scene.Do($"select {addon} {index}");

    public void Event(EventOrder order) =>
        _ = order.NodeId == 2 ? scene.Do($"event {order.Addon} {order.Kind}") : throw Refusal.NotFound("event_not_registered", "Nothing listens");

    public Task<Picture> CaptureAsync(bool withOverlay, int maxWidth, int maxHeight, CancellationToken cancellation) =>
        Task.FromResult(new Picture(1, 1, scene.Get<int?>("pictureBytes") is { } size ? new byte[size] : Convert.FromBase64String(OnePixel)));

    private Container[] Containers() => scene.Peek<Container[]>("inventory");

    private IEnumerable<Item> Belongings() => Containers().Where(it => it.Name != "Currency").SelectMany(it => it.Items);

    private T Open<T>(string kind, string addon) => scene.Peek<T?>($"{kind}/{addon}") ?? throw Refusal.NotFound("addon_not_ready", "That window is not open");
}
