using System.Globalization;
using System.Text.Encodings.Web;
using System.Text.Json;
using System.Text.Json.Serialization;

namespace Gamewarden.Core;

public static class Json
{
    public static readonly JsonSerializerOptions Options = new(JsonSerializerDefaults.Web)
    {
        DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
        Encoder = JavaScriptEncoder.UnsafeRelaxedJsonEscaping,
        MaxDepth = 200,
        Converters = { new Hundredths() },
    };

    public static string Write(object? value) => JsonSerializer.Serialize(value, Options);

    public static T As<T>(this JsonElement element) =>
        element.Deserialize<T>(Options) ?? throw new JsonException($"A {typeof(T).Name} cannot be null.");

    /// <summary>A property, unless it is missing or null.</summary>
    public static JsonElement? Find(this JsonElement element, string name) =>
        element.ValueKind == JsonValueKind.Object && element.TryGetProperty(name, out var found)
            && found.ValueKind != JsonValueKind.Null ? found : null;

    public static string? Text(this JsonElement element, string name) =>
        element.Find(name) is { ValueKind: JsonValueKind.String } found ? found.GetString() : null;

    public static T Get<T>(this JsonElement element, string name) =>
        (element.Find(name) ?? throw new JsonException($"\"{name}\" is missing.")).As<T>();

    /// <summary>No answer needs a finer distance or time, and every digit is paid for.</summary>
    private sealed class Hundredths : JsonConverter<float>
    {
        public override float Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) => reader.GetSingle();

        public override void Write(Utf8JsonWriter writer, float value, JsonSerializerOptions options) =>
            writer.WriteNumberValue(Math.Round((double)value, 2));
    }
}

/// <summary>A 64-bit id. It travels as hexadecimal text, since a JSON number would lose digits.</summary>
[JsonConverter(typeof(Converter))]
public readonly record struct Id(ulong Value)
{
    public static implicit operator Id(ulong value) => new(value);

    private sealed class Converter : JsonConverter<Id>
    {
        public override Id Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
            ulong.Parse(reader.GetString().AsSpan(2), NumberStyles.HexNumber, CultureInfo.InvariantCulture);

        public override void Write(Utf8JsonWriter writer, Id id, JsonSerializerOptions options) =>
            writer.WriteStringValue($"0x{id.Value:X}");
    }
}

/// <summary>JSON that has already been written, on one line.</summary>
[JsonConverter(typeof(Converter))]
public sealed record RawJson(ReadOnlyMemory<byte> Utf8)
{
    private sealed class Converter : JsonConverter<RawJson>
    {
        public override RawJson Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
            throw new NotSupportedException();

        public override void Write(Utf8JsonWriter writer, RawJson json, JsonSerializerOptions options) =>
            writer.WriteRawValue(json.Utf8.Span, skipInputValidation: true);
    }
}
