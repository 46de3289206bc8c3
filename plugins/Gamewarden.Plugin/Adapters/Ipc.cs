using System.Reflection;
using Dalamud.Plugin;
using Dalamud.Plugin.Ipc;
using Dalamud.Plugin.Ipc.Exceptions;
using Gamewarden.Core;
using Newtonsoft.Json;

namespace Gamewarden.Plugin.Adapters;

public sealed class Ipc(Services services) : IIpc
{
    private readonly IDalamudPluginInterface dalamud = services.Interface;

    public bool Exists(string gate) => dalamud.GetIpcSubscriber<object>(gate) is { HasFunction: true } or { HasAction: true };

    /// <summary>Dalamud converts both ways with Newtonsoft, so a result is made of that library's types.</summary>
    public string Invoke(string gate, params object?[] arguments)
    {
        try
        {
            return JsonConvert.SerializeObject(Call(gate, arguments));
        }
        catch (Exception error)
        {
            throw error switch
            {
                IpcNotReadyError => Refusal.NotFound("ipc_missing", $"No loaded plugin has the gate {gate}"),
                IpcError => Refusal.Failed("ipc_type_mismatch", error.Message.TrimEnd('.')),
                TargetInvocationException { InnerException: IpcNotReadyError } => Refusal.Failed("ipc_not_ready", $"{gate} is not ready"),
                _ => Refusal.Failed("ipc_plugin_error", $"{gate} threw: {error.GetBaseException().Message}"),
            };
        }
    }

    public IDisposable Listen(string gate, Action<string> take)
    {
        var provider = dalamud.GetIpcProvider<string, object>(gate);
        provider.RegisterAction(take);
        return new Ending(provider.UnregisterAction);
    }

    public IDisposable Provide<T>(string gate, Func<T> answer)
    {
        var provider = dalamud.GetIpcProvider<T>(gate);
        provider.RegisterFunc(answer);
        return new Ending(provider.UnregisterFunc);
    }

    public IDisposable Provide(string gate, int arguments, Func<string?, string?[], string> answer)
    {
        // Providers of one name share their channel, whatever their types.
        var none = dalamud.GetIpcProvider<string>(gate);
        string Answer(params string?[] given) => answer(none.GetContext()?.SourcePlugin?.InternalName, given);
        switch (arguments)
        {
            case 0:
                none.RegisterFunc(() => Answer());
                break;
            case 1:
                dalamud.GetIpcProvider<string?, string>(gate).RegisterFunc(first => Answer([first]));
                break;
            default:
                dalamud.GetIpcProvider<string?, string?, string>(gate).RegisterFunc((first, second) => Answer(first, second));
                break;
        }
        return new Ending(none.UnregisterFunc);
    }

    public void Announce(string gate)
    {
        try
        {
            dalamud.GetIpcProvider<object>(gate).SendMessage();
        }
        catch (Exception error)
        {
            services.Log.Warning(error, "A plugin threw on {Gate}, and those after it have not heard it.", gate);
        }
    }

    private static object? Either(ICallGateSubscriber gate, Func<object?> function, Action action)
    {
        if (gate.HasFunction)
        {
            return function();
        }
        action();
        return null;
    }

    private object? Call(string gate, object?[] it) => it.Length switch
    {
        0 when dalamud.GetIpcSubscriber<object?>(gate) is var to =>
            Either(to, () => to.InvokeFunc(), () => to.InvokeAction()),
        1 when dalamud.GetIpcSubscriber<object?, object?>(gate) is var to =>
            Either(to, () => to.InvokeFunc(it[0]), () => to.InvokeAction(it[0])),
        2 when dalamud.GetIpcSubscriber<object?, object?, object?>(gate) is var to =>
            Either(to, () => to.InvokeFunc(it[0], it[1]), () => to.InvokeAction(it[0], it[1])),
        3 when dalamud.GetIpcSubscriber<object?, object?, object?, object?>(gate) is var to =>
            Either(to, () => to.InvokeFunc(it[0], it[1], it[2]), () => to.InvokeAction(it[0], it[1], it[2])),
        4 when dalamud.GetIpcSubscriber<object?, object?, object?, object?, object?>(gate) is var to =>
            Either(to, () => to.InvokeFunc(it[0], it[1], it[2], it[3]), () => to.InvokeAction(it[0], it[1], it[2], it[3])),
        5 when dalamud.GetIpcSubscriber<object?, object?, object?, object?, object?, object?>(gate) is var to =>
            Either(to, () => to.InvokeFunc(it[0], it[1], it[2], it[3], it[4]), () => to.InvokeAction(it[0], it[1], it[2], it[3], it[4])),
        6 when dalamud.GetIpcSubscriber<object?, object?, object?, object?, object?, object?, object?>(gate) is var to =>
            Either(to, () => to.InvokeFunc(it[0], it[1], it[2], it[3], it[4], it[5]), () => to.InvokeAction(it[0], it[1], it[2], it[3], it[4], it[5])),
        7 when dalamud.GetIpcSubscriber<object?, object?, object?, object?, object?, object?, object?, object?>(gate) is var to =>
            Either(to, () => to.InvokeFunc(it[0], it[1], it[2], it[3], it[4], it[5], it[6]), () => to.InvokeAction(it[0], it[1], it[2], it[3], it[4], it[5], it[6])),
        8 when dalamud.GetIpcSubscriber<object?, object?, object?, object?, object?, object?, object?, object?, object?>(gate) is var to =>
            Either(to, () => to.InvokeFunc(it[0], it[1], it[2], it[3], it[4], it[5], it[6], it[7]), () => to.InvokeAction(it[0], it[1], it[2], it[3], it[4], it[5], it[6], it[7])),
        _ => throw new ArgumentException("A gate takes at most 8 arguments."),
    };

    private sealed class Ending(Action end) : IDisposable
    {
        public void Dispose() => end();
    }
}
