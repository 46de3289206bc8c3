using System.Text.Json;
using System.Text.Json.Nodes;
using Gamewarden.Core;

namespace Gamewarden.Sim;

/// <summary>The simulated game's state: the demo's character, as JSON that a test can read and change by path.</summary>
internal sealed class Scene
{
    private readonly JsonNode root = JsonNode.Parse(File.ReadAllText(Path.Combine(AppContext.BaseDirectory, "demo.json")))!;
    private readonly Dictionary<string, object?> parsed = [];
    private readonly List<(long Frame, Action Work)> timers = [];
    private long frame;

    public int FrameThread { get; set; }

    /// <summary>What the game has been made to do, in order.</summary>
    public List<string> Done { get; } = [];

    public T Get<T>(string path)
    {
        lock (root)
        {
            return (T)(parsed.TryGetValue(path, out var known) ? known : parsed[path] = Node(path) is { } node ? node.Deserialize<T>(Json.Options) : default)!;
        }
    }

    /// <summary>As <see cref="Get"/>, for what is the game's memory.</summary>
    public T Peek<T>(string path) => Environment.CurrentManagedThreadId == FrameThread
        ? Get<T>(path)
        : throw new InvalidOperationException($"{path} was read off the framework thread.");

    public JsonNode? Copy(string path)
    {
        lock (root)
        {
            return Node(path)?.DeepClone();
        }
    }

    public void Set(string path, object? value)
    {
        lock (root)
        {
            var (split, node) = (path.LastIndexOf('/'), JsonSerializer.SerializeToNode(value, Json.Options));
            var (parent, key) = (split < 0 ? root : Node(path[..split])!, path[(split + 1)..]);
            _ = parent is JsonArray list ? list[int.Parse(key)] = node : parent[key] = node;
            parsed.Clear();
        }
    }

    public void SetAll(JsonElement? changes)
    {
        foreach (var change in changes?.EnumerateObject().ToArray() ?? [])
        {
            Set(change.Name, change.Value);
        }
    }

    /// <summary>Says whether the game takes it.</summary>
    public bool Do(string deed)
    {
        var isRefused = Peek<bool?>("refuses") == true;
        Done.AddRange(isRefused ? [] : [deed]);
        return !isRefused;
    }

    public void After(int frames, Action work) => timers.Add((frame + frames, work));

    public void Tick()
    {
        frame++;
        for (int due; (due = timers.FindIndex(it => it.Frame <= frame)) >= 0;)
        {
            var work = timers[due].Work;
            timers.RemoveAt(due);
            work();
        }
    }

    private JsonNode? Node(string path) =>
        path.Split('/').Aggregate((JsonNode?)root, (node, key) => node is JsonArray list ? list.ElementAtOrDefault(int.Parse(key)) : node?[key]);
}
