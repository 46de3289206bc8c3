using System.Collections.Concurrent;
using System.Diagnostics;

namespace Gamewarden.Core;

/// <summary>Carries work to the framework thread, a frame's share at a time. That thread never waits for another.</summary>
public sealed class Frames
{
    private static readonly TimeSpan Share = TimeSpan.FromMilliseconds(0.5);

    /// <summary>An order must not lie in wait, and run long after it was given.</summary>
    private static readonly TimeSpan Patience = TimeSpan.FromSeconds(5);

    private readonly ConcurrentQueue<Action> queue = new();

    /// <summary>Work that is cancelled, or runs out of time, has not started.</summary>
    public async Task<T> RunAsync<T>(Func<T> work, CancellationToken cancellation = default)
    {
        var (done, claims) = (new TaskCompletionSource<T>(TaskCreationOptions.RunContinuationsAsynchronously), 0);
        queue.Enqueue(() =>
        {
            try
            {
                _ = Claim() && done.TrySetResult(work());
            }
            catch (Exception error)
            {
                done.TrySetException(error);
            }
        });
        try
        {
            return await done.Task.WaitAsync(Patience, cancellation).ConfigureAwait(false);
        }
        catch (Exception error) when (error is TimeoutException or OperationCanceledException)
        {
            if (!Claim())
            {
                return await done.Task.ConfigureAwait(false);
            }
            cancellation.ThrowIfCancellationRequested();
            throw new Refusal("unreachable", "The game draws no frames, so nothing was done.", "Wait until it responds.");
        }

        bool Claim() => Interlocked.Increment(ref claims) == 1;
    }

    public void Pump()
    {
        var started = Stopwatch.GetTimestamp();
        while (Stopwatch.GetElapsedTime(started) < Share && queue.TryDequeue(out var work))
        {
            work();
        }
    }
}
