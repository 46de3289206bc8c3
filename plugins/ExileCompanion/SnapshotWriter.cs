using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Text.Json;
using System.Text.Json.Nodes;

namespace GamewardenCompanion;

public sealed record Limits(int MaxDepth = 6, int MaxNodes = 500, int MaxCollectionEntries = 100, int MaxStringLength = 512);

/// <summary>Turns objects into bounded JSON, a level at a time, so that no deep branch takes every node.</summary>
public sealed class SnapshotWriter(Limits limits)
{
    private const string Pointer = "<native_pointer>";

    /// <summary>These lead to raw memory, or back up to everything.</summary>
    private static readonly HashSet<string> Closed = ["M", "pM", "Memory", "TheGame", "pTheGame", "Cache", "pCache", "CoreSettings", "Root", "Parent", "CacheComp"];

    private readonly Queue<Action> pending = new();
    private readonly HashSet<object> seen = new(ReferenceEqualityComparer.Instance);
    private int nodes;

    private bool IsFull => nodes >= limits.MaxNodes;

    public JsonObject Write(object game, IEnumerable<string> sections)
    {
        var written = new JsonObject();
        Fill(written, sections.Distinct().Select(path => (path, (Func<object?>)(() => path.Split(['.', '[', ']'], StringSplitOptions.RemoveEmptyEntries).Aggregate((object?)game, Follow)))), 1);
        while (pending.TryDequeue(out var fill))
        {
            fill();
        }
        return written;
    }

    /// <summary>A step is a member, a place in a list, or one of an entity's components.</summary>
    private static object? Follow(object? owner, string step)
    {
        if (owner is null || (owner is IEnumerable && ushort.TryParse(step, out _)))
        {
            return (owner as IEnumerable)?.Cast<object?>().ElementAtOrDefault(ushort.Parse(step, CultureInfo.InvariantCulture));
        }
        if (Members(owner).FirstOrDefault(it => it.Name.Equals(step, StringComparison.OrdinalIgnoreCase)).Read is { } read)
        {
            return read();
        }
        var assembly = owner.GetType().Assembly;
        var component = assembly.GetType($"{owner.GetType().Namespace?.Split('.')[0]}.PoEMemory.Components.{step}", throwOnError: false, ignoreCase: true);
        var get = owner.GetType().GetMethod("GetComponent", 1, Type.EmptyTypes);
        return component is null || get is null ? throw new MissingMemberException() : get.MakeGenericMethod(component).Invoke(owner, null);
    }

    private static IEnumerable<(string Name, Func<object?> Read)> Members(object owner)
    {
        const BindingFlags Open = BindingFlags.Public | BindingFlags.Instance;
        var properties = owner.GetType().GetProperties(Open).Where(it => it.GetMethod?.IsPublic == true && it.GetIndexParameters().Length == 0)
            .Select(it => (it.Name, Type: it.PropertyType, Read: (Func<object?>)(() => it.GetValue(owner))));
        var fields = owner.GetType().GetFields(Open).Select(it => (it.Name, Type: it.FieldType, Read: (Func<object?>)(() => it.GetValue(owner))));
        return fields.Concat(properties)
            .Where(it => !Closed.Contains(it.Name) && !it.Name.Contains("Address") && !it.Name.EndsWith("Ptr") && !it.Type.IsByRefLike)
            .Where(it => !it.Type.Name.EndsWith("Offsets"))
            .DistinctBy(it => it.Name)
            .OrderBy(it => it.Type.IsValueType || it.Type == typeof(string) ? 0 : 1)
            .Select(it => (it.Name, it.Read));
    }

    private static JsonObject Cut(string why) => new() { ["_truncated"] = why };

    private static JsonObject Failed(Exception error) => new() { ["_error"] = error.GetBaseException().GetType().Name };

    private JsonNode? Node(Func<object?> read, int depth)
    {
        nodes++;
        try
        {
            return read() switch
            {
                null => null,
                // Pointers also hide in plain numbers, so none in the range of a 64-bit process is shown.
                nint or nuint or System.Reflection.Pointer or (long and > uint.MaxValue and < 1L << 47) or (ulong and > uint.MaxValue and < 1UL << 47) => Pointer,
                float number when !float.IsFinite(number) => number.ToString(CultureInfo.InvariantCulture),
                double number when !double.IsFinite(number) => number.ToString(CultureInfo.InvariantCulture),
                string text => text.Length > limits.MaxStringLength ? $"{text[..(limits.MaxStringLength - 1)]}…" : text,
                Enum choice => choice.ToString(),
                var plain when plain.GetType().IsPrimitive || plain is decimal or DateTime or DateTimeOffset or TimeSpan or Guid => JsonSerializer.SerializeToNode(plain),
                var code when code is Delegate or MemberInfo or System.Threading.Tasks.Task or System.Diagnostics.Process => $"<{code.GetType().Name}>",
                _ when depth >= limits.MaxDepth => Cut("depth_limit"),
                var again when !seen.Add(again) => Cut("shown_elsewhere"),
                IDictionary map when map.Count <= limits.MaxCollectionEntries && map.Keys.Cast<object>().ToArray() is var keys && keys.All(IsName) => Later(
                    new JsonObject(), fields => Fill(fields, keys.Select(key => ($"{key}", (Func<object?>)(() => map[key]))), depth + 1)),
                IEnumerable items => Later(new JsonArray(), list => Fill(list, items, depth + 1)),
                var other => Later(new JsonObject { ["_type"] = other.GetType().Name }, fields => Fill(fields, Members(other), depth + 1)),
            };
        }
        catch (Exception error)
        {
            return Failed(error);
        }
    }

    private bool IsName(object key) => key is Enum || (key is string text && text.Length <= limits.MaxStringLength);

    private JsonNode Later<T>(T node, Action<T> fill)
        where T : JsonNode
    {
        pending.Enqueue(() => fill(node));
        return node;
    }

    private void Fill(JsonObject fields, IEnumerable<(string Name, Func<object?> Read)> members, int depth)
    {
        foreach (var (name, read) in members)
        {
            if (IsFull)
            {
                fields["_truncated"] = "node_limit";
                return;
            }
            fields[name] = Node(read, depth);
        }
    }

    private void Fill(JsonArray list, IEnumerable items, int depth)
    {
        try
        {
            foreach (var item in items)
            {
                if (IsFull || list.Count == limits.MaxCollectionEntries)
                {
                    list.Add(Cut(IsFull ? "node_limit" : "collection_limit"));
                    return;
                }
                list.Add(Node(() => item, depth));
            }
        }
        catch (Exception error)
        {
            list.Add(Failed(error));
        }
    }
}
