using System.Text.Json.Serialization;

namespace Gamewarden.Core;

public abstract record Entry
{
    public long Cursor { get; set; }
}

public sealed record ChatLine(
    DateTime Timestamp, int Type, string ChannelName, string SenderName, string Message, string SourceKind, string TargetKind) : Entry;

/// <summary>Its data becomes text only when it is sent, off the framework thread.</summary>
public sealed record GameEvent(string Type, [property: JsonIgnore] object Data, string? CorrelationId = null) : Entry
{
    public DateTime TimestampUtc { get; } = DateTime.UtcNow;
    public string DataJson => Json.Write(Data);
}

public sealed record Batch<T>(T[] Entries, long EvictedThrough);

/// <summary>The latest entries, so that a new hub gets what the last one had.</summary>
public sealed class Journal<T>(int capacity, Action changed)
    where T : Entry
{
    private const int LargestBatch = 500;

    private readonly Queue<T> entries = new();
    private long newest;
    private long evictedThrough;

    public void Add(T entry)
    {
        lock (entries)
        {
            // By the clock, cursors go on rising after a reload.
            entry.Cursor = newest = Math.Max(newest + 1, Environment.TickCount64);
            entries.Enqueue(entry);
            if (entries.Count > capacity)
            {
                evictedThrough = entries.Dequeue().Cursor;
            }
        }
        changed();
    }

    /// <summary>Moves the cursor past what it returns.</summary>
    public Batch<T> Take(ref long cursor)
    {
        lock (entries)
        {
            var after = cursor;
            T[] batch = after == newest ? [] : [.. entries.Where(it => it.Cursor > after).Take(LargestBatch)];
            cursor = batch.LastOrDefault()?.Cursor ?? after;
            return new(batch, evictedThrough);
        }
    }
}
