using System.Collections.Concurrent;
using System.Reflection;
using System.Text.Json;
using Gamewarden.Client;
using Gamewarden.Core;

namespace Gamewarden.Sim;

/// <summary>Gates by name, as in Dalamud: the last to register one has it, and a callee can tell who calls.</summary>
internal sealed class SimIpc : IIpc
{
    private static readonly JsonSerializerOptions WithFields = new() { IncludeFields = true };

    [ThreadStatic]
    private static string? caller;

    public ConcurrentDictionary<string, Delegate> Gates { get; } = new();
    public ConcurrentDictionary<(string Gate, string Owner), Action> Listeners { get; } = new();

    public object? Call(string? owner, string gate, params object?[] arguments)
    {
        caller = owner;
        try
        {
            return (Gates.GetValueOrDefault(gate) ?? throw Refusal.NotFound("ipc_missing", $"No plugin has the gate {gate}")).DynamicInvoke(arguments);
        }
        catch (Exception error) when (error is ArgumentException or TargetParameterCountException)
        {
            throw Refusal.Failed("ipc_type_mismatch", error.Message);
        }
        catch (TargetInvocationException error)
        {
            throw Refusal.Failed("ipc_plugin_error", error.GetBaseException().Message);
        }
    }

    public bool Exists(string gate) => Gates.ContainsKey(gate);

    public string Invoke(string gate, params object?[] arguments) => JsonSerializer.Serialize(Call("Gamewarden", gate, arguments), WithFields);

    public IDisposable Listen(string gate, Action<string> take) => Add(gate, take);

    public IDisposable Provide<T>(string gate, Func<T> answer) => Add(gate, answer);

    public IDisposable Provide(string gate, int arguments, Func<string?, string?[], string> answer) => Add(gate, arguments switch
    {
        0 => () => answer(caller, []),
        1 => (string? first) => answer(caller, [first]),
        _ => (string? first, string? second) => answer(caller, [first, second]),
    });

    public void Announce(string gate) => Array.ForEach([.. Listeners.Where(it => it.Key.Gate == gate)], it => it.Value());

    public void RemoveAll(string prefix) =>
        Array.ForEach([.. Gates.Keys.Where(it => it.StartsWith(prefix, StringComparison.Ordinal))], gate => Gates.TryRemove(gate, out _));

    private Registration Add(string gate, Delegate body)
    {
        Gates[gate] = body;
        return new(this, gate);
    }

    private sealed class Registration(SimIpc ipc, string gate) : IDisposable
    {
        public void Dispose() => ipc.Gates.TryRemove(gate, out _);
    }
}

/// <summary>The same gates, as the drop-in client sees them.</summary>
internal sealed class SimGates(SimIpc ipc, string owner) : IGates
{
    public string Owner => owner;
    public int ApiVersion => ipc.Exists("XivMcp.ApiVersion") ? (int)ipc.Call(owner, "XivMcp.ApiVersion")! : 0;

    public string Call(string gate, params string[] arguments) => (string)ipc.Call(owner, gate, [.. arguments])!;

    public Action Attach(Func<string, string, string, string> invoke, Action<string> cancel, Action ready, Action disposing)
    {
        (ipc.Gates[$"{owner}.XivMcp.Invoke"], ipc.Gates[$"{owner}.XivMcp.Cancel"]) = (invoke, cancel);
        (ipc.Listeners[("XivMcp.Ready", owner)], ipc.Listeners[("XivMcp.Disposing", owner)]) = (ready, disposing);
        return () =>
        {
            ipc.RemoveAll($"{owner}.");
            Array.ForEach([.. ipc.Listeners.Keys.Where(it => it.Owner == owner)], key => ipc.Listeners.TryRemove(key, out _));
        };
    }
}
