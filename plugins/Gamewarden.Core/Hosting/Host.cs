using System.Collections.Concurrent;
using System.Text.Json;

namespace Gamewarden.Core;

/// <summary>Serves XIV MCP's plugin API, version 2, and makes each plugin that calls it a provider of the hub.</summary>
public sealed class Host : IAsyncDisposable
{
    private const string Prefix = "XivMcp.";
    private const string Original = "XivMcp";
    private const int MostTools = 64;
    private static readonly TimeSpan ForTheHub = TimeSpan.FromSeconds(5);

    private readonly Game game;
    private readonly Home home;
    private readonly Frames frames;
    private readonly Brake brake;
    private readonly Desk desk;
    private readonly Effects effects;
    private readonly GuestCalls calls;
    private readonly GuestJobs jobs = new();
    private readonly CancellationTokenSource unloading = new();
    private readonly ConcurrentDictionary<string, Guest> guests = new(StringComparer.OrdinalIgnoreCase);
    private readonly ConcurrentDictionary<string, string> announced = new();
    private readonly Lock changing = new();
    private List<IDisposable> gates = [];
    private volatile PluginInfo[] plugins = [];

    public Host(Game game, Home home, Frames frames, Brake brake, Desk desk)
    {
        (this.game, this.home, this.frames, this.brake, this.desk) = (game, home, frames, brake, desk);
        effects = new(game.World);
        calls = new(game, frames, brake, desk, effects, unloading.Token);
    }

    /// <summary>A plugin wants to register, or has changed what it offers.</summary>
    public event Action<Guest, Card>? ReviewWanted;

    public bool IsStandingDown { get; private set; }
    public IEnumerable<Guest> Guests => guests.Values.OrderBy(it => it.Name);

    /// <summary>On the framework thread, once every event has its listener.</summary>
    public void Open()
    {
        game.World.Chatted += effects.NoteChat;
        brake.Acting += effects.NoteOwnAct;
        desk.ProvidersChanged += Announce;
        game.Plugins.Changed += OnPluginChanged;
        plugins = game.Plugins.List();
        IsStandingDown = game.Ipc.Exists($"{Prefix}ApiVersion");
        // The gates could only guess at a plugin's state before the hub has told it.
        desk.ProvidersChanged += ServeSoon;
        _ = Task.Delay(ForTheHub, unloading.Token).ContinueWith(_ => ServeSoon(), TaskContinuationOptions.OnlyOnRanToCompletion);
        if (desk.Policy is not null)
        {
            Serve();
        }
    }

    /// <summary>On the framework thread, before disposal.</summary>
    public void Close()
    {
        game.Plugins.Changed -= OnPluginChanged;
        game.World.Chatted -= effects.NoteChat;
        if (gates.Count > 0)
        {
            game.Ipc.Announce($"{Prefix}Disposing");
            Interlocked.Exchange(ref gates, []).ForEach(gate => gate.Dispose());
        }
    }

    public DependencyState[] DependenciesOf(Guest guest) => [.. guest.Dependencies.Select(it => it.Check(plugins, desk.Policy, guests.GetValueOrDefault))];

    public async ValueTask DisposeAsync()
    {
        await unloading.CancelAsync();
        Task[] linking = [.. guests.Values.Select(it => it.Linking)];
        Array.ForEach([.. guests.Keys], Dismiss);
        await Task.WhenAll(linking);
    }

    private static JsonElement Parse(string? json) => JsonElement.Parse(json ?? "");

    private void OnPluginChanged(string plugin, bool isLoaded)
    {
        plugins = game.Plugins.List();
        if (!isLoaded)
        {
            Dismiss(plugin);
        }
        if (plugin.Equals(Original, StringComparison.OrdinalIgnoreCase) && isLoaded != IsStandingDown)
        {
            // Its gates have replaced ours, and removing ours would remove them.
            (IsStandingDown, gates) = (isLoaded, []);
            Array.ForEach([.. guests.Keys], Dismiss);
            ServeSoon();
        }
    }

    private void Dismiss(string plugin)
    {
        guests.TryRemove(plugin, out var guest);
        announced.TryRemove(plugin, out _);
        guest?.Dispose();
    }

    private void Announce()
    {
        foreach (var guest in guests.Values)
        {
            if (guest.Card is { NeedsReview: true, Connected: true } card && (card.Tools.Length > 0 || guest.Dependencies.Length > 0)
                && announced.GetValueOrDefault(guest.Plugin) != card.Fingerprint)
            {
                announced[guest.Plugin] = card.Fingerprint;
                ReviewWanted?.Invoke(guest, card);
            }
        }
    }

    /// <summary>Clients hear Ready on the framework thread, and this may be another.</summary>
    private void ServeSoon() => _ = frames.RunAsync(Serve, unloading.Token);

    private bool Serve()
    {
        if (IsStandingDown || gates.Count > 0)
        {
            return false;
        }
        gates =
        [
            Gate("ListCapabilities", 0, (_, _) => new { capabilities = Capability.All }),
            Owned("RegisterTool", 2, (guest, json) => Register(guest, GuestTool.Parse(Parse(json)))),
            Owned("UnregisterTool", 2, (guest, name) => Changed(guest, new { removed = guest.Tools.TryRemove(name ?? "", out _) })),
            Owned("UnregisterAll", 1, (guest, _) => UnregisterAll(guest)),
            Owned("DeclareDependencies", 2, (guest, json) => Declare(guest, Dependency.Parse(Parse(json)))),
            Owned("GetStatus", 1, (guest, _) => Status(guest)),
            Owned("CheckPermission", 2, (guest, id) => Permission(guest, Capability.Find(id))),
            Gate("RequestApproval", 2, (caller, it) => calls.RequestApproval(caller, it[0], Parse(it[1]))),
            Gate("GetApproval", 1, (caller, it) => calls.GetApproval(caller, it[0])),
            Gate("CompleteCall", 2, (caller, it) => new { accepted = calls.Complete(caller, it[0], it[1]) }),
            Gate("FailCall", 2, (caller, it) => new { accepted = calls.Fail(caller, it[0], it[1]) }),
            Gate("ReportProgress", 2, (caller, it) => Done(() => calls.Report(caller, it[0], it[1]))),
            Owned("StartJob", 2, (guest, json) => new { job = jobs.Start(guest, Parse(json)) }),
            Gate("GetJob", 1, (caller, it) => new { job = jobs.Get(GuestOf(caller), it[0] ?? "") }),
            Gate("ListJobs", 1, (caller, _) => new { jobs = jobs.List(GuestOf(caller)) }),
            Steering("PauseJob", "pause_job"),
            Steering("ResumeJob", "resume_job"),
            Steering("CancelJob", "cancel_job"),
            // Last, since a client takes these to mean that the others work.
            game.Ipc.Provide($"{Prefix}IsReady", () => true),
            game.Ipc.Provide($"{Prefix}ApiVersion", () => 2),
        ];
        game.Ipc.Announce($"{Prefix}Ready");
        return true;

        IDisposable Steering(string name, string tool) => Gate(name, 1, (caller, it) => Done(() => GuestJobs.Steer(GuestOf(caller), tool, it[0] ?? "")));

        static object Done(Action work)
        {
            work();
            return new { };
        }
    }

    /// <summary>No gate throws.</summary>
    private IDisposable Gate(string name, int arguments, Func<string, string?[], object> answer) => game.Ipc.Provide(Prefix + name, arguments, (caller, given) =>
    {
        try
        {
            var known = caller is null or "Gamewarden" ? throw Refusal.Invalid("Dalamud does not name another plugin as the caller.") : caller;
            var reply = JsonSerializer.SerializeToNode(answer(known, given), Json.Options)!.AsObject();
            reply.Insert(0, "ok", true);
            return reply.ToJsonString(Json.Options);
        }
        catch (Exception error)
        {
            return Json.Write(new { ok = false, error = (error as Refusal)?.Words ?? $"The request could not be read: {error.Message}" });
        }
    });

    private IDisposable Owned(string name, int arguments, Func<Guest, string?, object> answer) => Gate(name, arguments, (caller, given) =>
        caller.Equals(given[0], StringComparison.OrdinalIgnoreCase)
            ? answer(GuestOf(caller), given.ElementAtOrDefault(1))
            : throw Refusal.Invalid($"The owner must be the calling plugin, {caller}."));

    private Guest GuestOf(string plugin)
    {
        lock (changing)
        {
            return guests.GetOrAdd(plugin, _ =>
            {
                var title = game.Plugins.List().FirstOrDefault(it => it.InternalName == plugin)?.Name ?? plugin;
                return new(plugin, title, game.InstanceId, home, desk, InvokeAsync);
            });
        }
    }

    /// <summary>Dalamud says nothing of a plugin that has thrown while it loaded or unloaded.</summary>
    private Task<object?> InvokeAsync(Guest guest, Request request) => game.Plugins.List().Any(it => it.InternalName == guest.Plugin && it.IsLoaded)
        ? calls.InvokeAsync(guest, request)
        : throw new Refusal("unreachable", "The plugin is not loaded, so nothing was done.", "Look at it in /xlplugins.");

    private static object Changed(Guest guest, object reply)
    {
        guest.Changed();
        return reply;
    }

    private object Register(Guest guest, GuestTool tool)
    {
        lock (changing)
        {
            var holder = guests.Values.FirstOrDefault(it => it != guest && it.Tools.ContainsKey(tool.Name))?.Title
                ?? (desk.Policy?.Tools.Any(it => it.Tool == tool.Name && !it.Capability.StartsWith("providers.", StringComparison.Ordinal)) == true ? "Gamewarden" : null);
            if (holder is not null || (guest.Tools.Count >= MostTools && !guest.Tools.ContainsKey(tool.Name)))
            {
                throw Refusal.Invalid(holder is null ? $"A plugin has at most {MostTools} tools." : $"{holder} already has a tool named {tool.Name}.");
            }
            guest.Tools[tool.Name] = tool;
        }
        var isNew = guest.Card?.Tools.Any(it => it.Name == tool.Name) != true;
        var state = guest.State == "enabled" && isNew ? "awaiting_consent" : guest.State;
        var capabilities = tool.Capabilities.Prepend(Capability.Read).Distinct().Select(id => new { id, mode = state == "enabled" ? guest.ModeOf(Capability.Find(id)) : "deny" });
        return Changed(guest, new { tool.Name, enabled = state == "enabled", awaitingConsent = state == "awaiting_consent", state, capabilities });
    }

    private static object UnregisterAll(Guest guest)
    {
        var removed = guest.Tools.Count;
        guest.Tools.Clear();
        guest.Dependencies = [];
        return new { removed };
    }

    private object Declare(Guest guest, Dependency[] declared)
    {
        guest.Dependencies = declared;
        return new { dependencies = DependenciesOf(guest) };
    }

    private static object Permission(Guest guest, Capability capability) => new
    {
        capability = capability.Id,
        mode = guest.ModeOf(capability),
        enabled = guest.State == "enabled",
        suspended = guest.State == "suspended",
        guest.State,
    };

    private object Status(Guest guest) => new
    {
        guest.State,
        guest.CanRun,
        suspendReason = guest.Accusation ?? guest.Card?.Suspension,
        tools = guest.Tools.Keys.Order().Select(name => guest.Card?.Tools.FirstOrDefault(it => it.Name == name) is var card
            ? new { name, mode = guest.State == "enabled" ? card?.Mode ?? "deny" : "deny", own = card?.OwnMode is not null }
            : null),
        capabilities = Capability.All.Where(it => it.Id == Capability.Read || guest.Tools.Values.Any(tool => tool.Capabilities.Contains(it.Id)))
            .Select(it => new { it.Id, mode = guest.ModeOf(it) }),
        dependencies = DependenciesOf(guest),
    };
}
