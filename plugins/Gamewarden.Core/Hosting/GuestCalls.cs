using System.Collections.Concurrent;
using System.Security.Cryptography;
using System.Text.Json;

namespace Gamewarden.Core;

/// <summary>Calls of other plugins' tools, from the hub's request to its answer.</summary>
public sealed class GuestCalls(Game game, Frames frames, Brake brake, Desk desk, Effects effects, CancellationToken unloading)
{
    private static readonly TimeSpan TimeToStop = TimeSpan.FromMinutes(2);
    private static readonly TimeSpan BetweenSignsOfLife = TimeSpan.FromMinutes(1);

    /// <summary>Policy that asks nobody answers well within this.</summary>
    private static readonly TimeSpan Moment = TimeSpan.FromMilliseconds(25);

    private static readonly TimeSpan ForATurn = TimeSpan.FromSeconds(30);

    /// <summary>Plugins written for XIV MCP count on one acting call at a time.</summary>
    private readonly SemaphoreSlim turn = new(1);
    private readonly ConcurrentDictionary<string, Call> calls = new();
    private readonly ConcurrentDictionary<string, (Call Call, Task<bool> Answer)> approvals = new();

    public async Task<object?> InvokeAsync(Guest guest, Request request)
    {
        var tool = guest.Tools.GetValueOrDefault(request.Params.Get<string>("tool")) ?? throw new Refusal("not_found", "The plugin no longer has that tool.");
        var (id, call) = (RandomNumberGenerator.GetHexString(32, lowercase: true), new Call(guest, tool, request));
        var (acts, arguments) = (tool.Capabilities is not [Capability.Read], request.Params.GetProperty("arguments").GetRawText());
        using var stopping = CancellationTokenSource.CreateLinkedTokenSource(request.Cancellation, guest.Left, acts ? brake.Pressing : default);
        calls[id] = call;
        Effects.Watch? watch = null;
        var hasTurn = false;
        try
        {
            if (acts)
            {
                hasTurn = await turn.WaitAsync(ForATurn, stopping.Token);
                brake.Mover = !hasTurn ? throw new Refusal("conflict", "Another plugin's tool is still acting, so nothing was done.", "Wait for its end.")
                    : tool.Capabilities.Contains("move_character") ? tool.Name : null;
            }
            var reply = await frames.RunAsync(() =>
            {
                if (acts)
                {
                    brake.Check();
                }
                watch = guest.Accusation is null ? effects.Begin(tool.Capabilities) : throw new Refusal("denied", "The plugin is suspended.");
                return game.Ipc.Invoke($"{guest.Plugin}.XivMcp.Invoke", id, tool.Name, arguments);
            }, stopping.Token);
            Read(call, JsonSerializer.Deserialize<string>(reply));
            await FollowAsync(id, call, stopping.Token);
        }
        catch (Exception error)
        {
            call.Outcome.TrySetException(error);
        }
        if (hasTurn)
        {
            brake.Mover = null;
            turn.Release();
        }
        calls.TryRemove(id, out _);
        foreach (var stale in approvals.Where(it => it.Value.Call == call))
        {
            approvals.TryRemove(stale);
        }
        await JudgeAsync(call, watch);
        try
        {
            return new { value = await call.Outcome.Task };
        }
        catch (Refusal refusal) when (stopping.IsCancellationRequested && refusal.Code != Refusal.OutcomeUnknown)
        {
            if (acts)
            {
                brake.Check();
            }
            throw new OperationCanceledException();
        }
    }

    public bool Complete(string caller, string? id, string? json) =>
        Own(caller, id).Outcome.TrySetResult(JsonElement.Parse(string.IsNullOrWhiteSpace(json) ? "null" : json));

    public bool Fail(string caller, string? id, string? message) => Own(caller, id).Outcome.TrySetException(new Refusal("failed", message ?? "It failed."));

    public void Report(string caller, string? id, string? text)
    {
        var request = Own(caller, id).Request;
        request.From.Progress(request.Id, GuestTool.Cut(text ?? "", 300));
    }

    public object RequestApproval(string caller, string? id, JsonElement question)
    {
        var (call, capability) = (Own(caller, id), Capability.Find(question.Text("capability")).Id);
        var summary = question.Text("summary")?.Trim() is { Length: > 0 } given ? GuestTool.Cut(given, 200) : throw Refusal.Invalid("The request needs a summary.");
        var (approvalId, answer) = (RandomNumberGenerator.GetHexString(12, lowercase: true), AskAsync(call.Request, capability, summary));
        approvals[approvalId] = (call, answer);
        var mayAsk = call.Guest.Card?.Tools.FirstOrDefault(it => it.Name == call.Tool.Name)?.Mode == "ask" && call.Tool.Capabilities.Contains(capability);
        answer.Wait(mayAsk ? TimeSpan.Zero : Moment);
        return new { approvalId, state = StateOf(answer) };
    }

    public object GetApproval(string caller, string? approvalId)
    {
        if (approvalId is null || !approvals.TryGetValue(approvalId, out var found) || found.Call.Guest.Plugin != caller)
        {
            throw Refusal.Invalid("There is no such approval. A final state can be read once.");
        }
        var state = StateOf(found.Answer);
        _ = state != "pending" && approvals.TryRemove(approvalId, out _);
        return new { approvalId, state };
    }

    private static string StateOf(Task<bool> answer) => !answer.IsCompleted ? "pending" : answer.Result ? "approved" : "denied";

    private static async Task<bool> AskAsync(Request request, string capability, string summary)
    {
        try
        {
            var answer = await request.From.AskAsync("provider.approve", new { request.Id, capability, summary }).ConfigureAwait(false);
            return answer.Get<bool>("approved");
        }
        catch (Refusal)
        {
            return false;
        }
    }

    private static void Read(Call call, string? reply)
    {
        var given = JsonElement.Parse(string.IsNullOrWhiteSpace(reply) ? """{"result":null}""" : reply);
        _ = given.Find("error") is { } error ? call.Outcome.TrySetException(new Refusal("failed", error.ToString()))
            : given.Find("pending")?.ValueKind == JsonValueKind.True
            || (given.ValueKind == JsonValueKind.Object && given.TryGetProperty("result", out var result)
                ? call.Outcome.TrySetResult(result)
                : call.Outcome.TrySetException(new Refusal("failed", "Its reply has no result, error or pending.")));
    }

    private Call Own(string caller, string? id) => id is not null && calls.TryGetValue(id, out var call) && call.Guest.Plugin == caller
        ? call
        : throw Refusal.Invalid("No such call of this plugin is under way.");

    /// <summary>A pending call has no time limit until it is told to stop.</summary>
    private async Task FollowAsync(string id, Call call, CancellationToken stopping)
    {
        Task outcome = call.Outcome.Task;
        while (!outcome.IsCompleted && !stopping.IsCancellationRequested)
        {
            await outcome.WaitAsync(BetweenSignsOfLife, stopping).ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
            call.Request.From.Progress(call.Request.Id, "");
        }
        if (!outcome.IsCompleted)
        {
            var gate = $"{call.Guest.Plugin}.XivMcp.Cancel";
            await ((Task)frames.RunAsync(() => game.Ipc.Exists(gate) ? game.Ipc.Invoke(gate, id) : null)).ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
            await outcome.WaitAsync(TimeToStop, call.Guest.Left).ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
            call.Outcome.TrySetException(new Refusal(Refusal.OutcomeUnknown, "The plugin has not said how the call ended."));
        }
    }

    private async Task JudgeAsync(Call call, Effects.Watch? watch)
    {
        var (guest, judging) = (call.Guest, watch is null ? Task.FromResult<string[]>([]) : frames.RunAsync(() => effects.End(watch)));
        await ((Task)judging).ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
        if (judging is not { IsCompletedSuccessfully: true, Result: [_, ..] evidence })
        {
            return;
        }
        var accusation = guest.Accusation = $"During {call.Tool.Name}, {string.Join("; ", evidence)}. The tool does not declare that.";
        _ = frames.RunAsync(() =>
        {
            game.Hands.Tell($"{guest.Title} is suspended. {accusation} If that was you, lift it in /gamewarden.");
            return true;
        });
        _ = SuspendAsync(guest, accusation);
        throw new Refusal(Refusal.OutcomeUnknown, $"Gamewarden has suspended it. {accusation}");
    }

    private async Task SuspendAsync(Guest guest, string reason)
    {
        // The call's own error goes first, since it has the evidence. Unloading the plugin does not get it off.
        do
        {
            await Task.Delay(200, unloading);
        }
        while (!await desk.RuleAsync(guest.Name, "suspend", reason: reason));
        for (var waited = 0; waited < 50 && guest.Card?.State != "suspended"; waited++)
        {
            await Task.Delay(20, unloading);
        }
        guest.Accusation = null;
    }

    private sealed class Call(Guest guest, GuestTool tool, Request request)
    {
        public Guest Guest { get; } = guest;
        public GuestTool Tool { get; } = tool;
        public Request Request { get; } = request;
        public TaskCompletionSource<JsonElement> Outcome { get; } = new(TaskCreationOptions.RunContinuationsAsynchronously);
    }
}
