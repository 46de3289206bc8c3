using System.Collections.Concurrent;
using System.Text.Json;
using System.Text.RegularExpressions;
using System.Threading.Channels;

namespace Gamewarden.Core;

/// <summary>Another plugin, as one provider of the hub, on a connection of its own.</summary>
public sealed partial class Guest : IDisposable
{
    /// <summary>A plugin registers its tools one by one, and the player should be asked about them together.</summary>
    private const int GatheringMilliseconds = 150;

    private readonly Desk desk;
    private readonly Channel<bool> changes = Channel.CreateBounded<bool>(new BoundedChannelOptions(1) { FullMode = BoundedChannelFullMode.DropWrite });
    private readonly CancellationTokenSource leaving = new();
    private readonly SemaphoreSlim hurry = new(0);
    private volatile Connection? hub;
    private volatile Dependency[] dependencies = [];

    public Guest(string plugin, string title, string instance, Home home, Desk desk, Func<Guest, Request, Task<object?>> invoke)
    {
        (Plugin, Title, this.desk) = (plugin, title, desk);
        var name = GuestTool.Cut(Unfit().Replace(plugin.ToLowerInvariant(), "-"), 56);
        Name = name is [>= 'a' and <= 'z', _, ..] and not ("gamewarden" or "xiv" or "foundry" or "exile" or "jobs" or "providers") ? name : $"plugin-{name}";
        Linking = Task.Run(() => Connection.KeepAsync(home, request => invoke(this, request), ServeAsync, FailedAsync, leaving.Token));

        async Task ServeAsync(Connection connection)
        {
            await connection.AskAsync("provider.hello", new { protocol = 1, name = Name, key = home.KeyOf(plugin), instance });
            Changed();
            while (await changes.Reader.ReadAsync(connection.Ended))
            {
                await hurry.WaitAsync(GatheringMilliseconds, connection.Ended);
                changes.Reader.TryRead(out _);
                await RegisterAsync(connection);
            }
        }

        Task FailedAsync(Exception error)
        {
            Problem = error is Refusal { Code: not Refusal.OutcomeUnknown } refusal ? refusal.Words : Problem;
            return Task.CompletedTask;
        }
    }

    /// <summary>Its internal name in Dalamud, the name that is shown, and its name in the hub.</summary>
    public string Plugin { get; }
    public string Title { get; }
    public string Name { get; }

    public Task Linking { get; }
    public CancellationToken Left => leaving.Token;
    public ConcurrentDictionary<string, GuestTool> Tools { get; } = new();

    /// <summary>What the hub has refused.</summary>
    public string? Problem { get; private set; }

    /// <summary>Evidence that the hub has not taken yet. It counts as a suspension already.</summary>
    public string? Accusation { get; set; }

    public Card? Card => desk.Providers.FirstOrDefault(it => it.Name == Name);
    public string State => Accusation is null ? Card?.State ?? "undecided" : "suspended";
    public bool CanRun => State == "enabled" && IsLinked;
    private bool IsLinked => hub?.Ended.IsCancellationRequested == false;

    public Dependency[] Dependencies
    {
        get => dependencies;
        set
        {
            dependencies = value;
            Changed();
        }
    }

    public void Changed() => changes.Writer.TryWrite(true);

    public string ModeOf(Capability capability) =>
        State != "enabled" ? "deny" : Card?.Capabilities.FirstOrDefault(it => it.Id == capability.Id)?.Mode ?? capability.Default;

    public async Task<JsonElement> CallAsync(string tool, object arguments)
    {
        // A plugin may start a job in the breath in which it registers.
        for (var waits = 0; !IsLinked && desk.State is not null && waits < 10; waits++)
        {
            _ = hurry.CurrentCount == 0 ? hurry.Release() : 0;
            await Task.Delay(15).ConfigureAwait(false);
        }
        var connection = IsLinked ? hub! : throw new Refusal("unreachable", "Gamewarden's hub is starting, so nothing was done.", "Try again in a moment.");
        return await connection.AskAsync("provider.call", new { tool, arguments }).ConfigureAwait(false);
    }

    public void Dispose() => leaving.Cancel();

    [GeneratedRegex("[^a-z0-9_-]")]
    private static partial Regex Unfit();

    /// <summary>One tool that the hub refuses does not cost the others.</summary>
    private async Task RegisterAsync(Connection connection)
    {
        var (tools, loosened) = (new Dictionary<string, GuestTool>(Tools), new HashSet<string>());
        Problem = null;
        while (true)
        {
            try
            {
                var uses = dependencies.Select(it => it.Tool);
                await connection.AskAsync("provider.register", new { description = $"The Dalamud plugin {Plugin}.", game = "xiv", tools = tools.Values, uses });
                hub = connection;
                return;
            }
            catch (Refusal refusal) when (refusal.Code != Refusal.OutcomeUnknown)
            {
                Problem = refusal.Words;
                if (!tools.Remove(refusal.Message.Split(':')[0], out var refused))
                {
                    throw;
                }
                if (refusal.Code == "invalid_arguments" && loosened.Add(refused.Name))
                {
                    tools[refused.Name] = refused.Unchecked();
                }
                await Task.Delay(GatheringMilliseconds, connection.Ended);
            }
        }
    }
}
