using System.Collections.Concurrent;
using System.Diagnostics;
using System.Text.Json;
using Gamewarden.Client;
using Gamewarden.Core;
using HelloMcp;

namespace Gamewarden.Sim;

/// <summary>A game at 60 frames a second, with the real core loaded in it, and the commands that tests drive it by.</summary>
internal sealed class Simulator
{
    private static readonly TimeSpan Frame = TimeSpan.FromSeconds(1.0 / 60);

    private readonly Scene scene = new();
    private readonly SimIpc ipc = new();
    private readonly Settings settings = new() { HttpPort = 0 };
    private readonly ConcurrentQueue<Action> chores = new();
    private readonly List<double> frameCosts = [];
    private readonly List<string> notices = [];
    private readonly SimWorld world;
    private readonly SimPlugins plugins;
    private readonly Helpers helpers;
    private readonly Game game;
    private readonly Home home;
    private Agent? agent;
    private (GamewardenClient Client, Hello Example)? hello;
    private bool isFrozen;

    public Simulator(Home home, string instance)
    {
        (this.home, world, helpers, plugins) = (home, new(scene), new(scene, ipc), new(scene, RunAsync));
        game = new(instance, world, world, world, new SimData(scene), plugins, ipc, world);
        scene.Set("plugins", Array.Empty<PluginInfo>());
        scene.FrameThread = Environment.CurrentManagedThreadId;
    }

    private Agent Agent => agent ?? throw new InvalidOperationException("The plugin is not loaded.");

    /// <summary>On the thread that made it.</summary>
    public void RunFrames()
    {
        for (var (clock, next) = (Stopwatch.StartNew(), Frame); ; next = clock.Elapsed > next + Frame ? clock.Elapsed : next + Frame)
        {
            Thread.Sleep(next > clock.Elapsed ? next - clock.Elapsed : TimeSpan.Zero);
            while (chores.TryDequeue(out var chore))
            {
                chore();
            }
            if (isFrozen)
            {
                continue;
            }
            scene.Tick();
            helpers.Tick();
            var started = clock.Elapsed;
            agent?.Tick();
            frameCosts.Add((clock.Elapsed - started).TotalMilliseconds);
        }
    }

    public async Task<object?> ObeyAsync(string command, JsonElement[] it)
    {
        string Text(int at) => it[at].GetString()!;
        switch (command)
        {
            case "load" or "unload" or "reload":
                await plugins.ManageAsync(new(Text(0), command, null, false));
                return null;
            case "desk":
                var method = typeof(Desk).GetMethod($"{Text(0)}Async")!;
                var given = method.GetParameters().Select((parameter, at) => at + 1 < it.Length ? it[at + 1].Deserialize(parameter.ParameterType, Json.Options) : null);
                await (Task)method.Invoke(Agent.Desk, [.. given])!;
                return Agent.Desk.Problem;
            case "token":
                string? token = null;
                await Agent.Desk.CopyTokenAsync(copied => token = copied);
                return token;
            default:
                return await OnFrameAsync(() => Obey(command, it));
        }
    }

    private object? Obey(string command, JsonElement[] it)
    {
        string Text(int at) => it[at].GetString()!;
        switch (command)
        {
            case "get":
                return scene.Copy(Text(0));
            case "done":
                return Drain(scene.Done);
            case "notices":
                return Drain(notices);
            case "frames":
                return Drain(frameCosts);
            case "gate":
                return ipc.Call(it[0].GetString(), Text(1), [.. it[2..].Select(argument => argument.GetString())]);
            case "window":
                var (desk, host) = (Agent.Desk, Agent.Host);
                var guests = host.Guests.Select(guest => new { guest.Name, guest.State, guest.CanRun, guest.Problem, guest.Card, uses = host.DependenciesOf(guest) }).ToArray();
                var requests = desk.State?.Desk.Requests.Select(request => new { request.Id, request.Tool, request.Preview, exact = Desk.Exact(request.Arguments) });
                return new { connected = desk.State is not null, requests, desk.State?.Endpoint, desk.Policy?.Switches, desk.Jobs, desk.Activity, guests, host.IsStandingDown, isServing = ipc.Gates.ContainsKey("XivMcp.ApiVersion"), Agent.LinkProblem };
            case "set":
                scene.SetAll(it[0]);
                break;
            case "chat":
                Array.ForEach(it[0].As<ChatLine[]>(), world.Chat);
                break;
            case "freeze":
                isFrozen = it[0].GetBoolean();
                break;
            case "stop":
                Agent.Brake.Set(it[0].GetBoolean());
                break;
            case "bell":
                settings.BellLocation = Text(0);
                Agent.SettingsChanged();
                break;
            case "hello":
                hello?.Example.Command(Text(0));
                break;
            default:
                throw new ArgumentException($"There is no command {command}.");
        }
        return null;
    }

    private static T[] Drain<T>(List<T> list)
    {
        T[] all = [.. list];
        list.Clear();
        return all;
    }

    private Task<object?> OnFrameAsync(Func<object?> work)
    {
        var chore = new Task<object?>(work, TaskCreationOptions.RunContinuationsAsynchronously);
        chores.Enqueue(chore.RunSynchronously);
        return chore;
    }

    /// <summary>Loads or unloads a plugin.</summary>
    private async Task RunAsync(string plugin, bool isLoaded)
    {
        if (plugin == "Gamewarden" && !isLoaded && !isFrozen && agent is { } closing)
        {
            await closing.Brake.CloseAsync();
        }
        if (await OnFrameAsync(() => isLoaded ? Load(plugin) : Unload(plugin)) is Agent closed)
        {
            await closed.DisposeAsync();
        }
    }

    private object? Load(string plugin)
    {
        switch (plugin)
        {
            case "Gamewarden":
                agent = new(game, home, settings, () => { }, plugins.List().First(it => it.InternalName == plugin).Version);
                agent.Desk.IsShown = true;
                agent.Desk.RequestArrived += () => chores.Enqueue(() => notices.Add("window opens"));
                agent.Host.ReviewWanted += (guest, card) => chores.Enqueue(() => notices.Add($"{guest.Title} wants to register {card.Tools.Length} tools"));
                agent.Host.Open();
                break;
            case "vnavmesh":
                helpers.LoadVnavmesh();
                break;
            case "Lifestream":
                helpers.LoadLifestream();
                break;
            case "HelloMcp":
                var client = new GamewardenClient(new SimGates(ipc, plugin), notices.Add);
                Whereabouts? Locate() => world.State() is { Player: { } who } state ? new(who.Name, who.CurrentWorld.Name, state.Territory.Name) : null;
                hello = (client, new(client, Locate, text => scene.Do($"print {text}")) { Second = TimeSpan.FromMilliseconds(100) });
                break;
            case "XivMcp":
                ipc.Gates["XivMcp.ApiVersion"] = () => 3;
                break;
            default:
                LoadScripted(plugin);
                break;
        }
        return null;
    }

    /// <summary>A plugin that answers with the text under "reply", after the changes under "effects".</summary>
    private void LoadScripted(string plugin)
    {
        ipc.Gates[$"{plugin}.MCP.Add"] = (int first, double second, string label) => $"{label} {first + second}";
        ipc.Gates[$"{plugin}.Twice"] = (ulong number) => checked(number * 2);
        new SimGates(ipc, plugin).Attach(
            (id, tool, arguments) =>
            {
                scene.Do($"invoke {id} {tool} {arguments}");
                scene.SetAll(scene.Peek<JsonElement?>("effects"));
                return scene.Peek<string>("reply");
            },
            id => scene.Do($"cancel {id}"), () => scene.Do("ready"), () => scene.Do("disposing"));
    }

    private Agent? Unload(string plugin)
    {
        var closing = plugin == "Gamewarden" ? Interlocked.Exchange(ref agent, null) : null;
        closing?.Close();
        if (plugin == "HelloMcp")
        {
            hello?.Client.Dispose();
        }
        ipc.RemoveAll($"{plugin}.");
        return closing;
    }
}
