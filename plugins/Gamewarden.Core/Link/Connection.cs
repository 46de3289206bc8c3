using System.Buffers;
using System.Collections.Concurrent;
using System.IO.Pipelines;
using System.Text.Json;
using System.Threading.Channels;

namespace Gamewarden.Core;

public sealed record Request(Connection From, long Id, string Method, JsonElement Params, CancellationToken Cancellation);

/// <summary>JSON-RPC with the hub, a message to a line. No method of it blocks.</summary>
public sealed class Connection : IDisposable
{
    private const int MessageLimit = 16 << 20;

    private readonly Stream stream;
    private readonly Func<Request, Task<object?>> handle;
    private readonly Channel<byte[]> outbox = Channel.CreateUnbounded<byte[]>(new() { SingleReader = true });
    private readonly ConcurrentDictionary<long, TaskCompletionSource<JsonElement>> asked = new();
    private readonly ConcurrentDictionary<long, CancellationTokenSource> running = new();
    private readonly CancellationTokenSource ending = new();
    private long lastId;

    private Connection(Stream stream, Func<Request, Task<object?>> handle) => (this.stream, this.handle) = (stream, handle);

    public CancellationToken Ended => ending.Token;

    /// <summary>Holds a session with each hub in turn, until it is cancelled. It says why each one failed or ended.</summary>
    public static async Task KeepAsync(
        Home home, Func<Request, Task<object?>> handle, Func<Connection, Task> session, Func<Exception, Task> failed,
        CancellationToken cancellation)
    {
        while (!cancellation.IsCancellationRequested)
        {
            try
            {
                var door = await home.FindHubAsync(cancellation);
                using var connection = new Connection(await Handshake.ConnectAsync(door, cancellation), handle);
                using var _ = cancellation.Register(connection.Dispose);
                await Task.WhenAll(connection.EndsWith(connection.ReadAsync()), connection.EndsWith(connection.WriteAsync()),
                    connection.EndsWith(session(connection), alsoCleanly: false));
            }
            catch (Exception error) when (!cancellation.IsCancellationRequested)
            {
                await failed(error);
            }
            catch (Exception)
            {
                return;
            }
            await Task.Delay(200, cancellation).ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
        }
    }

    public async Task<JsonElement> AskAsync(string method, object? @params = null)
    {
        var (id, answer) = (Interlocked.Increment(ref lastId), new TaskCompletionSource<JsonElement>(TaskCreationOptions.RunContinuationsAsynchronously));
        asked[id] = answer;
        try
        {
            Send(new { jsonrpc = "2.0", id, method, @params });
            return await answer.Task.WaitAsync(Ended);
        }
        catch (OperationCanceledException)
        {
            throw new Refusal(Refusal.OutcomeUnknown, "The hub ended before it answered.");
        }
        finally
        {
            asked.TryRemove(id, out _);
        }
    }

    public void Progress(long id, string message) => Send(new { jsonrpc = "2.0", method = "progress", @params = new { id, message } });

    public void Dispose()
    {
        ending.Cancel();
        stream.Dispose();
    }

    /// <summary>Only the first failure is a cause. The others follow from it.</summary>
    private async Task EndsWith(Task work, bool alsoCleanly = true)
    {
        try
        {
            await work;
            if (alsoCleanly && !Ended.IsCancellationRequested)
            {
                throw new IOException("The hub has ended.");
            }
        }
        catch (Exception) when (Ended.IsCancellationRequested)
        {
        }
        catch (Exception)
        {
            Dispose();
            throw;
        }
    }

    private void Send(object message)
    {
        var line = JsonSerializer.SerializeToUtf8Bytes(message, Json.Options);
        if (line.Length > MessageLimit)
        {
            throw new Refusal("failed", $"The message is over {MessageLimit >> 20} MiB.", "Ask for less at a time.");
        }
        outbox.Writer.TryWrite([.. line, (byte)'\n']);
    }

    private async Task WriteAsync()
    {
        await foreach (var line in outbox.Reader.ReadAllAsync(Ended))
        {
            await stream.WriteAsync(line, Ended);
        }
    }

    private async Task ReadAsync()
    {
        var (reader, searched) = (PipeReader.Create(stream), 0L);
        while (await reader.ReadAsync(Ended) is { IsCompleted: false, Buffer: var buffer })
        {
            while (buffer.Slice(searched).PositionOf((byte)'\n') is { } end)
            {
                Receive(buffer.Slice(0, end));
                (buffer, searched) = (buffer.Slice(buffer.GetPosition(1, end)), 0);
            }
            searched = buffer.Length <= MessageLimit ? buffer.Length : throw new IOException("The hub sent a message that is too long.");
            reader.AdvanceTo(buffer.Start, buffer.End);
        }
    }

    private void Receive(ReadOnlySequence<byte> line)
    {
        var reader = new Utf8JsonReader(line, new() { MaxDepth = Json.Options.MaxDepth });
        var message = JsonElement.ParseValue(ref reader);
        var parameters = message.Find("params") ?? default;
        switch (message.Find("id")?.GetInt64(), message.Text("method"))
        {
            case ({ } id, { } method):
                _ = AnswerAsync(id, method, parameters);
                break;
            case (null, "cancel") when running.TryGetValue(parameters.Get<long>("id"), out var call):
                _ = call.CancelAsync();
                break;
            case ({ } id, null) when asked.TryGetValue(id, out var answer):
                _ = message.Find("error") is { } error && error.Find("data") is { } data
                    ? answer.TrySetException(new Refusal(data.Get<string>("code"), error.Get<string>("message"), data.Text("hint")))
                    : answer.TrySetResult(message.Find("result") ?? default);
                break;
        }
    }

    private async Task AnswerAsync(long id, string method, JsonElement parameters)
    {
        var cancellation = running[id] = new CancellationTokenSource();
        using var _ = Ended.Register(cancellation.Cancel);
        try
        {
            Send(new { jsonrpc = "2.0", id, result = await handle(new(this, id, method, parameters, cancellation.Token)) });
        }
        catch (Exception error)
        {
            var refusal = error switch
            {
                Refusal given => given,
                OperationCanceledException => new("cancelled", "It was cancelled."),
                _ => new("failed", $"The plugin met a {error.GetType().Name}: {error.Message}", "Please report it."),
            };
            var message = refusal.Message.Length > 2000 ? refusal.Message[..2000] : refusal.Message;
            Send(new { jsonrpc = "2.0", id, error = new { code = -32000, message, data = new { code = refusal.Code, hint = refusal.Hint } } });
        }
        finally
        {
            running.TryRemove(id, out var _);
        }
    }
}
