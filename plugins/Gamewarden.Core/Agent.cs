namespace Gamewarden.Core;

/// <summary>One load of the plugin, with nothing of Dalamud in it.</summary>
public sealed class Agent : IAsyncDisposable
{
    private const int Protocol = 1;
    private const long BetweenStartsMilliseconds = 3000;

    private readonly Game game;
    private readonly Home home;
    private readonly string version;
    private readonly Action save;
    private readonly Lookout lookout;
    private readonly Relay relay;
    private readonly CancellationTokenSource unloading = new();
    private readonly Task linking;
    private long? lastStart;

    /// <param name="save">Stores the settings, without blocking.</param>
    public Agent(Game game, Home home, Settings settings, Action save, string version)
    {
        (this.game, this.home, Settings, this.save, this.version) = (game, home, settings, save, version);
        lookout = new(game.World, settings);
        relay = new(game.Ipc);
        Brake = new(game, settings, SettingsChanged);
        Host = new(game, home, Frames, Brake, Desk);
        game.World.Chatted += lookout.Chat.Add;
        linking = Task.Run(LinkAsync);
    }

    public Settings Settings { get; }
    public Frames Frames { get; } = new();
    public Desk Desk { get; } = new();
    public Brake Brake { get; }
    public Host Host { get; }
    public string HomePath => home.Path;

    /// <summary>Why there is no hub, for the window.</summary>
    public string LinkProblem { get; private set; } = "Connecting.";

    public void SettingsChanged()
    {
        save();
        lookout.Wake();
    }

    /// <summary>Once a frame, on the framework thread.</summary>
    public void Tick()
    {
        Brake.Tick();
        Frames.Pump();
        lookout.Tick();
    }

    /// <summary>On the framework thread, before disposal. No trip goes on with nobody to end it.</summary>
    public void Close()
    {
        Host.Close();
        if (Brake.HasActed)
        {
            Brake.Halt();
        }
    }

    /// <summary>It waits for no order of the hub: one of them may be what unloads us.</summary>
    public async ValueTask DisposeAsync()
    {
        game.World.Chatted -= lookout.Chat.Add;
        await Host.DisposeAsync();
        await unloading.CancelAsync();
        await linking;
        relay.Dispose();
    }

    private async Task LinkAsync()
    {
        // Also when a hub runs: a newer binary replaces an idle older one.
        await StartHubAsync();
        var primitives = new Primitives(game, Frames, Brake, lookout, relay);
        await Connection.KeepAsync(home, primitives.HandleAsync, ServeAsync, FailedAsync, unloading.Token);
    }

    private async Task ServeAsync(Connection hub)
    {
        // The hub should know our character from the start, and the first frame tells us.
        await Frames.RunAsync(() => { lookout.Tick(); return true; }, hub.Ended);
        await hub.AskAsync("backend.hello", new
        {
            protocol = Protocol,
            instance = game.InstanceId,
            pluginVersion = version,
            dataVersion = game.Data.Version,
            game.Data.Language,
            game.Data.ChatChannels,
            game.Data.Containers,
            lookout.Status,
            Settings.HttpPort,
        });
        var (reporting, following) = (lookout.ReportAsync(hub), Desk.FollowAsync(hub));
        var first = await Task.WhenAny(reporting, following);
        if (!hub.Ended.IsCancellationRequested)
        {
            await first;
        }
        await Task.WhenAll(reporting, following);
    }

    private Task FailedAsync(Exception error)
    {
        LinkProblem = error switch
        {
            Refusal refusal => refusal.Words,
            _ when home.CanStart => $"Starting the hub. {error.Message}",
            _ => $"No hub runs in {home.Path}. Start your assistant, or run: gamewarden hub start",
        };
        return StartHubAsync();
    }

    private async Task StartHubAsync()
    {
        if (!home.CanStart || Environment.TickCount64 - lastStart < BetweenStartsMilliseconds)
        {
            return;
        }
        try
        {
            await home.StartHubAsync(unloading.Token);
        }
        catch (Exception error)
        {
            LinkProblem = $"The hub did not start: {error.Message}";
        }
        lastStart = Environment.TickCount64;
    }
}
