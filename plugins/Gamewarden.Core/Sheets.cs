using System.Buffers;
using System.Diagnostics;
using System.Text.Json;

namespace Gamewarden.Core;

/// <summary>Reads the game's data on a worker thread, in bounded parts.</summary>
public sealed class Sheets(IData data)
{
    private const int MostRows = 10_000;
    private const int MostBytes = 8 << 20;
    private const int MostNames = 300;
    private static readonly TimeSpan LongestRead = TimeSpan.FromMilliseconds(500);

    private Tuple<string, string, ISheet>? last;

    public ISheet Open(JsonElement wanted)
    {
        var (name, language, known) = (wanted.Get<string>("sheet"), wanted.Get<string>("language"), last);
        return (known?.Item1 == name && known.Item2 == language ? known : last = new(name, language, data.Open(name, language))).Item3;
    }

    public RawJson Rows(JsonElement wanted)
    {
        var (started, sheet, from) = (Stopwatch.GetTimestamp(), Open(wanted), wanted.Get<int>("from"));
        var indexes = Enumerable.Range(from, Math.Clamp(sheet.Header.RowCount - from, 0, MostRows));
        return Write(sheet, indexes.TakeWhile(index => index == from || Stopwatch.GetElapsedTime(started) < LongestRead));
    }

    public RawJson Row(JsonElement wanted)
    {
        var (sheet, id) = (Open(wanted), wanted.Get<uint>("rowId"));
        return Write(sheet, Enumerable.Range(0, sheet.Header.RowCount).Where(index => sheet.IdAt(index) == id));
    }

    /// <summary>The hub chooses among them. The shortest come first, so a whole name is never left out.</summary>
    public static T[] Named<T>(IEnumerable<T> all, Func<T, string> name, string part) =>
        [.. all.Where(it => Holds(name(it), part)).OrderBy(it => name(it).Length).Take(MostNames)];

    public static bool Holds(string name, string part) => Plain(name).Contains(Plain(part), StringComparison.OrdinalIgnoreCase);

    private static string Plain(string text) => text.Replace('’', '\'').Replace('\u00a0', ' ').Replace("\u00ad", "", StringComparison.Ordinal);

    private static RawJson Write(ISheet sheet, IEnumerable<int> indexes)
    {
        var buffer = new ArrayBufferWriter<byte>();
        using var writer = new Utf8JsonWriter(buffer, new() { Encoder = Json.Options.Encoder });
        writer.WriteStartArray();
        foreach (var index in indexes.TakeWhile(_ => writer.BytesCommitted + writer.BytesPending < MostBytes))
        {
            writer.WriteStartArray();
            writer.WriteNumberValue(sheet.IdAt(index));
            sheet.WriteCells(writer, index);
            writer.WriteEndArray();
        }
        writer.WriteEndArray();
        writer.Flush();
        return new(buffer.WrittenMemory);
    }
}
