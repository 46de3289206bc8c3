// Offer tools to an AI assistant through Gamewarden, or XIV MCP. Copy this file into your Dalamud plugin. MIT licence.
#nullable enable

using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Threading;
using System.Threading.Tasks;
#if !WITHOUT_DALAMUD
using Dalamud.Plugin;
#endif

namespace Gamewarden.Client;

/// <param name="Name">3 to 64 of a-z, 0-9 and _. Start it with your plugin's name.</param>
/// <param name="Description">For the assistant, and for the player who reviews it.</param>
/// <param name="Capabilities">What it does beyond reading, such as game_ui or spend_gil. With none, it only reads.</param>
public sealed record Tool(string Name, string Description, params string[] Capabilities)
{
    /// <summary>A JSON Schema of type object. Without one, the tool takes no arguments.</summary>
    public string? InputSchema { get; init; }
}

/// <summary>A text in the arguments may hold {{stepId.field}}, from an earlier step's result.</summary>
public sealed record Step(string Tool, object? Args = null, string? Id = null, string? Note = null);

/// <summary>A tool that your jobs use. A built-in one needs only its name. The repo is an https address, or "official".</summary>
public sealed record Use(string Tool, string? Plugin = null, string? Name = null, string? Repo = null, string? MinVersion = null);

public enum Mode { Deny, Ask, Allow }

public sealed record ToolStatus(string Name, string Mode, bool Own);

public sealed record CapabilityStatus(string Id, string Mode);

public sealed record UseStatus(string Tool, string State, string Message);

/// <summary>The state is enabled, undecided, kept_disabled, awaiting_consent, suspended, or with no host, unavailable.</summary>
public sealed record Status(
    string State, bool CanRun, string? SuspendReason, ToolStatus[] Tools, CapabilityStatus[] Capabilities, UseStatus[] Dependencies);

public sealed record Job(string Id, string Name, string State, string Progress, string? Reason);

/// <summary>Its message reaches the assistant as it is. The host's refusals are thrown as these too.</summary>
public sealed class ToolException(string message) : Exception(message);

/// <summary>Dalamud's IPC, as far as this client needs it. Tests can supply their own.</summary>
public interface IGates
{
    string Owner { get; }

    /// <summary>0 while there is no host.</summary>
    int ApiVersion { get; }

    string Call(string gate, params string[] arguments);

    /// <summary>Returns what undoes it.</summary>
    Action Attach(Func<string, string, string, string> invoke, Action<string> cancel, Action ready, Action disposing);
}

/// <summary>One call of a long-running tool.</summary>
public sealed class ToolCall(GamewardenClient client, string id, JsonObject arguments, CancellationToken cancellation)
{
    public JsonObject Arguments => arguments;

    /// <summary>Throw when it fires, at a point where the call can safely start over: a paused job runs it again.</summary>
    public CancellationToken Cancellation => cancellation;

    public void Progress(string text) => client.TryAsk("ReportProgress", id, text);

    /// <summary>Asks the player, unless their policy spares the question. Ask just before the step, with the real numbers.</summary>
    public async Task<bool> RequestApprovalAsync(string capability, string summary)
    {
        var reply = client.Ask("RequestApproval", id, GamewardenClient.Write(new { capability, summary }));
        while ((string?)reply["state"] == "pending")
        {
            await Task.Delay(100, cancellation).ConfigureAwait(false);
            reply = client.Ask("GetApproval", (string)reply["approvalId"]!);
        }
        cancellation.ThrowIfCancellationRequested();
        return (string?)reply["state"] == "approved";
    }
}

public sealed class GamewardenClient : IDisposable
{
    private static readonly JsonSerializerOptions Options = new(JsonSerializerDefaults.Web)
    {
        DefaultIgnoreCondition = System.Text.Json.Serialization.JsonIgnoreCondition.WhenWritingNull,
    };

    private readonly IGates gates;
    private readonly Action<string> log;
    private readonly Action detach;
    private readonly ConcurrentDictionary<string, (Tool Tool, Func<ToolCall, Task<object?>> Body)> tools = new();
    private readonly ConcurrentDictionary<string, CancellationTokenSource> running = new();
    private Use[] uses = [];

#if !WITHOUT_DALAMUD
    /// <param name="dalamud">Your plugin's own.</param>
    /// <param name="log">Gets what the host has refused to register.</param>
    public GamewardenClient(IDalamudPluginInterface dalamud, Action<string> log)
        : this(new DalamudGates(dalamud), log)
    {
    }
#endif

    public GamewardenClient(IGates gates, Action<string> log)
    {
        (this.gates, this.log) = (gates, log);
        detach = gates.Attach(Invoke, Cancel, RegisterAll, CancelAll);
    }

    public bool IsAvailable => gates.ApiVersion >= 2;

    /// <summary>The body runs on the framework thread, so it may read the game, and must not wait.</summary>
    public void AddTool(Tool tool, Func<JsonObject, object?> body) => AddLongRunningTool(tool, call => Task.FromResult(body(call.Arguments)));

    /// <summary>The body starts on the framework thread, and is off it after its first await.</summary>
    public void AddLongRunningTool(Tool tool, Func<ToolCall, Task<object?>> body)
    {
        tools[tool.Name] = (tool, body);
        Register(tool);
    }

    public void RemoveTool(string name)
    {
        tools.TryRemove(name, out _);
        TryAsk("UnregisterTool", gates.Owner, name);
    }

    /// <summary>The player sees what each needs. It replaces the last list.</summary>
    public void UsesTools(params Use[] declared)
    {
        uses = declared;
        Report(TryAsk("DeclareDependencies", gates.Owner, Write(new { tools = uses })));
    }

    public Mode CheckPermission(string capability) =>
        IsAvailable ? Enum.Parse<Mode>((string)Ask("CheckPermission", gates.Owner, capability)["mode"]!, ignoreCase: true) : Mode.Deny;

    public Status GetStatus() => IsAvailable ? Read<Status>(Ask("GetStatus", gates.Owner)) : new("unavailable", false, null, [], [], []);

    public Job StartJob(string name, params Step[] steps) => Read<Job>(Ask("StartJob", gates.Owner, Write(new { name, steps }))["job"]);

    public Job GetJob(string id) => Read<Job>(Ask("GetJob", id)["job"]);

    public Job[] ListJobs() => Read<Job[]>(Ask("ListJobs", gates.Owner)["jobs"]);

    public void PauseJob(string id) => Ask("PauseJob", id);

    public void ResumeJob(string id) => Ask("ResumeJob", id);

    public void CancelJob(string id) => Ask("CancelJob", id);

    public void Dispose()
    {
        CancelAll();
        TryAsk("UnregisterAll", gates.Owner);
        detach();
    }

    internal static string Write(object? value) => JsonSerializer.Serialize(value, Options);

    internal JsonNode Ask(string gate, params string[] arguments)
    {
        var reply = IsAvailable ? JsonNode.Parse(gates.Call($"XivMcp.{gate}", arguments))! : throw new ToolException("Gamewarden is not loaded.");
        return (bool?)reply["ok"] == true ? reply : throw new ToolException((string?)reply["error"] ?? $"{gate} failed.");
    }

    /// <summary>Returns why a host that is there has refused.</summary>
    internal string? TryAsk(string gate, params string[] arguments)
    {
        try
        {
            Ask(gate, arguments);
            return null;
        }
        catch (Exception error)
        {
            return IsAvailable ? error.Message : null;
        }
    }

    private static T Read<T>(JsonNode? node) => node.Deserialize<T>(Options)!;

    private static string Explain(Exception error) => error switch
    {
        ToolException => error.Message,
        OperationCanceledException => "It was cancelled.",
        _ => $"{error.GetType().Name}: {error.Message}",
    };

    private void Report(string? refusal)
    {
        if (refusal is not null)
        {
            log(refusal);
        }
    }

    private void Register(Tool tool)
    {
        var inputSchema = tool.InputSchema is null ? null : JsonNode.Parse(tool.InputSchema);
        var readOnly = tool.Capabilities.All(it => it == "read_game");
        Report(TryAsk("RegisterTool", gates.Owner, Write(new { tool.Name, tool.Description, inputSchema, readOnly, tool.Capabilities })));
    }

    private void RegisterAll()
    {
        foreach (var (tool, _) in tools.Values)
        {
            Register(tool);
        }
        UsesTools(uses);
    }

    private string Invoke(string id, string name, string arguments)
    {
        var cancellation = running[id] = new();
        var outcome = RunAsync();
        if (outcome.IsCompleted)
        {
            return outcome.Result.Error is { } error ? Write(new { error }) : $"{{\"result\":{outcome.Result.Json}}}";
        }
        outcome.ContinueWith(it => TryAsk(it.Result.Error is null ? "CompleteCall" : "FailCall", id, it.Result.Error ?? it.Result.Json), TaskScheduler.Default);
        return Write(new { pending = true });

        async Task<(string Json, string? Error)> RunAsync()
        {
            try
            {
                var body = tools.TryGetValue(name, out var found) ? found.Body : throw new ToolException($"There is no tool {name}.");
                var given = JsonNode.Parse(arguments) as JsonObject ?? [];
                return (Write(await body(new(this, id, given, cancellation.Token)).ConfigureAwait(false)), null);
            }
            catch (Exception error)
            {
                return ("", Explain(error));
            }
            finally
            {
                running.TryRemove(id, out _);
            }
        }
    }

    private void Cancel(string id) => running.GetValueOrDefault(id)?.CancelAsync();

    private void CancelAll() => Array.ForEach([.. running.Keys], Cancel);

#if !WITHOUT_DALAMUD
    private sealed class DalamudGates(IDalamudPluginInterface dalamud) : IGates
    {
        public string Owner => dalamud.InternalName;

        public int ApiVersion => dalamud.GetIpcSubscriber<int>("XivMcp.ApiVersion") is { HasFunction: true } gate ? gate.InvokeFunc() : 0;

        public string Call(string gate, params string[] arguments) => arguments is [var first, var second]
            ? dalamud.GetIpcSubscriber<string, string, string>(gate).InvokeFunc(first, second)
            : dalamud.GetIpcSubscriber<string, string>(gate).InvokeFunc(arguments[0]);

        public Action Attach(Func<string, string, string, string> invoke, Action<string> cancel, Action ready, Action disposing)
        {
            var invoking = dalamud.GetIpcProvider<string, string, string, string>($"{Owner}.XivMcp.Invoke");
            var cancelling = dalamud.GetIpcProvider<string, object>($"{Owner}.XivMcp.Cancel");
            var (coming, going) = (dalamud.GetIpcSubscriber<object>("XivMcp.Ready"), dalamud.GetIpcSubscriber<object>("XivMcp.Disposing"));
            invoking.RegisterFunc(invoke);
            cancelling.RegisterAction(cancel);
            coming.Subscribe(ready);
            going.Subscribe(disposing);
            return () =>
            {
                going.Unsubscribe(disposing);
                coming.Unsubscribe(ready);
                cancelling.UnregisterAction();
                invoking.UnregisterFunc();
            };
        }
    }
#endif
}
