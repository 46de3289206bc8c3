using System.Text;
using System.Text.Json;

namespace Gamewarden.Core;

/// <summary>Keeps the texts that other plugins send to gates of ours, until they are taken.</summary>
public sealed class Relay(IIpc ipc) : IDisposable
{
    private const int MostChannels = 32;
    private const int LongestItem = 4096;

    private readonly Dictionary<string, Channel> channels = new(StringComparer.OrdinalIgnoreCase);

    /// <summary>Says whether the channel is new.</summary>
    public bool Subscribe(string name, int capacity)
    {
        lock (channels)
        {
            if (channels.TryGetValue(name, out var open))
            {
                open.Capacity = capacity;
                return false;
            }
            if (channels.Count >= MostChannels)
            {
                throw Refusal.Failed("operation_failed", $"{MostChannels} channels are open", "Close one.");
            }
            var channel = new Channel { Capacity = capacity };
            channel.Gate = ipc.Listen($"DalamudMCP.Relay.{name}", item => Add(channel, item));
            return channels.TryAdd(name, channel);
        }
    }

    public object Poll(string name, int maxItems, int maxBytes)
    {
        lock (channels)
        {
            var channel = channels.GetValueOrDefault(name)
                ?? throw Refusal.NotFound("channel_not_found", "That channel is not open", "Subscribe first, and again after the plugin reloads.");
            List<string> items = [];
            while (items.Count < maxItems && channel.Items.TryPeek(out var next) && ((maxBytes -= Size(next)) >= 0 || items.Count == 0))
            {
                items.Add(channel.Items.Dequeue());
            }
            return new { items, remainingCount = channel.Items.Count, droppedCount = channel.Dropped };
        }
    }

    public bool Unsubscribe(string name)
    {
        lock (channels)
        {
            var wasOpen = channels.Remove(name, out var channel);
            channel?.Gate?.Dispose();
            return wasOpen;
        }
    }

    public void Dispose() => Array.ForEach([.. channels.Keys], name => Unsubscribe(name));

    private static int Size(string item) => JsonSerializer.SerializeToUtf8Bytes(item, Json.Options).Length + 1;

    private void Add(Channel channel, string? item)
    {
        lock (channels)
        {
            if (item is null || Encoding.UTF8.GetByteCount(item) > LongestItem)
            {
                channel.Dropped++;
                return;
            }
            channel.Items.Enqueue(item);
            for (; channel.Items.Count > channel.Capacity; channel.Dropped++)
            {
                channel.Items.Dequeue();
            }
        }
    }

    private sealed class Channel
    {
        public Queue<string> Items { get; } = new();
        public int Capacity { get; set; }
        public long Dropped { get; set; }
        public IDisposable? Gate { get; set; }
    }
}
